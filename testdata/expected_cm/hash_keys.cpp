// hash_keys: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel hash_keys unit=16,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param keys        buffer arg=0
//   param buckets     buffer arg=1
//   param seed        value arg=2 bytes=8
//   param bucketCount value arg=3
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void hash_keys_edge(SurfaceIndex keys, SurfaceIndex buckets, unsigned long long seed, uint bucketCount,
                                  int globalSizeX, int firstUnitX);

// Mixes each 64-bit key with a seed, and folds the result into a bucket number.
extern "C" _GENX_MAIN_ void hash_keys(SurfaceIndex keys [[type("buffer_t")]], SurfaceIndex buckets [[type("buffer_t")]],
                                      unsigned long long seed, uint bucketCount, int globalSizeX, int firstUnitX) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX;
  if (!interior) {
    hash_keys_edge(keys, buckets, seed, bucketCount, globalSizeX, firstUnitX);
    return;
  }
  vector<long long, 16> keysBlock;
  read(keys, originX * 8, keysBlock);
  vector<uint, 16> state_0 = vector<int, 16>(keysBlock) ^ (int)seed;
  vector<uint, 16> state_0_2 = state_0 * 0x7f4a7c15;
  vector<unsigned long long, 16> t =
      ((vector<long long, 16>(state_0) | (((keysBlock ^ seed) >> 32) << 32)) * 0x9e3779b97f4a7c15ULL) >> 32;
  vector<uint, 16> state_1 = vector<int, 16>(t);
  state_0_2 ^= (state_1 << 13) | (state_1 >> 19);
  vector<uint, 16> state_0_3 = state_0_2 * 0x7f4a7c15;
  vector<unsigned long long, 16> t2 = ((vector<long long, 16>(state_0_2) | (t << 32)) * 0x9e3779b97f4a7c15ULL) >> 32;
  state_1 = vector<int, 16>(t2);
  state_0_3 ^= (state_1 << 13) | (state_1 >> 19);
  vector<uint, 16> state_0_4 = state_0_3 * 0x7f4a7c15;
  state_1 = vector<int, 16>(((vector<long long, 16>(state_0_3) | (t2 << 32)) * 0x9e3779b97f4a7c15ULL) >> 32);
  state_0_4 ^= (state_1 << 13) | (state_1 >> 19);
  vector<int, 16> bucketsBlock =
      vector<unsigned long long, 16>(vector<long long, 16>(state_0_4) * (long long)bucketCount) >> 32;
  write(buckets, originX * 4, bucketsBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void hash_keys_edge(SurfaceIndex keys, SurfaceIndex buckets, unsigned long long seed, uint bucketCount,
                                  int globalSizeX, int firstUnitX) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<ushort, 16> mask = originX + lanes < globalSizeX;
  if (mask.any()) {
    vector<int, 16> offsets = originX * 8 + lanes * 8;
    vector<long long, 16> t = vector<long long, 16>(gather<uint, 16>(keys, offsets)) |
                              (vector<long long, 16>(gather<uint, 16>(keys, offsets + 4)) << 32);
    vector<uint, 16> state_0 = vector<int, 16>(t) ^ (int)seed;
    vector<uint, 16> state_0_2 = state_0 * 0x7f4a7c15;
    vector<unsigned long long, 16> t2 =
        ((vector<long long, 16>(state_0) | (((t ^ seed) >> 32) << 32)) * 0x9e3779b97f4a7c15ULL) >> 32;
    vector<uint, 16> state_1 = vector<int, 16>(t2);
    state_0_2 ^= (state_1 << 13) | (state_1 >> 19);
    vector<uint, 16> state_0_3 = state_0_2 * 0x7f4a7c15;
    vector<unsigned long long, 16> t3 = ((vector<long long, 16>(state_0_2) | (t2 << 32)) * 0x9e3779b97f4a7c15ULL) >> 32;
    state_1 = vector<int, 16>(t3);
    state_0_3 ^= (state_1 << 13) | (state_1 >> 19);
    vector<uint, 16> state_0_4 = state_0_3 * 0x7f4a7c15;
    state_1 = vector<int, 16>(((vector<long long, 16>(state_0_3) | (t3 << 32)) * 0x9e3779b97f4a7c15ULL) >> 32);
    state_0_4 ^= (state_1 << 13) | (state_1 >> 19);
    scatterIf<int, 16>(mask, buckets, originX * 4 + lanes * 4,
                       vector<unsigned long long, 16>(vector<long long, 16>(state_0_4) * (long long)bucketCount) >> 32);
  }
}

// Reads an element at each byte offset. Reading outside a buffer is harmless, so no mask is needed.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets) {
  vector<T, N> values;
  read_scaled(buffer, 0, offsets, values);
  return values;
}

// Writes an element at each byte offset whose lane is active.
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values) {
  SIMD_IF_BEGIN(active != 0) {
    write_scaled(buffer, 0, offsets, values);
  }
  SIMD_IF_END;
}

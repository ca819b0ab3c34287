// scan: each thread runs a row of 32 work-items. Thread space: one group of 4 per work-group.
// cl2cm contract 1
//   kernel scan unit=128,1,1 threads=4 slm=512 args=4
//   assume local-size=128,1,1 global-offset=none sizes=small
//   param values     buffer arg=0
//   param sums       buffer arg=1
//   param totals     buffer arg=2
//   param count      value arg=3
//   param firstUnitX unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N> inline _GENX_ vector<T, N> readLocal(uint slm, vector<uint, N> indices);
template <typename T, int N>
inline _GENX_ vector<T, N> readLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices);
template <typename T, int N> inline _GENX_ vector<T, N> readLocalBlock(uint slm, uint offset);
template <typename T, int N> inline _GENX_ void writeLocalBlock(uint slm, uint offset, vector<T, N> values);

inline _GENX_ void scan_edge(SurfaceIndex values, SurfaceIndex sums, SurfaceIndex totals, int count, int firstUnitX,
                             uint slm);

// An inclusive prefix sum within each group, and each group's total for a second pass.
extern "C" _GENX_MAIN_ void scan(SurfaceIndex values [[type("buffer_t")]], SurfaceIndex sums [[type("buffer_t")]],
                                 SurfaceIndex totals [[type("buffer_t")]], int count, int firstUnitX) {
  cm_slm_init(512);
  uint slm = cm_slm_alloc(512);
  int unitX = firstUnitX + cm_group_id(0);
  int thread = cm_local_id(0);
  int lid = thread * 32;
  int i = unitX * 128 + lid;
  // No work-item of this thread is idle or meets an edge.
  bool interior = i + 32 <= count;
  if (!interior) {
    scan_edge(values, sums, totals, count, firstUnitX, slm);
    return;
  }
  vector<int, 32> lanes(kLanes);
  vector<int, 32> lidLanes = lid + lanes;
  vector<int, 32> valuesBlock;
  read(values, i * 4, valuesBlock);
  writeLocalBlock<int, 32>(slm, thread * 128, valuesBlock);
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  cm_barrier();
  for (int distance = 1; distance < 128; distance *= 2) {
    vector<ushort, 32> mask = lidLanes >= distance;
    vector<int, 32> earlier;
    earlier.merge(readLocalIf<int, 32>(mask, slm, lid - distance + lanes), 0, mask);
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
    writeLocalBlock<int, 32>(slm, thread * 128, readLocalBlock<int, 32>(slm, thread * 128) + earlier);
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
  }
  vector<int, 32> partialBlock = readLocalBlock<int, 32>(slm, thread * 128);
  write(sums, i * 4, partialBlock);
  vector<ushort, 32> mask = lidLanes == 127;
  scatterIf<int, 32>(mask, totals, unitX * 4, readLocalIf<int, 32>(mask, slm, lidLanes));
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void scan_edge(SurfaceIndex values, SurfaceIndex sums, SurfaceIndex totals, int count, int firstUnitX,
                             uint slm) {
  int thread = cm_local_id(0);
  int lid = thread * 32;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> lidLanes = lid + lanes;
  int unitX = firstUnitX + cm_group_id(0);
  int i = unitX * 128 + lid;
  vector<int, 32> iLanes = i + lanes;
  vector<ushort, 32> mask = iLanes < count;
  vector<int, 32> offsets = i * 4 + lanes * 4;
  vector<int, 32> partialBlock;
  partialBlock.merge(gather<int, 32>(values, offsets), 0, mask);
  writeLocalBlock<int, 32>(slm, thread * 128, partialBlock);
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  cm_barrier();
  for (int distance = 1; distance < 128; distance *= 2) {
    vector<ushort, 32> mask2 = lidLanes >= distance;
    vector<int, 32> earlier;
    earlier.merge(readLocalIf<int, 32>(mask2, slm, lid - distance + lanes), 0, mask2);
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
    writeLocalBlock<int, 32>(slm, thread * 128, readLocalBlock<int, 32>(slm, thread * 128) + earlier);
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
  }
  scatterIf<int, 32>(mask, sums, offsets, readLocalIf<int, 32>(mask, slm, lidLanes));
  vector<ushort, 32> mask2 = lidLanes == 127;
  scatterIf<int, 32>(mask2, totals, unitX * 4, readLocalIf<int, 32>(mask2, slm, lidLanes));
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

// Reads the SLM elements with these indices.
template <typename T, int N> inline _GENX_ vector<T, N> readLocal(uint slm, vector<uint, N> indices) {
  vector<T, N> values;
  cm_slm_read(slm, indices, values);
  return values;
}

// Reads the active lanes' SLM elements. The others may hold any index, and read the first element.
template <typename T, int N>
inline _GENX_ vector<T, N> readLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices) {
  indices.merge(0, active == 0);
  return readLocal<T, N>(slm, indices);
}

// Reads N elements of SLM. Their size and the byte offset are multiples of 16.
template <typename T, int N> inline _GENX_ vector<T, N> readLocalBlock(uint slm, uint offset) {
  constexpr int kWords = N * sizeof(T) / 4;
  vector<uint, kWords> words;
  constexpr int kMessage = kWords % 32 == 0 ? 32 : kWords & -kWords;
#pragma unroll
  for (int i = 0; i < kWords; i += kMessage)
    cm_slm_block_read(slm, offset + 4 * i, words.template select<kMessage, 1>(i));
  return words.template format<T>();
}

// Writes N elements of SLM. Their size and the byte offset are multiples of 16.
template <typename T, int N> inline _GENX_ void writeLocalBlock(uint slm, uint offset, vector<T, N> values) {
  constexpr int kWords = N * sizeof(T) / 4;
  constexpr int kMessage = kWords % 32 == 0 ? 32 : kWords & -kWords;
#pragma unroll
  for (int i = 0; i < kWords; i += kMessage) {
    vector<uint, kMessage> words = values.template format<uint>().template select<kMessage, 1>(i);
    cm_slm_block_write(slm, offset + 4 * i, words);
  }
}

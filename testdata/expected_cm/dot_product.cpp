// dot_product: each thread runs a row of 32 work-items. Thread space: one group of 2 per work-group.
// cl2cm contract 1
//   kernel dot_product unit=64,1,1 threads=2 slm=256 args=5
//   assume local-size=64,1,1 global-offset=none sizes=small
//   assume arg=3 local-bytes=256
//   param a           buffer arg=0
//   param b           buffer arg=1
//   param partialSums buffer arg=2
//   param count       value arg=4
//   param firstUnitX  unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// Defined at the end of the file.
template <typename T> inline _GENX_ void writeScalar(SurfaceIndex buffer, uint offset, T value);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N> inline _GENX_ vector<T, N> readLocal(uint slm, vector<uint, N> indices);
template <typename T, int N> inline _GENX_ vector<T, N> readLocalInParts(uint slm, vector<uint, N> indices);
template <typename T, int N>
inline _GENX_ vector<T, N> readLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices);
template <typename T, int N>
inline _GENX_ void writeLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices, vector<T, N> values);
template <typename T, int N> inline _GENX_ void writeLocalBlock(uint slm, uint offset, vector<T, N> values);

inline _GENX_ void dot_product_edge(SurfaceIndex a, SurfaceIndex b, SurfaceIndex partialSums, int count, int firstUnitX,
                                    uint slm);

// A tree reduction. The host adds up the groups' results.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void dot_product(SurfaceIndex a [[type("buffer_t")]],
                                                                              SurfaceIndex b [[type("buffer_t")]],
                                                                              SurfaceIndex partialSums
                                                                              [[type("buffer_t")]],
                                                                              int count, int firstUnitX) {
  cm_slm_init(256);
  uint slm = cm_slm_alloc(256);
  int unitX = firstUnitX + cm_group_id(0);
  int thread = cm_local_id(0);
  int lid = thread * 32;
  int i = unitX * 64 + lid;
  // No work-item of this thread is idle or meets an edge.
  bool interior = i + 32 <= count;
  if (!interior) {
    dot_product_edge(a, b, partialSums, count, firstUnitX, slm);
    return;
  }
  vector<int, 32> lanes(kLanes);
  vector<int, 32> lidLanes = lid + lanes;
  vector<float, 32> aBlock;
  read(a, i * 4, aBlock);
  vector<float, 32> bBlock;
  read(b, i * 4, bBlock);
  writeLocalBlock<float, 32>(slm, thread * 128, aBlock * bBlock);
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  cm_barrier();
  for (int stride = 32; stride > 0; stride >>= 1) {
    vector<ushort, 32> mask = lidLanes < stride;
    writeLocalIf<float, 32>(
        mask, slm, lidLanes,
        readLocalIf<float, 32>(mask, slm, lidLanes) + readLocalIf<float, 32>(mask, slm, lid + stride + lanes));
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
  }
  if ((lidLanes == 0).any()) {
    writeScalar<float>(partialSums, unitX * 4, readLocalInParts<float, 1>(slm, 0)[0]);
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void dot_product_edge(SurfaceIndex a, SurfaceIndex b, SurfaceIndex partialSums, int count, int firstUnitX,
                                    uint slm) {
  int thread = cm_local_id(0);
  int lid = thread * 32;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> lidLanes = lid + lanes;
  int unitX = firstUnitX + cm_group_id(0);
  int i = unitX * 64 + lid;
  vector<int, 32> iLanes = i + lanes;
  vector<int, 32> offsets = i * 4 + lanes * 4;
  vector<float, 32> scratchBlock;
  scratchBlock.merge(gather<float, 32>(a, offsets) * gather<float, 32>(b, offsets), 0.0f, iLanes < count);
  writeLocalBlock<float, 32>(slm, thread * 128, scratchBlock);
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  cm_barrier();
  for (int stride = 32; stride > 0; stride >>= 1) {
    vector<ushort, 32> mask = lidLanes < stride;
    writeLocalIf<float, 32>(
        mask, slm, lidLanes,
        readLocalIf<float, 32>(mask, slm, lidLanes) + readLocalIf<float, 32>(mask, slm, lid + stride + lanes));
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
  }
  if ((lidLanes == 0).any()) {
    writeScalar<float>(partialSums, unitX * 4, readLocalInParts<float, 1>(slm, 0)[0]);
  }
}

// Writes one element at any offset.
template <typename T> inline _GENX_ void writeScalar(SurfaceIndex buffer, uint offset, T value) {
  vector<uint, 1> at = offset;
  vector<T, 1> data = value;
  write_scaled(buffer, 0, at, data);
}

// Fills the last message of N lanes with copies of the last lane.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes) {
  vector<T, Padded> padded = lanes[N - 1];
  padded.template select<N, 1>(0) = lanes;
  return padded;
}

// Reads an element at each byte offset. Reading outside a buffer is harmless, so no mask is needed.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets) {
  vector<T, N> values;
  read_scaled(buffer, 0, offsets, values);
  return values;
}

// Reads the SLM elements with these indices.
template <typename T, int N> inline _GENX_ vector<T, N> readLocal(uint slm, vector<uint, N> indices) {
  vector<T, N> values;
  cm_slm_read(slm, indices, values);
  return values;
}

// Reads any number of SLM elements.
template <typename T, int N> inline _GENX_ vector<T, N> readLocalInParts(uint slm, vector<uint, N> indices) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(indices);
  vector<T, kPadded> data;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    data.template select<kLanes, 1>(i) = readLocal<T, kLanes>(slm, at.template select<kLanes, 1>(i));
  }
  return data.template select<N, 1>(0);
}

// Reads the active lanes' SLM elements. The others may hold any index, and read the first element.
template <typename T, int N>
inline _GENX_ vector<T, N> readLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices) {
  indices.merge(0, active == 0);
  return readLocal<T, N>(slm, indices);
}

// Writes the active lanes' SLM elements.
template <typename T, int N>
inline _GENX_ void writeLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices, vector<T, N> values) {
#ifdef CMRT_EMU  // Intel's emulator ignores SIMD_IF around SLM messages
  for (int i = 0; i < N; ++i) {
    if (active[i] != 0) ((T*)(__cm_emu_get_slm() + slm))[indices[i]] = values[i];
  }
#else
  SIMD_IF_BEGIN(active != 0) {
    cm_slm_write(slm, indices, values);
  }
  SIMD_IF_END;
#endif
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

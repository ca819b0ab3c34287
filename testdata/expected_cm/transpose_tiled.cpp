// transpose_tiled: each thread runs a tile of 8 x 4 work-items. Thread space: one group of 8 per work-group.
// cl2cm contract 1
//   kernel transpose_tiled unit=16,16,1 threads=8 slm=1088 args=4
//   assume local-size=16,16,1 global-offset=none sizes=small
//   param src        buffer arg=0
//   param src2d      view arg=0 pitch=4*arg2
//   param srcRows    view-rows view=src2d
//   param dst        buffer arg=1
//   param dst2d      view arg=1 pitch=4*arg3
//   param dstRows    view-rows view=dst2d
//   param width      value arg=2
//   param height     value arg=3
//   param firstUnitX unit-base dim=0
//   param firstUnitY unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[8] = {0, 1, 2, 3, 4, 5, 6, 7};
const int kPattern[8] = {0, 4, 8, 12, 16, 20, 24, 28};
const int kPattern2[32] = {0,  1,  2,  3,  4,  5,  6,  7,  17, 18, 19, 20, 21, 22, 23, 24,
                           34, 35, 36, 37, 38, 39, 40, 41, 51, 52, 53, 54, 55, 56, 57, 58};
const int kPattern3[32] = {0,  1,  2,  3,  17, 18, 19, 20, 34,  35,  36,  37,  51,  52,  53,  54,
                           68, 69, 70, 71, 85, 86, 87, 88, 102, 103, 104, 105, 119, 120, 121, 122};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N> inline _GENX_ vector<T, N> readLocal(uint slm, vector<uint, N> indices);
template <typename T, int N>
inline _GENX_ vector<T, N> readLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices);
template <typename T, int N> inline _GENX_ void writeLocal(uint slm, vector<uint, N> indices, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void writeLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices, vector<T, N> values);

inline _GENX_ void transpose_tiled_edge(SurfaceIndex src, SurfaceIndex dst, int width, int height, int firstUnitX,
                                        int firstUnitY, uint slm);

// Transposes through a tile in local memory, so that both the reads and the writes run along rows.
extern "C" _GENX_MAIN_ void transpose_tiled(SurfaceIndex src [[type("buffer_t")]],
                                            SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                            SurfaceIndex dst [[type("buffer_t")]],
                                            SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                            int width, int height, int firstUnitX, int firstUnitY) {
  cm_slm_init(1088);
  uint slm = cm_slm_alloc(1088);
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  int thread = cm_local_id(0);
  int t = thread & 1;
  int lx = t * 8;
  int x = originX + lx;
  int originY = (firstUnitY + cm_group_id(1)) * 16;
  int t2 = thread >> 1;
  int ly = t2 * 4;
  int y = originY + ly;
  int y2 = originX + ly;
  int x2 = originY + lx;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 8 <= width && y + 4 <= height && lx + originY + 8 <= height && y2 + 4 <= width;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = y + 4 <= srcRows && y2 + 4 <= dstRows;
  if (!(interior && blocksFit)) {
    transpose_tiled_edge(src, dst, width, height, firstUnitX, firstUnitY, slm);
    return;
  }
  matrix<float, 4, 8> srcBlock;
  read(src2d, x * 4, y, srcBlock);
  matrix<int, 4, 8> pattern(kPattern2);
  writeLocal<float, 32>(slm, t2 * 68 + lx + pattern, srcBlock);
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  cm_barrier();
  matrix<int, 8, 4> pattern2(kPattern3);
  matrix<float, 8, 4> tileValue = readLocal<float, 32>(slm, t * 136 + ly + pattern2);
  matrix<float, 4, 8> dstBlock;
#pragma unroll
  for (int n = 0; n < 4; ++n) dstBlock.row(n) = tileValue.column(n);
  write(dst2d, x2 * 4, y2, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void transpose_tiled_edge(SurfaceIndex src, SurfaceIndex dst, int width, int height, int firstUnitX,
                                        int firstUnitY, uint slm) {
  int thread = cm_local_id(0);
  int t = thread & 1;
  int lx = t * 8;
  vector<int, 8> lanes(kLanes);
  vector<int, 8> lxLanes = lx + lanes;
  int t2 = thread >> 1;
  int ly = t2 * 4;
  vector<int, 4> rows(kLanes);
  vector<int, 4> lyLanes = ly + rows;
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 8> xLanes = originX + lxLanes;
  int originY = (firstUnitY + cm_group_id(1)) * 16;
  vector<int, 4> yLanes = originY + lyLanes;
  vector<ushort, 8> mask = xLanes < width;
  vector<ushort, 4> mask2 = yLanes < height;
  int y = originY + ly;
  int x = originX + lx;
  vector<int, 4> offsets = (y * width + x) * 4 + width * 4 * rows;
  vector<int, 8> pattern(kPattern);
  matrix<int, 4, 8> pattern2(kPattern2);
  writeLocalIf<float, 32>(mask.replicate<4>() & mask2.replicate<4, 1, 8, 0>(0), slm, t2 * 68 + lx + pattern2,
                          gather<float, 32>(src, offsets.replicate<4, 1, 8, 0>(0) + pattern.replicate<4>()));
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  cm_barrier();
  vector<int, 8> xLanes2 = originY + lxLanes;
  vector<int, 4> yLanes2 = originX + lyLanes;
  vector<ushort, 8> mask3 = xLanes2 < height;
  vector<ushort, 4> mask4 = yLanes2 < width;
  matrix<ushort, 4, 8> mask5 = mask3.replicate<4>() & mask4.replicate<4, 1, 8, 0>(0);
  matrix<ushort, 8, 4> mask6;
#pragma unroll
  for (int n = 0; n < 4; ++n) mask6.column(n) = mask5.row(n);
  matrix<int, 8, 4> pattern3(kPattern3);
  matrix<float, 8, 4> tileValue = readLocalIf<float, 32>(mask6, slm, t * 136 + ly + pattern3);
  matrix<float, 4, 8> dstValue;
#pragma unroll
  for (int n = 0; n < 4; ++n) dstValue.row(n) = tileValue.column(n);
  int y2 = originX + ly;
  int x2 = originY + lx;
  vector<int, 4> offsets2 = (y2 * height + x2) * 4 + height * 4 * rows;
  scatterIf<float, 32>(mask5, dst, offsets2.replicate<4, 1, 8, 0>(0) + pattern.replicate<4>(), dstValue);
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

// Writes the SLM elements with these indices.
template <typename T, int N> inline _GENX_ void writeLocal(uint slm, vector<uint, N> indices, vector<T, N> values) {
  cm_slm_write(slm, indices, values);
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

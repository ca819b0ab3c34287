// transpose_tiled: each thread runs a tile of 8 x 4 work-items. Thread space: one group of 8 per work-group.
// cl2cm contract 2
//   kernel transpose_tiled unit=16,16,1 threads=8 slm=1088 args=4
//   assume local-size=16,16,1 global-offset=none sizes=small
//   param src     buffer arg=0
//   param src2d   view arg=0 pitch=4*arg2
//   param srcRows view-rows view=src2d
//   param dst     buffer arg=1
//   param dst2d   view arg=1 pitch=4*arg3
//   param dstRows view-rows view=dst2d
//   param width   value arg=2
//   param height  value arg=3
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

const int kPattern[8] = {0, 4, 8, 12, 16, 20, 24, 28};
const int kPattern2[32] = {0, 1, 2, 3, 4, 5, 6, 7, 17, 18, 19, 20, 21, 22, 23, 24, 34, 35, 36, 37, 38, 39, 40, 41, 51,
                           52, 53, 54, 55, 56, 57, 58};
const int kPattern3[32] = {0, 1, 2, 3, 17, 18, 19, 20, 34, 35, 36, 37, 51, 52, 53, 54, 68, 69, 70, 71, 85, 86, 87, 88,
                           102, 103, 104, 105, 119, 120, 121, 122};

inline _GENX_ void transpose_tiled_edge(SurfaceIndex src, SurfaceIndex dst, int width, int height, uint tile);

// Transposes through a tile in local memory, so that both the reads and the writes run along rows.
extern "C" _GENX_MAIN_ void transpose_tiled(SurfaceIndex src [[type("buffer_t")]],
                                            SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                            SurfaceIndex dst [[type("buffer_t")]],
                                            SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                            int width, int height) {
  cm_slm_init(1088);
  uint tile = cm_slm_alloc(1088);
  int originX = cm_group_id(0) * 16;
  int thread = cm_local_id(0);
  int bits = thread & 1;
  int lx = bits * 8;
  int x = originX + lx;
  int originY = cm_group_id(1) * 16;
  int lyBits = thread >> 1;
  int ly = lyBits * 4;
  int y = originY + ly;
  int y2 = originX + ly;
  int xForDst = originY + lx;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 8 <= width && y + 4 <= height && lx + originY + 8 <= height && y2 + 4 <= width;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = y + 4 <= srcRows && y2 + 4 <= dstRows;
  if (!(interior && blocksFit)) {
    transpose_tiled_edge(src, dst, width, height, tile);
    return;
  }
  matrix<float, 4, 8> srcBlock;
  read(src2d, x * 4u, y, srcBlock);
  matrix<int, 4, 8> pattern(kPattern2);
  writeLocal<float, 32>(tile, lyBits * 68 + lx + pattern, srcBlock);
  localBarrier();
  matrix<int, 8, 4> pattern2(kPattern3);
  matrix<float, 8, 4> tileValue = readLocal<float, 32>(tile, bits * 136 + ly + pattern2);
  matrix<float, 4, 8> dstBlock;
#pragma unroll
  for (int n = 0; n < 4; ++n) dstBlock.row(n) = tileValue.column(n);
  write(dst2d, xForDst * 4u, y2, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void transpose_tiled_edge(SurfaceIndex src, SurfaceIndex dst, int width, int height, uint tile) {
  int thread = cm_local_id(0);
  int bits = thread & 1;
  int lx = bits * 8;
  vector<int, 8> lanes(kLanes);
  vector<int, 8> lxLanes = lx + lanes;
  int lyBits = thread >> 1;
  int ly = lyBits * 4;
  vector<int, 4> rows(kLanes);
  vector<int, 4> lyLanes = ly + rows;
  int originX = cm_group_id(0) * 16;
  vector<int, 8> xLanes = originX + lxLanes;
  int originY = cm_group_id(1) * 16;
  vector<int, 4> yLanes = originY + lyLanes;
  vector<ushort, 8> xBelowWidth = xLanes < width;
  vector<ushort, 4> yBelowHeight = yLanes < height;
  int y = originY + ly;
  int x = originX + lx;
  vector<uint, 4> srcOffsets = (y * (uint)width + x) * 4 + width * 4u * rows;
  vector<int, 8> pattern(kPattern);
  matrix<int, 4, 8> pattern2(kPattern2);
  writeLocalIf<float, 32>(xBelowWidth.replicate<4>() & yBelowHeight.replicate<4, 1, 8, 0>(0), tile,
                          lyBits * 68 + lx + pattern2,
                          gather<float, 32>(src, srcOffsets.replicate<4, 1, 8, 0>(0) + pattern.replicate<4>()));
  localBarrier();
  vector<int, 8> xForTile = originY + lxLanes;
  vector<int, 4> yForTile = originX + lyLanes;
  vector<ushort, 8> xBelowHeight = xForTile < height;
  vector<ushort, 4> yBelowWidth = yForTile < width;
  matrix<ushort, 4, 8> active = xBelowHeight.replicate<4>() & yBelowWidth.replicate<4, 1, 8, 0>(0);
  matrix<ushort, 8, 4> taken;
#pragma unroll
  for (int n = 0; n < 4; ++n) taken.column(n) = active.row(n);
  matrix<int, 8, 4> pattern3(kPattern3);
  matrix<float, 8, 4> tileValue = readLocalIf<float, 32>(taken, tile, bits * 136 + ly + pattern3);
  matrix<float, 4, 8> dstValue;
#pragma unroll
  for (int n = 0; n < 4; ++n) dstValue.row(n) = tileValue.column(n);
  int yForDst = originX + ly;
  int xForDst = originY + lx;
  vector<uint, 4> dstOffsets = (yForDst * (uint)height + xForDst) * 4 + height * 4u * rows;
  scatterIf<float, 32>(active, dst, dstOffsets.replicate<4, 1, 8, 0>(0) + pattern.replicate<4>(), dstValue);
}

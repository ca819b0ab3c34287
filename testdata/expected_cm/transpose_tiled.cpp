// transpose_tiled: each thread runs a tile of 16 x 2 work-items. Thread space: one group of 8 per work-group.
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

const int kPattern[16] = {0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60};
const int kPattern2[32] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
                           27, 28, 29, 30, 31, 32};
const int kPattern3[16] = {0, 17, 34, 51, 68, 85, 102, 119, 136, 153, 170, 187, 204, 221, 238, 255};

inline _GENX_ void transpose_tiled_edge(SurfaceIndex src, SurfaceIndex dst, int width, int height, uint tile);

// Transposes through a tile in local memory, so that both the reads and the writes run along rows.
extern "C" _GENX_MAIN_ void transpose_tiled(SurfaceIndex src [[type("buffer_t")]],
                                            SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                            SurfaceIndex dst [[type("buffer_t")]],
                                            SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                            int width, int height) {
  cm_slm_init(1088);
  uint tile = cm_slm_alloc(1088);
  int x = cm_group_id(0) * 16;
  int x2 = cm_group_id(1) * 16;
  int thread = cm_local_id(0);
  int ly = thread * 2;
  int y = x2 + ly;
  int y2 = x + ly;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= width && x2 + 16 <= height;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = y + 2 <= srcRows && y2 + 2 <= dstRows;
  if (!(interior && blocksFit)) {
    transpose_tiled_edge(src, dst, width, height, tile);
    return;
  }
  vector<int, 2> rows(kLanes);
  vector<int, 2> lyLanes = ly + rows;
  matrix<float, 2, 16> srcBlock;
  read(src2d, x * 4u, y, srcBlock);
  matrix<int, 2, 16> pattern(kPattern2);
  writeLocal<float, 32>(tile, thread * 34 + pattern, srcBlock);
  localBarrier();
  vector<int, 16> pattern2(kPattern3);
  matrix<float, 2, 16> tileValue =
      readLocal<float, 32>(tile, lyLanes.replicate<2, 1, 16, 0>(0) + pattern2.replicate<2>());
  write(dst2d, x2 * 4u, y2, tileValue);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void transpose_tiled_edge(SurfaceIndex src, SurfaceIndex dst, int width, int height, uint tile) {
  int thread = cm_local_id(0);
  int ly = thread * 2;
  vector<int, 2> rows(kLanes);
  vector<int, 2> lyLanes = ly + rows;
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int xForY = cm_group_id(1) * 16;
  vector<int, 2> yLanes = xForY + lyLanes;
  vector<ushort, 16> xBelowWidth = xLanes < width;
  vector<ushort, 2> yBelowHeight = yLanes < height;
  int y = xForY + ly;
  vector<uint, 2> srcOffsets = (y * (uint)width + x) * 4 + width * 4u * rows;
  vector<int, 16> pattern(kPattern);
  matrix<int, 2, 16> pattern2(kPattern2);
  writeLocalIf<float, 32>(xBelowWidth.replicate<2>() & yBelowHeight.replicate<2, 1, 16, 0>(0), tile,
                          thread * 34 + pattern2,
                          gather<float, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>()));
  localBarrier();
  vector<int, 16> xForTile = xForY + lanes;
  vector<int, 2> yForTile = x + lyLanes;
  vector<ushort, 16> xBelowHeight = xForTile < height;
  vector<ushort, 2> yBelowWidth = yForTile < width;
  matrix<ushort, 2, 16> active = xBelowHeight.replicate<2>() & yBelowWidth.replicate<2, 1, 16, 0>(0);
  int yForDst = x + ly;
  vector<uint, 2> dstOffsets = (yForDst * (uint)height + xForY) * 4 + height * 4u * rows;
  vector<int, 16> pattern3(kPattern3);
  scatterIf<float, 32>(
      active, dst, dstOffsets.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>(),
      readLocalIf<float, 32>(active, tile, lyLanes.replicate<2, 1, 16, 0>(0) + pattern3.replicate<2>()));
}

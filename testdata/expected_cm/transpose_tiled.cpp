// transpose_tiled: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 4 per work-group.
// cl2cm contract 2
//   kernel transpose_tiled unit=16,16,1 threads=4 slm=1088 args=4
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
const int kPattern2[64] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
                           27, 28, 29, 30, 31, 32, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 51,
                           52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66};
const int kPattern3[64] = {0, 1, 2, 3, 17, 18, 19, 20, 34, 35, 36, 37, 51, 52, 53, 54, 68, 69, 70, 71, 85, 86, 87, 88,
                           102, 103, 104, 105, 119, 120, 121, 122, 136, 137, 138, 139, 153, 154, 155, 156, 170, 171,
                           172, 173, 187, 188, 189, 190, 204, 205, 206, 207, 221, 222, 223, 224, 238, 239, 240, 241,
                           255, 256, 257, 258};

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
  int ly = thread * 4;
  int y = x2 + ly;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= width && x2 + 16 <= height;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = y + 4 <= srcRows;
  if (!(interior && blocksFit)) {
    transpose_tiled_edge(src, dst, width, height, tile);
    return;
  }
  matrix<float, 4, 16> srcBlock;
  read(src2d, x * 4u, y, srcBlock);
  matrix<int, 4, 16> pattern(kPattern2);
  writeLocal<float, 64>(tile, thread * 68 + pattern, srcBlock);
  localBarrier();
  matrix<int, 16, 4> pattern2(kPattern3);
  matrix<float, 16, 4> tileValue = readLocal<float, 64>(tile, ly + pattern2);
  matrix<float, 4, 16> dstBlock;
#pragma unroll
  for (int n = 0; n < 4; ++n) dstBlock.row(n) = tileValue.column(n);
  y = x + ly;
  if (y + 4 <= dstRows) {
    write(dst2d, x2 * 4u, y, dstBlock);
  } else {
    uint sum = y * (uint)height + x2;
    if ((((sum * 4) | (height * 4u)) & 15) == 0) {
      writeBlock<float, 4, 16>(dst, sum * 4, height * 4u, dstBlock);
    } else {
      writeUnalignedBlock<float, 4, 16>(dst, sum * 4, height * 4u, dstBlock);
    }
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void transpose_tiled_edge(SurfaceIndex src, SurfaceIndex dst, int width, int height, uint tile) {
  int thread = cm_local_id(0);
  int ly = thread * 4;
  vector<int, 4> rows(kLanes);
  vector<int, 4> lyLanes = ly + rows;
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int xForY = cm_group_id(1) * 16;
  vector<int, 4> yLanes = xForY + lyLanes;
  vector<ushort, 16> xBelowWidth = xLanes < width;
  vector<ushort, 4> yBelowHeight = yLanes < height;
  int y = xForY + ly;
  vector<uint, 4> srcOffsets = (y * (uint)width + x) * 4 + width * 4u * rows;
  vector<int, 16> pattern(kPattern);
  matrix<int, 4, 16> pattern2(kPattern2);
  writeLocalIf<float, 64>(xBelowWidth.replicate<4>() & yBelowHeight.replicate<4, 1, 16, 0>(0), tile,
                          thread * 68 + pattern2,
                          gather<float, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + pattern.replicate<4>()));
  localBarrier();
  vector<int, 16> xForTile = xForY + lanes;
  vector<int, 4> yForTile = x + lyLanes;
  vector<ushort, 16> xBelowHeight = xForTile < height;
  vector<ushort, 4> yBelowWidth = yForTile < width;
  matrix<ushort, 4, 16> active = xBelowHeight.replicate<4>() & yBelowWidth.replicate<4, 1, 16, 0>(0);
  matrix<ushort, 16, 4> taken;
#pragma unroll
  for (int n = 0; n < 4; ++n) taken.column(n) = active.row(n);
  matrix<int, 16, 4> pattern3(kPattern3);
  matrix<float, 16, 4> tileValue = readLocalIf<float, 64>(taken, tile, ly + pattern3);
  matrix<float, 4, 16> dstValue;
#pragma unroll
  for (int n = 0; n < 4; ++n) dstValue.row(n) = tileValue.column(n);
  int yForDst = x + ly;
  vector<uint, 4> dstOffsets = (yForDst * (uint)height + xForY) * 4 + height * 4u * rows;
  scatterIf<float, 64>(active, dst, dstOffsets.replicate<4, 1, 16, 0>(0) + pattern.replicate<4>(), dstValue);
}

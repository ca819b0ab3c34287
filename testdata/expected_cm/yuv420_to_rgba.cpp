// yuv420_to_rgba: each thread runs a tile of 16 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel yuv420_to_rgba unit=16,8,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param planeY      buffer arg=0
//   param planeY2d    view arg=0 pitch=1*arg4
//   param planeYRows  view-rows view=planeY2d
//   param planeU      buffer arg=1
//   param planeU2d    view arg=1 pitch=1*arg5
//   param planeURows  view-rows view=planeU2d
//   param planeV      buffer arg=2
//   param planeV2d    view arg=2 pitch=1*arg5
//   param planeVRows  view-rows view=planeV2d
//   param rgba        buffer arg=3
//   param rgba2d      view arg=3 pitch=4*arg4
//   param rgbaRows    view-rows view=rgba2d
//   param width       value arg=4
//   param chromaPitch value arg=5
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

const int kPattern[16] = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7};

inline _GENX_ void yuv420_to_rgba_edge(int row, SurfaceIndex planeY, SurfaceIndex planeU, SurfaceIndex planeV,
                                       SurfaceIndex rgba, int width, int chromaPitch, int globalSizeX, int globalSizeY);

// BT.601 video range to full-range RGBA, in 8-bit fixed point.
extern "C" _GENX_MAIN_ void yuv420_to_rgba(SurfaceIndex planeY [[type("buffer_t")]],
                                           SurfaceIndex planeY2d [[type("image2d_media_block_t")]], int planeYRows,
                                           SurfaceIndex planeU [[type("buffer_t")]],
                                           SurfaceIndex planeU2d [[type("image2d_media_block_t")]], int planeURows,
                                           SurfaceIndex planeV [[type("buffer_t")]],
                                           SurfaceIndex planeV2d [[type("image2d_media_block_t")]], int planeVRows,
                                           SurfaceIndex rgba [[type("buffer_t")]],
                                           SurfaceIndex rgba2d [[type("image2d_media_block_t")]], int rgbaRows,
                                           int width, int chromaPitch, int globalSizeX, int globalSizeY) {
  int unitX = cm_group_id(0);
  int x = unitX * 16;
  int unitY = cm_group_id(1);
  int y = unitY * 8;
  int originX = unitX * 8;
  int originY = unitY * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 8 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = x + 16 <= width && y + 8 <= planeYRows && originX + 8 <= chromaPitch && originY + 4 <= planeURows &&
                   originY + 4 <= planeVRows && y + 8 <= rgbaRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 8; ++row) {
      yuv420_to_rgba_edge(row, planeY, planeU, planeV, rgba, width, chromaPitch, globalSizeX, globalSizeY);
    }
    return;
  }
  matrix<uchar, 8, 16> planeYBlock;
  read(planeY2d, x, y, planeYBlock);
  matrix<short, 8, 16> sum = planeYBlock - 16;
  matrix<int, 8, 16> luma = sum * 298 + 128;
  matrix<uchar, 4, 8> planeUBlock;
  read(planeU2d, originX, originY, planeUBlock);
  matrix<short, 4, 8> samples = planeUBlock - 128;
  matrix<short, 8, 16> u;
#pragma unroll
  for (int n = 0; n < 8; ++n) u.row(n) = samples.replicate<8, 1, 2, 0>(n / 2, 0);
  matrix<uchar, 4, 8> planeVBlock;
  read(planeV2d, originX, originY, planeVBlock);
  samples = planeVBlock - 128;
  matrix<short, 8, 16> v;
#pragma unroll
  for (int n = 0; n < 8; ++n) v.row(n) = samples.replicate<8, 1, 2, 0>(n / 2, 0);
  matrix<int, 8, 16> colour_x = luma + v * 409;
  matrix<int, 8, 16> colour_y = luma - u * 100 - v * 208;
  matrix<int, 8, 16> colour_z = luma + u * 516;
  matrix<uchar, 8, 64> rgbaBlock;
  rgbaBlock.select<8, 1, 16, 4>(0, 0) = matrix<uchar, 8, 16>(colour_x >> 8, SAT);
  rgbaBlock.select<8, 1, 16, 4>(0, 1) = matrix<uchar, 8, 16>(colour_y >> 8, SAT);
  rgbaBlock.select<8, 1, 16, 4>(0, 2) = matrix<uchar, 8, 16>(colour_z >> 8, SAT);
  rgbaBlock.select<8, 1, 16, 4>(0, 3) = 255;
  writeTile<uchar, 8, 64>(rgba2d, x * 4u, y, rgbaBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void yuv420_to_rgba_edge(int row, SurfaceIndex planeY, SurfaceIndex planeU, SurfaceIndex planeV,
                                       SurfaceIndex rgba, int width, int chromaPitch, int globalSizeX,
                                       int globalSizeY) {
  int unitX = cm_group_id(0);
  int x = unitX * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1) * 8 + row;
  bool yIsBelow = y < globalSizeY;
  if (!yIsBelow) return;
  vector<ushort, 16> active = (xLanes < globalSizeX) & (ushort)yIsBelow;
  uint rgbaOffset = y * (uint)width;
  vector<uint, 16> rgbaOffsets = rgbaOffset + xLanes;
  vector<uchar, 16> planeYBlock = readUnalignedRow<uchar, 16>(planeY, rgbaOffset + x);
  vector<short, 16> sum = planeYBlock - 16;
  vector<int, 16> luma = sum * 298 + 128;
  vector<int, 16> pattern(kPattern);
  vector<uint, 16> planeUOffsets = (y >> 1) * (uint)chromaPitch + (unitX * 8 + pattern);
  vector<short, 16> u = gather<uchar, 16>(planeU, planeUOffsets) - 128;
  vector<short, 16> v = gather<uchar, 16>(planeV, planeUOffsets) - 128;
  vector<int, 16> colour_x = luma + v * 409;
  vector<int, 16> colour_y = luma - u * 100 - v * 208;
  vector<int, 16> colour_z = luma + u * 516;
  vector<int, 16> bits = colour_x >> 8;
  vector<int, 16> colour_yBits = colour_y >> 8;
  vector<int, 16> colour_zBits = colour_z >> 8;
  scatterIf<uint, 16>(active, rgba, rgbaOffsets * 4,
                      cm_min<int>(cm_max<int>(bits, 0), 255) | (cm_min<int>(cm_max<int>(colour_yBits, 0), 255) * 256) |
                      (cm_min<int>(cm_max<int>(colour_zBits, 0), 255) << 16) | 0xff000000u);
}

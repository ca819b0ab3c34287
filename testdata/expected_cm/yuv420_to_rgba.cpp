// yuv420_to_rgba: each thread runs a tile of 16 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel yuv420_to_rgba unit=16,8,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param planeY      buffer arg=0
//   param planeY2d    view arg=0 pitch=1*arg4
//   param planeYRows  view-rows view=planeY2d
//   param planeU      buffer arg=1
//   param planeV      buffer arg=2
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

// BT.601 video range to full-range RGBA, in 8-bit fixed point.
extern "C" _GENX_MAIN_ void yuv420_to_rgba(SurfaceIndex planeY [[type("buffer_t")]],
                                           SurfaceIndex planeY2d [[type("image2d_media_block_t")]], int planeYRows,
                                           SurfaceIndex planeU [[type("buffer_t")]],
                                           SurfaceIndex planeV [[type("buffer_t")]],
                                           SurfaceIndex rgba [[type("buffer_t")]],
                                           SurfaceIndex rgba2d [[type("image2d_media_block_t")]], int rgbaRows,
                                           int width, int chromaPitch, int globalSizeX, int globalSizeY) {
  int unitX = cm_group_id(0);
  int x = unitX * 16;
  int unitY = cm_group_id(1);
  int y = unitY * 8;
  matrix<uchar, 8, 16> planeYBlock = readWindow<uchar, 8, 16>(planeY, planeY2d, planeYRows, width, x, y);
  matrix<short, 8, 16> sum = planeYBlock - 16;
  matrix<int, 8, 16> luma = sum * 298 + 128;
  vector<int, 4> rows(kLanes);
  vector<uint, 4> planeUOffsets = unitY * 4 * (uint)chromaPitch + unitX * 8 + chromaPitch * rows;
  vector<int, 8> lanes(kLanes);
  matrix<uint, 4, 8> planeUOffsetsForSamples = planeUOffsets.replicate<4, 1, 8, 0>(0) + lanes.replicate<4>();
  matrix<short, 4, 8> samples = gather<uchar, 32>(planeU, planeUOffsetsForSamples) - 128;
  matrix<short, 8, 16> u;
#pragma unroll
  for (int n = 0; n < 8; ++n) u.row(n) = samples.replicate<8, 1, 2, 0>(n / 2, 0);
  samples = gather<uchar, 32>(planeV, planeUOffsetsForSamples) - 128;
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
  writeWindow<uchar, 8, 16, 4>(globalSizeX - x, globalSizeY - y, rgba, rgba2d, rgbaRows, width * 4u, x * 4u, y,
                               rgbaBlock);
}

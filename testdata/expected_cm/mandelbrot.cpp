// mandelbrot: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel mandelbrot unit=16,4,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param steps       buffer arg=0
//   param steps2d     view arg=0 pitch=2*global0
//   param stepsRows   view-rows view=steps2d
//   param corner      value arg=1 bytes=8
//   param scale       value arg=2
//   param limit       value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Counts the steps until a point escapes.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void mandelbrot(
    SurfaceIndex steps [[type("buffer_t")]], SurfaceIndex steps2d [[type("image2d_media_block_t")]], int stepsRows,
    vector<float, 2> corner, float scale, int limit, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  vector<ushort, 16> inRangeX = xLanes < globalSizeX;
  int y = cm_group_id(1) * 4;
  vector<int, 4> rows(kLanes);
  vector<int, 4> yLanes = y + rows;
  vector<ushort, 4> inRangeY = yLanes < globalSizeY;
  vector<float, 16> c_x = corner[0] + rounded<float, 16>(scale * xLanes);
  vector<float, 4> c_y = corner[1] + rounded<float, 4>(scale * yLanes);
  matrix<float, 4, 16> z_x = 0.0f;
  matrix<float, 4, 16> z_y = 0.0f;
  int step = 0;
  matrix<int, 4, 16> stepLanes = 0;
  matrix<ushort, 4, 16> running = inRangeX.replicate<4>() & inRangeY.replicate<4, 1, 16, 0>(0);
  for (;;) {
    stepLanes.merge(step, running);
    if (step >= limit) break;
    matrix<float, 4, 16> squared_x = z_x * z_x;
    matrix<float, 4, 16> squared_y = z_y * z_y;
    running &= (squared_x + squared_y > 4.0f) == 0;
    if (!running.any()) break;
    z_y = rounded<float, 64>(z_x * 2.0f * z_y) + c_y.replicate<4, 1, 16, 0>(0);
    z_x = squared_x - squared_y + c_x.replicate<4>();
    ++step;
  }
  writeWindow<short, 4, 16>(globalSizeX - x, globalSizeY - y, steps, steps2d, stepsRows, globalSizeX * 2, x * 2, y,
                            stepLanes);
}

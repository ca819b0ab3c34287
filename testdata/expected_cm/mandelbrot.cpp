// mandelbrot: each thread runs a tile of 16 x 2 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel mandelbrot unit=16,2,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param steps       buffer arg=0
//   param steps2d     view arg=0 pitch=2*global0
//   param stepsRows   view-rows view=steps2d
//   param corner_x    value arg=1
//   param corner_y    value arg=1 at=4
//   param scale       value arg=2
//   param limit       value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void mandelbrot_edge(int row, SurfaceIndex steps, float corner_x, float corner_y, float scale, int limit,
                                   int globalSizeX, int globalSizeY);

// Counts the steps until a point escapes.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void mandelbrot(
    SurfaceIndex steps [[type("buffer_t")]], SurfaceIndex steps2d [[type("image2d_media_block_t")]], int stepsRows,
    float corner_x, float corner_y, float scale, int limit, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 2;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 2 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = y + 2 <= stepsRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 2; ++row) {
      mandelbrot_edge(row, steps, corner_x, corner_y, scale, limit, globalSizeX, globalSizeY);
    }
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  vector<int, 2> rows(kLanes);
  vector<int, 2> yLanes = y + rows;
  vector<float, 16> product = scale * xLanes;
  vector<float, 2> c_yProduct = scale * yLanes;
  vector<float, 16> c_x = corner_x + product;
  vector<float, 2> c_y = corner_y + c_yProduct;
  matrix<float, 2, 16> z_x = 0.0f;
  matrix<float, 2, 16> z_y = 0.0f;
  int step = 0;
  matrix<int, 2, 16> stepLanes = 0;
  matrix<ushort, 2, 16> running = 1;
  for (;;) {
    stepLanes.merge(step, running);
    if (step >= limit) break;
    matrix<float, 2, 16> squared_x = z_x * z_x;
    matrix<float, 2, 16> squared_y = z_y * z_y;
    running &= (squared_x + squared_y > 4.0f) == 0;
    if (!running.any()) break;
    matrix<float, 2, 16> z_yProduct = z_x * 2.0f * z_y;
    z_x = squared_x - squared_y + c_x.replicate<2>();
    z_y = z_yProduct + c_y.replicate<2, 1, 16, 0>(0);
    ++step;
  }
  matrix<ushort, 2, 16> stepsBlock = stepLanes;
  write(steps2d, x * 2, y, stepsBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void mandelbrot_edge(int row, SurfaceIndex steps, float corner_x, float corner_y, float scale, int limit,
                                   int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1) * 2 + row;
  vector<ushort, 16> active = (xLanes < globalSizeX) & (ushort)(y < globalSizeY);
  if (active.any()) {
    vector<float, 16> product = scale * xLanes;
    float c_yProduct = scale * y;
    vector<float, 16> c_x = corner_x + product;
    float c_y = corner_y + c_yProduct;
    vector<float, 16> z_x = 0.0f;
    vector<float, 16> z_y = 0.0f;
    int step = 0;
    vector<int, 16> stepLanes = 0;
    vector<ushort, 16> running = active;
    for (;;) {
      stepLanes.merge(step, running);
      if (step >= limit) break;
      vector<float, 16> squared_x = z_x * z_x;
      vector<float, 16> squared_y = z_y * z_y;
      running &= (squared_x + squared_y > 4.0f) == 0;
      if (!running.any()) break;
      vector<float, 16> z_yProduct = z_x * 2.0f * z_y;
      z_x = squared_x - squared_y + c_x;
      z_y = z_yProduct + c_y;
      ++step;
    }
    scatterIf<short, 16>(active, steps, (y * (uint)globalSizeX + x) * 2 + lanes * 2, stepLanes);
  }
}

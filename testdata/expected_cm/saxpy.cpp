// saxpy: each thread runs a row of 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel saxpy unit=64,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param x           buffer arg=0
//   param y           buffer arg=1
//   param a           value arg=2
//   param count       value arg=3
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void saxpy_edge(int column, SurfaceIndex x, SurfaceIndex y, float a, int count, int globalSizeX);

// y = a * x + y
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void saxpy(
    SurfaceIndex x [[type("buffer_t")]], SurfaceIndex y [[type("buffer_t")]], float a, int count, int globalSizeX) {
  int i = cm_group_id(0) * 64;
  // No work-item of this thread is idle or meets an edge.
  bool interior = i + 64 <= globalSizeX && i + 64 <= count;
  if (!interior) {
    for (int column = 0; column < 64; column += 16) saxpy_edge(column, x, y, a, count, globalSizeX);
    return;
  }
  vector<float, 64> xBlock = readRow<float, 64>(x, i * 4u);
  vector<float, 64> yBlock = readRow<float, 64>(y, i * 4u);
  writeRow<float, 64>(y, i * 4u, yBlock + a * xBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void saxpy_edge(int column, SurfaceIndex x, SurfaceIndex y, float a, int count, int globalSizeX) {
  int i = cm_group_id(0) * 64 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> iLanes = i + lanes;
  vector<ushort, 16> iIsLow = iLanes < globalSizeX;
  if (iIsLow.any()) {
    vector<uint, 16> xOffsets = i * 4u + lanes * 4;
    scatterIf<float, 16>(iIsLow & (iLanes < count), y, xOffsets,
                         gather<float, 16>(y, xOffsets) + a * gather<float, 16>(x, xOffsets));
  }
}

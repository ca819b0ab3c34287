// saxpy: each thread runs a row of 128 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel saxpy unit=128,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param x           buffer arg=0
//   param y           buffer arg=1
//   param a           value arg=2
//   param count       value arg=3
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// y = a * x + y
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void saxpy(
    SurfaceIndex x [[type("buffer_t")]], SurfaceIndex y [[type("buffer_t")]], float a, int count, int globalSizeX) {
  int i = cm_group_id(0) * 128;
  vector<float, 128> xBlock = readRow<float, 128>(x, i * 4u);
  vector<float, 128> yBlock = readRow<float, 128>(y, i * 4u);
  writeFirst<float, 128>(cm_max<int>(cm_min<int>(globalSizeX, count), 0) - i, y, i * 4u, yBlock + a * xBlock);
}

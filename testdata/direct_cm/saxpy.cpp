// 128 elements to a thread.
// cl2cm contract 2
//   kernel saxpy unit=128,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param x     buffer arg=0
//   param y     buffer arg=1
//   param a     value arg=2
//   param count value arg=3
// end of contract

#include <cm/cm.h>

#include "cl2cm_helpers.h"

extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void saxpy(SurfaceIndex x [[type("buffer_t")]],
                                                                        SurfaceIndex y [[type("buffer_t")]], float a,
                                                                        int count) {
  int i = cm_group_id(0) * 128;
  writeFirst<float, 128>(count - i, y, i * 4, readRow<float, 128>(y, i * 4) + a * readRow<float, 128>(x, i * 4));
}

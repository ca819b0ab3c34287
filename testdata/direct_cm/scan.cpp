// One thread holds a whole work-group in its registers. `count` is a multiple of 128.
// cl2cm contract 2
//   kernel scan unit=128,1,1 threads=1 slm=0 args=4
//   assume local-size=128,1,1 global-offset=none sizes=small
//   param values buffer arg=0
//   param sums   buffer arg=1
//   param totals buffer arg=2
// end of contract

#include <cm/cm.h>

#include "cl2cm_helpers.h"

extern "C" _GENX_MAIN_ void scan(SurfaceIndex values [[type("buffer_t")]], SurfaceIndex sums [[type("buffer_t")]],
                                 SurfaceIndex totals [[type("buffer_t")]]) {
  int i = cm_group_id(0) * 128;
  vector<int, 128> v = readRow<int, 128>(values, i * 4);
  v.select<64, 2>(1) += v.select<64, 2>(0);
  v.select<32, 4>(2) += v.select<32, 4>(1);
  v.select<32, 4>(3) += v.select<32, 4>(1);
#pragma unroll
  for (int n = 4; n < 128; n += 8) v.select<4, 1>(n) += v[n - 1];
#pragma unroll
  for (int n = 8; n < 128; n += 8) v.select<8, 1>(n) += v[n - 1];
  writeRow<int, 128>(sums, i * 4, v);
  writeScalar<int>(totals, cm_group_id(0) * 4, v[127]);
}

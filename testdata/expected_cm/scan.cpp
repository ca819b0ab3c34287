// scan: each thread runs a row of 128 work-items. Thread space: one group of 1 per work-group.
// cl2cm contract 2
//   kernel scan unit=128,1,1 threads=1 slm=0 args=4
//   assume local-size=128,1,1 global-offset=none sizes=small
//   param values buffer arg=0
//   param sums   buffer arg=1
//   param totals buffer arg=2
//   param count  value arg=3
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// An inclusive prefix sum within each group, and each group's total for a second pass.
extern "C" _GENX_MAIN_ void scan(SurfaceIndex values [[type("buffer_t")]], SurfaceIndex sums [[type("buffer_t")]],
                                 SurfaceIndex totals [[type("buffer_t")]], int count) {
  int unitX = cm_group_id(0);
  int i = unitX * 128;
  vector<int, 128> partial = readRow<int, 128>(values, i * 4u);
  int difference = cm_max<int>(count, 0) - i;
  partial = keepFirst<int, 128>(difference, partial, 0);
  partial = prefixSums<int, 128>(partial);
  writeFirst<int, 128>(difference, sums, i * 4u, partial);
  writeScalar<int>(totals, unitX * 4, partial[127]);
}

// scan: each thread runs a row of 64 work-items. Thread space: one group of 2 per work-group.
// cl2cm contract 2
//   kernel scan unit=128,1,1 threads=2 slm=512 args=4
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
  cm_slm_init(512);
  uint partial = cm_slm_alloc(512);
  int thread = cm_local_id(0);
  int lid = thread * 64;
  vector<int, 64> lanes(kLanes);
  vector<int, 64> lidLanes = lid + lanes;
  int unitX = cm_group_id(0);
  int i = unitX * 128 + lid;
  vector<int, 64> iLanes = i + lanes;
  vector<int, 64> valuesBlock = readRow<int, 64>(values, i * 4u);
  writeLocalBlock<int, 64>(partial, thread * 256, choose<int, 64>(iLanes < count, valuesBlock, 0));
  localBarrier();
  for (int distance = 1; distance < 128; distance *= 2u) {
    vector<int, 64> earlier = choose<int, 64>(
        lidLanes >= distance, readLocalIf<int, 64>(lidLanes >= distance, partial, lid - (uint)distance + lanes), 0);
    localBarrier();
    writeLocalBlock<int, 64>(partial, thread * 256, readLocalBlock<int, 64>(partial, thread * 256) + earlier);
    localBarrier();
  }
  writeFirst<int, 64>(cm_max<int>(count, 0) - i, sums, i * 4u, readLocalIf<int, 64>(iLanes < count, partial, lidLanes));
  scatterIf<int, 64>(lidLanes == 127, totals, unitX * 4, readLocalIf<int, 64>(lidLanes == 127, partial, lidLanes));
}

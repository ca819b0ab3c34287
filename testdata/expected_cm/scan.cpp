// scan: each thread runs a row of 32 work-items. Thread space: one group of 4 per work-group.
// cl2cm contract 2
//   kernel scan unit=128,1,1 threads=4 slm=512 args=4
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
  int lid = thread * 32;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> lidLanes = lid + lanes;
  int unitX = cm_group_id(0);
  int i = unitX * 128 + lid;
  vector<int, 32> iLanes = i + lanes;
  vector<int, 32> valuesBlock;
  read(values, i * 4u, valuesBlock);
  writeLocalBlock<int, 32>(partial, thread * 128, choose<int, 32>(iLanes < count, valuesBlock, 0));
  localBarrier();
  for (int distance = 1; distance < 128; distance *= 2u) {
    vector<int, 32> earlier = choose<int, 32>(
        lidLanes >= distance, readLocalIf<int, 32>(lidLanes >= distance, partial, lid - (uint)distance + lanes), 0);
    localBarrier();
    writeLocalBlock<int, 32>(partial, thread * 128, readLocalBlock<int, 32>(partial, thread * 128) + earlier);
    localBarrier();
  }
  writeFirst<int, 32>(cm_max<int>(count, 0) - i, sums, i * 4u, readLocalIf<int, 32>(iLanes < count, partial, lidLanes));
  scatterIf<int, 32>(lidLanes == 127, totals, unitX * 4, readLocalIf<int, 32>(lidLanes == 127, partial, lidLanes));
}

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

inline _GENX_ void scan_edge(SurfaceIndex values, SurfaceIndex sums, SurfaceIndex totals, int count, uint partial);

// An inclusive prefix sum within each group, and each group's total for a second pass.
extern "C" _GENX_MAIN_ void scan(SurfaceIndex values [[type("buffer_t")]], SurfaceIndex sums [[type("buffer_t")]],
                                 SurfaceIndex totals [[type("buffer_t")]], int count) {
  cm_slm_init(512);
  uint partial = cm_slm_alloc(512);
  int unitX = cm_group_id(0);
  int thread = cm_local_id(0);
  int lid = thread * 32;
  int i = unitX * 128 + lid;
  // No work-item of this thread is idle or meets an edge.
  bool interior = i + 32 <= count;
  if (!interior) {
    scan_edge(values, sums, totals, count, partial);
    return;
  }
  vector<int, 32> lanes(kLanes);
  vector<int, 32> lidLanes = lid + lanes;
  vector<int, 32> valuesBlock;
  read(values, i * 4u, valuesBlock);
  writeLocalBlock<int, 32>(partial, thread * 128, valuesBlock);
  localBarrier();
  for (int distance = 1; distance < 128; distance *= 2u) {
    vector<int, 32> earlier;
    earlier.merge(readLocalIf<int, 32>(lidLanes >= distance, partial, lid - (uint)distance + lanes), 0,
                  lidLanes >= distance);
    localBarrier();
    writeLocalBlock<int, 32>(partial, thread * 128, readLocalBlock<int, 32>(partial, thread * 128) + earlier);
    localBarrier();
  }
  vector<int, 32> partialBlock = readLocalBlock<int, 32>(partial, thread * 128);
  write(sums, i * 4u, partialBlock);
  scatterIf<int, 32>(lidLanes == 127, totals, unitX * 4, readLocalIf<int, 32>(lidLanes == 127, partial, lidLanes));
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void scan_edge(SurfaceIndex values, SurfaceIndex sums, SurfaceIndex totals, int count, uint partial) {
  int thread = cm_local_id(0);
  int lid = thread * 32;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> lidLanes = lid + lanes;
  int unitX = cm_group_id(0);
  int i = unitX * 128 + lid;
  vector<int, 32> iLanes = i + lanes;
  vector<uint, 32> valuesOffsets = i * 4u + lanes * 4;
  vector<int, 32> partialBlock;
  partialBlock.merge(gather<int, 32>(values, valuesOffsets), 0, iLanes < count);
  writeLocalBlock<int, 32>(partial, thread * 128, partialBlock);
  localBarrier();
  for (int distance = 1; distance < 128; distance *= 2u) {
    vector<int, 32> earlier;
    earlier.merge(readLocalIf<int, 32>(lidLanes >= distance, partial, lid - (uint)distance + lanes), 0,
                  lidLanes >= distance);
    localBarrier();
    writeLocalBlock<int, 32>(partial, thread * 128, readLocalBlock<int, 32>(partial, thread * 128) + earlier);
    localBarrier();
  }
  scatterIf<int, 32>(iLanes < count, sums, valuesOffsets, readLocalIf<int, 32>(iLanes < count, partial, lidLanes));
  scatterIf<int, 32>(lidLanes == 127, totals, unitX * 4, readLocalIf<int, 32>(lidLanes == 127, partial, lidLanes));
}

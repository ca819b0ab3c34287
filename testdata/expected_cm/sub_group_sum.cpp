// sub_group_sum: each thread runs a row of 16 work-items. Thread space: one group of 4 per work-group.
// cl2cm contract 2
//   kernel sub_group_sum unit=64,1,1 threads=4 slm=0 args=3
//   assume local-size=64,1,1 global-offset=none sizes=small
//   param values buffer arg=0
//   param count  value arg=1
//   param total  buffer arg=2
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void sub_group_sum_edge(SurfaceIndex values, int count, SurfaceIndex total);

// Adds up an array, with one atomic per sub-group on devices that have them.
extern "C" _GENX_MAIN_ void sub_group_sum(SurfaceIndex values [[type("buffer_t")]], int count,
                                          SurfaceIndex total [[type("buffer_t")]]) {
  int i = cm_group_id(0) * 64 + cm_local_id(0) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = i + 16 <= count;
  if (!interior) {
    sub_group_sum_edge(values, count, total);
    return;
  }
  vector<int, 16> value;
  read(values, i * 4u, value);
  int sum = cm_sum<int>(value);
  atomicUpdate<ATOMIC_ADD, uint, 1>(1, total, 0, sum);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void sub_group_sum_edge(SurfaceIndex values, int count, SurfaceIndex total) {
  int i = cm_group_id(0) * 64 + cm_local_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> iLanes = i + lanes;
  vector<int, 16> value;
  read(values, i * 4u, value);
  value.merge(0, iLanes >= count);
  int sum = cm_sum<int>(value);
  atomicUpdate<ATOMIC_ADD, uint, 1>(1, total, 0, sum);
}

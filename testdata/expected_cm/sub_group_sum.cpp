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

const ushort kPattern[16] = {0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
const ushort kPattern2[16] = {0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
const ushort kPattern3[16] = {0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
const ushort kPattern4[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
const ushort kPattern5[16] = {1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};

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
  vector<int, 16> arranged;
  arranged[0] = value[15];
  arranged.select<15, 1>(1) = value.select<15, 1>(0);
  vector<ushort, 16> pattern(kPattern);
  value.merge(arranged + value, pattern);
  vector<int, 16> sumArranged;
  sumArranged.select<2, 1>(0) = value.select<2, 1>(14);
  sumArranged.select<14, 1>(2) = value.select<14, 1>(0);
  vector<ushort, 16> pattern2(kPattern2);
  value.merge(sumArranged + value, pattern2);
  vector<int, 16> arranged2;
  arranged2.select<4, 1>(0) = value.select<4, 1>(12);
  arranged2.select<12, 1>(4) = value.select<12, 1>(0);
  vector<ushort, 16> pattern3(kPattern3);
  value.merge(arranged2 + value, pattern3);
  vector<int, 16> arranged3;
#pragma unroll
  for (int n = 0; n < 2; ++n) arranged3.select<8, 1>(n * 8) = value.select<8, 1>(8 - n * 8);
  vector<ushort, 16> pattern4(kPattern4);
  value.merge(arranged3 + value, pattern4);
  int sum = value[15];
  vector<ushort, 16> pattern5(kPattern5);
  atomicUpdate<ATOMIC_ADD, uint, 1>(1, total, 0, cm_sum<int>(choose<int, 16>(pattern5, sum, 0)));
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void sub_group_sum_edge(SurfaceIndex values, int count, SurfaceIndex total) {
  int i = cm_group_id(0) * 64 + cm_local_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> iLanes = i + lanes;
  vector<int, 16> value;
  read(values, i * 4u, value);
  value.merge(0, iLanes >= count);
  vector<int, 16> arranged;
  arranged[0] = value[15];
  arranged.select<15, 1>(1) = value.select<15, 1>(0);
  vector<ushort, 16> pattern(kPattern);
  value.merge(arranged + value, pattern);
  vector<int, 16> sumArranged;
  sumArranged.select<2, 1>(0) = value.select<2, 1>(14);
  sumArranged.select<14, 1>(2) = value.select<14, 1>(0);
  vector<ushort, 16> pattern2(kPattern2);
  value.merge(sumArranged + value, pattern2);
  vector<int, 16> arranged2;
  arranged2.select<4, 1>(0) = value.select<4, 1>(12);
  arranged2.select<12, 1>(4) = value.select<12, 1>(0);
  vector<ushort, 16> pattern3(kPattern3);
  value.merge(arranged2 + value, pattern3);
  vector<int, 16> arranged3;
#pragma unroll
  for (int n = 0; n < 2; ++n) arranged3.select<8, 1>(n * 8) = value.select<8, 1>(8 - n * 8);
  vector<ushort, 16> pattern4(kPattern4);
  value.merge(arranged3 + value, pattern4);
  int sum = value[15];
  vector<ushort, 16> pattern5(kPattern5);
  atomicUpdate<ATOMIC_ADD, uint, 1>(1, total, 0, cm_sum<int>(choose<int, 16>(pattern5, sum, 0)));
}

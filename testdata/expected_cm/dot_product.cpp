// dot_product: each thread runs a row of 64 work-items. Thread space: one group of 1 per work-group.
// cl2cm contract 2
//   kernel dot_product unit=64,1,1 threads=1 slm=0 args=5
//   assume local-size=64,1,1 global-offset=none sizes=small
//   assume arg=3 local-bytes=256
//   param a           buffer arg=0
//   param b           buffer arg=1
//   param partialSums buffer arg=2
//   param count       value arg=4
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// A tree reduction. The host adds up the groups' results.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void dot_product(
    SurfaceIndex a [[type("buffer_t")]], SurfaceIndex b [[type("buffer_t")]],
    SurfaceIndex partialSums [[type("buffer_t")]], int count) {
  int unitX = cm_group_id(0);
  int i = unitX * 64;
  vector<int, 64> lanes(kLanes);
  vector<int, 64> iLanes = i + lanes;
  vector<float, 64> aBlock = readRow<float, 64>(a, i * 4u);
  vector<float, 64> bBlock = readRow<float, 64>(b, i * 4u);
  vector<float, 64> scratchLanes = choose<float, 64>(iLanes < count, aBlock * bBlock, 0.0f);
  vector<float, 32> scratchSum = scratchLanes.select<32, 1>(0) + scratchLanes.select<32, 1>(32);
  vector<float, 16> scratchLanes2 = scratchSum.select<16, 1>(0) + scratchSum.select<16, 1>(16);
  vector<float, 8> scratchLanes3 = scratchLanes2.select<8, 1>(0) + scratchLanes2.select<8, 1>(8);
  vector<float, 4> scratchLanes4 = scratchLanes3.select<4, 1>(0) + scratchLanes3.select<4, 1>(4);
  vector<float, 2> scratchLanes5 = scratchLanes4.select<2, 1>(0) + scratchLanes4.select<2, 1>(2);
  float scratchForPartialSums = scratchLanes5[0] + scratchLanes5[1];
  writeScalar<float>(partialSums, unitX * 4, scratchForPartialSums);
}

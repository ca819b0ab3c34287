// dot_product: each thread runs a row of 64 work-items. Thread space: one group of 1 per work-group.
// cl2cm contract 2
//   kernel dot_product unit=64,1,1 threads=1 slm=256 args=5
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
  cm_slm_init(256);
  uint scratch = cm_slm_alloc(256);
  int unitX = cm_group_id(0);
  int i = unitX * 64;
  vector<int, 64> lanes(kLanes);
  vector<int, 64> iLanes = i + lanes;
  vector<float, 64> aBlock = readRow<float, 64>(a, i * 4u);
  vector<float, 64> bBlock = readRow<float, 64>(b, i * 4u);
  writeLocalBlock<float, 64>(scratch, 0, choose<float, 64>(iLanes < count, aBlock * bBlock, 0.0f));
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  for (int stride = 32; stride > 0; stride >>= 1) {
    if ((stride > lanes).any()) {
      writeLocalIf<float, 64>(stride > lanes, scratch, lanes,
                              readLocalIf<float, 64>(stride > lanes, scratch, lanes) +
                              readLocalIf<float, 64>(stride > lanes, scratch, stride + lanes));
    }
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  }
  writeScalar<float>(partialSums, unitX * 4, readLocal<float, 1>(scratch, 0)[0]);
}

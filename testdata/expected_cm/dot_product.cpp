// dot_product: each thread runs a row of 32 work-items. Thread space: one group of 2 per work-group.
// cl2cm contract 2
//   kernel dot_product unit=64,1,1 threads=2 slm=256 args=5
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
  int thread = cm_local_id(0);
  int lid = thread * 32;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> lidLanes = lid + lanes;
  int unitX = cm_group_id(0);
  int i = unitX * 64 + lid;
  vector<int, 32> iLanes = i + lanes;
  vector<float, 32> aBlock;
  read(a, i * 4u, aBlock);
  vector<float, 32> bBlock;
  read(b, i * 4u, bBlock);
  writeLocalBlock<float, 32>(scratch, thread * 128, choose<float, 32>(iLanes < count, aBlock * bBlock, 0.0f));
  localBarrier();
  for (int stride = 32; stride > 0; stride >>= 1) {
    if (stride > lid) {
      writeLocalIf<float, 32>(lidLanes < stride, scratch, lidLanes,
                              readLocalIf<float, 32>(lidLanes < stride, scratch, lidLanes) +
                              readLocalIf<float, 32>(lidLanes < stride, scratch, lid + (uint)stride + lanes));
    }
    localBarrier();
  }
  if ((lidLanes == 0).any()) writeScalar<float>(partialSums, unitX * 4, readLocal<float, 1>(scratch, 0)[0]);
}

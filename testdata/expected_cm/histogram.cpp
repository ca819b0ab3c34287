// histogram: each thread runs a row of 64 work-items. Thread space: one group of 1 per work-group.
// cl2cm contract 2
//   kernel histogram unit=64,1,1 threads=1 slm=1024 args=3
//   assume local-size=64,1,1 global-offset=none sizes=small
//   param pixels      buffer arg=0
//   param count       value arg=1
//   param bins        buffer arg=2
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// From the source. Sizes, and what was computed from these, do not follow a change.
#define BINS 256

// Each group counts into local memory and adds its counts to the result once.
extern "C" _GENX_MAIN_ void histogram(SurfaceIndex pixels [[type("buffer_t")]], uint count,
                                      SurfaceIndex bins [[type("buffer_t")]], int globalSizeX) {
  cm_slm_init(1024);
  uint groupBins = cm_slm_alloc(1024);
  int i_step = 0;
  for (; i_step < 256 && (uint)(256 - i_step) > 63; i_step += 64) writeLocalBlock<int, 64>(groupBins, i_step * 4u, 0);
  vector<ushort, 64> running = 1;
  for (;;) {
    vector<int, 64> lanes(kLanes);
    vector<int, 64> iLanes = i_step + lanes;
    running &= iLanes < BINS;
    if (!running.any()) break;
    writeLocalIf<int, 64>(running, groupBins, iLanes, 0);
    i_step += 64;
  }
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  int i = cm_group_id(0) * 64;
  vector<int, 64> lanes(kLanes);
  vector<int, 64> iLanes = i + lanes;
  int i_step2 = 0;
  for (;;) {
    uint sum = i_step2 + (uint)i;
    if (sum >= count || count - sum <= 63) break;
    uint iForPixels = i + (uint)i_step2;
    vector<uchar, 64> pixelsBlock = readUnalignedRow<uchar, 64>(pixels, iForPixels);
    atomicUpdateLocal<ATOMIC_ADD, uint, 64>(1, groupBins, pixelsBlock, 1);
    i_step2 += (uint)globalSizeX;
  }
  vector<ushort, 64> running2 = 1;
  for (;;) {
    vector<uint, 64> iSum = iLanes + i_step2;
    running2 &= iSum < count;
    if (!running2.any()) break;
    uint iForPixels = i + (uint)i_step2;
    vector<uchar, 64> pixelsBlock = readPartialRow<uchar, 64>(pixels, iForPixels);
    atomicUpdateLocal<ATOMIC_ADD, uint, 64>(running2, groupBins, pixelsBlock, 1);
    i_step2 += (uint)globalSizeX;
  }
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  int i_step3 = 0;
  for (; i_step3 < 256 && (uint)(256 - i_step3) > 63; i_step3 += 64) {
    vector<int, 64> iForBins = i_step3 + lanes;
    vector<ushort, 64> mask = readLocalBlock<int, 64>(groupBins, i_step3 * 4u) != 0;
    if (mask.any()) {
      atomicUpdate<ATOMIC_ADD, uint, 64>(mask, bins, iForBins * 4, readLocalIf<int, 64>(mask, groupBins, iForBins));
    }
  }
  vector<ushort, 64> running3 = 1;
  for (;;) {
    vector<int, 64> iSum = i_step3 + lanes;
    running3 &= iSum < BINS;
    if (!running3.any()) break;
    vector<ushort, 64> active = running3 & (readLocalIf<int, 64>(running3, groupBins, iSum) != 0);
    if (active.any()) {
      atomicUpdate<ATOMIC_ADD, uint, 64>(active, bins, iSum * 4, readLocalIf<int, 64>(active, groupBins, iSum));
    }
    i_step3 += 64;
  }
}

// histogram: each thread runs a row of 32 work-items. Thread space: one group of 2 per work-group.
// cl2cm contract 2
//   kernel histogram unit=64,1,1 threads=2 slm=1024 args=3
//   assume local-size=64,1,1 global-offset=none sizes=small
//   param pixels      buffer arg=0
//   param count       value arg=1
//   param bins        buffer arg=2
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Each group counts into local memory and adds its counts to the result once.
extern "C" _GENX_MAIN_ void histogram(SurfaceIndex pixels [[type("buffer_t")]], uint count,
                                      SurfaceIndex bins [[type("buffer_t")]], int globalSizeX) {
  cm_slm_init(1024);
  uint groupBins = cm_slm_alloc(1024);
  int i = cm_local_id(0) * 32;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> iLanes = i + lanes;
  int i_step = 0;
  for (;;) {
    int sum = i_step + (uint)i;
    if (sum >= 256 || 256 - (uint)sum <= 31) break;
    uint iForGroupBins = i + (uint)i_step;
    writeLocalBlock<int, 32>(groupBins, iForGroupBins * 4, 0);
    i_step += 64;
  }
  vector<ushort, 32> running = 1;
  for (;;) {
    vector<int, 32> iLanes2 = iLanes + i_step;
    running &= iLanes2 < 256;
    if (!running.any()) break;
    uint iForGroupBins = i + (uint)i_step;
    writeLocalIf<int, 32>(running, groupBins, iForGroupBins + lanes, 0);
    i_step += 64;
  }
  localBarrier();
  int i2 = cm_group_id(0) * 64 + i;
  vector<int, 32> iLanes2 = i2 + lanes;
  int i_step2 = 0;
  for (;;) {
    uint sum = i_step2 + (uint)i2;
    if (sum >= count || count - sum <= 31) break;
    uint iForPixels = i2 + (uint)i_step2;
    vector<uchar, 32> pixelsBlock = readUnalignedRow<uchar, 32>(pixels, iForPixels);
    atomicUpdateLocal<ATOMIC_ADD, uint, 32>(1, groupBins, pixelsBlock, 1);
    i_step2 += (uint)globalSizeX;
  }
  vector<ushort, 32> running2 = 1;
  for (;;) {
    vector<uint, 32> iLanes3 = iLanes2 + i_step2;
    running2 &= iLanes3 < count;
    if (!running2.any()) break;
    uint iForPixels = i2 + (uint)i_step2;
    vector<uchar, 32> pixelsBlock = readPartialRow<uchar, 32>(pixels, iForPixels);
    atomicUpdateLocal<ATOMIC_ADD, uint, 32>(running2, groupBins, pixelsBlock, 1);
    i_step2 += (uint)globalSizeX;
  }
  localBarrier();
  int i_stepForI = 0;
  for (;;) {
    vector<int, 32> iForBins = iLanes + i_stepForI;
    int sum = i_stepForI + (uint)i;
    if (sum >= 256 || 256 - (uint)sum <= 31) break;
    uint iForGroupBins = i + (uint)i_stepForI;
    vector<ushort, 32> mask = readLocalBlock<int, 32>(groupBins, iForGroupBins * 4) != 0;
    if (mask.any()) {
      atomicUpdate<ATOMIC_ADD, uint, 32>(mask, bins, iForBins * 4,
                                         readLocalIf<int, 32>(mask, groupBins, iForGroupBins + lanes));
    }
    i_stepForI += 64;
  }
  vector<ushort, 32> running3 = 1;
  for (;;) {
    vector<int, 32> iLanes3 = iLanes + i_stepForI;
    running3 &= iLanes3 < 256;
    if (!running3.any()) break;
    uint iForGroupBins = i + (uint)i_stepForI;
    vector<uint, 32> groupBinsOffsets = iForGroupBins + lanes;
    vector<ushort, 32> active = running3 & (readLocalIf<int, 32>(running3, groupBins, groupBinsOffsets) != 0);
    if (active.any()) {
      atomicUpdate<ATOMIC_ADD, uint, 32>(active, bins, iLanes3 * 4,
                                         readLocalIf<int, 32>(active, groupBins, groupBinsOffsets));
    }
    i_stepForI += 64;
  }
}

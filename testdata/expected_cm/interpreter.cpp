// interpreter: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel interpreter unit=16,1,1 threads=1 slm=0 args=3
//   assume global-offset=none sizes=small
//   param programs    buffer arg=0
//   param length      value arg=1
//   param results     buffer arg=2
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Each work-item runs its own short program on an accumulator.
extern "C" _GENX_MAIN_ void interpreter(SurfaceIndex programs [[type("buffer_t")]], int length,
                                        SurfaceIndex results [[type("buffer_t")]], int globalSizeX) {
  int originX = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> idX = originX + lanes;
  long long lengthAsLong = length;
  vector<long long, 16> sum = vector<long long, 16>(idX) * lengthAsLong + lengthAsLong;
  vector<int, 16> next = idX * length;
  vector<int, 16> accumulator = 0;
  vector<ushort, 16> label = 0;
  vector<int, 16> accumulator_final = 0;
  vector<ushort, 16> running = idX < globalSizeX;
  for (;;) {
    label = (running == 0) & label;
    accumulator_final.merge(accumulator, running);
    vector<ushort, 16> active = running & (vector<long long, 16>(next) < sum);
    if (!active.any()) break;
    vector<uchar, 16> programsValue = gather<uchar, 16>(programs, next);
    vector<ushort, 16> picksNext = programsValue == 1;
    vector<ushort, 16> mask = programsValue == 0;
    vector<ushort, 16> taken = picksNext | mask;
    vector<ushort, 16> programsMask = programsValue == 2;
    vector<ushort, 16> nextMask = programsValue == 3;
    vector<int, 16> nextSum = next + 1;
    next.merge(next + 2, nextSum, (accumulator & 1) != 0);
    vector<ushort, 16> picksLabel = programsValue == 4;
    vector<ushort, 16> labelPart = accumulator > 10;
    labelPart = picksLabel & labelPart;
    vector<int, 16> accumulatorChoice = choose<int, 16>(picksLabel, accumulator, accumulator ^ 5);
    labelPart = (programsValue != 3) & labelPart;
    next.merge(nextSum, nextMask == 0);
    accumulatorChoice.merge(accumulator, nextMask);
    labelPart = (programsValue != 2) & labelPart;
    next.merge(nextSum, programsMask);
    accumulatorChoice.merge(-accumulator, programsMask);
    accumulator.merge(accumulator * 2, picksNext);
    // fall through
    labelPart = (picksNext == 0) & (mask == 0) & labelPart;
    next.merge(nextSum, taken);
    accumulator.merge(accumulator + 1, accumulatorChoice, taken);
    label.merge(labelPart, active);
    accumulator_final.merge(accumulator, active);
    running = active & (labelPart == 0);
    if (!running.any()) break;
  }
  // marks a program that ran to its end
  accumulator_final.merge(accumulator_final + 1000, label == 0);
  writeFirst<int, 16>(globalSizeX - originX, results, originX * 4u, accumulator_final);
}

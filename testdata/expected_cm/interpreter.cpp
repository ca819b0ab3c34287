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
  vector<int, 16> position = originX + lanes;
  long long lengthAsLong = length;
  vector<long long, 16> sum = vector<long long, 16>(position) * lengthAsLong + lengthAsLong;
  vector<int, 16> next = position * length;
  vector<int, 16> accumulator = 0;
  vector<ushort, 16> label = 0;
  vector<int, 16> accumulator2 = 0;
  vector<ushort, 16> running = position < globalSizeX;
  for (;;) {
    label = (running == 0) & label;
    accumulator2.merge(accumulator, running);
    vector<ushort, 16> active = running & (vector<long long, 16>(next) < sum);
    if (!active.any()) break;
    vector<uchar, 16> programsValue = gather<uchar, 16>(programs, next);
    vector<ushort, 16> picksNext = programsValue == 1;
    vector<ushort, 16> mask = programsValue == 0;
    vector<ushort, 16> taken = picksNext | mask;
    vector<ushort, 16> picksNext2 = programsValue == 2;
    vector<ushort, 16> picksNext3 = programsValue == 3;
    vector<int, 16> nextSum = next + 1;
    next.merge(next + 2, nextSum, (accumulator & 1) != 0);
    vector<ushort, 16> picksLabel = programsValue == 4;
    vector<ushort, 16> label2 = accumulator > 10;
    label2 = picksLabel & label2;
    vector<int, 16> accumulator3 = choose<int, 16>(picksLabel, accumulator, accumulator ^ 5);
    label2 = (programsValue != 3) & label2;
    next.merge(nextSum, picksNext3 == 0);
    accumulator3.merge(accumulator, picksNext3);
    label2 = (programsValue != 2) & label2;
    next.merge(nextSum, picksNext2);
    accumulator3.merge(-accumulator, picksNext2);
    accumulator.merge(accumulator * 2, picksNext);
    // fall through
    label2 = (picksNext == 0) & (mask == 0) & label2;
    next.merge(nextSum, taken);
    accumulator.merge(accumulator + 1, accumulator3, taken);
    label.merge(label2, active);
    accumulator2.merge(accumulator, active);
    running = active & (label2 == 0);
    if (!running.any()) break;
  }
  // marks a program that ran to its end
  accumulator2.merge(accumulator2 + 1000, label == 0);
  writeFirst<int, 16>(globalSizeX - originX, results, originX * 4u, accumulator2);
}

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

inline _GENX_ void interpreter_edge(SurfaceIndex programs, int length, SurfaceIndex results, int globalSizeX);

// Each work-item runs its own short program on an accumulator.
extern "C" _GENX_MAIN_ void interpreter(SurfaceIndex programs [[type("buffer_t")]], int length,
                                        SurfaceIndex results [[type("buffer_t")]], int globalSizeX) {
  int originX = cm_group_id(0) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX;
  if (!interior) {
    interpreter_edge(programs, length, results, globalSizeX);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> sum = originX + lanes;
  long long lengthAsInt = length;
  vector<long long, 16> sum2 = vector<long long, 16>(sum) * lengthAsInt + lengthAsInt;
  vector<int, 16> next = sum * length;
  vector<int, 16> accumulator = 0;
  vector<ushort, 16> label = 0;
  vector<int, 16> accumulator2 = 0;
  vector<ushort, 16> running = 1;
  for (;;) {
    label = (running == 0) & label;
    accumulator2.merge(accumulator, running);
    vector<ushort, 16> active = running & (vector<long long, 16>(next) < sum2);
    if (!active.any()) break;
    vector<uchar, 16> programsValue = gather<uchar, 16>(programs, next);
    vector<ushort, 16> picksNext = programsValue == 1;
    vector<ushort, 16> chosen = programsValue == 0;
    vector<ushort, 16> taken = picksNext | chosen;
    vector<ushort, 16> picksNext2 = programsValue == 2;
    vector<ushort, 16> picksNext3 = programsValue == 3;
    vector<int, 16> nextSum = next + 1;
    next.merge(next + 2, nextSum, (accumulator & 1) != 0);
    vector<ushort, 16> picksLabel = programsValue == 4;
    vector<ushort, 16> label2 = accumulator > 10;
    label2 = picksLabel & label2;
    vector<int, 16> accumulator3;
    accumulator3.merge(accumulator, accumulator ^ 5, picksLabel);
    label2 = (programsValue != 3) & label2;
    next.merge(nextSum, picksNext3 == 0);
    accumulator3.merge(accumulator, picksNext3);
    label2 = (programsValue != 2) & label2;
    next.merge(nextSum, picksNext2);
    accumulator3.merge(-accumulator, picksNext2);
    accumulator.merge(accumulator * 2, picksNext);
    // fall through
    label2 = (picksNext == 0) & (chosen == 0) & label2;
    next.merge(nextSum, taken);
    accumulator.merge(accumulator + 1, accumulator3, taken);
    label.merge(label2, active);
    accumulator2.merge(accumulator, active);
    running = active & (label2 == 0);
    if (!running.any()) break;
  }
  // marks a program that ran to its end
  accumulator2.merge(accumulator2 + 1000, label == 0);
  write(results, originX * 4u, accumulator2);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void interpreter_edge(SurfaceIndex programs, int length, SurfaceIndex results, int globalSizeX) {
  int originX = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> sum = originX + lanes;
  vector<ushort, 16> chosen = sum < globalSizeX;
  if (chosen.any()) {
    long long lengthAsInt = length;
    vector<long long, 16> sum2 = vector<long long, 16>(sum) * lengthAsInt + lengthAsInt;
    vector<int, 16> next = sum * length;
    vector<int, 16> accumulator = 0;
    vector<ushort, 16> label = 0;
    vector<int, 16> accumulator2 = 0;
    vector<ushort, 16> running = chosen;
    for (;;) {
      label = (running == 0) & label;
      accumulator2.merge(accumulator, running);
      vector<ushort, 16> active = running & (vector<long long, 16>(next) < sum2);
      if (!active.any()) break;
      vector<uchar, 16> programsValue = gather<uchar, 16>(programs, next);
      vector<ushort, 16> picksNext = programsValue == 1;
      vector<ushort, 16> picksNext2 = programsValue == 0;
      vector<ushort, 16> taken = picksNext | picksNext2;
      vector<ushort, 16> picksNext3 = programsValue == 2;
      vector<ushort, 16> picksNext4 = programsValue == 3;
      vector<int, 16> nextSum = next + 1;
      next.merge(next + 2, nextSum, (accumulator & 1) != 0);
      vector<ushort, 16> picksLabel = programsValue == 4;
      vector<ushort, 16> label2 = accumulator > 10;
      label2 = picksLabel & label2;
      vector<int, 16> accumulator3;
      accumulator3.merge(accumulator, accumulator ^ 5, picksLabel);
      label2 = (programsValue != 3) & label2;
      next.merge(nextSum, picksNext4 == 0);
      accumulator3.merge(accumulator, picksNext4);
      label2 = (programsValue != 2) & label2;
      next.merge(nextSum, picksNext3);
      accumulator3.merge(-accumulator, picksNext3);
      accumulator.merge(accumulator * 2, picksNext);
      label2 = (picksNext == 0) & (picksNext2 == 0) & label2;
      next.merge(nextSum, taken);
      accumulator.merge(accumulator + 1, accumulator3, taken);
      label.merge(label2, active);
      accumulator2.merge(accumulator, active);
      running = active & (label2 == 0);
      if (!running.any()) break;
    }
    accumulator2.merge(accumulator2 + 1000, label == 0);
    scatterIf<int, 16>(chosen, results, originX * 4u + lanes * 4, accumulator2);
  }
}

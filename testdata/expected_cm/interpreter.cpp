// interpreter: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel interpreter unit=16,1,1 threads=1 slm=0 args=3
//   assume global-offset=none sizes=small
//   param programs    buffer arg=0
//   param length      value arg=1
//   param results     buffer arg=2
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void interpreter_edge(SurfaceIndex programs, int length, SurfaceIndex results, int globalSizeX,
                                    int firstUnitX);

// Each work-item runs its own short program on an accumulator.
extern "C" _GENX_MAIN_ void interpreter(SurfaceIndex programs [[type("buffer_t")]], int length,
                                        SurfaceIndex results [[type("buffer_t")]], int globalSizeX, int firstUnitX) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX;
  if (!interior) {
    interpreter_edge(programs, length, results, globalSizeX, firstUnitX);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> t = originX + lanes;
  long long t2 = length;
  vector<long long, 16> t3 = vector<long long, 16>(t) * t2 + t2;
  vector<int, 16> next = t * length;
  vector<int, 16> accumulator = 0;
  vector<ushort, 16> label = 0;
  vector<int, 16> accumulator2 = 0;
  vector<ushort, 16> running = 1;
  for (;;) {
    label = (running == 0) & label;
    accumulator2.merge(accumulator, running);
    vector<ushort, 16> mask = running & (vector<long long, 16>(next) < t3);
    if (!mask.any()) break;
    vector<uchar, 16> programsValue = gather<uchar, 16>(programs, next);
    vector<ushort, 16> mask2 = programsValue == 1;
    vector<ushort, 16> mask3 = programsValue == 0;
    vector<ushort, 16> mask4 = mask2 | mask3;
    vector<ushort, 16> mask5 = programsValue == 2;
    vector<ushort, 16> mask6 = programsValue == 3;
    vector<int, 16> t4 = next + 1;
    next.merge(next + 2, t4, (accumulator & 1) != 0);
    vector<ushort, 16> mask7 = programsValue == 4;
    vector<ushort, 16> label2 = accumulator > 10;
    label2 = mask7 & label2;
    vector<int, 16> accumulator3;
    accumulator3.merge(accumulator, accumulator ^ 5, mask7);
    label2 = (programsValue != 3) & label2;
    next.merge(t4, mask6 == 0);
    accumulator3.merge(accumulator, mask6);
    label2 = (programsValue != 2) & label2;
    next.merge(t4, mask5);
    accumulator3.merge(-accumulator, mask5);
    accumulator.merge(accumulator * 2, mask2);
    // fall through
    label2 = (mask2 == 0) & (mask3 == 0) & label2;
    next.merge(t4, mask4);
    accumulator.merge(accumulator + 1, accumulator3, mask4);
    label.merge(label2, mask);
    accumulator2.merge(accumulator, mask);
    running = mask & (label2 == 0);
    if (!running.any()) break;
  }
  // marks a program that ran to its end
  accumulator2.merge(accumulator2 + 1000, label == 0);
  write(results, originX * 4, accumulator2);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void interpreter_edge(SurfaceIndex programs, int length, SurfaceIndex results, int globalSizeX,
                                    int firstUnitX) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> t = originX + lanes;
  vector<ushort, 16> mask = t < globalSizeX;
  if (mask.any()) {
    long long t2 = length;
    vector<long long, 16> t3 = vector<long long, 16>(t) * t2 + t2;
    vector<int, 16> next = t * length;
    vector<int, 16> accumulator = 0;
    vector<ushort, 16> label = 0;
    vector<int, 16> accumulator2 = 0;
    vector<ushort, 16> running = mask;
    for (;;) {
      label = (running == 0) & label;
      accumulator2.merge(accumulator, running);
      vector<ushort, 16> mask2 = running & (vector<long long, 16>(next) < t3);
      if (!mask2.any()) break;
      vector<uchar, 16> programsValue = gather<uchar, 16>(programs, next);
      vector<ushort, 16> mask3 = programsValue == 1;
      vector<ushort, 16> mask4 = programsValue == 0;
      vector<ushort, 16> mask5 = mask3 | mask4;
      vector<ushort, 16> mask6 = programsValue == 2;
      vector<ushort, 16> mask7 = programsValue == 3;
      vector<int, 16> t4 = next + 1;
      next.merge(next + 2, t4, (accumulator & 1) != 0);
      vector<ushort, 16> mask8 = programsValue == 4;
      vector<ushort, 16> label2 = accumulator > 10;
      label2 = mask8 & label2;
      vector<int, 16> accumulator3;
      accumulator3.merge(accumulator, accumulator ^ 5, mask8);
      label2 = (programsValue != 3) & label2;
      next.merge(t4, mask7 == 0);
      accumulator3.merge(accumulator, mask7);
      label2 = (programsValue != 2) & label2;
      next.merge(t4, mask6);
      accumulator3.merge(-accumulator, mask6);
      accumulator.merge(accumulator * 2, mask3);
      label2 = (mask3 == 0) & (mask4 == 0) & label2;
      next.merge(t4, mask5);
      accumulator.merge(accumulator + 1, accumulator3, mask5);
      label.merge(label2, mask2);
      accumulator2.merge(accumulator, mask2);
      running = mask2 & (label2 == 0);
      if (!running.any()) break;
    }
    accumulator2.merge(accumulator2 + 1000, label == 0);
    scatterIf<int, 16>(mask, results, originX * 4 + lanes * 4, accumulator2);
  }
}

// Reads an element at each byte offset. Reading outside a buffer is harmless, so no mask is needed.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets) {
  vector<T, N> values;
  read_scaled(buffer, 0, offsets, values);
  return values;
}

// Writes an element at each byte offset whose lane is active.
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values) {
  SIMD_IF_BEGIN(active != 0) {
    write_scaled(buffer, 0, offsets, values);
  }
  SIMD_IF_END;
}

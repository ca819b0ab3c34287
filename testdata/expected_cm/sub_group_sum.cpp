// sub_group_sum: each thread runs a row of 16 work-items. Thread space: one group of 4 per work-group.
// cl2cm contract 1
//   kernel sub_group_sum unit=64,1,1 threads=4 slm=0 args=3
//   assume local-size=64,1,1 global-offset=none sizes=small
//   param values     buffer arg=0
//   param count      value arg=1
//   param total      buffer arg=2
//   param firstUnitX unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const ushort kPattern[16] = {0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
const ushort kPattern2[16] = {0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
const ushort kPattern3[16] = {0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
const ushort kPattern4[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
const ushort kPattern5[16] = {1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};

// Defined at the end of the file.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> atomicUpdate(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                        vector<T, N> values);

inline _GENX_ void sub_group_sum_edge(SurfaceIndex values, int count, SurfaceIndex total, int firstUnitX);

// Adds up an array, with one atomic per sub-group on devices that have them.
extern "C" _GENX_MAIN_ void sub_group_sum(SurfaceIndex values [[type("buffer_t")]], int count,
                                          SurfaceIndex total [[type("buffer_t")]], int firstUnitX) {
  int i = (firstUnitX + cm_group_id(0)) * 64 + (int)cm_local_id(0) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = i + 16 <= count;
  if (!interior) {
    sub_group_sum_edge(values, count, total, firstUnitX);
    return;
  }
  vector<int, 16> value;
  read(values, i * 4, value);
  vector<int, 16> t;
  t[0] = value[15];
  t.select<15, 1>(1) = value.select<15, 1>(0);
  vector<ushort, 16> pattern(kPattern);
  value.merge(t + value, pattern);
  vector<int, 16> t2;
  t2.select<2, 1>(0) = value.select<2, 1>(14);
  t2.select<14, 1>(2) = value.select<14, 1>(0);
  vector<ushort, 16> pattern2(kPattern2);
  value.merge(t2 + value, pattern2);
  vector<int, 16> t3;
  t3.select<4, 1>(0) = value.select<4, 1>(12);
  t3.select<12, 1>(4) = value.select<12, 1>(0);
  vector<ushort, 16> pattern3(kPattern3);
  value.merge(t3 + value, pattern3);
  vector<int, 16> t4;
#pragma unroll
  for (int n = 0; n < 2; ++n) t4.select<8, 1>(8 * n) = value.select<8, 1>(8 - 8 * n);
  vector<ushort, 16> pattern4(kPattern4);
  value.merge(t4 + value, pattern4);
  int sum = value[15];
  vector<ushort, 16> pattern5(kPattern5);
  vector<int, 16> t5;
  t5.merge(sum, 0, pattern5);
  atomicUpdate<ATOMIC_ADD, uint, 1>(1, total, 0, cm_sum<int>(t5));
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void sub_group_sum_edge(SurfaceIndex values, int count, SurfaceIndex total, int firstUnitX) {
  int i = (firstUnitX + cm_group_id(0)) * 64 + (int)cm_local_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> iLanes = i + lanes;
  vector<int, 16> value;
  value.merge(gather<int, 16>(values, i * 4 + lanes * 4), 0, iLanes < count);
  vector<int, 16> t;
  t[0] = value[15];
  t.select<15, 1>(1) = value.select<15, 1>(0);
  vector<ushort, 16> pattern(kPattern);
  value.merge(t + value, pattern);
  vector<int, 16> t2;
  t2.select<2, 1>(0) = value.select<2, 1>(14);
  t2.select<14, 1>(2) = value.select<14, 1>(0);
  vector<ushort, 16> pattern2(kPattern2);
  value.merge(t2 + value, pattern2);
  vector<int, 16> t3;
  t3.select<4, 1>(0) = value.select<4, 1>(12);
  t3.select<12, 1>(4) = value.select<12, 1>(0);
  vector<ushort, 16> pattern3(kPattern3);
  value.merge(t3 + value, pattern3);
  vector<int, 16> t4;
#pragma unroll
  for (int n = 0; n < 2; ++n) t4.select<8, 1>(8 * n) = value.select<8, 1>(8 - 8 * n);
  vector<ushort, 16> pattern4(kPattern4);
  value.merge(t4 + value, pattern4);
  int sum = value[15];
  vector<ushort, 16> pattern5(kPattern5);
  vector<int, 16> t5;
  t5.merge(sum, 0, pattern5);
  atomicUpdate<ATOMIC_ADD, uint, 1>(1, total, 0, cm_sum<int>(t5));
}

// Fills the last message of N lanes with copies of the last lane.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes) {
  vector<T, Padded> padded = lanes[N - 1];
  padded.template select<N, 1>(0) = lanes;
  return padded;
}

// Reads an element at each byte offset. Reading outside a buffer is harmless, so no mask is needed.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets) {
  vector<T, N> values;
  read_scaled(buffer, 0, offsets, values);
  return values;
}

// Updates the dword at each active lane's byte offset, and gives its old value.
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> atomicUpdate(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                        vector<T, N> values) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets / 4);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
  vector<T, kPadded> old = 0;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    write_atomic<Op, T, kLanes>(mask.template select<kLanes, 1>(i), buffer, at.template select<kLanes, 1>(i),
                                data.template select<kLanes, 1>(i), old.template select<kLanes, 1>(i));
  }
  return old.template select<N, 1>(0);
}

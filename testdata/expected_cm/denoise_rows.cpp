// denoise_rows: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel denoise_rows unit=16,1,1 threads=1 slm=0 args=5
//   assume global-offset=none sizes=small
//   param frame       buffer arg=0
//   param filtered    buffer arg=1
//   param spatial     buffer arg=2
//   param width       value arg=3
//   param height      value arg=4
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const int kPattern[16] = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};

// Defined at the end of the file.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                    vector<T, N> values);

inline _GENX_ void denoise_rowsEdge(SurfaceIndex frame, SurfaceIndex filtered, SurfaceIndex spatial, int width,
                                    int height, int globalSizeX, int firstUnitX, int firstUnitY);

// One work-item per row. Dimension 1 is the plane.
extern "C" _GENX_MAIN_ void denoise_rows(SurfaceIndex frame [[type("buffer_t")]],
                                         SurfaceIndex filtered [[type("buffer_t")]],
                                         SurfaceIndex spatial [[type("buffer_t")]], int width, int height,
                                         int globalSizeX, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int y = unitX * 16;
  bool interior = y + 16 <= globalSizeX;
  if (!interior) {
    denoise_rowsEdge(frame, filtered, spatial, width, height, globalSizeX, firstUnitX, firstUnitY);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> y2 = y + lanes;
  int index = firstUnitY + cm_group_id(1);
  bool holds = index > 0;
  int plane_2;
  int plane_1;
  int plane_0;
  if (holds) {
    plane_1 = (width + 1) / 2;
    plane_2 = (height + 1) / 2;
    plane_0 = width * height + (index - 1) * plane_1 * plane_2;
  } else {
    plane_0 = 0;
    plane_1 = width;
    plane_2 = height;
  }
  int plane_3 = holds ? 8192 : 0;
  vector<ushort, 16> mask = y2 < plane_2;
  if (mask.any()) {
    vector<int, 16> start = plane_0 + y2 * plane_1;
    vector<ushort, 16> left = gather<uchar, 16>(frame, start) * 256;
    vector<int, 16> left2 = left;
    int x = 0;
    for (; x < plane_1 && (uint)(plane_1 - x) > 15; x += 16) {
      int start2 = plane_0 + y * plane_1;
      vector<int, 16> t = start2 + x + lanes * plane_1;
      matrix<uchar, 16, 16> frameValue =
          gatherInParts<uchar, 256>(frame, t.replicate<16, 1, 16, 0>(0) + lanes.replicate<16>());
      vector<ushort, 16> value = frameValue.column(0) * 256;
      vector<int, 16> result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((left2 - value) >> 4) + 4096) * 2), 0), 65280);
      vector<short, 16> t2 = result;
      value = frameValue.column(1) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t3 = result;
      value = frameValue.column(2) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t4 = result;
      value = frameValue.column(3) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t5 = result;
      value = frameValue.column(4) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t6 = result;
      value = frameValue.column(5) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t7 = result;
      value = frameValue.column(6) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t8 = result;
      value = frameValue.column(7) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t9 = result;
      value = frameValue.column(8) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t10 = result;
      value = frameValue.column(9) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t11 = result;
      value = frameValue.column(10) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t12 = result;
      value = frameValue.column(11) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t13 = result;
      value = frameValue.column(12) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t14 = result;
      value = frameValue.column(13) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t15 = result;
      value = frameValue.column(14) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t16 = result;
      int x2 = x + 15;
      value = frameValue.column(15) * 256;
      result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((result - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<short, 16> t17 = result;
      matrix<short, 16, 16> filteredValue;
      filteredValue.column(0) = t2;
      filteredValue.column(1) = t3;
      filteredValue.column(2) = t4;
      filteredValue.column(3) = t5;
      filteredValue.column(4) = t6;
      filteredValue.column(5) = t7;
      filteredValue.column(6) = t8;
      filteredValue.column(7) = t9;
      filteredValue.column(8) = t10;
      filteredValue.column(9) = t11;
      filteredValue.column(10) = t12;
      filteredValue.column(11) = t13;
      filteredValue.column(12) = t14;
      filteredValue.column(13) = t15;
      filteredValue.column(14) = t16;
      filteredValue.column(15) = t17;
      vector<int, 16> t18 = (start2 + x2) * 2 - 30 + lanes * (plane_1 * 2);
      vector<int, 16> pattern(kPattern);
      scatterIfInParts<short, 256>(mask.replicate<16, 1, 16, 0>(0), filtered,
                                   t18.replicate<16, 1, 16, 0>(0) + pattern.replicate<16>(), filteredValue);
      left2 = result;
    }
    for (; x < plane_1; ++x) {
      vector<int, 16> offsets = start + x;
      vector<ushort, 16> value = gather<uchar, 16>(frame, offsets) * 256;
      vector<int, 16> result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((left2 - value) >> 4) + 4096) * 2), 0), 65280);
      scatterIf<short, 16>(mask, filtered, offsets * 2, result);
      left2 = result;
    }
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void denoise_rowsEdge(SurfaceIndex frame, SurfaceIndex filtered, SurfaceIndex spatial, int width,
                                    int height, int globalSizeX, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  vector<int, 16> lanes(kLanes);
  vector<int, 16> y = unitX * 16 + lanes;
  vector<ushort, 16> mask = y < globalSizeX;
  if (mask.any()) {
    int index = firstUnitY + cm_group_id(1);
    bool holds = index > 0;
    int plane_2;
    int plane_1;
    int plane_0;
    if (holds) {
      plane_1 = (width + 1) / 2;
      plane_2 = (height + 1) / 2;
      plane_0 = width * height + (index - 1) * plane_1 * plane_2;
    } else {
      plane_0 = 0;
      plane_1 = width;
      plane_2 = height;
    }
    int plane_3 = holds ? 8192 : 0;
    vector<ushort, 16> mask2 = mask & (y < plane_2);
    if (mask2.any()) {
      vector<int, 16> start = plane_0 + y * plane_1;
      vector<ushort, 16> left = gather<uchar, 16>(frame, start) * 256;
      vector<int, 16> left2 = left;
      for (int x = 0; x < plane_1; ++x) {
        vector<int, 16> offsets = start + x;
        vector<ushort, 16> value = gather<uchar, 16>(frame, offsets) * 256;
        vector<int, 16> result = cm_min<int>(
            cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((left2 - value) >> 4) + 4096) * 2), 0),
            65280);
        scatterIf<short, 16>(mask2, filtered, offsets * 2, result);
        left2 = result;
      }
    }
  }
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

// A gather of any number of lanes.
template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> offsets) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    data.template select<kLanes, 1>(i) = gather<T, kLanes>(buffer, at.template select<kLanes, 1>(i));
  }
  return data.template select<N, 1>(0);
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

// A masked scatter of any number of lanes.
template <typename T, int N>
inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                    vector<T, N> values) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<ushort, kPadded> mask = padLanes<ushort, N, kPadded>(active);
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    scatterIf<T, kLanes>(mask.template select<kLanes, 1>(i), buffer, at.template select<kLanes, 1>(i),
                         data.template select<kLanes, 1>(i));
  }
}

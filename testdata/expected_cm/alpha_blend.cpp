// alpha_blend: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel alpha_blend unit=16,4,1 threads=1 slm=0 args=3
//   assume global-offset=none sizes=small
//   param overlay     buffer arg=0
//   param overlay2d   view arg=0 pitch=4*global0
//   param overlayRows view-rows view=overlay2d
//   param canvas      buffer arg=1
//   param canvas2d    view arg=1 pitch=4*global0
//   param canvasRows  view-rows view=canvas2d
//   param opacity     value arg=2
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const int kLanes2[64] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                         22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43,
                         44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};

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
template <typename T, int N> inline _GENX_ vector<T, N> roundToEven(vector<T, N> a);

inline _GENX_ void alpha_blendEdge(int column, int row, SurfaceIndex overlay, SurfaceIndex canvas, float opacity,
                                   int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY);

// Lays a picture with straight alpha over an opaque one.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void alpha_blend(
    SurfaceIndex overlay [[type("buffer_t")]], SurfaceIndex overlay2d [[type("image2d_media_block_t")]],
    int overlayRows, SurfaceIndex canvas [[type("buffer_t")]], SurfaceIndex canvas2d [[type("image2d_media_block_t")]],
    int canvasRows, float opacity, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int unitY = firstUnitY + cm_group_id(1);
  bool interior = unitX * 16 + 16 <= globalSizeX && unitY * 4 + 4 <= globalSizeY;
  bool blocksFit =
      unitX * 16 * 4 + 64 <= globalSizeX * 4 && unitY * 4 + 4 <= overlayRows && unitY * 4 + 4 <= canvasRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      alpha_blendEdge(0, row, overlay, canvas, opacity, globalSizeX, globalSizeY, firstUnitX, firstUnitY);
    }
    return;
  }
  matrix<uchar, 4, 64> overlayBlock;
  read(overlay2d, unitX * 16 * 4, unitY * 4, overlayBlock);
  matrix<float, 4, 16> top_0 = overlayBlock.select<4, 1, 16, 4>(0, 0);
  matrix<float, 4, 16> top_1 = overlayBlock.select<4, 1, 16, 4>(0, 1);
  matrix<float, 4, 16> top_2 = overlayBlock.select<4, 1, 16, 4>(0, 2);
  matrix<float, 4, 16> top_3 = overlayBlock.select<4, 1, 16, 4>(0, 3);
  matrix<uchar, 4, 64> canvasBlock;
  read(canvas2d, unitX * 16 * 4, unitY * 4, canvasBlock);
  matrix<float, 4, 16> result_0 = canvasBlock.select<4, 1, 16, 4>(0, 0);
  matrix<float, 4, 16> result_1 = canvasBlock.select<4, 1, 16, 4>(0, 1);
  matrix<float, 4, 16> result_2 = canvasBlock.select<4, 1, 16, 4>(0, 2);
  matrix<float, 4, 16> result_3 = canvasBlock.select<4, 1, 16, 4>(0, 3);
  matrix<float, 4, 16> t = opacity * top_3 / 255.0f;
  result_0 += (top_0 - result_0) * t;
  result_1 += (top_1 - result_1) * t;
  result_2 += (top_2 - result_2) * t;
  matrix<uchar, 4, 16> t2 =
      matrix<int, 4, 16>(cm_min<float>(cm_max<float>(roundToEven<float, 64>(result_0), 0.0f), 255.0f));
  matrix<uchar, 4, 16> t3 =
      matrix<int, 4, 16>(cm_min<float>(cm_max<float>(roundToEven<float, 64>(result_1), 0.0f), 255.0f));
  matrix<uchar, 4, 16> t4 =
      matrix<int, 4, 16>(cm_min<float>(cm_max<float>(roundToEven<float, 64>(result_2), 0.0f), 255.0f));
  matrix<uchar, 4, 16> t5 = matrix<int, 4, 16>(cm_min<float>(cm_max<float>(result_3, 0.0f), 255.0f));
  matrix<uchar, 4, 64> canvasBlock2;
  canvasBlock2.format<uchar>().select<64, 4>(0) = t2;
  canvasBlock2.format<uchar>().select<64, 4>(1) = t3;
  canvasBlock2.format<uchar>().select<64, 4>(2) = t4;
  canvasBlock2.format<uchar>().select<64, 4>(3) = t5;
  write(canvas2d, unitX * 16 * 4, unitY * 4, canvasBlock2);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void alpha_blendEdge(int column, int row, SurfaceIndex overlay, SurfaceIndex canvas, float opacity,
                                   int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int unitY = firstUnitY + cm_group_id(1);
  int t = unitY * 4 + (row & 3);
  vector<int, 16> lanes(kLanes);
  vector<ushort, 16> mask = (unitX * 16 + lanes < globalSizeX) & (ushort)(t < globalSizeY);
  if (mask.any()) {
    vector<int, 64> lanes2(kLanes2);
    vector<int, 64> offsets = (t * globalSizeX + unitX * 16) * 4 + lanes2;
    vector<uchar, 64> overlayValue = gatherInParts<uchar, 64>(overlay, offsets);
    vector<float, 16> top_0 = overlayValue.select<16, 4>(0);
    vector<float, 16> top_1 = overlayValue.select<16, 4>(1);
    vector<float, 16> top_2 = overlayValue.select<16, 4>(2);
    vector<float, 16> top_3 = overlayValue.select<16, 4>(3);
    vector<uchar, 64> canvasValue = gatherInParts<uchar, 64>(canvas, offsets);
    vector<float, 16> result_0 = canvasValue.select<16, 4>(0);
    vector<float, 16> result_1 = canvasValue.select<16, 4>(1);
    vector<float, 16> result_2 = canvasValue.select<16, 4>(2);
    vector<float, 16> result_3 = canvasValue.select<16, 4>(3);
    vector<float, 16> t2 = opacity * top_3 / 255.0f;
    result_0 += (top_0 - result_0) * t2;
    result_1 += (top_1 - result_1) * t2;
    result_2 += (top_2 - result_2) * t2;
    vector<uchar, 16> t3 =
        vector<int, 16>(cm_min<float>(cm_max<float>(roundToEven<float, 16>(result_0), 0.0f), 255.0f));
    vector<uchar, 16> t4 =
        vector<int, 16>(cm_min<float>(cm_max<float>(roundToEven<float, 16>(result_1), 0.0f), 255.0f));
    vector<uchar, 16> t5 =
        vector<int, 16>(cm_min<float>(cm_max<float>(roundToEven<float, 16>(result_2), 0.0f), 255.0f));
    vector<uchar, 16> t6 = vector<int, 16>(cm_min<float>(cm_max<float>(result_3, 0.0f), 255.0f));
    vector<uchar, 64> canvasValue2;
    canvasValue2.select<16, 4>(0) = t3;
    canvasValue2.select<16, 4>(1) = t4;
    canvasValue2.select<16, 4>(2) = t5;
    canvasValue2.select<16, 4>(3) = t6;
    scatterIfInParts<uchar, 64>(mask.replicate<16, 1, 4, 0>(0), canvas, offsets, canvasValue2);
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

// OpenCL's rint.
template <typename T, int N> inline _GENX_ vector<T, N> roundToEven(vector<T, N> a) {
#ifdef CMRT_EMU  // Intel's emulator rounds negative ties wrongly
  for (int i = 0; i < N; ++i) a[i] = __builtin_rint(a[i]);
  return a;
#else
  return cm_rnde<T>(a);
#endif
}

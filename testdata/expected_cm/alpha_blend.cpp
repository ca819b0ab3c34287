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

const int kLanes[64] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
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

inline _GENX_ void alpha_blend_edge(int row, SurfaceIndex overlay, SurfaceIndex canvas, float opacity, int globalSizeX,
                                    int globalSizeY, int firstUnitX, int firstUnitY);

// Lays a picture with straight alpha over an opaque one.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void alpha_blend(
    SurfaceIndex overlay [[type("buffer_t")]], SurfaceIndex overlay2d [[type("image2d_media_block_t")]],
    int overlayRows, SurfaceIndex canvas [[type("buffer_t")]], SurfaceIndex canvas2d [[type("image2d_media_block_t")]],
    int canvasRows, float opacity, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  int originY = (firstUnitY + cm_group_id(1)) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX && originY + 4 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = originY + 4 <= overlayRows && originY + 4 <= canvasRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      alpha_blend_edge(row, overlay, canvas, opacity, globalSizeX, globalSizeY, firstUnitX, firstUnitY);
    }
    return;
  }
  matrix<uchar, 4, 64> overlayBlock;
  read(overlay2d, originX * 4, originY, overlayBlock);
  matrix<float, 4, 16> top_x = overlayBlock.select<4, 1, 16, 4>(0, 0);
  matrix<float, 4, 16> top_y = overlayBlock.select<4, 1, 16, 4>(0, 1);
  matrix<float, 4, 16> top_z = overlayBlock.select<4, 1, 16, 4>(0, 2);
  matrix<float, 4, 16> top_w = overlayBlock.select<4, 1, 16, 4>(0, 3);
  matrix<uchar, 4, 64> canvasBlock;
  read(canvas2d, originX * 4, originY, canvasBlock);
  matrix<float, 4, 16> result_x = canvasBlock.select<4, 1, 16, 4>(0, 0);
  matrix<float, 4, 16> result_y = canvasBlock.select<4, 1, 16, 4>(0, 1);
  matrix<float, 4, 16> result_z = canvasBlock.select<4, 1, 16, 4>(0, 2);
  matrix<float, 4, 16> result_w = canvasBlock.select<4, 1, 16, 4>(0, 3);
  matrix<float, 4, 16> t = opacity * top_w / 255.0f;
  result_x += (top_x - result_x) * t;
  result_y += (top_y - result_y) * t;
  result_z += (top_z - result_z) * t;
  matrix<uchar, 4, 64> canvasBlock2;
  canvasBlock2.select<4, 1, 16, 4>(0, 0) = cm_rnde<uchar>(result_x, SAT);
  canvasBlock2.select<4, 1, 16, 4>(0, 1) = cm_rnde<uchar>(result_y, SAT);
  canvasBlock2.select<4, 1, 16, 4>(0, 2) = cm_rnde<uchar>(result_z, SAT);
  canvasBlock2.select<4, 1, 16, 4>(0, 3) = matrix<uchar, 4, 16>(result_w, SAT);
  write(canvas2d, originX * 4, originY, canvasBlock2);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void alpha_blend_edge(int row, SurfaceIndex overlay, SurfaceIndex canvas, float opacity, int globalSizeX,
                                    int globalSizeY, int firstUnitX, int firstUnitY) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  int t = (firstUnitY + cm_group_id(1)) * 4 + row;
  vector<int, 16> lanes(kLanes);
  vector<ushort, 16> mask = (originX + lanes < globalSizeX) & (ushort)(t < globalSizeY);
  if (mask.any()) {
    vector<int, 64> lanes2(kLanes);
    vector<int, 64> offsets = (t * globalSizeX + originX) * 4 + lanes2;
    vector<uchar, 64> overlayValue = gatherInParts<uchar, 64>(overlay, offsets);
    vector<float, 16> top_x = overlayValue.select<16, 4>(0);
    vector<float, 16> top_y = overlayValue.select<16, 4>(1);
    vector<float, 16> top_z = overlayValue.select<16, 4>(2);
    vector<float, 16> top_w = overlayValue.select<16, 4>(3);
    vector<uchar, 64> canvasValue = gatherInParts<uchar, 64>(canvas, offsets);
    vector<float, 16> result_x = canvasValue.select<16, 4>(0);
    vector<float, 16> result_y = canvasValue.select<16, 4>(1);
    vector<float, 16> result_z = canvasValue.select<16, 4>(2);
    vector<float, 16> result_w = canvasValue.select<16, 4>(3);
    vector<float, 16> t2 = opacity * top_w / 255.0f;
    result_x += (top_x - result_x) * t2;
    result_y += (top_y - result_y) * t2;
    result_z += (top_z - result_z) * t2;
    vector<uchar, 64> canvasValue2;
    canvasValue2.select<16, 4>(0) = cm_rnde<uchar>(result_x, SAT);
    canvasValue2.select<16, 4>(1) = cm_rnde<uchar>(result_y, SAT);
    canvasValue2.select<16, 4>(2) = cm_rnde<uchar>(result_z, SAT);
    canvasValue2.select<16, 4>(3) = vector<uchar, 16>(result_w, SAT);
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

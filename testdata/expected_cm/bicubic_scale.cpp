// bicubic_scale: each thread runs a tile of 16 x 2 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel bicubic_scale unit=16,2,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param srcWidth    value arg=1
//   param srcHeight   value arg=2
//   param dst         buffer arg=3
//   param dst2d       view arg=3 pitch=1*arg4
//   param dstRows     view-rows view=dst2d
//   param dstWidth    value arg=4
//   param dstHeight   value arg=5
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
inline _GENX_ matrix<float, 2, 16> cubic(matrix<float, 2, 16> a, matrix<float, 2, 16> b, matrix<float, 2, 16> c,
                                         matrix<float, 2, 16> d, vector<float, 16> t) {
  vector<float, 16> product = t * 0.5f;
  matrix<float, 2, 16> resultProduct = b * 5.0f;
  return b +
         product.replicate<2>() *
         (c - a +
          t.replicate<2>() * (a * 2.0f - resultProduct + c * 4.0f - d + t.replicate<2>() * (d + (b - c) * 3.0f - a)));
}

// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
inline _GENX_ matrix<float, 2, 16> cubic_2(matrix<float, 2, 16> a, matrix<float, 2, 16> b, matrix<float, 2, 16> c,
                                           matrix<float, 2, 16> d, vector<float, 2> t) {
  vector<float, 2> product = t * 0.5f;
  matrix<float, 2, 16> resultProduct = b * 5.0f;
  return b +
         product.replicate<2, 1, 16, 0>(0) *
         (c - a +
          t.replicate<2, 1, 16, 0>(0) *
          (a * 2.0f - resultProduct + c * 4.0f - d + t.replicate<2, 1, 16, 0>(0) * (d + (b - c) * 3.0f - a)));
}

// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
template <int N> inline _GENX_ vector<float, N> cubic_3(vector<float, N> a, vector<float, N> b, vector<float, N> c,
                                                        vector<float, N> d, vector<float, N> t) {
  vector<float, N> product = b * 5.0f;
  return b + t * 0.5f * (c - a + t * (a * 2.0f - product + c * 4.0f - d + t * (d + (b - c) * 3.0f - a)));
}

// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
inline _GENX_ vector<float, 16> cubic_4(vector<float, 16> a, vector<float, 16> b, vector<float, 16> c,
                                        vector<float, 16> d, float t) {
  vector<float, 16> product = b * 5.0f;
  return b + t * 0.5f * (c - a + t * (a * 2.0f - product + c * 4.0f - d + t * (d + (b - c) * 3.0f - a)));
}

inline _GENX_ void bicubic_scale_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, SurfaceIndex dst,
                                      int dstWidth, int dstHeight, int globalSizeX, int globalSizeY);

extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void bicubic_scale(
    SurfaceIndex src [[type("buffer_t")]], int srcWidth, int srcHeight, SurfaceIndex dst [[type("buffer_t")]],
    SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int dstWidth, int dstHeight, int globalSizeX,
    int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 2;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 2 <= globalSizeY && x + 16 <= dstWidth && y + 2 <= dstHeight;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = y + 2 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 2; ++row) {
      bicubic_scale_edge(row, src, srcWidth, srcHeight, dst, dstWidth, dstHeight, globalSizeX, globalSizeY);
    }
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  vector<int, 2> rows(kLanes);
  vector<int, 2> yLanes = y + rows;
  // Pixel centres line up, not pixel corners.
  vector<float, 16> srcX = (xLanes + 0.5f) * (float)srcWidth / (float)dstWidth - 0.5f;
  vector<float, 2> srcY = (yLanes + 0.5f) * (float)srcHeight / (float)dstHeight - 0.5f;
  vector<int, 16> left = cm_rndd<float>(srcX);
  vector<int, 2> top = cm_rndd<float>(srcY);
  vector<int, 2> srcOffsets = cm_min<int>(cm_max<int>(top - 1, 0), (int)(srcHeight - 1u)) * srcWidth;
  vector<int, 16> srcOffsetsForTaps_0 = cm_min<int>(cm_max<int>(left - 1, 0), (int)(srcWidth - 1u));
  matrix<float, 2, 16> taps_0 =
      gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_0.replicate<2>());
  vector<int, 16> srcOffsetsForTaps_1 = cm_min<int>(cm_max<int>(left, 0), (int)(srcWidth - 1u));
  matrix<float, 2, 16> taps_1 =
      gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_1.replicate<2>());
  vector<int, 16> srcOffsetsForTaps_2 = cm_min<int>(cm_max<int>(left + 1, 0), (int)(srcWidth - 1u));
  matrix<float, 2, 16> taps_2 =
      gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_2.replicate<2>());
  vector<int, 16> srcOffsetsForTaps_3 = cm_min<int>(cm_max<int>(left + 2, 0), (int)(srcWidth - 1u));
  matrix<float, 2, 16> taps_3 =
      gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_3.replicate<2>());
  vector<float, 16> difference = srcX - left;
  matrix<float, 2, 16> rows_0 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  vector<int, 2> srcOffsets2 = cm_min<int>(cm_max<int>(top, 0), (int)(srcHeight - 1u)) * srcWidth;
  taps_0 = gather<uchar, 32>(src, srcOffsets2.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_0.replicate<2>());
  taps_1 = gather<uchar, 32>(src, srcOffsets2.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_1.replicate<2>());
  taps_2 = gather<uchar, 32>(src, srcOffsets2.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_2.replicate<2>());
  taps_3 = gather<uchar, 32>(src, srcOffsets2.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_3.replicate<2>());
  matrix<float, 2, 16> rows_1 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  vector<int, 2> srcOffsets3 = cm_min<int>(cm_max<int>(top + 1, 0), (int)(srcHeight - 1u)) * srcWidth;
  taps_0 = gather<uchar, 32>(src, srcOffsets3.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_0.replicate<2>());
  taps_1 = gather<uchar, 32>(src, srcOffsets3.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_1.replicate<2>());
  taps_2 = gather<uchar, 32>(src, srcOffsets3.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_2.replicate<2>());
  taps_3 = gather<uchar, 32>(src, srcOffsets3.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_3.replicate<2>());
  matrix<float, 2, 16> rows_2 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  vector<int, 2> srcOffsets4 = cm_min<int>(cm_max<int>(top + 2, 0), (int)(srcHeight - 1u)) * srcWidth;
  taps_0 = gather<uchar, 32>(src, srcOffsets4.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_0.replicate<2>());
  taps_1 = gather<uchar, 32>(src, srcOffsets4.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_1.replicate<2>());
  taps_2 = gather<uchar, 32>(src, srcOffsets4.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_2.replicate<2>());
  taps_3 = gather<uchar, 32>(src, srcOffsets4.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_3.replicate<2>());
  matrix<float, 2, 16> rows_3 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  matrix<uchar, 2, 16> dstBlock = cm_rnde<uchar>(cubic_2(rows_0, rows_1, rows_2, rows_3, srcY - top), SAT);
  write(dst2d, x, y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void bicubic_scale_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, SurfaceIndex dst,
                                      int dstWidth, int dstHeight, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1) * 2 + row;
  vector<ushort, 16> active =
      (xLanes < globalSizeX) & (ushort)(y < globalSizeY) & (xLanes < dstWidth) & (ushort)(y < dstHeight);
  if (active.any()) {
    vector<float, 16> srcX = (xLanes + 0.5f) * (float)srcWidth / (float)dstWidth - 0.5f;
    float srcY = (y + 0.5f) * srcHeight / dstHeight - 0.5f;
    vector<int, 16> left = cm_rndd<float>(srcX);
    int top = cm_rndd<float>(srcY);
    uint srcOffset = cm_min<int>(cm_max<int>((int)(top - 1u), 0), (int)(srcHeight - 1u)) * (uint)srcWidth;
    vector<int, 16> srcOffsets = cm_min<int>(cm_max<int>(left - 1, 0), (int)(srcWidth - 1u));
    vector<float, 16> taps_0 = gather<uchar, 16>(src, srcOffset + srcOffsets);
    vector<int, 16> srcOffsetsForTaps_1 = cm_min<int>(cm_max<int>(left, 0), (int)(srcWidth - 1u));
    vector<float, 16> taps_1 = gather<uchar, 16>(src, srcOffset + srcOffsetsForTaps_1);
    vector<int, 16> srcOffsetsForTaps_2 = cm_min<int>(cm_max<int>(left + 1, 0), (int)(srcWidth - 1u));
    vector<float, 16> taps_2 = gather<uchar, 16>(src, srcOffset + srcOffsetsForTaps_2);
    vector<int, 16> srcOffsetsForTaps_3 = cm_min<int>(cm_max<int>(left + 2, 0), (int)(srcWidth - 1u));
    vector<float, 16> taps_3 = gather<uchar, 16>(src, srcOffset + srcOffsetsForTaps_3);
    vector<float, 16> difference = srcX - left;
    vector<float, 16> rows_0 = cubic_3<16>(taps_0, taps_1, taps_2, taps_3, difference);
    uint srcOffsetForTaps_0 = cm_min<int>(cm_max<int>(top, 0), (int)(srcHeight - 1u)) * (uint)srcWidth;
    taps_0 = gather<uchar, 16>(src, srcOffsetForTaps_0 + srcOffsets);
    taps_1 = gather<uchar, 16>(src, srcOffsetForTaps_0 + srcOffsetsForTaps_1);
    taps_2 = gather<uchar, 16>(src, srcOffsetForTaps_0 + srcOffsetsForTaps_2);
    taps_3 = gather<uchar, 16>(src, srcOffsetForTaps_0 + srcOffsetsForTaps_3);
    vector<float, 16> rows_1 = cubic_3<16>(taps_0, taps_1, taps_2, taps_3, difference);
    uint srcOffset2 = cm_min<int>(cm_max<int>((int)(top + 1u), 0), (int)(srcHeight - 1u)) * (uint)srcWidth;
    taps_0 = gather<uchar, 16>(src, srcOffset2 + srcOffsets);
    taps_1 = gather<uchar, 16>(src, srcOffset2 + srcOffsetsForTaps_1);
    taps_2 = gather<uchar, 16>(src, srcOffset2 + srcOffsetsForTaps_2);
    taps_3 = gather<uchar, 16>(src, srcOffset2 + srcOffsetsForTaps_3);
    vector<float, 16> rows_2 = cubic_3<16>(taps_0, taps_1, taps_2, taps_3, difference);
    uint srcOffset3 = cm_min<int>(cm_max<int>((int)(top + 2u), 0), (int)(srcHeight - 1u)) * (uint)srcWidth;
    taps_0 = gather<uchar, 16>(src, srcOffset3 + srcOffsets);
    taps_1 = gather<uchar, 16>(src, srcOffset3 + srcOffsetsForTaps_1);
    taps_2 = gather<uchar, 16>(src, srcOffset3 + srcOffsetsForTaps_2);
    taps_3 = gather<uchar, 16>(src, srcOffset3 + srcOffsetsForTaps_3);
    vector<float, 16> rows_3 = cubic_3<16>(taps_0, taps_1, taps_2, taps_3, difference);
    scatterIf<uchar, 16>(active, dst, y * (uint)dstWidth + x + lanes,
                         cm_rnde<uchar>(cubic_4(rows_0, rows_1, rows_2, rows_3, srcY - top), SAT));
  }
}

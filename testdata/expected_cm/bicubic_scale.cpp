// bicubic_scale: each thread runs a tile of 16 x 2 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel bicubic_scale unit=16,2,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param srcWidth    value arg=1
//   param srcHeight   value arg=2
//   param dst         buffer arg=3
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
  return b +
         product.replicate<2>() *
         (c - a +
          t.replicate<2>() *
          (a * 2.0f - rounded<float, 32>(b * 5.0f) + c * 4.0f - d + t.replicate<2>() * (d + (b - c) * 3.0f - a)));
}

// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
inline _GENX_ matrix<float, 2, 16> cubic_2(matrix<float, 2, 16> a, matrix<float, 2, 16> b, matrix<float, 2, 16> c,
                                           matrix<float, 2, 16> d, vector<float, 2> t) {
  vector<float, 2> product = t * 0.5f;
  return b +
         product.replicate<2, 1, 16, 0>(0) *
         (c - a +
          t.replicate<2, 1, 16, 0>(0) *
          (a * 2.0f - rounded<float, 32>(b * 5.0f) + c * 4.0f - d +
           t.replicate<2, 1, 16, 0>(0) * (d + (b - c) * 3.0f - a)));
}

extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void bicubic_scale(
    SurfaceIndex src [[type("buffer_t")]], int srcWidth, int srcHeight, SurfaceIndex dst [[type("buffer_t")]],
    int dstWidth, int dstHeight, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  vector<ushort, 16> xIsBelow = xLanes < globalSizeX;
  int y = cm_group_id(1) * 2;
  vector<int, 2> rows(kLanes);
  vector<int, 2> yLanes = y + rows;
  vector<ushort, 2> yIsBelow = yLanes < globalSizeY;
  vector<ushort, 16> active = xLanes < dstWidth;
  vector<ushort, 2> taken = yLanes < dstHeight;
  matrix<ushort, 2, 16> mask = xIsBelow.replicate<2>() & yIsBelow.replicate<2, 1, 16, 0>(0) & active.replicate<2>() &
                               taken.replicate<2, 1, 16, 0>(0);
  if (!mask.any()) return;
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
  srcOffsets = cm_min<int>(cm_max<int>(top, 0), (int)(srcHeight - 1u)) * srcWidth;
  taps_0 = gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_0.replicate<2>());
  taps_1 = gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_1.replicate<2>());
  taps_2 = gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_2.replicate<2>());
  taps_3 = gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_3.replicate<2>());
  matrix<float, 2, 16> rows_1 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  srcOffsets = cm_min<int>(cm_max<int>(top + 1, 0), (int)(srcHeight - 1u)) * srcWidth;
  taps_0 = gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_0.replicate<2>());
  taps_1 = gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_1.replicate<2>());
  taps_2 = gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_2.replicate<2>());
  taps_3 = gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_3.replicate<2>());
  matrix<float, 2, 16> rows_2 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  srcOffsets = cm_min<int>(cm_max<int>(top + 2, 0), (int)(srcHeight - 1u)) * srcWidth;
  taps_0 = gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_0.replicate<2>());
  taps_1 = gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_1.replicate<2>());
  taps_2 = gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_2.replicate<2>());
  taps_3 = gather<uchar, 32>(src, srcOffsets.replicate<2, 1, 16, 0>(0) + srcOffsetsForTaps_3.replicate<2>());
  matrix<float, 2, 16> rows_3 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  writePartialBlock<uchar, 2, 16>(mask, dst, y * (uint)dstWidth + x, dstWidth,
                                  cm_rnde<uchar>(cubic_2(rows_0, rows_1, rows_2, rows_3, srcY - top), SAT));
}

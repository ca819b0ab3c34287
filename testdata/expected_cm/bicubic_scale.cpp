// bicubic_scale: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel bicubic_scale unit=16,4,1 threads=1 slm=0 args=6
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
inline _GENX_ matrix<float, 4, 16> cubic(matrix<float, 4, 16> a, matrix<float, 4, 16> b, matrix<float, 4, 16> c,
                                         matrix<float, 4, 16> d, vector<float, 16> t) {
  vector<float, 16> product = t * 0.5f;
  return b +
         product.replicate<4>() *
         (c - a +
          t.replicate<4>() *
          (a * 2.0f - rounded<float, 64>(b * 5.0f) + c * 4.0f - d + t.replicate<4>() * (d + (b - c) * 3.0f - a)));
}

// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
inline _GENX_ matrix<float, 4, 16> cubic_2(matrix<float, 4, 16> a, matrix<float, 4, 16> b, matrix<float, 4, 16> c,
                                           matrix<float, 4, 16> d, vector<float, 4> t) {
  vector<float, 4> product = t * 0.5f;
  return b +
         product.replicate<4, 1, 16, 0>(0) *
         (c - a +
          t.replicate<4, 1, 16, 0>(0) *
          (a * 2.0f - rounded<float, 64>(b * 5.0f) + c * 4.0f - d +
           t.replicate<4, 1, 16, 0>(0) * (d + (b - c) * 3.0f - a)));
}

extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void bicubic_scale(
    SurfaceIndex src [[type("buffer_t")]], int srcWidth, int srcHeight, SurfaceIndex dst [[type("buffer_t")]],
    SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int dstWidth, int dstHeight, int globalSizeX,
    int globalSizeY) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1) * 4;
  vector<int, 4> rows(kLanes);
  vector<int, 4> yLanes = y + rows;
  if (x >= dstWidth || y >= dstHeight) return;
  // Pixel centres line up, not pixel corners.
  vector<float, 16> srcX = (xLanes + 0.5f) * (float)srcWidth / (float)dstWidth - 0.5f;
  vector<float, 4> srcY = (yLanes + 0.5f) * (float)srcHeight / (float)dstHeight - 0.5f;
  vector<int, 16> left = cm_rndd<float>(srcX);
  vector<int, 4> top = cm_rndd<float>(srcY);
  vector<int, 4> srcOffsets = cm_min<int>(cm_max<int>(top - 1, 0), (int)(srcHeight - 1u)) * srcWidth;
  matrix<int, 4, 16> srcOffsetsForTaps;
  srcOffsetsForTaps.row(0) = cm_min<int>(cm_max<int>(left - 1, 0), (int)(srcWidth - 1u));
  matrix<float, 4, 16> taps_0 =
      gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(0).replicate<4>());
  srcOffsetsForTaps.row(1) = cm_min<int>(cm_max<int>(left, 0), (int)(srcWidth - 1u));
  matrix<float, 4, 16> taps_1 =
      gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(1).replicate<4>());
  srcOffsetsForTaps.row(2) = cm_min<int>(cm_max<int>(left + 1, 0), (int)(srcWidth - 1u));
  matrix<float, 4, 16> taps_2 =
      gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(2).replicate<4>());
  srcOffsetsForTaps.row(3) = cm_min<int>(cm_max<int>(left + 2, 0), (int)(srcWidth - 1u));
  matrix<float, 4, 16> taps_3 =
      gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(3).replicate<4>());
  vector<float, 16> difference = srcX - left;
  matrix<float, 4, 16> rows_0 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  srcOffsets = cm_min<int>(cm_max<int>(top, 0), (int)(srcHeight - 1u)) * srcWidth;
  taps_0 = gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(0).replicate<4>());
  taps_1 = gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(1).replicate<4>());
  taps_2 = gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(2).replicate<4>());
  taps_3 = gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(3).replicate<4>());
  matrix<float, 4, 16> rows_1 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  srcOffsets = cm_min<int>(cm_max<int>(top + 1, 0), (int)(srcHeight - 1u)) * srcWidth;
  taps_0 = gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(0).replicate<4>());
  taps_1 = gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(1).replicate<4>());
  taps_2 = gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(2).replicate<4>());
  taps_3 = gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(3).replicate<4>());
  matrix<float, 4, 16> rows_2 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  srcOffsets = cm_min<int>(cm_max<int>(top + 2, 0), (int)(srcHeight - 1u)) * srcWidth;
  taps_0 = gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(0).replicate<4>());
  taps_1 = gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(1).replicate<4>());
  taps_2 = gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(2).replicate<4>());
  taps_3 = gather<uchar, 64>(src, srcOffsets.replicate<4, 1, 16, 0>(0) + srcOffsetsForTaps.row(3).replicate<4>());
  matrix<float, 4, 16> rows_3 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  writeWindow<uchar, 4, 16>(cm_max<int>(cm_min<int>(globalSizeX, dstWidth), 0) - x,
                            cm_max<int>(cm_min<int>(globalSizeY, dstHeight), 0) - y, dst, dst2d, dstRows, dstWidth, x,
                            y, cm_rnde<uchar>(cubic_2(rows_0, rows_1, rows_2, rows_3, srcY - top), SAT));
}

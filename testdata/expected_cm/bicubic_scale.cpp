// bicubic_scale: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel bicubic_scale unit=16,1,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param srcWidth    value arg=1
//   param srcHeight   value arg=2
//   param dst         buffer arg=3
//   param dstWidth    value arg=4
//   param dstHeight   value arg=5
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
inline _GENX_ vector<float, 16> cubic(vector<float, 16> a, vector<float, 16> b, vector<float, 16> c,
                                      vector<float, 16> d, vector<float, 16> t) {
  vector<float, 16> product = t * 0.5f;
  return b +
         product *
         (c - a + t * (a * 2.0f - rounded<float, 16>(b * 5.0f) + c * 4.0f - d + t * (d + (b - c) * 3.0f - a)));
}

// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
inline _GENX_ vector<float, 16> cubic_2(vector<float, 16> a, vector<float, 16> b, vector<float, 16> c,
                                        vector<float, 16> d, float t) {
  float product = t * 0.5f;
  return b +
         product *
         (c - a + t * (a * 2.0f - rounded<float, 16>(b * 5.0f) + c * 4.0f - d + t * (d + (b - c) * 3.0f - a)));
}

extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void bicubic_scale(
    SurfaceIndex src [[type("buffer_t")]], int srcWidth, int srcHeight, SurfaceIndex dst [[type("buffer_t")]],
    int dstWidth, int dstHeight, int globalSizeX) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1);
  vector<ushort, 16> active = (xLanes < globalSizeX) & ((xLanes < dstWidth) & (ushort)(y < dstHeight));
  if (!active.any()) return;
  // Pixel centres line up, not pixel corners.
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
  vector<float, 16> rows_0 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  srcOffset = cm_min<int>(cm_max<int>(top, 0), (int)(srcHeight - 1u)) * (uint)srcWidth;
  taps_0 = gather<uchar, 16>(src, srcOffset + srcOffsets);
  taps_1 = gather<uchar, 16>(src, srcOffset + srcOffsetsForTaps_1);
  taps_2 = gather<uchar, 16>(src, srcOffset + srcOffsetsForTaps_2);
  taps_3 = gather<uchar, 16>(src, srcOffset + srcOffsetsForTaps_3);
  vector<float, 16> rows_1 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  srcOffset = cm_min<int>(cm_max<int>((int)(top + 1u), 0), (int)(srcHeight - 1u)) * (uint)srcWidth;
  taps_0 = gather<uchar, 16>(src, srcOffset + srcOffsets);
  taps_1 = gather<uchar, 16>(src, srcOffset + srcOffsetsForTaps_1);
  taps_2 = gather<uchar, 16>(src, srcOffset + srcOffsetsForTaps_2);
  taps_3 = gather<uchar, 16>(src, srcOffset + srcOffsetsForTaps_3);
  vector<float, 16> rows_2 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  srcOffset = cm_min<int>(cm_max<int>((int)(top + 2u), 0), (int)(srcHeight - 1u)) * (uint)srcWidth;
  taps_0 = gather<uchar, 16>(src, srcOffset + srcOffsets);
  taps_1 = gather<uchar, 16>(src, srcOffset + srcOffsetsForTaps_1);
  taps_2 = gather<uchar, 16>(src, srcOffset + srcOffsetsForTaps_2);
  taps_3 = gather<uchar, 16>(src, srcOffset + srcOffsetsForTaps_3);
  vector<float, 16> rows_3 = cubic(taps_0, taps_1, taps_2, taps_3, difference);
  writePartialRow<uchar, 16>(active, dst, y * (uint)dstWidth + x,
                             cm_rnde<uchar>(cubic_2(rows_0, rows_1, rows_2, rows_3, srcY - top), SAT));
}

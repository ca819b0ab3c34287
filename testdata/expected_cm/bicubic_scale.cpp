// bicubic_scale: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel bicubic_scale unit=16,1,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param srcWidth    value arg=1
//   param srcHeight   value arg=2
//   param dst         buffer arg=3
//   param dstWidth    value arg=4
//   param dstHeight   value arg=5
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N> inline _GENX_ vector<T, N> roundToEven(vector<T, N> a);

// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
inline _GENX_ vector<float, 16> cubic(vector<float, 16> a, vector<float, 16> b, vector<float, 16> c,
                                      vector<float, 16> d, vector<float, 16> t) {
  vector<float, 16> t2 = b * 5.0f;
  vector<float, 16> result =
      b + t * 0.5f * (c - a + t * (-t2 + a * 2.0f + c * 4.0f - d + t * (d + (b - c) * 3.0f - a)));
  return result;
}

// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
inline _GENX_ vector<float, 16> cubic2(vector<float, 16> a, vector<float, 16> b, vector<float, 16> c,
                                       vector<float, 16> d, float t) {
  vector<float, 16> t2 = b * 5.0f;
  vector<float, 16> result =
      b + t * 0.5f * (c - a + t * (-t2 + a * 2.0f + c * 4.0f - d + t * (d + (b - c) * 3.0f - a)));
  return result;
}

inline _GENX_ void bicubic_scaleEdge(SurfaceIndex src, int srcWidth, int srcHeight, SurfaceIndex dst, int dstWidth,
                                     int dstHeight, int globalSizeX, int firstUnitX, int firstUnitY);

extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void bicubic_scale(
    SurfaceIndex src [[type("buffer_t")]], int srcWidth, int srcHeight, SurfaceIndex dst [[type("buffer_t")]],
    int dstWidth, int dstHeight, int globalSizeX, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int x = unitX * 16;
  int y = firstUnitY + cm_group_id(1);
  bool interior = x + 16 <= globalSizeX && x + 16 <= dstWidth && y + 1 <= dstHeight;
  int t = y * dstWidth + x;
  bool blocksFit = (t & 15) == 0;
  if (!(interior && blocksFit)) {
    bicubic_scaleEdge(src, srcWidth, srcHeight, dst, dstWidth, dstHeight, globalSizeX, firstUnitX, firstUnitY);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> x2 = x + lanes;
  // Pixel centres line up, not pixel corners.
  vector<float, 16> srcX = (x2 + 0.5f) * (float)srcWidth / (float)dstWidth - 0.5f;
  float srcY = (y + 0.5f) * srcHeight / dstHeight - 0.5f;
  vector<int, 16> left = cm_rndd<float>(srcX);
  int top = cm_rndd<float>(srcY);
  int t2 = cm_min<int>(cm_max<int>(top - 1, 0), srcHeight - 1) * srcWidth;
  vector<int, 16> t3 = cm_min<int>(cm_max<int>(left - 1, 0), srcWidth - 1);
  vector<float, 16> taps_0 = gather<uchar, 16>(src, t2 + t3);
  vector<int, 16> t4 = cm_min<int>(cm_max<int>(left, 0), srcWidth - 1);
  vector<float, 16> taps_1 = gather<uchar, 16>(src, t2 + t4);
  vector<int, 16> t5 = cm_min<int>(cm_max<int>(left + 1, 0), srcWidth - 1);
  vector<float, 16> taps_2 = gather<uchar, 16>(src, t2 + t5);
  vector<int, 16> t6 = cm_min<int>(cm_max<int>(left + 2, 0), srcWidth - 1);
  vector<float, 16> taps_3 = gather<uchar, 16>(src, t2 + t6);
  vector<float, 16> t7 = srcX - left;
  vector<float, 16> rows_0 = cubic(taps_0, taps_1, taps_2, taps_3, t7);
  int t8 = cm_min<int>(cm_max<int>(top, 0), srcHeight - 1) * srcWidth;
  taps_0 = gather<uchar, 16>(src, t8 + t3);
  taps_1 = gather<uchar, 16>(src, t8 + t4);
  taps_2 = gather<uchar, 16>(src, t8 + t5);
  taps_3 = gather<uchar, 16>(src, t8 + t6);
  vector<float, 16> rows_1 = cubic(taps_0, taps_1, taps_2, taps_3, t7);
  int t9 = cm_min<int>(cm_max<int>(top + 1, 0), srcHeight - 1) * srcWidth;
  taps_0 = gather<uchar, 16>(src, t9 + t3);
  taps_1 = gather<uchar, 16>(src, t9 + t4);
  taps_2 = gather<uchar, 16>(src, t9 + t5);
  taps_3 = gather<uchar, 16>(src, t9 + t6);
  vector<float, 16> rows_2 = cubic(taps_0, taps_1, taps_2, taps_3, t7);
  int t10 = cm_min<int>(cm_max<int>(top + 2, 0), srcHeight - 1) * srcWidth;
  taps_0 = gather<uchar, 16>(src, t10 + t3);
  taps_1 = gather<uchar, 16>(src, t10 + t4);
  taps_2 = gather<uchar, 16>(src, t10 + t5);
  taps_3 = gather<uchar, 16>(src, t10 + t6);
  vector<float, 16> rows_3 = cubic(taps_0, taps_1, taps_2, taps_3, t7);
  vector<uchar, 16> dstBlock = vector<int, 16>(cm_min<float>(
      cm_max<float>(roundToEven<float, 16>(cubic2(rows_0, rows_1, rows_2, rows_3, srcY - top)), 0.0f), 255.0f));
  write(dst, t, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void bicubic_scaleEdge(SurfaceIndex src, int srcWidth, int srcHeight, SurfaceIndex dst, int dstWidth,
                                     int dstHeight, int globalSizeX, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int x = unitX * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> x2 = x + lanes;
  vector<ushort, 16> mask = x2 < globalSizeX;
  if (mask.any()) {
    int y = firstUnitY + cm_group_id(1);
    vector<ushort, 16> mask2 = mask & (((x2 >= dstWidth) | (ushort)(y >= dstHeight)) == 0);
    if (mask2.any()) {
      vector<float, 16> srcX = (x2 + 0.5f) * (float)srcWidth / (float)dstWidth - 0.5f;
      float srcY = (y + 0.5f) * srcHeight / dstHeight - 0.5f;
      vector<int, 16> left = cm_rndd<float>(srcX);
      int top = cm_rndd<float>(srcY);
      int t = cm_min<int>(cm_max<int>(top - 1, 0), srcHeight - 1) * srcWidth;
      vector<int, 16> t2 = cm_min<int>(cm_max<int>(left - 1, 0), srcWidth - 1);
      vector<float, 16> taps_0 = gather<uchar, 16>(src, t + t2);
      vector<int, 16> t3 = cm_min<int>(cm_max<int>(left, 0), srcWidth - 1);
      vector<float, 16> taps_1 = gather<uchar, 16>(src, t + t3);
      vector<int, 16> t4 = cm_min<int>(cm_max<int>(left + 1, 0), srcWidth - 1);
      vector<float, 16> taps_2 = gather<uchar, 16>(src, t + t4);
      vector<int, 16> t5 = cm_min<int>(cm_max<int>(left + 2, 0), srcWidth - 1);
      vector<float, 16> taps_3 = gather<uchar, 16>(src, t + t5);
      vector<float, 16> t6 = srcX - left;
      vector<float, 16> rows_0 = cubic(taps_0, taps_1, taps_2, taps_3, t6);
      int t7 = cm_min<int>(cm_max<int>(top, 0), srcHeight - 1) * srcWidth;
      taps_0 = gather<uchar, 16>(src, t7 + t2);
      taps_1 = gather<uchar, 16>(src, t7 + t3);
      taps_2 = gather<uchar, 16>(src, t7 + t4);
      taps_3 = gather<uchar, 16>(src, t7 + t5);
      vector<float, 16> rows_1 = cubic(taps_0, taps_1, taps_2, taps_3, t6);
      int t8 = cm_min<int>(cm_max<int>(top + 1, 0), srcHeight - 1) * srcWidth;
      taps_0 = gather<uchar, 16>(src, t8 + t2);
      taps_1 = gather<uchar, 16>(src, t8 + t3);
      taps_2 = gather<uchar, 16>(src, t8 + t4);
      taps_3 = gather<uchar, 16>(src, t8 + t5);
      vector<float, 16> rows_2 = cubic(taps_0, taps_1, taps_2, taps_3, t6);
      int t9 = cm_min<int>(cm_max<int>(top + 2, 0), srcHeight - 1) * srcWidth;
      taps_0 = gather<uchar, 16>(src, t9 + t2);
      taps_1 = gather<uchar, 16>(src, t9 + t3);
      taps_2 = gather<uchar, 16>(src, t9 + t4);
      taps_3 = gather<uchar, 16>(src, t9 + t5);
      vector<float, 16> rows_3 = cubic(taps_0, taps_1, taps_2, taps_3, t6);
      scatterIf<uchar, 16>(
          mask2, dst, y * dstWidth + x + lanes,
          vector<int, 16>(cm_min<float>(
              cm_max<float>(roundToEven<float, 16>(cubic2(rows_0, rows_1, rows_2, rows_3, srcY - top)), 0.0f),
              255.0f)));
    }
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

// OpenCL's rint.
template <typename T, int N> inline _GENX_ vector<T, N> roundToEven(vector<T, N> a) {
#ifdef CMRT_EMU  // Intel's emulator rounds negative ties wrongly
  for (int i = 0; i < N; ++i) a[i] = __builtin_rint(a[i]);
  return a;
#else
  return cm_rnde<T>(a);
#endif
}

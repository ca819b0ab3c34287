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

// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
inline _GENX_ vector<float, 16> cubic(vector<float, 16> a, vector<float, 16> b, vector<float, 16> c,
                                      vector<float, 16> d, vector<float, 16> t) {
  vector<float, 16> t2 = b * 5.0f;
  return b + t * 0.5f * (c - a + t * (a * 2.0f - t2 + c * 4.0f - d + t * (d + (b - c) * 3.0f - a)));
}

// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
inline _GENX_ vector<float, 16> cubic_2(vector<float, 16> a, vector<float, 16> b, vector<float, 16> c,
                                        vector<float, 16> d, float t) {
  vector<float, 16> t2 = b * 5.0f;
  return b + t * 0.5f * (c - a + t * (a * 2.0f - t2 + c * 4.0f - d + t * (d + (b - c) * 3.0f - a)));
}

inline _GENX_ void bicubic_scale_edge(SurfaceIndex src, int srcWidth, int srcHeight, SurfaceIndex dst, int dstWidth,
                                      int dstHeight, int globalSizeX, int firstUnitX, int firstUnitY);

extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void bicubic_scale(
    SurfaceIndex src [[type("buffer_t")]], int srcWidth, int srcHeight, SurfaceIndex dst [[type("buffer_t")]],
    int dstWidth, int dstHeight, int globalSizeX, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  int y = firstUnitY + cm_group_id(1);
  int t = y * dstWidth + x;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && x + 16 <= dstWidth && y + 1 <= dstHeight;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = (t & 15) == 0;
  if (!(interior && blocksFit)) {
    bicubic_scale_edge(src, srcWidth, srcHeight, dst, dstWidth, dstHeight, globalSizeX, firstUnitX, firstUnitY);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  // Pixel centres line up, not pixel corners.
  vector<float, 16> srcX = (xLanes + 0.5f) * (float)srcWidth / (float)dstWidth - 0.5f;
  float srcY = (y + 0.5f) * srcHeight / dstHeight - 0.5f;
  vector<int, 16> left = cm_rndd<float>(srcX);
  int top = cm_rndd<float>(srcY);
  int offset = cm_min<int>(cm_max<int>(top - 1, 0), srcHeight - 1) * srcWidth;
  vector<int, 16> offsets = cm_min<int>(cm_max<int>(left - 1, 0), srcWidth - 1);
  vector<float, 16> taps_0 = gather<uchar, 16>(src, offset + offsets);
  vector<int, 16> offsets2 = cm_min<int>(cm_max<int>(left, 0), srcWidth - 1);
  vector<float, 16> taps_1 = gather<uchar, 16>(src, offset + offsets2);
  vector<int, 16> offsets3 = cm_min<int>(cm_max<int>(left + 1, 0), srcWidth - 1);
  vector<float, 16> taps_2 = gather<uchar, 16>(src, offset + offsets3);
  vector<int, 16> offsets4 = cm_min<int>(cm_max<int>(left + 2, 0), srcWidth - 1);
  vector<float, 16> taps_3 = gather<uchar, 16>(src, offset + offsets4);
  vector<float, 16> t2 = srcX - left;
  vector<float, 16> rows_0 = cubic(taps_0, taps_1, taps_2, taps_3, t2);
  int offset2 = cm_min<int>(cm_max<int>(top, 0), srcHeight - 1) * srcWidth;
  taps_0 = gather<uchar, 16>(src, offset2 + offsets);
  taps_1 = gather<uchar, 16>(src, offset2 + offsets2);
  taps_2 = gather<uchar, 16>(src, offset2 + offsets3);
  taps_3 = gather<uchar, 16>(src, offset2 + offsets4);
  vector<float, 16> rows_1 = cubic(taps_0, taps_1, taps_2, taps_3, t2);
  int offset3 = cm_min<int>(cm_max<int>(top + 1, 0), srcHeight - 1) * srcWidth;
  taps_0 = gather<uchar, 16>(src, offset3 + offsets);
  taps_1 = gather<uchar, 16>(src, offset3 + offsets2);
  taps_2 = gather<uchar, 16>(src, offset3 + offsets3);
  taps_3 = gather<uchar, 16>(src, offset3 + offsets4);
  vector<float, 16> rows_2 = cubic(taps_0, taps_1, taps_2, taps_3, t2);
  int offset4 = cm_min<int>(cm_max<int>(top + 2, 0), srcHeight - 1) * srcWidth;
  taps_0 = gather<uchar, 16>(src, offset4 + offsets);
  taps_1 = gather<uchar, 16>(src, offset4 + offsets2);
  taps_2 = gather<uchar, 16>(src, offset4 + offsets3);
  taps_3 = gather<uchar, 16>(src, offset4 + offsets4);
  vector<float, 16> rows_3 = cubic(taps_0, taps_1, taps_2, taps_3, t2);
  vector<uchar, 16> dstBlock = cm_rnde<uchar>(cubic_2(rows_0, rows_1, rows_2, rows_3, srcY - top), SAT);
  write(dst, t, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void bicubic_scale_edge(SurfaceIndex src, int srcWidth, int srcHeight, SurfaceIndex dst, int dstWidth,
                                      int dstHeight, int globalSizeX, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = firstUnitY + cm_group_id(1);
  vector<ushort, 16> mask = (xLanes < globalSizeX) & ((xLanes < dstWidth) & (ushort)(y < dstHeight));
  if (mask.any()) {
    vector<float, 16> srcX = (xLanes + 0.5f) * (float)srcWidth / (float)dstWidth - 0.5f;
    float srcY = (y + 0.5f) * srcHeight / dstHeight - 0.5f;
    vector<int, 16> left = cm_rndd<float>(srcX);
    int top = cm_rndd<float>(srcY);
    int offset = cm_min<int>(cm_max<int>(top - 1, 0), srcHeight - 1) * srcWidth;
    vector<int, 16> offsets = cm_min<int>(cm_max<int>(left - 1, 0), srcWidth - 1);
    vector<float, 16> taps_0 = gather<uchar, 16>(src, offset + offsets);
    vector<int, 16> offsets2 = cm_min<int>(cm_max<int>(left, 0), srcWidth - 1);
    vector<float, 16> taps_1 = gather<uchar, 16>(src, offset + offsets2);
    vector<int, 16> offsets3 = cm_min<int>(cm_max<int>(left + 1, 0), srcWidth - 1);
    vector<float, 16> taps_2 = gather<uchar, 16>(src, offset + offsets3);
    vector<int, 16> offsets4 = cm_min<int>(cm_max<int>(left + 2, 0), srcWidth - 1);
    vector<float, 16> taps_3 = gather<uchar, 16>(src, offset + offsets4);
    vector<float, 16> t = srcX - left;
    vector<float, 16> rows_0 = cubic(taps_0, taps_1, taps_2, taps_3, t);
    int offset2 = cm_min<int>(cm_max<int>(top, 0), srcHeight - 1) * srcWidth;
    taps_0 = gather<uchar, 16>(src, offset2 + offsets);
    taps_1 = gather<uchar, 16>(src, offset2 + offsets2);
    taps_2 = gather<uchar, 16>(src, offset2 + offsets3);
    taps_3 = gather<uchar, 16>(src, offset2 + offsets4);
    vector<float, 16> rows_1 = cubic(taps_0, taps_1, taps_2, taps_3, t);
    int offset3 = cm_min<int>(cm_max<int>(top + 1, 0), srcHeight - 1) * srcWidth;
    taps_0 = gather<uchar, 16>(src, offset3 + offsets);
    taps_1 = gather<uchar, 16>(src, offset3 + offsets2);
    taps_2 = gather<uchar, 16>(src, offset3 + offsets3);
    taps_3 = gather<uchar, 16>(src, offset3 + offsets4);
    vector<float, 16> rows_2 = cubic(taps_0, taps_1, taps_2, taps_3, t);
    int offset4 = cm_min<int>(cm_max<int>(top + 2, 0), srcHeight - 1) * srcWidth;
    taps_0 = gather<uchar, 16>(src, offset4 + offsets);
    taps_1 = gather<uchar, 16>(src, offset4 + offsets2);
    taps_2 = gather<uchar, 16>(src, offset4 + offsets3);
    taps_3 = gather<uchar, 16>(src, offset4 + offsets4);
    vector<float, 16> rows_3 = cubic(taps_0, taps_1, taps_2, taps_3, t);
    scatterIf<uchar, 16>(mask, dst, y * dstWidth + x + lanes,
                         cm_rnde<uchar>(cubic_2(rows_0, rows_1, rows_2, rows_3, srcY - top), SAT));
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

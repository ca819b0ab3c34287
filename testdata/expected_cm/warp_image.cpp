// warp_image: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel warp_image unit=16,1,1 threads=1 slm=0 args=5
//   assume global-offset=none sizes=small
//   assume arg=0 order=4277 type=4306
//   assume arg=1 sampler=41
//   assume arg=2 order=4277 type=4306
//   param src         buffer arg=0
//   param srcWidth    image arg=0 field=width
//   param srcHeight   image arg=0 field=height
//   param srcPitch    image arg=0 field=row-pitch
//   param dst         buffer arg=2
//   param dstWidth    image arg=2 field=width
//   param dstHeight   image arg=2 field=height
//   param dstPitch    image arg=2 field=row-pitch
//   param angle       value arg=3
//   param zoom        value arg=4
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[64] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43,
                        44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};
const int kFloatTurnsPerRadian[8] = {0,          683565275, -1819212470, 2131351028,
                                     2102212464, 920167782, 1326507024,  2140428522};

// Defined at the end of the file.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                    vector<T, N> values);
template <typename To, typename From> inline _GENX_ To bitCast(From value);
template <typename T, int N> inline _GENX_ vector<T, N> absolute(vector<T, N> a);
template <typename T, int N> inline _GENX_ vector<T, N> roundToEven(vector<T, N> a);
template <typename T, int N>
inline _GENX_ vector<T, N> fusedMultiplyAdd(vector<T, N> a, vector<T, N> b, vector<T, N> c);

inline _GENX_ void cl_reduce_large_angle(float t, int i, int i2, vector_ref<float, 1> result,
                                         vector_ref<float, 1> result2) {
  vector<int, 8> floatTurnsPerRadian(kFloatTurnsPerRadian);
  uint t2 = bitCast<uint, float>(t);
  int t3 = cm_min<int>(cm_max<int>((int)((t2 >> 23) - 127), 0), 127) + 9;
  int window_0 = 0;
  uint window_1 = 0;
  uint window_2 = 0;
  uint window_3 = 0;
  for (uint i3 = 0; i3 < 8LL; ++i3) {
    bool holds = i3 < (uint)((t3 >> 5) + 4);
    window_0 = holds ? window_1 : window_0;
    window_1 = holds ? window_2 : window_1;
    window_2 = holds ? window_3 : window_2;
    window_3 = holds ? floatTurnsPerRadian[i3] : window_3;
  }
  int t4 = t3 & 31;
  int t5 = (t2 & 0x7fffff) | 0x800000;
  int t6 = 31 - t4;
  uint t7 = (window_1 << (uint)t4) | ((int)(window_2 >> 1) >> t6);
  uint t8 = t5 * t7;
  long long t9 = t5;
  uint t10 = t8 + (int)((t9 * ((window_2 << (uint)t4) | ((int)(window_3 >> 1) >> t6))) >> 32);
  int t11 = window_0 << t4;
  int t12 = (int)(window_1 >> 1) >> t6;
  int t13 = t5 * (t11 | t12) + (int)((t9 * t7) >> 32) + (int)(t10 < t8) + ((t10 >> 31) + (i << 30));
  int t14 = i2 & 31;
  int t15 = (t13 << t14) >> t14;
  float t16 = t15;
  float t17 = fusedMultiplyAdd<float, 1>(
                  t16, 3.1415927f,
                  ((float)(t15 - (int)t16) + (int)t10 * 2.3283064e-10f) * 3.1415927f + t16 * -8.742278e-08f)[0] *
              4.656613e-10f;
  result[0] = t17 + (t - t);
  result2[0] = bitCast<float, uint>(((uint)(t13 - t15) >> (uint)((32 - i2) & 31)) | 0x4b400000);
}

inline _GENX_ float cl_cos(float t) {
  float t2 = absolute<float, 1>(t)[0];
  float t3 = t2 * 0.31830987f + 0.5f + 12582912.0f;
  float t4 = t3 - 12582912.0f - 0.5f;
  float t5 = fusedMultiplyAdd<float, 1>(
      t4, 3.430249e-15f,
      fusedMultiplyAdd<float, 1>(t4, 8.742278e-08f, fusedMultiplyAdd<float, 1>(t4, -3.1415927f, t2)[0])[0])[0];
  if (t2 > 131072.0f) {
    vector<float, 1> result;
    vector<float, 1> result2;
    cl_reduce_large_angle(t2, 1, 1, result, result2);
    t5 = result[0];
    t3 = result2[0];
  }
  float t6 = t5 * t5;
  float t7 = t5 + t5 * t6 * (((t6 * 2.6000166e-06f - 0.0001980709f) * t6 + 0.008333034f) * t6 - 0.16666658f);
  float t8 = t7 > 1.0f ? 1.0f : t7;
  return bitCast<float, int>(bitCast<int, float>(t8 < -1.0f ? -1.0f : t8) ^ (bitCast<int, float>(t3) << 31));
}

inline _GENX_ float cl_sin(float t) {
  float t2 = absolute<float, 1>(t)[0];
  float t3 = t2 * 0.31830987f + 12582912.0f;
  float t4 = t3 - 12582912.0f;
  float t5 = fusedMultiplyAdd<float, 1>(
      t4, 3.430249e-15f,
      fusedMultiplyAdd<float, 1>(t4, 8.742278e-08f, fusedMultiplyAdd<float, 1>(t4, -3.1415927f, t2)[0])[0])[0];
  if (t2 > 131072.0f) {
    vector<float, 1> result;
    vector<float, 1> result2;
    cl_reduce_large_angle(t2, 0, 1, result, result2);
    t5 = result[0];
    t3 = result2[0];
  }
  float t6 = t5 * t5;
  float t7 = t5 + t5 * t6 * (((t6 * 2.6000166e-06f - 0.0001980709f) * t6 + 0.008333034f) * t6 - 0.16666658f);
  float t8 = t7 > 1.0f ? 1.0f : t7;
  return bitCast<float, uint>(bitCast<int, float>(t8 < -1.0f ? -1.0f : t8) ^ (bitCast<int, float>(t3) << 31) ^
                              (bitCast<int, float>(t) & 0x80000000u));
}

inline _GENX_ void warp_image_edge(SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch, SurfaceIndex dst,
                                   int dstWidth, int dstHeight, int dstPitch, float angle, float zoom, int globalSizeX,
                                   int firstUnitX, int firstUnitY);

// Rotates and zooms a picture about its centre. The host's sampler decides on filtering and on the edges.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void warp_image(SurfaceIndex src [[type("buffer_t")]],
                                                                             int srcWidth, int srcHeight, int srcPitch,
                                                                             SurfaceIndex dst [[type("buffer_t")]],
                                                                             int dstWidth, int dstHeight, int dstPitch,
                                                                             float angle, float zoom, int globalSizeX,
                                                                             int firstUnitX, int firstUnitY) {
  int position_x = (firstUnitX + cm_group_id(0)) * 16;
  int position_y = firstUnitY + cm_group_id(1);
  int t = position_y * dstPitch + position_x * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = position_x + 16 <= globalSizeX && position_x + 16 <= dstWidth;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = (t & 15) == 0;
  if (!(interior && blocksFit)) {
    warp_image_edge(src, srcWidth, srcHeight, srcPitch, dst, dstWidth, dstHeight, dstPitch, angle, zoom, globalSizeX,
                    firstUnitX, firstUnitY);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_xLanes = position_x + lanes;
  vector<float, 16> offset_x = (position_xLanes + 0.5f) / (float)dstWidth - 0.5f;
  float offset_y = (position_y + 0.5f) / dstHeight - 0.5f;
  float t2 = cl_cos(angle);
  float t3 = cl_sin(angle);
  float t4 = offset_y * t3;
  vector<float, 16> turned_x = offset_x * t2 - t4;
  vector<float, 16> turned_y = offset_x * t3 + offset_y * t2;
  vector<float, 16> t5 = turned_x / zoom + 0.5f;
  vector<float, 16> t6 = turned_y / zoom + 0.5f;
  vector<float, 16> t7 = roundToEven<float, 16>(t5 * 0.5f) * 2.0f;
  vector<float, 16> t8 = absolute<float, 16>(t5 - t7) * (float)srcWidth;
  vector<float, 16> t9 = t8 - 0.5f;
  vector<float, 16> t10 = cm_rndd<float>(t9);
  vector<int, 16> t11 = t10;
  vector<float, 16> t12 = t9 - t10;
  vector<float, 16> t13 = roundToEven<float, 16>(t6 * 0.5f) * 2.0f;
  vector<float, 16> t14 = absolute<float, 16>(t6 - t13) * (float)srcHeight;
  vector<float, 16> t15 = t14 - 0.5f;
  vector<float, 16> t16 = cm_rndd<float>(t15);
  vector<int, 16> t17 = t16;
  vector<float, 16> t18 = t15 - t16;
  vector<int, 16> offsets = cm_min<int>(cm_max<int>(t17, 0), srcHeight - 1) * srcPitch;
  vector<int, 16> offsets2 = cm_min<int>(cm_max<int>(t11, 0), srcWidth - 1) * 4;
  vector<uint, 16> srcValue = gather<uint, 16>(src, offsets + offsets2);
  vector<float, 16> t19 = srcValue & 255;
  vector<float, 16> t20 = srcValue >> 24;
  vector<float, 16> t21 = 1.0f - t12;
  vector<float, 16> t22 = 1.0f - t18;
  vector<float, 16> t23 = t21 * t22;
  vector<float, 16> t24 = vector<float, 16>((srcValue >> 8) & 255) * t23;
  vector<float, 16> t25 = vector<float, 16>((srcValue >> 16) & 255) * t23;
  vector<int, 16> offsets3 = cm_min<int>(cm_max<int>(t11 + 1, 0), srcWidth - 1) * 4;
  vector<uint, 16> srcValue2 = gather<uint, 16>(src, offsets + offsets3);
  vector<int, 16> t26 = (srcValue2 >> 8) & 255;
  vector<int, 16> t27 = (srcValue2 >> 16) & 255;
  vector<float, 16> t28 = t12 * t22;
  vector<int, 16> offsets4 = cm_min<int>(cm_max<int>(t17 + 1, 0), srcHeight - 1) * srcPitch;
  vector<uint, 16> srcValue3 = gather<uint, 16>(src, offsets4 + offsets2);
  vector<float, 16> t29 = t21 * t18;
  vector<uint, 16> srcValue4 = gather<uint, 16>(src, offsets4 + offsets3);
  vector<float, 16> t30 = t12 * t18;
  vector<uchar, 16> t31 =
      cm_rnde<uchar>((vector<float, 16>(srcValue2 & 255) * t28 + t19 * t23 + vector<float, 16>(srcValue3 & 255) * t29 +
                      vector<float, 16>(srcValue4 & 255) * t30) *
                         0.003921569f * 255.0f,
                     SAT);
  vector<uchar, 16> t32 = cm_rnde<uchar>((t24 + t26 * t28 + vector<float, 16>((srcValue3 >> 8) & 255) * t29 +
                                          vector<float, 16>((srcValue4 >> 8) & 255) * t30) *
                                             0.003921569f * 255.0f,
                                         SAT);
  vector<uchar, 16> t33 = cm_rnde<uchar>((t25 + t27 * t28 + vector<float, 16>((srcValue3 >> 16) & 255) * t29 +
                                          vector<float, 16>((srcValue4 >> 16) & 255) * t30) *
                                             0.003921569f * 255.0f,
                                         SAT);
  vector<uchar, 16> t34 =
      cm_rnde<uchar>((vector<float, 16>(srcValue2 >> 24) * t28 + t20 * t23 + vector<float, 16>(srcValue3 >> 24) * t29 +
                      vector<float, 16>(srcValue4 >> 24) * t30) *
                         0.003921569f * 255.0f,
                     SAT);
  if (position_y < dstHeight) {
    vector<uchar, 64> dstBlock;
    dstBlock.select<16, 4>(0) = t31;
    dstBlock.select<16, 4>(1) = t32;
    dstBlock.select<16, 4>(2) = t33;
    dstBlock.select<16, 4>(3) = t34;
    write(dst, t, dstBlock);
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void warp_image_edge(SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch, SurfaceIndex dst,
                                   int dstWidth, int dstHeight, int dstPitch, float angle, float zoom, int globalSizeX,
                                   int firstUnitX, int firstUnitY) {
  int position_x = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_xLanes = position_x + lanes;
  vector<ushort, 16> mask = position_xLanes < globalSizeX;
  if (mask.any()) {
    int position_y = firstUnitY + cm_group_id(1);
    vector<float, 16> offset_x = (position_xLanes + 0.5f) / (float)dstWidth - 0.5f;
    float offset_y = (position_y + 0.5f) / dstHeight - 0.5f;
    float t = cl_cos(angle);
    float t2 = cl_sin(angle);
    float t3 = offset_y * t2;
    vector<float, 16> turned_x = offset_x * t - t3;
    vector<float, 16> turned_y = offset_x * t2 + offset_y * t;
    vector<float, 16> t4 = turned_x / zoom + 0.5f;
    vector<float, 16> t5 = turned_y / zoom + 0.5f;
    vector<float, 16> t6 = roundToEven<float, 16>(t4 * 0.5f) * 2.0f;
    vector<float, 16> t7 = absolute<float, 16>(t4 - t6) * (float)srcWidth;
    vector<float, 16> t8 = t7 - 0.5f;
    vector<float, 16> t9 = cm_rndd<float>(t8);
    vector<int, 16> t10 = t9;
    vector<float, 16> t11 = t8 - t9;
    vector<float, 16> t12 = roundToEven<float, 16>(t5 * 0.5f) * 2.0f;
    vector<float, 16> t13 = absolute<float, 16>(t5 - t12) * (float)srcHeight;
    vector<float, 16> t14 = t13 - 0.5f;
    vector<float, 16> t15 = cm_rndd<float>(t14);
    vector<int, 16> t16 = t15;
    vector<float, 16> t17 = t14 - t15;
    vector<int, 16> offsets = cm_min<int>(cm_max<int>(t16, 0), srcHeight - 1) * srcPitch;
    vector<int, 16> offsets2 = cm_min<int>(cm_max<int>(t10, 0), srcWidth - 1) * 4;
    vector<uint, 16> srcValue = gather<uint, 16>(src, offsets + offsets2);
    vector<float, 16> t18 = srcValue & 255;
    vector<float, 16> t19 = srcValue >> 24;
    vector<float, 16> t20 = 1.0f - t11;
    vector<float, 16> t21 = 1.0f - t17;
    vector<float, 16> t22 = t20 * t21;
    vector<float, 16> t23 = vector<float, 16>((srcValue >> 8) & 255) * t22;
    vector<float, 16> t24 = vector<float, 16>((srcValue >> 16) & 255) * t22;
    vector<int, 16> offsets3 = cm_min<int>(cm_max<int>(t10 + 1, 0), srcWidth - 1) * 4;
    vector<uint, 16> srcValue2 = gather<uint, 16>(src, offsets + offsets3);
    vector<int, 16> t25 = (srcValue2 >> 8) & 255;
    vector<int, 16> t26 = (srcValue2 >> 16) & 255;
    vector<float, 16> t27 = t11 * t21;
    vector<int, 16> offsets4 = cm_min<int>(cm_max<int>(t16 + 1, 0), srcHeight - 1) * srcPitch;
    vector<uint, 16> srcValue3 = gather<uint, 16>(src, offsets4 + offsets2);
    vector<float, 16> t28 = t20 * t17;
    vector<uint, 16> srcValue4 = gather<uint, 16>(src, offsets4 + offsets3);
    vector<float, 16> t29 = t11 * t17;
    vector<uchar, 16> t30 =
        cm_rnde<uchar>((vector<float, 16>(srcValue2 & 255) * t27 + t18 * t22 +
                        vector<float, 16>(srcValue3 & 255) * t28 + vector<float, 16>(srcValue4 & 255) * t29) *
                           0.003921569f * 255.0f,
                       SAT);
    vector<uchar, 16> t31 = cm_rnde<uchar>((t23 + t25 * t27 + vector<float, 16>((srcValue3 >> 8) & 255) * t28 +
                                            vector<float, 16>((srcValue4 >> 8) & 255) * t29) *
                                               0.003921569f * 255.0f,
                                           SAT);
    vector<uchar, 16> t32 = cm_rnde<uchar>((t24 + t26 * t27 + vector<float, 16>((srcValue3 >> 16) & 255) * t28 +
                                            vector<float, 16>((srcValue4 >> 16) & 255) * t29) *
                                               0.003921569f * 255.0f,
                                           SAT);
    vector<uchar, 16> t33 =
        cm_rnde<uchar>((vector<float, 16>(srcValue2 >> 24) * t27 + t19 * t22 +
                        vector<float, 16>(srcValue3 >> 24) * t28 + vector<float, 16>(srcValue4 >> 24) * t29) *
                           0.003921569f * 255.0f,
                       SAT);
    vector<ushort, 16> mask2 = mask & ((position_xLanes < dstWidth) & (ushort)(position_y < dstHeight));
    if (mask2.any()) {
      vector<uchar, 64> dstValue;
      dstValue.select<16, 4>(0) = t30;
      dstValue.select<16, 4>(1) = t31;
      dstValue.select<16, 4>(2) = t32;
      dstValue.select<16, 4>(3) = t33;
      vector<int, 64> lanes2(kLanes);
      scatterIfInParts<uchar, 64>(mask2.replicate<16, 1, 4, 0>(0), dst, position_y * dstPitch + position_x * 4 + lanes2,
                                  dstValue);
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

// The bits of a scalar as another type.
template <typename To, typename From> inline _GENX_ To bitCast(From value) {
  vector<From, 1> bits = value;
  return bits.template format<To>()[0];
}

// OpenCL's fabs.
template <typename T, int N> inline _GENX_ vector<T, N> absolute(vector<T, N> a) {
#ifdef CMRT_EMU  // Intel's emulator keeps the sign of -0
  for (int i = 0; i < N; ++i) a[i] = __builtin_fabs(a[i]);
#endif
  return cm_abs<T>(a);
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

// OpenCL's fma. CM has no such built-in, but its compilers make one fused mad of the expression.
template <typename T, int N>
inline _GENX_ vector<T, N> fusedMultiplyAdd(vector<T, N> a, vector<T, N> b, vector<T, N> c) {
#if defined(CMRT_EMU)
  for (int i = 0; i < N; ++i)
    c[i] = sizeof(T) == 4 ? __builtin_fmaf(a[i], b[i], c[i]) : __builtin_fma(a[i], b[i], c[i]);
  return c;
#elif defined(CM_HAS_FMA)
  return cm_fma(a, b, c);
#else
  return a * b + c;
#endif
}

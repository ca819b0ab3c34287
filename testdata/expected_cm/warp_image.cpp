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

const int kFloatTurnsPerRadian[8] = {0,          683565275, -1819212470, 2131351028,
                                     2102212464, 920167782, 1326507024,  2140428522};
const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename To, typename From> inline _GENX_ To bitCast(From value);
template <typename T, int N> inline _GENX_ vector<T, N> absolute(vector<T, N> a);
template <typename T, int N> inline _GENX_ vector<T, N> roundToEven(vector<T, N> a);
template <typename T, int N>
inline _GENX_ vector<T, N> fusedMultiplyAdd(vector<T, N> a, vector<T, N> b, vector<T, N> c);

inline _GENX_ void reduce_large_angle_float_int_int_f32_i32_i32(float t, int i, int i2, vector_ref<float, 1> result,
                                                                vector_ref<float, 1> result2) {
  vector<int, 8> floatTurnsPerRadian(kFloatTurnsPerRadian);
  uint t2 = bitCast<uint, float>(t);
  uint t3 = cm_min<int>(cm_max<int>((int)((t2 >> 23) - 127), 0), 127) + 9;
  int window_0 = 0;
  uint window_1 = 0;
  uint window_2 = 0;
  uint window_3 = 0;
  for (uint i3 = 0; (long long)i3 < 8LL; ++i3) {
    bool holds = i3 < (t3 >> 5) + 4;
    window_0 = holds ? window_1 : window_0;
    window_1 = holds ? window_2 : window_1;
    window_2 = holds ? window_3 : window_2;
    window_3 = holds ? floatTurnsPerRadian[i3] : window_3;
  }
  uint t4 = t3 & 31;
  int t5 = (t2 & 0x7fffff) | 0x800000;
  uint t6 = 31 - t4;
  uint t7 = (window_1 << t4) | (window_2 >> 1 >> t6);
  uint t8 = t5 * t7;
  long long t9 = t5;
  uint t10 = t8 + (int)((unsigned long long)(t9 * (long long)((window_2 << t4) | (window_3 >> 1 >> t6))) >> 32);
  int t11 = window_0 << (int)t4;
  uint t12 = window_1 >> 1 >> t6;
  uint t13 = t5 * (t11 | t12) + (int)((unsigned long long)(t9 * (long long)t7) >> 32) + (int)(t10 < t8) +
             ((t10 >> 31) + (i << 30));
  int t14 = i2 & 31;
  int t15 = (int)(t13 << (uint)t14) >> t14;
  float t16 = t15;
  float t17 = fusedMultiplyAdd<float, 1>(
                  t16, 3.1415927f,
                  ((float)(t15 - (int)t16) + (int)t10 * 2.3283064e-10f) * 3.1415927f + t16 * -8.742278e-08f)[0] *
              4.656613e-10f;
  result[0] = t17 + (t - t);
  result2[0] = bitCast<float, uint>(((t13 - t15) >> (uint)((32 - i2) & 31)) | 0x4b400000);
}

inline _GENX_ void warp_imageEdge(SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch, SurfaceIndex dst,
                                  int dstWidth, int dstHeight, int dstPitch, float angle, float zoom, int globalSizeX,
                                  int firstUnitX, int firstUnitY);

// Rotates and zooms a picture about its centre. The host's sampler decides on filtering and on the edges.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void warp_image(SurfaceIndex src [[type("buffer_t")]],
                                                                             int srcWidth, int srcHeight, int srcPitch,
                                                                             SurfaceIndex dst [[type("buffer_t")]],
                                                                             int dstWidth, int dstHeight, int dstPitch,
                                                                             float angle, float zoom, int globalSizeX,
                                                                             int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int position_0 = unitX * 16;
  bool interior = position_0 + 16 <= globalSizeX && position_0 + 16 <= dstWidth;
  int position_1 = firstUnitY + cm_group_id(1);
  int t = position_1 * dstPitch + unitX * 64;
  bool blocksFit = (t & 15) == 0;
  if (!(interior && blocksFit)) {
    warp_imageEdge(src, srcWidth, srcHeight, srcPitch, dst, dstWidth, dstHeight, dstPitch, angle, zoom, globalSizeX,
                   firstUnitX, firstUnitY);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_0_2 = position_0 + lanes;
  vector<float, 16> offset_0 = (position_0_2 + 0.5f) / (float)dstWidth - 0.5f;
  float offset_1 = (position_1 + 0.5f) / dstHeight - 0.5f;
  float t2 = absolute<float, 1>(angle)[0];
  float t3 = t2 * 0.31830987f + 0.5f + 12582912.0f;
  float t4 = t3 - 12582912.0f - 0.5f;
  float t5 = fusedMultiplyAdd<float, 1>(
      t4, 3.430249e-15f,
      fusedMultiplyAdd<float, 1>(t4, 8.742278e-08f, fusedMultiplyAdd<float, 1>(t4, -3.1415927f, t2)[0])[0])[0];
  bool holds = t2 > 131072.0f;
  float t6;
  float t7;
  if (holds) {
    vector<float, 1> result;
    vector<float, 1> result2;
    reduce_large_angle_float_int_int_f32_i32_i32(t2, 1, 1, result, result2);
    t7 = result[0];
    t6 = result2[0];
  } else {
    t7 = t5;
    t6 = t3;
  }
  float t8 = t7 * t7;
  float t9 = t7 + t7 * t8 * (((t8 * 2.6000166e-06f - 0.0001980709f) * t8 + 0.008333034f) * t8 - 0.16666658f);
  float t10 = t9 > 1.0f ? 1.0f : t9;
  float t11 = t2 * 0.31830987f + 12582912.0f;
  float t12 = t11 - 12582912.0f;
  float t13 = fusedMultiplyAdd<float, 1>(
      t12, 3.430249e-15f,
      fusedMultiplyAdd<float, 1>(t12, 8.742278e-08f, fusedMultiplyAdd<float, 1>(t12, -3.1415927f, t2)[0])[0])[0];
  float t14;
  float t15;
  if (holds) {
    vector<float, 1> result3;
    vector<float, 1> result4;
    reduce_large_angle_float_int_int_f32_i32_i32(t2, 0, 1, result3, result4);
    t15 = result3[0];
    t14 = result4[0];
  } else {
    t15 = t13;
    t14 = t11;
  }
  float t16 = t15 * t15;
  float t17 = t15 + t15 * t16 * (((t16 * 2.6000166e-06f - 0.0001980709f) * t16 + 0.008333034f) * t16 - 0.16666658f);
  float t18 = t17 > 1.0f ? 1.0f : t17;
  uint t19 = bitCast<uint, float>(angle) & 0x80000000u;
  float t20 = offset_1 * bitCast<float, uint>(bitCast<uint, float>(t18 < -1.0f ? -1.0f : t18) ^
                                              (bitCast<uint, float>(t14) << 31) ^ t19);
  vector<float, 16> turned_0 = -t20 + offset_0 * bitCast<float, uint>(bitCast<uint, float>(t10 < -1.0f ? -1.0f : t10) ^
                                                                      (bitCast<uint, float>(t6) << 31));
  if (holds) {
    vector<float, 1> result5;
    vector<float, 1> result6;
    reduce_large_angle_float_int_int_f32_i32_i32(t2, 0, 1, result5, result6);
    t13 = result5[0];
    t11 = result6[0];
  }
  float t21 = t13 * t13;
  float t22 = t13 + t13 * t21 * (((t21 * 2.6000166e-06f - 0.0001980709f) * t21 + 0.008333034f) * t21 - 0.16666658f);
  float t23 = t22 > 1.0f ? 1.0f : t22;
  float t24 = t23 < -1.0f ? -1.0f : t23;
  if (holds) {
    vector<float, 1> result7;
    vector<float, 1> result8;
    reduce_large_angle_float_int_int_f32_i32_i32(t2, 1, 1, result7, result8);
    t5 = result7[0];
    t3 = result8[0];
  }
  float t25 = t5 * t5;
  float t26 = t5 + t5 * t25 * (((t25 * 2.6000166e-06f - 0.0001980709f) * t25 + 0.008333034f) * t25 - 0.16666658f);
  float t27 = t26 > 1.0f ? 1.0f : t26;
  vector<float, 16> turned_1 =
      offset_0 * bitCast<float, uint>(bitCast<uint, float>(t24) ^ (bitCast<uint, float>(t11) << 31) ^ t19) +
      offset_1 *
          bitCast<float, uint>(bitCast<uint, float>(t27 < -1.0f ? -1.0f : t27) ^ (bitCast<uint, float>(t3) << 31));
  vector<float, 16> t28 = turned_0 / zoom + 0.5f;
  vector<float, 16> t29 = turned_1 / zoom + 0.5f;
  vector<float, 16> t30 = roundToEven<float, 16>(t28 * 0.5f) * 2.0f;
  vector<float, 16> t31 = absolute<float, 16>(t28 - t30) * (float)srcWidth;
  vector<float, 16> t32 = t31 - 0.5f;
  vector<float, 16> t33 = cm_rndd<float>(t32);
  vector<int, 16> t34 = t33;
  vector<float, 16> t35 = t32 - t33;
  vector<float, 16> t36 = roundToEven<float, 16>(t29 * 0.5f) * 2.0f;
  vector<float, 16> t37 = absolute<float, 16>(t29 - t36) * (float)srcHeight;
  vector<float, 16> t38 = t37 - 0.5f;
  vector<float, 16> t39 = cm_rndd<float>(t38);
  vector<int, 16> t40 = t39;
  vector<float, 16> t41 = t38 - t39;
  vector<int, 16> t42 = cm_min<int>(cm_max<int>(t40, 0), srcHeight - 1) * srcPitch;
  vector<int, 16> t43 = cm_min<int>(cm_max<int>(t34, 0), srcWidth - 1) * 4;
  vector<uint, 16> srcValue = gather<uint, 16>(src, t42 + t43);
  vector<float, 16> t44 = 1.0f - t35;
  vector<float, 16> t45 = 1.0f - t41;
  vector<float, 16> t46 = t44 * t45;
  vector<float, 16> t47 = vector<float, 16>(vector<int, 16>(srcValue & 255)) * t46;
  vector<float, 16> t48 = vector<float, 16>(vector<int, 16>(srcValue >> 24)) * t46;
  vector<int, 16> t49 = cm_min<int>(cm_max<int>(t34 + 1, 0), srcWidth - 1) * 4;
  vector<uint, 16> srcValue2 = gather<uint, 16>(src, t42 + t49);
  vector<float, 16> t50 = vector<int, 16>(srcValue2 & 255);
  vector<float, 16> t51 = vector<int, 16>(srcValue2 >> 24);
  vector<float, 16> t52 = t35 * t45;
  vector<float, 16> t53 = vector<float, 16>(vector<int, 16>((srcValue2 >> 8) & 255)) * t52 +
                          vector<float, 16>(vector<int, 16>((srcValue >> 8) & 255)) * t46;
  vector<float, 16> t54 = vector<float, 16>(vector<int, 16>((srcValue2 >> 16) & 255)) * t52 +
                          vector<float, 16>(vector<int, 16>((srcValue >> 16) & 255)) * t46;
  vector<int, 16> t55 = cm_min<int>(cm_max<int>(t40 + 1, 0), srcHeight - 1) * srcPitch;
  vector<uint, 16> srcValue3 = gather<uint, 16>(src, t55 + t43);
  vector<uint, 16> t56 = srcValue3 >> 16;
  vector<uint, 16> t57 = srcValue3 >> 8;
  vector<float, 16> t58 = t44 * t41;
  vector<uint, 16> srcValue4 = gather<uint, 16>(src, t55 + t49);
  vector<float, 16> t59 = t35 * t41;
  vector<int, 16> t60 = roundToEven<float, 16>(
      cm_min<float>(cm_max<float>((t47 + t50 * t52 + vector<float, 16>(vector<int, 16>(srcValue3 & 255)) * t58 +
                                   vector<float, 16>(vector<int, 16>(srcValue4 & 255)) * t59) *
                                      0.003921569f,
                                  0.0f),
                    1.0f) *
      255.0f);
  vector<int, 16> t61 = roundToEven<float, 16>(
      cm_min<float>(cm_max<float>((t53 + vector<float, 16>(vector<int, 16>(t57 & 255)) * t58 +
                                   vector<float, 16>(vector<int, 16>((srcValue4 >> 8) & 255)) * t59) *
                                      0.003921569f,
                                  0.0f),
                    1.0f) *
      255.0f);
  vector<int, 16> t62 = roundToEven<float, 16>(
      cm_min<float>(cm_max<float>((t54 + vector<float, 16>(vector<int, 16>(t56 & 255)) * t58 +
                                   vector<float, 16>(vector<int, 16>((srcValue4 >> 16) & 255)) * t59) *
                                      0.003921569f,
                                  0.0f),
                    1.0f) *
      255.0f);
  vector<int, 16> t63 = roundToEven<float, 16>(
      cm_min<float>(cm_max<float>((t48 + t51 * t52 + vector<float, 16>(vector<int, 16>(srcValue3 >> 24)) * t58 +
                                   vector<float, 16>(vector<int, 16>(srcValue4 >> 24)) * t59) *
                                      0.003921569f,
                                  0.0f),
                    1.0f) *
      255.0f);
  if (position_1 < dstHeight) {
    vector<int, 16> dstBlock = t60 | (t61 * 256) | (t62 << 16) | (t63 << 24);
    write(dst, t, dstBlock);
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void warp_imageEdge(SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch, SurfaceIndex dst,
                                  int dstWidth, int dstHeight, int dstPitch, float angle, float zoom, int globalSizeX,
                                  int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int position_0 = unitX * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_0_2 = position_0 + lanes;
  vector<ushort, 16> mask = position_0_2 < globalSizeX;
  if (mask.any()) {
    int position_1 = firstUnitY + cm_group_id(1);
    vector<float, 16> offset_0 = (position_0_2 + 0.5f) / (float)dstWidth - 0.5f;
    float offset_1 = (position_1 + 0.5f) / dstHeight - 0.5f;
    float t = absolute<float, 1>(angle)[0];
    float t2 = t * 0.31830987f + 0.5f + 12582912.0f;
    float t3 = t2 - 12582912.0f - 0.5f;
    float t4 = fusedMultiplyAdd<float, 1>(
        t3, 3.430249e-15f,
        fusedMultiplyAdd<float, 1>(t3, 8.742278e-08f, fusedMultiplyAdd<float, 1>(t3, -3.1415927f, t)[0])[0])[0];
    bool holds = t > 131072.0f;
    float t5;
    float t6;
    if (holds) {
      vector<float, 1> result;
      vector<float, 1> result2;
      reduce_large_angle_float_int_int_f32_i32_i32(t, 1, 1, result, result2);
      t6 = result[0];
      t5 = result2[0];
    } else {
      t6 = t4;
      t5 = t2;
    }
    float t7 = t6 * t6;
    float t8 = t6 + t6 * t7 * (((t7 * 2.6000166e-06f - 0.0001980709f) * t7 + 0.008333034f) * t7 - 0.16666658f);
    float t9 = t8 > 1.0f ? 1.0f : t8;
    float t10 = t * 0.31830987f + 12582912.0f;
    float t11 = t10 - 12582912.0f;
    float t12 = fusedMultiplyAdd<float, 1>(
        t11, 3.430249e-15f,
        fusedMultiplyAdd<float, 1>(t11, 8.742278e-08f, fusedMultiplyAdd<float, 1>(t11, -3.1415927f, t)[0])[0])[0];
    float t13;
    float t14;
    if (holds) {
      vector<float, 1> result3;
      vector<float, 1> result4;
      reduce_large_angle_float_int_int_f32_i32_i32(t, 0, 1, result3, result4);
      t14 = result3[0];
      t13 = result4[0];
    } else {
      t14 = t12;
      t13 = t10;
    }
    float t15 = t14 * t14;
    float t16 = t14 + t14 * t15 * (((t15 * 2.6000166e-06f - 0.0001980709f) * t15 + 0.008333034f) * t15 - 0.16666658f);
    float t17 = t16 > 1.0f ? 1.0f : t16;
    uint t18 = bitCast<uint, float>(angle) & 0x80000000u;
    float t19 = offset_1 * bitCast<float, uint>(bitCast<uint, float>(t17 < -1.0f ? -1.0f : t17) ^
                                                (bitCast<uint, float>(t13) << 31) ^ t18);
    vector<float, 16> turned_0 = -t19 + offset_0 * bitCast<float, uint>(bitCast<uint, float>(t9 < -1.0f ? -1.0f : t9) ^
                                                                        (bitCast<uint, float>(t5) << 31));
    if (holds) {
      vector<float, 1> result5;
      vector<float, 1> result6;
      reduce_large_angle_float_int_int_f32_i32_i32(t, 0, 1, result5, result6);
      t12 = result5[0];
      t10 = result6[0];
    }
    float t20 = t12 * t12;
    float t21 = t12 + t12 * t20 * (((t20 * 2.6000166e-06f - 0.0001980709f) * t20 + 0.008333034f) * t20 - 0.16666658f);
    float t22 = t21 > 1.0f ? 1.0f : t21;
    float t23 = t22 < -1.0f ? -1.0f : t22;
    if (holds) {
      vector<float, 1> result7;
      vector<float, 1> result8;
      reduce_large_angle_float_int_int_f32_i32_i32(t, 1, 1, result7, result8);
      t4 = result7[0];
      t2 = result8[0];
    }
    float t24 = t4 * t4;
    float t25 = t4 + t4 * t24 * (((t24 * 2.6000166e-06f - 0.0001980709f) * t24 + 0.008333034f) * t24 - 0.16666658f);
    float t26 = t25 > 1.0f ? 1.0f : t25;
    vector<float, 16> turned_1 =
        offset_0 * bitCast<float, uint>(bitCast<uint, float>(t23) ^ (bitCast<uint, float>(t10) << 31) ^ t18) +
        offset_1 *
            bitCast<float, uint>(bitCast<uint, float>(t26 < -1.0f ? -1.0f : t26) ^ (bitCast<uint, float>(t2) << 31));
    vector<float, 16> t27 = turned_0 / zoom + 0.5f;
    vector<float, 16> t28 = turned_1 / zoom + 0.5f;
    vector<float, 16> t29 = roundToEven<float, 16>(t27 * 0.5f) * 2.0f;
    vector<float, 16> t30 = absolute<float, 16>(t27 - t29) * (float)srcWidth;
    vector<float, 16> t31 = t30 - 0.5f;
    vector<float, 16> t32 = cm_rndd<float>(t31);
    vector<int, 16> t33 = t32;
    vector<float, 16> t34 = t31 - t32;
    vector<float, 16> t35 = roundToEven<float, 16>(t28 * 0.5f) * 2.0f;
    vector<float, 16> t36 = absolute<float, 16>(t28 - t35) * (float)srcHeight;
    vector<float, 16> t37 = t36 - 0.5f;
    vector<float, 16> t38 = cm_rndd<float>(t37);
    vector<int, 16> t39 = t38;
    vector<float, 16> t40 = t37 - t38;
    vector<int, 16> t41 = cm_min<int>(cm_max<int>(t39, 0), srcHeight - 1) * srcPitch;
    vector<int, 16> t42 = cm_min<int>(cm_max<int>(t33, 0), srcWidth - 1) * 4;
    vector<uint, 16> srcValue = gather<uint, 16>(src, t41 + t42);
    vector<float, 16> t43 = 1.0f - t34;
    vector<float, 16> t44 = 1.0f - t40;
    vector<float, 16> t45 = t43 * t44;
    vector<float, 16> t46 = vector<float, 16>(vector<int, 16>(srcValue & 255)) * t45;
    vector<float, 16> t47 = vector<float, 16>(vector<int, 16>(srcValue >> 24)) * t45;
    vector<int, 16> t48 = cm_min<int>(cm_max<int>(t33 + 1, 0), srcWidth - 1) * 4;
    vector<uint, 16> srcValue2 = gather<uint, 16>(src, t41 + t48);
    vector<float, 16> t49 = vector<int, 16>(srcValue2 & 255);
    vector<float, 16> t50 = vector<int, 16>(srcValue2 >> 24);
    vector<float, 16> t51 = t34 * t44;
    vector<float, 16> t52 = vector<float, 16>(vector<int, 16>((srcValue2 >> 8) & 255)) * t51 +
                            vector<float, 16>(vector<int, 16>((srcValue >> 8) & 255)) * t45;
    vector<float, 16> t53 = vector<float, 16>(vector<int, 16>((srcValue2 >> 16) & 255)) * t51 +
                            vector<float, 16>(vector<int, 16>((srcValue >> 16) & 255)) * t45;
    vector<int, 16> t54 = cm_min<int>(cm_max<int>(t39 + 1, 0), srcHeight - 1) * srcPitch;
    vector<uint, 16> srcValue3 = gather<uint, 16>(src, t54 + t42);
    vector<uint, 16> t55 = srcValue3 >> 16;
    vector<uint, 16> t56 = srcValue3 >> 8;
    vector<float, 16> t57 = t43 * t40;
    vector<uint, 16> srcValue4 = gather<uint, 16>(src, t54 + t48);
    vector<float, 16> t58 = t34 * t40;
    vector<int, 16> t59 = roundToEven<float, 16>(
        cm_min<float>(cm_max<float>((t46 + t49 * t51 + vector<float, 16>(vector<int, 16>(srcValue3 & 255)) * t57 +
                                     vector<float, 16>(vector<int, 16>(srcValue4 & 255)) * t58) *
                                        0.003921569f,
                                    0.0f),
                      1.0f) *
        255.0f);
    vector<int, 16> t60 = roundToEven<float, 16>(
        cm_min<float>(cm_max<float>((t52 + vector<float, 16>(vector<int, 16>(t56 & 255)) * t57 +
                                     vector<float, 16>(vector<int, 16>((srcValue4 >> 8) & 255)) * t58) *
                                        0.003921569f,
                                    0.0f),
                      1.0f) *
        255.0f);
    vector<int, 16> t61 = roundToEven<float, 16>(
        cm_min<float>(cm_max<float>((t53 + vector<float, 16>(vector<int, 16>(t55 & 255)) * t57 +
                                     vector<float, 16>(vector<int, 16>((srcValue4 >> 16) & 255)) * t58) *
                                        0.003921569f,
                                    0.0f),
                      1.0f) *
        255.0f);
    vector<int, 16> t62 = roundToEven<float, 16>(
        cm_min<float>(cm_max<float>((t47 + t50 * t51 + vector<float, 16>(vector<int, 16>(srcValue3 >> 24)) * t57 +
                                     vector<float, 16>(vector<int, 16>(srcValue4 >> 24)) * t58) *
                                        0.003921569f,
                                    0.0f),
                      1.0f) *
        255.0f);
    vector<ushort, 16> mask2 = mask & ((position_0_2 < dstWidth) & (ushort)(position_1 < dstHeight));
    if (mask2.any()) {
      scatterIf<int, 16>(mask2, dst, position_1 * dstPitch + unitX * 64 + lanes * 4,
                         t59 | (t60 * 256) | (t61 << 16) | (t62 << 24));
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

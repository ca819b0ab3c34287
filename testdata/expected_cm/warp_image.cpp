// warp_image: each thread runs a tile of 16 x 2 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel warp_image unit=16,2,1 threads=1 slm=0 args=5
//   assume global-offset=none sizes=small
//   assume arg=0 order=4277 type=4306
//   assume arg=1 sampler=41
//   assume arg=2 order=4277 type=4306
//   param src         buffer arg=0
//   param srcWidth    image arg=0 field=width
//   param srcHeight   image arg=0 field=height
//   param srcPitch    image arg=0 field=row-pitch
//   param dst         buffer arg=2
//   param dst2d       view arg=2
//   param dstRows     view-rows view=dst2d
//   param dstWidth    image arg=2 field=width
//   param dstHeight   image arg=2 field=height
//   param dstPitch    image arg=2 field=row-pitch
//   param angle       value arg=3
//   param zoom        value arg=4
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

const int kFloatTurnsPerRadian[8] = {0, 683565275, -1819212470, 2131351028, 2102212464, 920167782, 1326507024,
                                     2140428522};

inline _GENX_ void cl_reduce_large_angle(float a, int quarters, int stepBits, vector_ref<float, 1> result,
                                         vector_ref<float, 1> result2) {
  vector<int, 8> floatTurnsPerRadian(kFloatTurnsPerRadian);
  uint aBits = bitCast<uint, float>(a);
  int exponent = (aBits >> 23) - 127;
  int position = cm_min<int>(cm_max<int>(exponent, 0), 127) + 9;
  int window_0 = 0;
  uint window_1 = 0;
  uint window_2 = 0;
  uint window_3 = 0;
  for (uint i = 0; i < 8LL; ++i) {
    int next = floatTurnsPerRadian[i];
    bool slides = i < (uint)((position >> 5) + 4);
    window_0 = slides ? window_1 : window_0;
    window_1 = slides ? window_2 : window_1;
    window_2 = slides ? window_3 : window_2;
    window_3 = slides ? next : window_3;
  }
  int shift = position & 31;
  int mantissa = (aBits & 0x7fffff) | 0x800000;
  int difference = 31 - shift;
  uint middle = (window_1 << (uint)shift) | ((int)(window_2 >> 1) >> difference);
  uint product = mantissa * middle;
  uint y = (window_2 << (uint)shift) | ((int)(window_3 >> 1) >> difference);
  long long mantissaAsLong = mantissa;
  uint low = product + (int)((mantissaAsLong * y) >> 32);
  uint high = mantissa * (((uint)window_0 << shift) | ((int)(window_1 >> 1) >> difference)) +
              (int)((mantissaAsLong * middle) >> 32) + (int)(low < product);
  high += (low >> 31) + ((uint)quarters << 30);
  int bits = stepBits & 31;
  int rest = (int)(high << (uint)bits) >> bits;
  uint steps = (high - rest) >> ((32 - (uint)stepBits) & 31);
  float leading = rest;
  float trailing = (float)(int)(rest - (uint)(int)leading) + (int)low * 2.3283064e-10f;
  float r =
      fusedMultiplyAdd<float>(leading, 3.1415927f, trailing * 3.1415927f + leading * -8.742278e-08f) * 4.656613e-10f;
  result[0] = r + (a - a);
  result2[0] = bitCast<float, uint>(steps | 0x4b400000);
}

inline _GENX_ float cl_cos(float x) {
  float a = absolute<float>(x);
  float count = a * 0.31830987f + 0.5f + 12582912.0f;
  float n = count - 12582912.0f - 0.5f;
  float reduced_x = fusedMultiplyAdd<float>(
      n, 3.430249e-15f, fusedMultiplyAdd<float>(n, 8.742278e-08f, fusedMultiplyAdd<float>(n, -3.1415927f, a)));
  float reduced_y;
  if (a > 131072.0f) {
    vector<float, 1> result;
    vector<float, 1> result2;
    cl_reduce_large_angle(a, 1, 1, result, result2);
    reduced_x = result[0];
    reduced_y = result2[0];
  } else {
    reduced_y = count;
  }
  float xProduct = reduced_x * reduced_x;
  float p = xProduct * 2.6000166e-06f - 0.0001980709f;
  p = p * xProduct + 0.008333034f;
  p = p * xProduct - 0.16666658f;
  xProduct = reduced_x + reduced_x * xProduct * p;
  xProduct = xProduct > 1.0f ? 1.0f : xProduct;
  xProduct = xProduct < -1.0f ? -1.0f : xProduct;
  uint nForCosine = bitCast<uint, float>(reduced_y);
  return bitCast<float, uint>(bitCast<uint, float>(xProduct) ^ (nForCosine << 31));
}

inline _GENX_ float cl_sin(float x) {
  float a = absolute<float>(x);
  float count = a * 0.31830987f + 12582912.0f;
  float n = count - 12582912.0f;
  float reduced_x = fusedMultiplyAdd<float>(
      n, 3.430249e-15f, fusedMultiplyAdd<float>(n, 8.742278e-08f, fusedMultiplyAdd<float>(n, -3.1415927f, a)));
  float reduced_y;
  if (a > 131072.0f) {
    vector<float, 1> result;
    vector<float, 1> result2;
    cl_reduce_large_angle(a, 0, 1, result, result2);
    reduced_x = result[0];
    reduced_y = result2[0];
  } else {
    reduced_y = count;
  }
  float xProduct = reduced_x * reduced_x;
  float p = xProduct * 2.6000166e-06f - 0.0001980709f;
  p = p * xProduct + 0.008333034f;
  p = p * xProduct - 0.16666658f;
  xProduct = reduced_x + reduced_x * xProduct * p;
  xProduct = xProduct > 1.0f ? 1.0f : xProduct;
  xProduct = xProduct < -1.0f ? -1.0f : xProduct;
  uint nBits = bitCast<uint, float>(reduced_y);
  return bitCast<float, uint>(bitCast<uint, float>(xProduct) ^ (nBits << 31) ^ (bitCast<uint, float>(x) & 0x80000000u));
}

// Rotates and zooms a picture about its centre. The host's sampler decides on filtering and on the edges.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void warp_image(
    SurfaceIndex src [[type("buffer_t")]], int srcWidth, int srcHeight, int srcPitch,
    SurfaceIndex dst [[type("buffer_t")]], SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
    int dstWidth, int dstHeight, int dstPitch, float angle, float zoom, int globalSizeX, int globalSizeY) {
  int position_x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_xLanes = position_x + lanes;
  int position_y = cm_group_id(1) * 2;
  vector<int, 2> rows(kLanes);
  vector<int, 2> position_yLanes = position_y + rows;
  vector<float, 16> offset_x = (position_xLanes + 0.5f) / (float)dstWidth - 0.5f;
  vector<float, 2> offset_y = (position_yLanes + 0.5f) / (float)dstHeight - 0.5f;
  float result = cl_cos(angle);
  float turned_xResult = cl_sin(angle);
  vector<float, 2> part = -rounded<float, 2>(offset_y * turned_xResult);
  matrix<float, 2, 16> turned_x = part.replicate<2, 1, 16, 0>(0) + offset_x.replicate<2>() * result;
  vector<float, 2> product = offset_y * result;
  matrix<float, 2, 16> turned_y = product.replicate<2, 1, 16, 0>(0) + offset_x.replicate<2>() * turned_xResult;
  matrix<float, 2, 16> sum = quotient<float, 32>(turned_x, zoom) + 0.5f;
  matrix<float, 2, 16> turned_ySum = quotient<float, 32>(turned_y, zoom) + 0.5f;
  matrix<float, 2, 16> difference = rounded<float, 32>(
      absolute<float, 32>(sum - rounded<float, 32>(roundToEven<float, 32>(sum * 0.5f) * 2.0f)) * (float)srcWidth) -
                                    0.5f;
  matrix<float, 2, 16> whole = cm_rndd<float>(difference);
  matrix<int, 2, 16> srcOffsets = whole;
  difference -= whole;
  matrix<float, 2, 16> turned_yDifference = rounded<float, 32>(
      absolute<float, 32>(turned_ySum - rounded<float, 32>(roundToEven<float, 32>(turned_ySum * 0.5f) * 2.0f)) *
      (float)srcHeight) - 0.5f;
  whole = cm_rndd<float>(turned_yDifference);
  matrix<int, 2, 16> turned_yOffsets = whole;
  matrix<float, 2, 16> difference2 = turned_yDifference - whole;
  matrix<int, 2, 16> srcOffsetsForDst = cm_min<int>(cm_max<int>(turned_yOffsets, 0), srcHeight - 1) * srcPitch;
  matrix<int, 2, 16> srcOffsets2 = cm_min<int>(cm_max<int>(srcOffsets, 0), srcWidth - 1) * 4;
  matrix<uint, 2, 16> srcValue = gather<uint, 32>(src, srcOffsetsForDst + srcOffsets2);
  matrix<float, 2, 16> difference3 = 1.0f - difference;
  matrix<float, 2, 16> difference4 = 1.0f - difference2;
  matrix<float, 2, 16> product2 = difference3 * difference4;
  matrix<float, 2, 16> product3 = matrix<float, 2, 16>(srcValue & 255) * product2;
  matrix<float, 2, 16> product4 = matrix<float, 2, 16>((srcValue >> 8) & 255) * product2;
  matrix<float, 2, 16> product5 = matrix<float, 2, 16>((srcValue >> 16) & 255) * product2;
  product2 = matrix<float, 2, 16>(srcValue >> 24) * product2;
  srcOffsets = cm_min<int>(cm_max<int>(srcOffsets + 1, 0), srcWidth - 1) * 4;
  srcValue = gather<uint, 32>(src, srcOffsetsForDst + srcOffsets);
  matrix<float, 2, 16> converted = (srcValue >> 8) & 255;
  matrix<float, 2, 16> converted2 = (srcValue >> 16) & 255;
  matrix<float, 2, 16> product6 = difference * difference4;
  srcOffsetsForDst = cm_min<int>(cm_max<int>(turned_yOffsets + 1, 0), srcHeight - 1) * srcPitch;
  matrix<uint, 2, 16> srcForDst = gather<uint, 32>(src, srcOffsetsForDst + srcOffsets2);
  matrix<float, 2, 16> product7 = difference3 * difference2;
  matrix<uint, 2, 16> srcValue2 = gather<uint, 32>(src, srcOffsetsForDst + srcOffsets);
  matrix<float, 2, 16> product8 = difference * difference2;
  matrix<uchar, 2, 64> dstBlock;
  dstBlock.select<2, 1, 16, 4>(0, 0) = cm_rnde<uchar>((product3 + matrix<float, 2, 16>(srcValue & 255) * product6 +
                                                       matrix<float, 2, 16>(srcForDst & 255) * product7 +
                                                       matrix<float, 2, 16>(srcValue2 & 255) * product8) *
                                                      0.003921569f * 255.0f,
                                                      SAT);
  dstBlock.select<2, 1, 16, 4>(0, 1) = cm_rnde<uchar>((product4 + converted * product6 +
                                                       matrix<float, 2, 16>((srcForDst >> 8) & 255) * product7 +
                                                       matrix<float, 2, 16>((srcValue2 >> 8) & 255) * product8) *
                                                      0.003921569f * 255.0f,
                                                      SAT);
  dstBlock.select<2, 1, 16, 4>(0, 2) = cm_rnde<uchar>((product5 + converted2 * product6 +
                                                       matrix<float, 2, 16>((srcForDst >> 16) & 255) * product7 +
                                                       matrix<float, 2, 16>((srcValue2 >> 16) & 255) * product8) *
                                                      0.003921569f * 255.0f,
                                                      SAT);
  dstBlock.select<2, 1, 16, 4>(0, 3) = cm_rnde<uchar>((product2 + matrix<float, 2, 16>(srcValue >> 24) * product6 +
                                                       matrix<float, 2, 16>(srcForDst >> 24) * product7 +
                                                       matrix<float, 2, 16>(srcValue2 >> 24) * product8) *
                                                      0.003921569f * 255.0f,
                                                      SAT);
  writeWindow<uchar, 2, 16, 4>(cm_min<int>(globalSizeX, dstWidth) - position_x,
                               cm_min<int>(globalSizeY, dstHeight) - position_y, dst, dst2d, dstRows, dstPitch,
                               position_x * 4u, position_y, dstBlock);
}

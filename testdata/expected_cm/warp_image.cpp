// warp_image: each thread runs a tile of 16 x 2 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel warp_image unit=2,16,1 threads=1 slm=0 args=5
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

inline _GENX_ void cl_reduce_large_angle(float carried, int i, int i2, vector_ref<float, 1> result,
                                         vector_ref<float, 1> result2) {
  vector<int, 8> floatTurnsPerRadian(kFloatTurnsPerRadian);
  uint bits = bitCast<uint, float>(carried);
  int sum = cm_min<int>(cm_max<int>((int)((bits >> 23) - 127), 0), 127) + 9;
  int window_0 = 0;
  uint window_1 = 0;
  uint window_2 = 0;
  uint window_3 = 0;
  for (uint i3 = 0; i3 < 8LL; ++i3) {
    bool iIsLow = i3 < (uint)((sum >> 5) + 4);
    window_0 = iIsLow ? window_1 : window_0;
    window_1 = iIsLow ? window_2 : window_1;
    window_2 = iIsLow ? window_3 : window_2;
    window_3 = iIsLow ? floatTurnsPerRadian[i3] : window_3;
  }
  int bits2 = sum & 31;
  int bits3 = (bits & 0x7fffff) | 0x800000;
  int difference = 31 - bits2;
  uint bits4 = (window_1 << (uint)bits2) | ((int)(window_2 >> 1) >> difference);
  uint product = bits3 * bits4;
  long long part = bits3;
  uint sum2 = product + (int)((part * ((window_2 << (uint)bits2) | ((int)(window_3 >> 1) >> difference))) >> 32);
  uint bits5 = (uint)window_0 << bits2;
  int bits6 = (int)(window_1 >> 1) >> difference;
  uint sum3 =
      bits3 * (bits5 | bits6) + (int)((part * bits4) >> 32) + (int)(sum2 < product) + ((sum2 >> 31) + ((uint)i << 30));
  int bits7 = i2 & 31;
  int bits8 = (int)(sum3 << (uint)bits7) >> bits7;
  float part2 = bits8;
  float product2 = fusedMultiplyAdd<float>(
      part2, 3.1415927f,
      ((float)(int)(bits8 - (uint)(int)part2) + (int)sum2 * 2.3283064e-10f) * 3.1415927f + part2 * -8.742278e-08f) *
                   4.656613e-10f;
  result[0] = product2 + (carried - carried);
  result2[0] = bitCast<float, uint>(((sum3 - bits8) >> ((32 - (uint)i2) & 31)) | 0x4b400000);
}

inline _GENX_ float cl_cos(float carried) {
  float part = absolute<float>(carried);
  float sum = part * 0.31830987f + 0.5f + 12582912.0f;
  float difference = sum - 12582912.0f - 0.5f;
  float sum2 = fusedMultiplyAdd<float>(
      difference, 3.430249e-15f,
      fusedMultiplyAdd<float>(difference, 8.742278e-08f, fusedMultiplyAdd<float>(difference, -3.1415927f, part)));
  if (part > 131072.0f) {
    vector<float, 1> result;
    vector<float, 1> result2;
    cl_reduce_large_angle(part, 1, 1, result, result2);
    sum2 = result[0];
    sum = result2[0];
  }
  float product = sum2 * sum2;
  float sum3 = sum2 +
               sum2 * product *
               (((product * 2.6000166e-06f - 0.0001980709f) * product + 0.008333034f) * product - 0.16666658f);
  float choice = sum3 > 1.0f ? 1.0f : sum3;
  return bitCast<float, uint>(
      bitCast<uint, float>(choice < -1.0f ? -1.0f : choice) ^ (bitCast<uint, float>(sum) << 31));
}

inline _GENX_ float cl_sin(float carried) {
  float part = absolute<float>(carried);
  float sum = part * 0.31830987f + 12582912.0f;
  float difference = sum - 12582912.0f;
  float sum2 = fusedMultiplyAdd<float>(
      difference, 3.430249e-15f,
      fusedMultiplyAdd<float>(difference, 8.742278e-08f, fusedMultiplyAdd<float>(difference, -3.1415927f, part)));
  if (part > 131072.0f) {
    vector<float, 1> result;
    vector<float, 1> result2;
    cl_reduce_large_angle(part, 0, 1, result, result2);
    sum2 = result[0];
    sum = result2[0];
  }
  float product = sum2 * sum2;
  float sum3 = sum2 +
               sum2 * product *
               (((product * 2.6000166e-06f - 0.0001980709f) * product + 0.008333034f) * product - 0.16666658f);
  float choice = sum3 > 1.0f ? 1.0f : sum3;
  return bitCast<float, uint>(bitCast<uint, float>(choice < -1.0f ? -1.0f : choice) ^
                              (bitCast<uint, float>(sum) << 31) ^ (bitCast<uint, float>(carried) & 0x80000000u));
}

inline _GENX_ void warp_image_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                   SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, float angle, float zoom,
                                   int globalSizeX, int globalSizeY);

// Rotates and zooms a picture about its centre. The host's sampler decides on filtering and on the edges.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void warp_image(
    SurfaceIndex src [[type("buffer_t")]], int srcWidth, int srcHeight, int srcPitch,
    SurfaceIndex dst [[type("buffer_t")]], SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
    int dstWidth, int dstHeight, int dstPitch, float angle, float zoom, int globalSizeX, int globalSizeY) {
  int position_x = cm_group_id(0) * 2;
  int position_y = cm_group_id(1) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = position_x + 2 <= globalSizeX && position_y + 16 <= globalSizeY && position_x + 2 <= dstWidth &&
                  position_y + 16 <= dstHeight;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = dstRows != 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 2; ++row) {
      warp_image_edge(row, src, srcWidth, srcHeight, srcPitch, dst, dstWidth, dstHeight, dstPitch, angle, zoom,
                      globalSizeX, globalSizeY);
    }
    return;
  }
  vector<int, 2> rows(kLanes);
  vector<int, 2> position_xLanes = position_x + rows;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_yLanes = position_y + lanes;
  vector<float, 2> offset_x = (position_xLanes + 0.5f) / (float)dstWidth - 0.5f;
  vector<float, 16> offset_y = (position_yLanes + 0.5f) / (float)dstHeight - 0.5f;
  float part = cl_cos(angle);
  float turned_xPart = cl_sin(angle);
  vector<float, 16> product = offset_y * turned_xPart;
  vector<float, 16> part2 = -product;
  matrix<float, 2, 16> turned_x = part2.replicate<2>() + offset_x.replicate<2, 1, 16, 0>(0) * part;
  vector<float, 16> turned_yProduct = offset_y * part;
  matrix<float, 2, 16> turned_y = turned_yProduct.replicate<2>() + offset_x.replicate<2, 1, 16, 0>(0) * turned_xPart;
  matrix<float, 2, 16> sum = quotient<float, 32>(turned_x, zoom) + 0.5f;
  matrix<float, 2, 16> sum2 = quotient<float, 32>(turned_y, zoom) + 0.5f;
  matrix<float, 2, 16> srcOffsets = roundToEven<float, 32>(sum * 0.5f) * 2.0f;
  matrix<float, 2, 16> srcOffsetsForDst = absolute<float, 32>(sum - srcOffsets) * (float)srcWidth;
  matrix<float, 2, 16> srcOffsets2 = srcOffsetsForDst - 0.5f;
  matrix<float, 2, 16> srcOffsets3 = cm_rndd<float>(srcOffsets2);
  matrix<int, 2, 16> srcOffsets4 = srcOffsets3;
  matrix<float, 2, 16> difference = srcOffsets2 - srcOffsets3;
  matrix<float, 2, 16> srcOffsets5 = roundToEven<float, 32>(sum2 * 0.5f) * 2.0f;
  matrix<float, 2, 16> srcOffsets6 = absolute<float, 32>(sum2 - srcOffsets5) * (float)srcHeight;
  matrix<float, 2, 16> srcOffsets7 = srcOffsets6 - 0.5f;
  matrix<float, 2, 16> srcOffsets8 = cm_rndd<float>(srcOffsets7);
  matrix<int, 2, 16> srcOffsets9 = srcOffsets8;
  matrix<float, 2, 16> dstDifference = srcOffsets7 - srcOffsets8;
  matrix<int, 2, 16> srcOffsets10 = cm_min<int>(cm_max<int>(srcOffsets9, 0), srcHeight - 1) * srcPitch;
  matrix<int, 2, 16> srcOffsets11 = cm_min<int>(cm_max<int>(srcOffsets4, 0), srcWidth - 1) * 4;
  matrix<uint, 2, 16> srcValue = gather<uint, 32>(src, srcOffsets10 + srcOffsets11);
  matrix<float, 2, 16> dstPart = srcValue & 255;
  matrix<float, 2, 16> part3 = srcValue >> 24;
  matrix<float, 2, 16> difference2 = 1.0f - difference;
  matrix<float, 2, 16> difference3 = 1.0f - dstDifference;
  matrix<float, 2, 16> dstProduct = difference2 * difference3;
  matrix<float, 2, 16> product2 = matrix<float, 2, 16>((srcValue >> 8) & 255) * dstProduct;
  matrix<float, 2, 16> product3 = matrix<float, 2, 16>((srcValue >> 16) & 255) * dstProduct;
  matrix<int, 2, 16> srcOffsets12 = cm_min<int>(cm_max<int>(srcOffsets4 + 1, 0), srcWidth - 1) * 4;
  matrix<uint, 2, 16> srcForDst = gather<uint, 32>(src, srcOffsets10 + srcOffsets12);
  matrix<int, 2, 16> bits = (srcForDst >> 8) & 255;
  matrix<int, 2, 16> dstBits = (srcForDst >> 16) & 255;
  matrix<float, 2, 16> product4 = difference * difference3;
  matrix<int, 2, 16> srcOffsets13 = cm_min<int>(cm_max<int>(srcOffsets9 + 1, 0), srcHeight - 1) * srcPitch;
  matrix<uint, 2, 16> srcValue2 = gather<uint, 32>(src, srcOffsets13 + srcOffsets11);
  matrix<float, 2, 16> product5 = difference2 * dstDifference;
  matrix<uint, 2, 16> srcValue3 = gather<uint, 32>(src, srcOffsets13 + srcOffsets12);
  matrix<float, 2, 16> product6 = difference * dstDifference;
  matrix<uchar, 2, 16> part4 = cm_rnde<uchar>((matrix<float, 2, 16>(srcForDst & 255) * product4 + dstPart * dstProduct +
                                               matrix<float, 2, 16>(srcValue2 & 255) * product5 +
                                               matrix<float, 2, 16>(srcValue3 & 255) * product6) *
                                              0.003921569f * 255.0f,
                                              SAT);
  matrix<uchar, 16, 8> dstBlock;
#pragma unroll
  for (int n = 0; n < 2; ++n) dstBlock.column(n * 4) = part4.row(n);
  matrix<uchar, 2, 16> part5 = cm_rnde<uchar>((product2 + bits * product4 +
                                               matrix<float, 2, 16>((srcValue2 >> 8) & 255) * product5 +
                                               matrix<float, 2, 16>((srcValue3 >> 8) & 255) * product6) *
                                              0.003921569f * 255.0f,
                                              SAT);
#pragma unroll
  for (int n = 0; n < 2; ++n) dstBlock.column(n * 4 + 1) = part5.row(n);
  matrix<uchar, 2, 16> part6 = cm_rnde<uchar>((product3 + dstBits * product4 +
                                               matrix<float, 2, 16>((srcValue2 >> 16) & 255) * product5 +
                                               matrix<float, 2, 16>((srcValue3 >> 16) & 255) * product6) *
                                              0.003921569f * 255.0f,
                                              SAT);
#pragma unroll
  for (int n = 0; n < 2; ++n) dstBlock.column(n * 4 + 2) = part6.row(n);
  matrix<uchar, 2, 16> part7 = cm_rnde<uchar>((matrix<float, 2, 16>(srcForDst >> 24) * product4 + part3 * dstProduct +
                                               matrix<float, 2, 16>(srcValue2 >> 24) * product5 +
                                               matrix<float, 2, 16>(srcValue3 >> 24) * product6) *
                                              0.003921569f * 255.0f,
                                              SAT);
#pragma unroll
  for (int n = 0; n < 2; ++n) dstBlock.column(n * 4 + 3) = part7.row(n);
  write(dst2d, position_x * 4u, position_y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void warp_image_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                   SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, float angle, float zoom,
                                   int globalSizeX, int globalSizeY) {
  int position_x = cm_group_id(0) * 2 + row;
  int position_y = cm_group_id(1) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_yLanes = position_y + lanes;
  vector<ushort, 16> active = (ushort)(position_x < globalSizeX) & (position_yLanes < globalSizeY);
  if (active.any()) {
    float offset_x = (position_x + 0.5f) / dstWidth - 0.5f;
    vector<float, 16> offset_y = (position_yLanes + 0.5f) / (float)dstHeight - 0.5f;
    float part = cl_cos(angle);
    float turned_xPart = cl_sin(angle);
    vector<float, 16> product = offset_y * turned_xPart;
    vector<float, 16> turned_x = offset_x * part - product;
    vector<float, 16> turned_y = offset_x * turned_xPart + offset_y * part;
    vector<float, 16> sum = quotient<float, 16>(turned_x, zoom) + 0.5f;
    vector<float, 16> sum2 = quotient<float, 16>(turned_y, zoom) + 0.5f;
    vector<float, 16> srcOffsets = roundToEven<float, 16>(sum * 0.5f) * 2.0f;
    vector<float, 16> srcOffsetsForDst = absolute<float, 16>(sum - srcOffsets) * (float)srcWidth;
    vector<float, 16> srcOffsets2 = srcOffsetsForDst - 0.5f;
    vector<float, 16> srcOffsets3 = cm_rndd<float>(srcOffsets2);
    vector<int, 16> srcOffsets4 = srcOffsets3;
    vector<float, 16> difference = srcOffsets2 - srcOffsets3;
    vector<float, 16> srcOffsets5 = roundToEven<float, 16>(sum2 * 0.5f) * 2.0f;
    vector<float, 16> srcOffsets6 = absolute<float, 16>(sum2 - srcOffsets5) * (float)srcHeight;
    vector<float, 16> srcOffsets7 = srcOffsets6 - 0.5f;
    vector<float, 16> srcOffsets8 = cm_rndd<float>(srcOffsets7);
    vector<int, 16> srcOffsets9 = srcOffsets8;
    vector<float, 16> dstDifference = srcOffsets7 - srcOffsets8;
    vector<int, 16> srcOffsets10 = cm_min<int>(cm_max<int>(srcOffsets9, 0), srcHeight - 1) * srcPitch;
    vector<int, 16> srcOffsets11 = cm_min<int>(cm_max<int>(srcOffsets4, 0), srcWidth - 1) * 4;
    vector<uint, 16> srcValue = gather<uint, 16>(src, srcOffsets10 + srcOffsets11);
    vector<float, 16> dstPart = srcValue & 255;
    vector<float, 16> part2 = srcValue >> 24;
    vector<float, 16> difference2 = 1.0f - difference;
    vector<float, 16> difference3 = 1.0f - dstDifference;
    vector<float, 16> dstProduct = difference2 * difference3;
    vector<float, 16> product2 = vector<float, 16>((srcValue >> 8) & 255) * dstProduct;
    vector<float, 16> product3 = vector<float, 16>((srcValue >> 16) & 255) * dstProduct;
    vector<int, 16> srcOffsets12 = cm_min<int>(cm_max<int>(srcOffsets4 + 1, 0), srcWidth - 1) * 4;
    vector<uint, 16> srcForDst = gather<uint, 16>(src, srcOffsets10 + srcOffsets12);
    vector<int, 16> bits = (srcForDst >> 8) & 255;
    vector<int, 16> dstBits = (srcForDst >> 16) & 255;
    vector<float, 16> product4 = difference * difference3;
    vector<int, 16> srcOffsets13 = cm_min<int>(cm_max<int>(srcOffsets9 + 1, 0), srcHeight - 1) * srcPitch;
    vector<uint, 16> srcValue2 = gather<uint, 16>(src, srcOffsets13 + srcOffsets11);
    vector<float, 16> product5 = difference2 * dstDifference;
    vector<uint, 16> srcValue3 = gather<uint, 16>(src, srcOffsets13 + srcOffsets12);
    vector<float, 16> product6 = difference * dstDifference;
    vector<uchar, 16> part3 = cm_rnde<uchar>((vector<float, 16>(srcForDst & 255) * product4 + dstPart * dstProduct +
                                              vector<float, 16>(srcValue2 & 255) * product5 +
                                              vector<float, 16>(srcValue3 & 255) * product6) *
                                             0.003921569f * 255.0f,
                                             SAT);
    vector<uchar, 16> part4 = cm_rnde<uchar>((product2 + bits * product4 +
                                              vector<float, 16>((srcValue2 >> 8) & 255) * product5 +
                                              vector<float, 16>((srcValue3 >> 8) & 255) * product6) *
                                             0.003921569f * 255.0f,
                                             SAT);
    vector<uchar, 16> part5 = cm_rnde<uchar>((product3 + dstBits * product4 +
                                              vector<float, 16>((srcValue2 >> 16) & 255) * product5 +
                                              vector<float, 16>((srcValue3 >> 16) & 255) * product6) *
                                             0.003921569f * 255.0f,
                                             SAT);
    vector<uchar, 16> part6 = cm_rnde<uchar>((vector<float, 16>(srcForDst >> 24) * product4 + part2 * dstProduct +
                                              vector<float, 16>(srcValue2 >> 24) * product5 +
                                              vector<float, 16>(srcValue3 >> 24) * product6) *
                                             0.003921569f * 255.0f,
                                             SAT);
    vector<ushort, 16> taken = active & ((ushort)(position_x < dstWidth) & (position_yLanes < dstHeight));
    if (taken.any()) {
      matrix<uchar, 16, 4> dstValue;
      dstValue.column(0) = part3;
      dstValue.column(1) = part4;
      dstValue.column(2) = part5;
      dstValue.column(3) = part6;
      vector<uint, 16> dstOffsets = position_y * (uint)dstPitch + position_x * 4u + dstPitch * lanes;
      vector<int, 4> lanes2(kLanes);
      scatterIf<uchar, 64>(taken.replicate<16, 1, 4, 0>(0), dst,
                           dstOffsets.replicate<16, 1, 4, 0>(0) + lanes2.replicate<16>(), dstValue);
    }
  }
}

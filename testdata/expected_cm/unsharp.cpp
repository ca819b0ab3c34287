// unsharp: each thread runs a tile of 16 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel unsharp unit=16,8,1 threads=1 slm=0 args=3
//   assume global-offset=none sizes=small
//   assume arg=0 order=4272 type=4306
//   assume arg=1 order=4272 type=4306
//   param src         buffer arg=0
//   param src2d       view arg=0
//   param srcRows     view-rows view=src2d
//   param srcWidth    image arg=0 field=width
//   param srcHeight   image arg=0 field=height
//   param srcPitch    image arg=0 field=row-pitch
//   param dst         buffer arg=1
//   param dst2d       view arg=1
//   param dstRows     view-rows view=dst2d
//   param dstWidth    image arg=1 field=width
//   param dstHeight   image arg=1 field=height
//   param dstPitch    image arg=1 field=row-pitch
//   param amount      value arg=2
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Sharpens a plane by adding back its difference from a 5x5 blur.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void unsharp(
    SurfaceIndex src [[type("buffer_t")]], SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
    int srcWidth, int srcHeight, int srcPitch, SurfaceIndex dst [[type("buffer_t")]],
    SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int dstWidth, int dstHeight, int dstPitch,
    float amount, int globalSizeX, int globalSizeY) {
  int position_x = cm_group_id(0) * 16;
  int position_y = cm_group_id(1) * 8;
  matrix<uchar, 12, 20> srcBlock =
      readClamped<uchar, 12, 20, 1>(src, src2d, srcRows, srcPitch, position_x - 2, position_y - 2, srcWidth, srcHeight);
  matrix<float, 12, 20> samples = srcBlock * 0.003921569f;
  matrix<float, 8, 16> blurred = samples.select<8, 1, 16, 1>(0, 0);
  blurred += samples.select<8, 1, 16, 1>(0, 1) * 4.0f;
  blurred += samples.select<8, 1, 16, 1>(0, 2) * 6.0f;
  blurred += samples.select<8, 1, 16, 1>(0, 3) * 4.0f;
  blurred += samples.select<8, 1, 16, 1>(0, 4);
  blurred += samples.select<8, 1, 16, 1>(1, 0) * 4.0f;
  blurred += samples.select<8, 1, 16, 1>(1, 1) * 16.0f;
  blurred += samples.select<8, 1, 16, 1>(1, 2) * 24.0f;
  blurred += samples.select<8, 1, 16, 1>(1, 3) * 16.0f;
  blurred += samples.select<8, 1, 16, 1>(1, 4) * 4.0f;
  blurred += samples.select<8, 1, 16, 1>(2, 0) * 6.0f;
  blurred += samples.select<8, 1, 16, 1>(2, 1) * 24.0f;
  matrix<float, 8, 16> centre = samples.select<8, 1, 16, 1>(2, 2);
  blurred += centre * 36.0f;
  blurred += samples.select<8, 1, 16, 1>(2, 3) * 24.0f;
  blurred += samples.select<8, 1, 16, 1>(2, 4) * 6.0f;
  blurred += samples.select<8, 1, 16, 1>(3, 0) * 4.0f;
  blurred += samples.select<8, 1, 16, 1>(3, 1) * 16.0f;
  blurred += samples.select<8, 1, 16, 1>(3, 2) * 24.0f;
  blurred += samples.select<8, 1, 16, 1>(3, 3) * 16.0f;
  blurred += samples.select<8, 1, 16, 1>(3, 4) * 4.0f;
  blurred += samples.select<8, 1, 16, 1>(4, 0);
  blurred += samples.select<8, 1, 16, 1>(4, 1) * 4.0f;
  blurred += samples.select<8, 1, 16, 1>(4, 2) * 6.0f;
  blurred += samples.select<8, 1, 16, 1>(4, 3) * 4.0f;
  blurred += samples.select<8, 1, 16, 1>(4, 4);
  matrix<float, 8, 16> sharpened = centre + amount * (centre - rounded<float, 128>(blurred * 0.00390625f));
  writeWindow<uchar, 8, 16>(cm_min<int>(globalSizeX, dstWidth) - position_x,
                            cm_min<int>(globalSizeY, dstHeight) - position_y, dst, dst2d, dstRows, dstPitch, position_x,
                            position_y, cm_rnde<uchar>(sharpened * 255.0f, SAT));
}

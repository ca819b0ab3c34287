// soften: each thread runs a tile of 16 x 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel soften unit=16,16,1 threads=1 slm=0 args=3
//   assume global-offset=none sizes=small
//   assume arg=0 order=4272 type=4306
//   assume arg=2 order=4272 type=4306
//   param dst         buffer arg=0
//   param dst2d       view arg=0
//   param dstRows     view-rows view=dst2d
//   param dstWidth    image arg=0 field=width
//   param dstHeight   image arg=0 field=height
//   param dstPitch    image arg=0 field=row-pitch
//   param src         buffer arg=2
//   param src2d       view arg=2
//   param srcRows     view-rows view=src2d
//   param srcWidth    image arg=2 field=width
//   param srcHeight   image arg=2 field=height
//   param srcPitch    image arg=2 field=row-pitch
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// A 3x3 mean, with the arguments of FFmpeg's program_opencl filter.
extern "C" _GENX_MAIN_ void soften(SurfaceIndex dst [[type("buffer_t")]],
                                   SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int dstWidth,
                                   int dstHeight, int dstPitch, SurfaceIndex src [[type("buffer_t")]],
                                   SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows, int srcWidth,
                                   int srcHeight, int srcPitch, int globalSizeX, int globalSizeY) {
  int position_x = cm_group_id(0) * 16;
  int position_y = cm_group_id(1) * 16;
  matrix<uchar, 18, 32> srcBlock = readClamped<uchar, 18, 32, 1, 18>(
      src, src2d, srcRows, srcPitch, position_x - 1, position_y - 1, srcWidth, srcHeight);
  matrix<short, 18, 16> rowSums =
      srcBlock.select<18, 1, 16, 1>(0, 0) + srcBlock.select<18, 1, 16, 1>(0, 1) + srcBlock.select<18, 1, 16, 1>(0, 2);
  matrix<ushort, 16, 16> sum =
      rowSums.select<16, 1, 16, 1>(0, 0) + rowSums.select<16, 1, 16, 1>(1, 0) + rowSums.select<16, 1, 16, 1>(2, 0) + 5;
  writeWindow<uchar, 16, 16>(cm_min<int>(globalSizeX, dstWidth) - position_x,
                             cm_min<int>(globalSizeY, dstHeight) - position_y, dst, dst2d, dstRows, dstPitch,
                             position_x, position_y, (sum * 7281) >> 16);
}

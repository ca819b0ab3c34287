// dilate_image: each thread runs a tile of 16 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel dilate_image unit=16,8,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   assume arg=0 order=4277 type=4314
//   assume arg=1 order=4277 type=4314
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
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Each channel becomes the brightest of the pixel and its four neighbours.
extern "C" _GENX_MAIN_ void dilate_image(SurfaceIndex src [[type("buffer_t")]],
                                         SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                         int srcWidth, int srcHeight, int srcPitch,
                                         SurfaceIndex dst [[type("buffer_t")]],
                                         SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                         int dstWidth, int dstHeight, int dstPitch, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 8;
  matrix<uchar, 10, 72> srcBlock =
      readClamped<uchar, 10, 72, 4>(src, src2d, srcRows, srcPitch, x - 1, y - 1, srcWidth, srcHeight);
  clearOutside<uchar, 10, 72, 4>(srcBlock, x - 1, y - 1, srcWidth, srcHeight);
  matrix<uchar, 8, 64> brightest =
      cm_max<uchar>(srcBlock.select<8, 1, 64, 1>(1, 4), srcBlock.select<8, 1, 64, 1>(1, 0));
  brightest = cm_max<uchar>(brightest, srcBlock.select<8, 1, 64, 1>(1, 8));
  brightest = cm_max<uchar>(brightest, srcBlock.select<8, 1, 64, 1>(0, 4));
  brightest = cm_max<uchar>(brightest, srcBlock.select<8, 1, 64, 1>(2, 4));
  writeWindow<uchar, 8, 16, 4>(cm_min<int>(globalSizeX, dstWidth) - x, cm_min<int>(globalSizeY, dstHeight) - y, dst,
                               dst2d, dstRows, dstPitch, x * 4u, y, brightest);
}

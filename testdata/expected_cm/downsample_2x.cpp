// downsample_2x: each thread runs a tile of 16 x 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel downsample_2x unit=16,16,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=1*arg3
//   param dstRows     view-rows view=dst2d
//   param srcPitch    value arg=2
//   param dstPitch    value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Halves a plane by averaging each 2x2 block.
extern "C" _GENX_MAIN_ void downsample_2x(SurfaceIndex src [[type("buffer_t")]],
                                          SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                          SurfaceIndex dst [[type("buffer_t")]],
                                          SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                          int srcPitch, int dstPitch, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 16;
  matrix<uchar, 32, 32> srcBlock = readWindow<uchar, 32, 32>(src, src2d, srcRows, srcPitch, x * 2, y * 2);
  matrix<ushort, 16, 16> sum = srcBlock.select<16, 2, 16, 2>(0, 0) + srcBlock.select<16, 2, 16, 2>(0, 1) +
                               srcBlock.select<16, 2, 16, 2>(1, 0) + srcBlock.select<16, 2, 16, 2>(1, 1) + 2;
  writeWindow<uchar, 16, 16>(globalSizeX - x, globalSizeY - y, dst, dst2d, dstRows, dstPitch, x, y,
                             matrix<int, 16, 16>(sum) >> 2);
}

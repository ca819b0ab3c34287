// transpose_bytes: each thread runs a tile of 16 x 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel transpose_bytes unit=16,64,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=1*arg3
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Swaps the rows and columns of an 8-bit plane.
extern "C" _GENX_MAIN_ void transpose_bytes(SurfaceIndex src [[type("buffer_t")]],
                                            SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                            SurfaceIndex dst [[type("buffer_t")]],
                                            SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                            int width, int height, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 64;
  matrix<uchar, 64, 16> srcBlock = readWindow<uchar, 64, 16>(src, src2d, srcRows, width, x, y);
  matrix<uchar, 16, 64> dstBlock = transposed<uchar, 64, 16>(srcBlock);
  writeWindow<uchar, 16, 64>(cm_max<int>(cm_min<int>(globalSizeY, height), 0) - y,
                             cm_max<int>(cm_min<int>(globalSizeX, width), 0) - x, dst, dst2d, dstRows, height, y, x,
                             dstBlock);
}

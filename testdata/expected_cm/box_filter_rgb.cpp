// box_filter_rgb: each thread runs a tile of 16 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel box_filter_rgb unit=16,8,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=3*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=3*arg2
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// A 3x3 box filter on packed RGB bytes. Pixels beyond the frame repeat the edge.
extern "C" _GENX_MAIN_ void box_filter_rgb(SurfaceIndex src [[type("buffer_t")]],
                                           SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                           SurfaceIndex dst [[type("buffer_t")]],
                                           SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                           int height, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 8;
  matrix<uchar, 10, 64> srcBlock =
      readClamped<uchar, 10, 64, 3, 54>(src, src2d, srcRows, width * 3u, x - 1, y - 1, width, height);
  matrix<short, 10, 48> rowSums =
      srcBlock.select<10, 1, 48, 1>(0, 0) + srcBlock.select<10, 1, 48, 1>(0, 3) + srcBlock.select<10, 1, 48, 1>(0, 6);
  matrix<ushort, 8, 48> sum =
      rowSums.select<8, 1, 48, 1>(0, 0) + rowSums.select<8, 1, 48, 1>(1, 0) + rowSums.select<8, 1, 48, 1>(2, 0);
  // The product and the shift divide by 9.
  writeWindow<uchar, 8, 16, 3>(cm_max<int>(cm_min<int>(globalSizeX, width), 0) - x,
                               cm_max<int>(cm_min<int>(globalSizeY, height), 0) - y, dst, dst2d, dstRows, width * 3u,
                               x * 3u, y, (sum * 1821) >> 14);
}

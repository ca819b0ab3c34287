// median_3x3: each thread runs a tile of 16 x 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel median_3x3 unit=16,16,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=1*arg2
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Removes speckles. Five rounds of bubble sort are enough to settle the middle of nine values.
extern "C" _GENX_MAIN_ void median_3x3(SurfaceIndex src [[type("buffer_t")]],
                                       SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                       SurfaceIndex dst [[type("buffer_t")]],
                                       SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                       int height, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 16;
  matrix<uchar, 18, 32> srcBlock =
      readClamped<uchar, 18, 32, 1, 18>(src, src2d, srcRows, width, x - 1, y - 1, width, height);
  matrix<ushort, 18, 16> smaller =
      cm_min<ushort>(srcBlock.select<18, 1, 16, 1>(0, 0), srcBlock.select<18, 1, 16, 1>(0, 1));
  matrix<ushort, 18, 16> larger =
      cm_max<ushort>(srcBlock.select<18, 1, 16, 1>(0, 0), srcBlock.select<18, 1, 16, 1>(0, 1));
  matrix<ushort, 18, 16> lows = cm_min<ushort>(smaller, srcBlock.select<18, 1, 16, 1>(0, 2));
  matrix<ushort, 18, 16> highs = cm_max<ushort>(larger, srcBlock.select<18, 1, 16, 1>(0, 2));
  matrix<ushort, 18, 16> middles = cm_max<ushort>(smaller, cm_min<ushort>(larger, srcBlock.select<18, 1, 16, 1>(0, 2)));
  matrix<ushort, 16, 16> largestLow = cm_max<ushort>(
      cm_max<ushort>(lows.select<16, 1, 16, 1>(0, 0), lows.select<16, 1, 16, 1>(1, 0)),
      lows.select<16, 1, 16, 1>(2, 0));
  matrix<ushort, 16, 16> smallestHigh = cm_min<ushort>(
      cm_min<ushort>(highs.select<16, 1, 16, 1>(0, 0), highs.select<16, 1, 16, 1>(1, 0)),
      highs.select<16, 1, 16, 1>(2, 0));
  matrix<ushort, 16, 16> middle = cm_max<ushort>(cm_min<ushort>(
      middles.select<16, 1, 16, 1>(0, 0), middles.select<16, 1, 16, 1>(1, 0)),
                                                 cm_min<ushort>(
                                                     cm_max<ushort>(
                                                         middles.select<16, 1, 16, 1>(0, 0),
                                                         middles.select<16, 1, 16, 1>(1, 0)),
                                                     middles.select<16, 1, 16, 1>(2, 0)));
  matrix<ushort, 16, 16> window_4 = cm_max<ushort>(cm_min<ushort>(largestLow, smallestHigh),
                                                   cm_min<ushort>(cm_max<ushort>(largestLow, smallestHigh), middle));
  writeWindow<uchar, 16, 16>(globalSizeX - x, globalSizeY - y, dst, dst2d, dstRows, width, x, y, window_4);
}

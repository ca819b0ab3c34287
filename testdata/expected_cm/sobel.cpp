// sobel: each thread runs a tile of 16 x 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel sobel unit=16,16,1 threads=1 slm=0 args=4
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

// The gradient's magnitude. The outermost pixels have no full neighbourhood and become black.
extern "C" _GENX_MAIN_ void sobel(SurfaceIndex src [[type("buffer_t")]],
                                  SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                  SurfaceIndex dst [[type("buffer_t")]],
                                  SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                  int height, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 16;
  matrix<uchar, 18, 32> srcBlock = readWindow<uchar, 18, 32, 18>(src, src2d, srcRows, width, x - 1, y - 1);
  matrix<short, 18, 16> rowDifferences = srcBlock.select<18, 1, 16, 1>(0, 2) - srcBlock.select<18, 1, 16, 1>(0, 0);
  matrix<short, 16, 16> sum = rowDifferences.select<16, 1, 16, 1>(0, 0) +
                              rowDifferences.select<16, 1, 16, 1>(1, 0) * 2 + rowDifferences.select<16, 1, 16, 1>(2, 0);
  matrix<short, 18, 16> rowSums = srcBlock.select<18, 1, 16, 1>(0, 0) + srcBlock.select<18, 1, 16, 1>(0, 1) * 2 +
                                  srcBlock.select<18, 1, 16, 1>(0, 2);
  matrix<short, 16, 16> difference = rowSums.select<16, 1, 16, 1>(2, 0) - rowSums.select<16, 1, 16, 1>(0, 0);
  matrix<uchar, 16, 16> saturated(cm_abs<ushort>(sum) + cm_abs<ushort>(difference), SAT);
  if (x == 0 || y == 0 || width - 1u - x <= 15 || height - 1u - y <= 15) {
    vector<int, 16> lanes(kLanes);
    vector<int, 16> xLanes = x + lanes;
    vector<int, 16> yLanes = y + lanes;
    vector<ushort, 16> xTest = xLanes == 0;
    vector<ushort, 16> yTest = yLanes == 0;
    vector<ushort, 16> mask = xLanes == width - 1u;
    vector<ushort, 16> yMask = yLanes == height - 1u;
    saturated.merge(0,
                    xTest.replicate<16>() | yTest.replicate<16, 1, 16, 0>(0) | mask.replicate<16>() |
                    yMask.replicate<16, 1, 16, 0>(0));
  }
  writeWindow<uchar, 16, 16>(cm_max<int>(cm_min<int>(globalSizeX, width), 0) - x,
                             cm_max<int>(cm_min<int>(globalSizeY, height), 0) - y, dst, dst2d, dstRows, width, x, y,
                             saturated);
}

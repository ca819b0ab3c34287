// deinterlace: each thread runs a tile of 64 x 2 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel deinterlace unit=64,2,1 threads=1 slm=0 args=7
//   assume global-offset=none sizes=small
//   param current      buffer arg=0
//   param current2d    view arg=0 pitch=1*arg3
//   param currentRows  view-rows view=current2d
//   param previous     buffer arg=1
//   param previous2d   view arg=1 pitch=1*arg3
//   param previousRows view-rows view=previous2d
//   param dst          buffer arg=2
//   param dst2d        view arg=2 pitch=1*arg3
//   param dstRows      view-rows view=dst2d
//   param width        value arg=3
//   param height       value arg=4
//   param keptField    value arg=5
//   param threshold    value arg=6
//   param globalSizeX  global-size dim=0
//   param globalSizeY  global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// A row is combed where it sticks out from the rows above and below, in the same direction.
inline _GENX_ matrix<uchar, 2, 64> isCombed(matrix<int, 2, 64> above, matrix<int, 2, 64> centre,
                                            matrix<int, 2, 64> below, int threshold) {
  matrix<int, 2, 64> up = centre - above;
  matrix<int, 2, 64> down = centre - below;
  int difference = -((uint)threshold);
  matrix<ushort, 2, 64> result = ((up > threshold) & (down > threshold)) | ((up < difference) & (down < difference));
  return result;
}

// Keeps one field, and rebuilds pixels of the other only where they both moved and comb.
extern "C" _GENX_MAIN_ void deinterlace(SurfaceIndex current [[type("buffer_t")]],
                                        SurfaceIndex current2d [[type("image2d_media_block_t")]], int currentRows,
                                        SurfaceIndex previous [[type("buffer_t")]],
                                        SurfaceIndex previous2d [[type("image2d_media_block_t")]], int previousRows,
                                        SurfaceIndex dst [[type("buffer_t")]],
                                        SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                        int height, int keptField, int threshold, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 64;
  vector<int, 64> lanes(kLanes);
  vector<int, 64> xLanes = x + lanes;
  vector<ushort, 64> inRangeX = xLanes < globalSizeX;
  int y = cm_group_id(1) * 2;
  vector<int, 2> rows(kLanes);
  vector<int, 2> yLanes = y + rows;
  vector<ushort, 2> inRangeY = yLanes < globalSizeY;
  vector<ushort, 64> active = xLanes < width;
  vector<ushort, 2> taken = yLanes < height;
  matrix<uchar, 2, 64> value = readWindow<uchar, 2, 64>(current, current2d, currentRows, width, x, y);
  vector<ushort, 2> mask = (keptField != rows) & (yLanes > 0) & (yLanes < (int)(height - 1u));
  matrix<ushort, 2, 64> yMask = inRangeX.replicate<2>() & inRangeY.replicate<2, 1, 64, 0>(0) & active.replicate<2>() &
                                taken.replicate<2, 1, 64, 0>(0) & mask.replicate<2, 1, 64, 0>(0);
  matrix<int, 2, 64> valueForDst;
  if (yMask.any()) {
    matrix<uchar, 4, 64> currentBlock = readWindow<uchar, 4, 64>(current, current2d, currentRows, width, x, y - 1);
    matrix<uchar, 2, 64> above = currentBlock.select<2, 1, 64, 1>(0, 0);
    matrix<uchar, 2, 64> below = currentBlock.select<2, 1, 64, 1>(2, 0);
    matrix<uchar, 2, 64> previousBlock = readWindow<uchar, 2, 64>(previous, previous2d, previousRows, width, x, y);
    matrix<short, 2, 64> difference = value - previousBlock;
    matrix<ushort, 2, 64> moved = cm_abs<ushort>(difference) > threshold;
    matrix<ushort, 2, 64> picksValue;
    if ((yMask & moved).any()) {
      picksValue = moved & (isCombed(above, value, below, threshold) != 0);
    } else {
      picksValue = 0;
    }
    matrix<ushort, 2, 64> sum = above + below + 1;
    matrix<ushort, 2, 64> valueChoice = choose<ushort, 128>(picksValue, matrix<int, 2, 64>(sum) >> 1, value);
    valueForDst.merge(valueChoice, value, mask.replicate<2, 1, 64, 0>(0));
  } else {
    valueForDst = value;
  }
  writeWindow<uchar, 2, 64>(cm_max<int>(cm_min<int>(globalSizeX, width), 0) - x,
                            cm_max<int>(cm_min<int>(globalSizeY, height), 0) - y, dst, dst2d, dstRows, width, x, y,
                            valueForDst);
}

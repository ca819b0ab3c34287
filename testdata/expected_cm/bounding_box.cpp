// bounding_box: each thread runs a tile of 16 x 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel bounding_box unit=16,16,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param pixels      buffer arg=0
//   param pixels2d    view arg=0 pitch=1*arg1
//   param pixelsRows  view-rows view=pixels2d
//   param width       value arg=1
//   param threshold   value arg=2 bytes=1
//   param box         buffer arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Finds the extent and the number of the pixels above a threshold. `box` holds left, top, right, bottom and count.
extern "C" _GENX_MAIN_ void bounding_box(SurfaceIndex pixels [[type("buffer_t")]],
                                         SurfaceIndex pixels2d [[type("image2d_media_block_t")]], int pixelsRows,
                                         int width, uchar threshold, SurfaceIndex box [[type("buffer_t")]],
                                         int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  vector<ushort, 16> inRangeX = xLanes < globalSizeX;
  int y = cm_group_id(1) * 16;
  vector<int, 16> yLanes = y + lanes;
  vector<ushort, 16> inRangeY = yLanes < globalSizeY;
  matrix<uchar, 16, 16> pixelsBlock = readWindow<uchar, 16, 16>(pixels, pixels2d, pixelsRows, width, x, y);
  matrix<ushort, 16, 16> active =
      inRangeX.replicate<16>() & inRangeY.replicate<16, 1, 16, 0>(0) & (pixelsBlock > threshold);
  if (!active.any()) return;
  atomicUpdate<ATOMIC_MINSINT, int, 1>(
      1, box, 0, cm_reduced_min<int>(choose<int, 256>(active, xLanes.replicate<16>(), 0x7fffffff)));
  atomicUpdate<ATOMIC_MINSINT, int, 1>(
      1, box, 4, cm_reduced_min<int>(choose<int, 256>(active, yLanes.replicate<16, 1, 16, 0>(0), 0x7fffffff)));
  atomicUpdate<ATOMIC_MAXSINT, int, 1>(
      1, box, 8, cm_reduced_max<int>(choose<int, 256>(active, xLanes.replicate<16>(), 0x80000000u)));
  atomicUpdate<ATOMIC_MAXSINT, int, 1>(
      1, box, 12, cm_reduced_max<int>(choose<int, 256>(active, yLanes.replicate<16, 1, 16, 0>(0), 0x80000000u)));
  atomicUpdate<ATOMIC_ADD, uint, 1>(1, box, 16, cm_sum<int>(choose<int, 256>(active, 1, 0)));
}

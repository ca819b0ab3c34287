// bounding_box: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel bounding_box unit=16,4,1 threads=1 slm=0 args=4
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

inline _GENX_ void bounding_box_edge(int row, SurfaceIndex pixels, int width, uchar threshold, SurfaceIndex box,
                                     int globalSizeX, int globalSizeY);

// Finds the extent and the number of the pixels above a threshold. `box` holds left, top, right, bottom and count.
extern "C" _GENX_MAIN_ void bounding_box(SurfaceIndex pixels [[type("buffer_t")]],
                                         SurfaceIndex pixels2d [[type("image2d_media_block_t")]], int pixelsRows,
                                         int width, uchar threshold, SurfaceIndex box [[type("buffer_t")]],
                                         int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 4 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = x + 16 <= width && y + 4 <= pixelsRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) bounding_box_edge(row, pixels, width, threshold, box, globalSizeX, globalSizeY);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  vector<int, 4> rows(kLanes);
  vector<int, 4> yLanes = y + rows;
  matrix<uchar, 4, 16> pixelsBlock;
  read(pixels2d, x, y, pixelsBlock);
  matrix<ushort, 4, 16> thresholdIsLow = pixelsBlock > threshold;
  if (thresholdIsLow.any()) {
    matrix<int, 4, 16> choice;
    choice.merge(xLanes.replicate<4>(), 0x7fffffff, thresholdIsLow);
    atomicUpdate<ATOMIC_MINSINT, int, 1>(1, box, 0, cm_reduced_min<int>(choice));
    matrix<int, 4, 16> boxChoice;
    boxChoice.merge(yLanes.replicate<4, 1, 16, 0>(0), 0x7fffffff, thresholdIsLow);
    atomicUpdate<ATOMIC_MINSINT, int, 1>(1, box, 4, cm_reduced_min<int>(boxChoice));
    matrix<int, 4, 16> choice2;
    choice2.merge(xLanes.replicate<4>(), 0x80000000u, thresholdIsLow);
    atomicUpdate<ATOMIC_MAXSINT, int, 1>(1, box, 8, cm_reduced_max<int>(choice2));
    matrix<int, 4, 16> choice3;
    choice3.merge(yLanes.replicate<4, 1, 16, 0>(0), 0x80000000u, thresholdIsLow);
    atomicUpdate<ATOMIC_MAXSINT, int, 1>(1, box, 12, cm_reduced_max<int>(choice3));
    matrix<int, 4, 16> choice4;
    choice4.merge(1, 0, thresholdIsLow);
    atomicUpdate<ATOMIC_ADD, uint, 1>(1, box, 16, cm_sum<int>(choice4));
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void bounding_box_edge(int row, SurfaceIndex pixels, int width, uchar threshold, SurfaceIndex box,
                                     int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1) * 4 + row;
  vector<ushort, 16> active = (xLanes < globalSizeX) & (ushort)(y < globalSizeY);
  if (active.any()) {
    vector<ushort, 16> taken = active & (gather<uchar, 16>(pixels, y * (uint)width + x + lanes) > threshold);
    if (taken.any()) {
      vector<int, 16> choice;
      choice.merge(xLanes, 0x7fffffff, taken);
      atomicUpdate<ATOMIC_MINSINT, int, 1>(1, box, 0, cm_reduced_min<int>(choice));
      vector<int, 16> boxChoice;
      boxChoice.merge(y, 0x7fffffff, taken);
      atomicUpdate<ATOMIC_MINSINT, int, 1>(1, box, 4, cm_reduced_min<int>(boxChoice));
      xLanes.merge(0x80000000u, taken == 0);
      atomicUpdate<ATOMIC_MAXSINT, int, 1>(1, box, 8, cm_reduced_max<int>(xLanes));
      vector<int, 16> choice2;
      choice2.merge(y, 0x80000000u, taken);
      atomicUpdate<ATOMIC_MAXSINT, int, 1>(1, box, 12, cm_reduced_max<int>(choice2));
      vector<int, 16> choice3;
      choice3.merge(1, 0, taken);
      atomicUpdate<ATOMIC_ADD, uint, 1>(1, box, 16, cm_sum<int>(choice3));
    }
  }
}

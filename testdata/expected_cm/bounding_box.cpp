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
  matrix<ushort, 4, 16> thresholdIsBelow = pixelsBlock > threshold;
  if (!thresholdIsBelow.any()) return;
  atomicUpdate<ATOMIC_MINSINT, int, 1>(
      1, box, 0, cm_reduced_min<int>(choose<int, 64>(thresholdIsBelow, xLanes.replicate<4>(), 0x7fffffff)));
  atomicUpdate<ATOMIC_MINSINT, int, 1>(
      1, box, 4, cm_reduced_min<int>(choose<int, 64>(thresholdIsBelow, yLanes.replicate<4, 1, 16, 0>(0), 0x7fffffff)));
  atomicUpdate<ATOMIC_MAXSINT, int, 1>(
      1, box, 8, cm_reduced_max<int>(choose<int, 64>(thresholdIsBelow, xLanes.replicate<4>(), 0x80000000u)));
  atomicUpdate<ATOMIC_MAXSINT, int, 1>(
      1, box, 12,
      cm_reduced_max<int>(choose<int, 64>(thresholdIsBelow, yLanes.replicate<4, 1, 16, 0>(0), 0x80000000u)));
  atomicUpdate<ATOMIC_ADD, uint, 1>(1, box, 16, cm_sum<int>(choose<int, 64>(thresholdIsBelow, 1, 0)));
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void bounding_box_edge(int row, SurfaceIndex pixels, int width, uchar threshold, SurfaceIndex box,
                                     int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1) * 4 + row;
  bool yIsBelow = y < globalSizeY;
  if (!yIsBelow) return;
  vector<uchar, 16> pixelsBlock = readUnalignedRow<uchar, 16>(pixels, y * (uint)width + x);
  vector<ushort, 16> active = (xLanes < globalSizeX) & (ushort)yIsBelow & (pixelsBlock > threshold);
  if (!active.any()) return;
  atomicUpdate<ATOMIC_MINSINT, int, 1>(1, box, 0, cm_reduced_min<int>(choose<int, 16>(active, xLanes, 0x7fffffff)));
  atomicUpdate<ATOMIC_MINSINT, int, 1>(1, box, 4, cm_reduced_min<int>(choose<int, 16>(active, y, 0x7fffffff)));
  atomicUpdate<ATOMIC_MAXSINT, int, 1>(1, box, 8, cm_reduced_max<int>(choose<int, 16>(active, xLanes, 0x80000000u)));
  atomicUpdate<ATOMIC_MAXSINT, int, 1>(1, box, 12, cm_reduced_max<int>(choose<int, 16>(active, y, 0x80000000u)));
  atomicUpdate<ATOMIC_ADD, uint, 1>(1, box, 16, cm_sum<int>(choose<int, 16>(active, 1, 0)));
}

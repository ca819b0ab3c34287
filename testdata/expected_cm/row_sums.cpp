// row_sums: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel row_sums unit=16,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param sums        buffer arg=1
//   param sums2d      view arg=1 pitch=4*arg2
//   param sumsRows    view-rows view=sums2d
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void row_sums_edge(SurfaceIndex src, SurfaceIndex sums, int width, int height, int globalSizeX);

// The first pass of an integral image: each work-item accumulates along its own row.
extern "C" _GENX_MAIN_ void row_sums(SurfaceIndex src [[type("buffer_t")]],
                                     SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                     SurfaceIndex sums [[type("buffer_t")]],
                                     SurfaceIndex sums2d [[type("image2d_media_block_t")]], int sumsRows, int width,
                                     int height, int globalSizeX) {
  int y = cm_group_id(0) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = y + 16 <= globalSizeX && y + 16 <= height;
  if (!interior) {
    row_sums_edge(src, sums, width, height, globalSizeX);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> yLanes = y + lanes;
  vector<int, 16> total = 0;
  int x = 0;
  for (; x < width && width - (uint)x > 15; x += 16) {
    uint srcOffset = y * (uint)width + x;
    bool widthIsHigh = (int)(x + 16u) <= width;
    matrix<uchar, 16, 16> srcBlock;
    if (widthIsHigh && y + 16 <= srcRows) {
      read(src2d, x, y, srcBlock);
    } else {
      srcBlock = readUnalignedBlock<uchar, 16, 16>(src, srcOffset, width);
    }
    matrix<int, 16, 16> sumsBlock;
#pragma unroll
    for (int n = 0; n < 16; ++n) {
      total += srcBlock.column(n);
      sumsBlock.column(n) = total;
    }
    if (widthIsHigh && y + 16 <= sumsRows) {
      writeTile<int, 16, 16>(sums2d, x * 4u, y, sumsBlock);
    } else if ((((srcOffset * 4) | (width * 4u)) & 15) == 0) {
      writeBlock<int, 16, 16>(sums, srcOffset * 4, width * 4u, sumsBlock);
    } else {
      writeUnalignedBlock<int, 16, 16>(sums, srcOffset * 4, width * 4u, sumsBlock);
    }
  }
  for (; x < width; ++x) {
    vector<int, 16> srcOffsets = yLanes * width + x;
    total += gather<uchar, 16>(src, srcOffsets);
    scatter<int, 16>(sums, srcOffsets * 4, total);
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void row_sums_edge(SurfaceIndex src, SurfaceIndex sums, int width, int height, int globalSizeX) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> y = cm_group_id(0) * 16 + lanes;
  vector<ushort, 16> active = (y < globalSizeX) & (y < height);
  if (active.any()) {
    vector<int, 16> total = 0;
    for (int x = 0; x < width; ++x) {
      vector<int, 16> srcOffsets = y * width + x;
      total += gather<uchar, 16>(src, srcOffsets);
      scatterIf<int, 16>(active, sums, srcOffsets * 4, total);
    }
  }
}

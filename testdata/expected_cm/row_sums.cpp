// row_sums: each thread runs a row of 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel row_sums unit=64,1,1 threads=1 slm=0 args=4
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

inline _GENX_ void row_sums_edge(int column, SurfaceIndex src, SurfaceIndex sums, int width, int height,
                                 int globalSizeX);

// The first pass of an integral image: each work-item accumulates along its own row.
extern "C" _GENX_MAIN_ void row_sums(SurfaceIndex src [[type("buffer_t")]],
                                     SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                     SurfaceIndex sums [[type("buffer_t")]],
                                     SurfaceIndex sums2d [[type("image2d_media_block_t")]], int sumsRows, int width,
                                     int height, int globalSizeX) {
  int y = cm_group_id(0) * 64;
  // No work-item of this thread is idle or meets an edge.
  bool interior = y + 64 <= globalSizeX && y + 64 <= height;
  if (!interior) {
    for (int column = 0; column < 64; column += 16) row_sums_edge(column, src, sums, width, height, globalSizeX);
    return;
  }
  vector<int, 64> lanes(kLanes);
  vector<int, 64> yLanes = y + lanes;
  vector<int, 64> total = 0;
  int x = 0;
  for (; x < width && width - (uint)x > 15; x += 16) {
    vector<int, 64> sumsOffsets = yLanes * width;
    uint srcOffset = y * (uint)width;
    uint srcOffset2 = srcOffset + x;
    bool widthIsHigh = (int)(x + 16u) <= width;
    matrix<uchar, 64, 16> srcBlock;
    if (widthIsHigh && y + 64 <= srcRows) {
      srcBlock = readTile<uchar, 64, 16>(src2d, x, y);
    } else {
      srcBlock = readUnalignedBlock<uchar, 64, 16>(src, srcOffset2, width);
    }
    matrix<int, 64, 8> sumsBlock;
    total += srcBlock.column(0);
    matrix<int, 4, 64> sumsFields;
    sumsFields.row(0) = total;
    total += srcBlock.column(1);
    sumsFields.row(1) = total;
    total += srcBlock.column(2);
    sumsFields.row(2) = total;
    int xForSums = x + 3;
    total += srcBlock.column(3);
    sumsFields.row(3) = total;
    scatterFields<int, 4, 64>(1, sums, (sumsOffsets + xForSums) * 4 - 12, sumsFields);
    total += srcBlock.column(4);
    matrix<int, 4, 64> sumsFields2;
    sumsFields2.row(0) = total;
    total += srcBlock.column(5);
    sumsFields2.row(1) = total;
    total += srcBlock.column(6);
    sumsFields2.row(2) = total;
    xForSums = x + 7;
    total += srcBlock.column(7);
    sumsFields2.row(3) = total;
    scatterFields<int, 4, 64>(1, sums, (sumsOffsets + xForSums) * 4 - 12, sumsFields2);
    xForSums = x + 8;
#pragma unroll
    for (int n = 0; n < 8; ++n) {
      total += srcBlock.column(n + 8);
      sumsBlock.column(n) = total;
    }
    uint sum = srcOffset + xForSums;
    if (widthIsHigh && y + 64 <= sumsRows) {
      writeTile<int, 64, 8>(sums2d, xForSums * 4u, y, sumsBlock);
    } else if ((((sum * 4) | (width * 4u)) & 15) == 0) {
      writeBlock<int, 64, 8>(sums, sum * 4, width * 4u, sumsBlock);
    } else {
      writeUnalignedBlock<int, 64, 8>(sums, sum * 4, width * 4u, sumsBlock);
    }
  }
  for (; x < width; ++x) {
    vector<int, 64> srcOffsets = yLanes * width + x;
    total += gather<uchar, 64>(src, srcOffsets);
    scatter<int, 64>(sums, srcOffsets * 4, total);
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void row_sums_edge(int column, SurfaceIndex src, SurfaceIndex sums, int width, int height,
                                 int globalSizeX) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> y = cm_group_id(0) * 64 + column + lanes;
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

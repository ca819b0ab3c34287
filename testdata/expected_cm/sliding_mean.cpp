// sliding_mean: each thread runs a row of 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel sliding_mean unit=64,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=1*arg2
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param radius      value arg=3
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void sliding_mean_edge(int column, SurfaceIndex src, SurfaceIndex dst, int width, int radius,
                                     int globalSizeX);

// A horizontal box blur whose cost does not grow with its radius. One work-item slides a window along each row.
extern "C" _GENX_MAIN_ void sliding_mean(SurfaceIndex src [[type("buffer_t")]],
                                         SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                         SurfaceIndex dst [[type("buffer_t")]],
                                         SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                         int radius, int globalSizeX) {
  int originX = cm_group_id(0) * 64;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 64 <= globalSizeX;
  if (!interior) {
    for (int column = 0; column < 64; column += 16) sliding_mean_edge(column, src, dst, width, radius, globalSizeX);
    return;
  }
  vector<int, 64> lanes(kLanes);
  vector<int, 64> rowLanes = (originX + lanes) * width;
  vector<int, 64> sum = 0;
  int x = 0;
  for (;;) {
    int clamped = cm_min<int>(radius, width);
    if (!(x < clamped && clamped - (uint)x > 15)) break;
    uint row = originX * (uint)width;
    uint srcOffset = row + x;
    matrix<uchar, 64, 16> srcBlock;
    if ((int)(x + 16u) <= width && originX + 64 <= srcRows) {
      srcBlock = readTile<uchar, 64, 16>(src2d, x, originX);
    } else {
      srcBlock = readUnalignedBlock<uchar, 64, 16>(src, srcOffset, width);
    }
#pragma unroll
    for (int n = 0; n < 16; ++n) sum += srcBlock.column(n);
    x += 16;
  }
  for (; x < cm_min<int>(radius, width); ++x) sum += gather<uchar, 64>(src, rowLanes + x);
  // Pixels outside the row count as black.
  int x2 = 0;
  for (;;) {
    for (;;) {
      int sum2 = x2 + (uint)radius;
      if (!(x2 < width && width - (uint)x2 > 15 && (int)(sum2 + 15u) < width && sum2 < (int)(sum2 + 15u) &&
            x2 > radius && x2 < (int)(x2 + 15u))) {
        break;
      }
      uint row = originX * (uint)width;
      uint srcOffset = row + x2;
      uint srcOffset2 = srcOffset + radius;
      bool holds = originX + 64 <= srcRows;
      matrix<uchar, 64, 16> srcBlock;
      if (sum2 >= 0 && (int)(sum2 + 16u) <= width && holds) {
        srcBlock = readTile<uchar, 64, 16>(src2d, sum2, originX);
      } else {
        srcBlock = readUnalignedBlock<uchar, 64, 16>(src, srcOffset2, width);
      }
      sum += srcBlock.column(0);
      uint srcOffset3 = srcOffset - radius;
      matrix<uchar, 64, 16> srcBlockForSum;
      if (x2 >= (int)(radius + 1u) && (int)(x2 + 15u) <= (int)(width + (uint)radius) && holds) {
        srcBlockForSum = readTile<uchar, 64, 16>(src2d, x2 - (uint)radius - 1, originX);
      } else {
        srcBlockForSum = readUnalignedBlock<uchar, 64, 16>(src, srcOffset3 - 1, width);
      }
      matrix<uchar, 64, 16> dstBlock;
      sum -= srcBlockForSum.column(0);
      dstBlock.column(0) = divide<int, 64>(sum, radius * 2u + 1);
#pragma unroll
      for (int n = 1; n < 16; ++n) {
        sum += srcBlock.column(n);
        sum -= srcBlockForSum.column(n);
        dstBlock.column(n) = divide<int, 64>(sum, radius * 2u + 1);
      }
      if ((x2 & 3) == 0 && x2 >= 0 && (int)(x2 + 16u) <= width && originX + 64 <= dstRows) {
        writeTile<uchar, 64, 16>(dst2d, x2, originX, dstBlock);
      } else if (((srcOffset | width) & 15) == 0) {
        writeBlock<uchar, 64, 16>(dst, srcOffset, width, dstBlock);
      } else {
        writeUnalignedBlock<uchar, 64, 16>(dst, srcOffset, width, dstBlock);
      }
      x2 += 16;
    }
    if (x2 >= width) break;
    if ((int)(x2 + (uint)radius) < width) sum += gather<uchar, 64>(src, rowLanes + x2 + radius);
    if (x2 > radius) sum -= gather<uchar, 64>(src, rowLanes + x2 - radius - 1);
    scatter<uchar, 64>(dst, rowLanes + x2, divide<int, 64>(sum, radius * 2u + 1));
    ++x2;
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void sliding_mean_edge(int column, SurfaceIndex src, SurfaceIndex dst, int width, int radius,
                                     int globalSizeX) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> sum = cm_group_id(0) * 64 + column + lanes;
  vector<ushort, 16> chosen = sum < globalSizeX;
  if (chosen.any()) {
    vector<int, 16> row = sum * width;
    vector<int, 16> sum2 = 0;
    for (int x = 0; x < cm_min<int>(radius, width); ++x) sum2 += gather<uchar, 16>(src, row + x);
    for (int x = 0; x < width; ++x) {
      if ((int)(x + (uint)radius) < width) sum2 += gather<uchar, 16>(src, row + x + radius);
      if (x > radius) sum2 -= gather<uchar, 16>(src, row + x - radius - 1);
      scatterIf<uchar, 16>(chosen, dst, row + x, divide<int, 16>(sum2, radius * 2u + 1));
    }
  }
}

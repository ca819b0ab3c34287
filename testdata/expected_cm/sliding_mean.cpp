// sliding_mean: each thread runs a row of 32 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel sliding_mean unit=32,1,1 threads=1 slm=0 args=4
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

inline _GENX_ void sliding_mean_edge(SurfaceIndex src, SurfaceIndex dst, int width, int radius, int globalSizeX);

// A horizontal box blur whose cost does not grow with its radius. One work-item slides a window along each row.
extern "C" _GENX_MAIN_ void sliding_mean(SurfaceIndex src [[type("buffer_t")]],
                                         SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                         SurfaceIndex dst [[type("buffer_t")]],
                                         SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                         int radius, int globalSizeX) {
  int originX = cm_group_id(0) * 32;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 32 <= globalSizeX;
  if (!interior) {
    sliding_mean_edge(src, dst, width, radius, globalSizeX);
    return;
  }
  vector<int, 32> lanes(kLanes);
  vector<int, 32> rowLanes = (originX + lanes) * width;
  vector<int, 32> sum = 0;
  int x = 0;
  for (;;) {
    int clamped = cm_min<int>(radius, width);
    if (x >= clamped || clamped - (uint)x <= 15) break;
    uint row = originX * (uint)width;
    matrix<uchar, 32, 16> srcBlock;
    if ((int)(x + 16u) <= width && originX + 32 <= srcRows) {
      srcBlock = readTile<uchar, 32, 16>(src2d, x, originX);
    } else {
      srcBlock = readUnalignedBlock<uchar, 32, 16>(src, row + x, width);
    }
#pragma unroll
    for (int n = 0; n < 16; ++n) sum += srcBlock.column(n);
    x += 16;
  }
  for (; x < cm_min<int>(radius, width); ++x) sum += gather<uchar, 32>(src, rowLanes + x);
  // Pixels outside the row count as black.
  int x2 = 0;
  for (;;) {
    for (;;) {
      int partialSum = x2 + (uint)radius;
      if (!(x2 < width && width - (uint)x2 > 15 && (int)(partialSum + 15u) < width &&
            partialSum < (int)(partialSum + 15u) && x2 > radius && x2 < (int)(x2 + 15u))) {
        break;
      }
      uint row = originX * (uint)width;
      uint srcOffset = row + x2;
      bool condition = originX + 32 <= srcRows;
      matrix<uchar, 32, 16> srcBlock;
      if (partialSum >= 0 && (int)(partialSum + 16u) <= width && condition) {
        srcBlock = readTile<uchar, 32, 16>(src2d, partialSum, originX);
      } else {
        srcBlock = readUnalignedBlock<uchar, 32, 16>(src, srcOffset + radius, width);
      }
      sum += srcBlock.column(0);
      matrix<uchar, 32, 16> srcBlockForSum;
      if (x2 >= (int)(radius + 1u) && (int)(x2 + 15u) <= (int)(width + (uint)radius) && condition) {
        srcBlockForSum = readTile<uchar, 32, 16>(src2d, x2 - (uint)radius - 1, originX);
      } else {
        srcBlockForSum = readUnalignedBlock<uchar, 32, 16>(src, srcOffset - radius - 1, width);
      }
      matrix<uchar, 32, 16> dstBlock;
      sum -= srcBlockForSum.column(0);
      dstBlock.column(0) = divide<int, 32>(sum, radius * 2u + 1);
#pragma unroll
      for (int n = 1; n < 16; ++n) {
        sum += srcBlock.column(n);
        sum -= srcBlockForSum.column(n);
        dstBlock.column(n) = divide<int, 32>(sum, radius * 2u + 1);
      }
      if ((x2 & 3) == 0 && x2 >= 0 && (int)(x2 + 16u) <= width && originX + 32 <= dstRows) {
        writeTile<uchar, 32, 16>(dst2d, x2, originX, dstBlock);
      } else {
        writeUnalignedBlock<uchar, 32, 16>(dst, srcOffset, width, dstBlock);
      }
      x2 += 16;
    }
    if (x2 >= width) break;
    if ((int)(x2 + (uint)radius) < width) sum += gather<uchar, 32>(src, rowLanes + x2 + radius);
    if (x2 > radius) sum -= gather<uchar, 32>(src, rowLanes + x2 - radius - 1);
    scatter<uchar, 32>(dst, rowLanes + x2, divide<int, 32>(sum, radius * 2u + 1));
    ++x2;
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void sliding_mean_edge(SurfaceIndex src, SurfaceIndex dst, int width, int radius, int globalSizeX) {
  vector<int, 32> lanes(kLanes);
  vector<int, 32> idX = cm_group_id(0) * 32 + lanes;
  vector<ushort, 32> inRangeX = idX < globalSizeX;
  vector<int, 32> row = idX * width;
  vector<int, 32> sum = 0;
  for (int x = 0; x < cm_min<int>(radius, width); ++x) sum += gather<uchar, 32>(src, row + x);
  for (int x = 0; x < width; ++x) {
    if ((int)(x + (uint)radius) < width) sum += gather<uchar, 32>(src, row + x + radius);
    if (x > radius) sum -= gather<uchar, 32>(src, row + x - radius - 1);
    scatterIf<uchar, 32>(inRangeX, dst, row + x, divide<int, 32>(sum, radius * 2u + 1));
  }
}

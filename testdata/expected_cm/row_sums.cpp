// row_sums: each thread runs a row of 32 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel row_sums unit=32,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param sums        buffer arg=1
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// The first pass of an integral image: each work-item accumulates along its own row.
extern "C" _GENX_MAIN_ void row_sums(SurfaceIndex src [[type("buffer_t")]],
                                     SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                     SurfaceIndex sums [[type("buffer_t")]], int width, int height, int globalSizeX) {
  int y = cm_group_id(0) * 32;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> yLanes = y + lanes;
  if (y >= height) return;
  vector<ushort, 32> active = (yLanes < globalSizeX) & (yLanes < height);
  vector<int, 32> total = 0;
  int x = 0;
  for (; x < width && width - (uint)x > 15; x += 16) {
    vector<int, 32> sumsOffsets = yLanes * width;
    matrix<uchar, 32, 16> srcBlock;
    if ((int)(x + 16u) <= width && y + 32 <= srcRows) {
      srcBlock = readTile<uchar, 32, 16>(src2d, x, y);
    } else {
      srcBlock = readUnalignedBlock<uchar, 32, 16>(src, y * (uint)width + x, width);
    }
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      total += srcBlock.column(n * 4);
      matrix<int, 4, 32> sumsFields;
      sumsFields.row(0) = total;
      total += srcBlock.column(n * 4 + 1);
      sumsFields.row(1) = total;
      total += srcBlock.column(n * 4 + 2);
      sumsFields.row(2) = total;
      total += srcBlock.column(n * 4 + 3);
      sumsFields.row(3) = total;
      scatterFields<int, 4, 32>(active, sums, (sumsOffsets + (x + (n * 4 + 3))) * 4 - 12, sumsFields);
    }
  }
  for (; x < width; ++x) {
    vector<int, 32> srcOffsets = yLanes * width + x;
    total += gather<uchar, 32>(src, srcOffsets);
    scatterIf<int, 32>(active, sums, srcOffsets * 4, total);
  }
}

// row_sums: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel row_sums unit=16,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param sums        buffer arg=1
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// The first pass of an integral image: each work-item accumulates along its own row.
extern "C" _GENX_MAIN_ void row_sums(SurfaceIndex src [[type("buffer_t")]], SurfaceIndex sums [[type("buffer_t")]],
                                     int width, int height, int globalSizeX) {
  int y = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> yLanes = y + lanes;
  if (y >= globalSizeX || y >= height) return;
  vector<ushort, 16> active = (yLanes < globalSizeX) & (yLanes < height);
  vector<int, 16> total = 0;
  int x = 0;
  for (; x < width && width - (uint)x > 15; x += 16) {
    matrix<int, 16, 16> sumsBlock;
    uint srcOffset = y * (uint)width + x;
    matrix<uchar, 16, 16> srcBlock = readPartialBlock<uchar, 16, 16>(src, srcOffset, width);
#pragma unroll
    for (int n = 0; n < 16; ++n) {
      total += srcBlock.column(n);
      sumsBlock.column(n) = total;
    }
    writePartialBlock<int, 16, 16>(active.replicate<16, 1, 16, 0>(0), sums, srcOffset * 4, width * 4u, sumsBlock);
  }
  for (; x < width; ++x) {
    vector<int, 16> srcOffsets = yLanes * width + x;
    total += gather<uchar, 16>(src, srcOffsets);
    scatterIf<int, 16>(active, sums, srcOffsets * 4, total);
  }
}

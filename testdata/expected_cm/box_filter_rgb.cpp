// box_filter_rgb: each thread runs a tile of 16 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel box_filter_rgb unit=16,8,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=3*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=3*arg2
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void box_filter_rgb_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int height,
                                       int globalSizeX, int globalSizeY);

// A 3x3 box filter on packed RGB bytes. Pixels beyond the frame repeat the edge.
extern "C" _GENX_MAIN_ void box_filter_rgb(SurfaceIndex src [[type("buffer_t")]],
                                           SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                           SurfaceIndex dst [[type("buffer_t")]],
                                           SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                           int height, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 8;
  // No work-item of this thread is idle or meets an edge.
  bool interior =
      x + 16 <= globalSizeX && y + 8 <= globalSizeY && x + 17 <= width && y + 9 <= height && x >= 1 && y >= 1;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = y + 9 <= srcRows && y + 8 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 8; ++row) box_filter_rgb_edge(row, src, dst, width, height, globalSizeX, globalSizeY);
    return;
  }
  int row = y - 1;
  int column = x - 1;
  matrix<uchar, 10, 64> srcBlock = readTile<uchar, 10, 64>(src2d, column * 3u, row);
  matrix<short, 10, 48> rowSums =
      srcBlock.select<10, 1, 48, 1>(0, 0) + srcBlock.select<10, 1, 48, 1>(0, 3) + srcBlock.select<10, 1, 48, 1>(0, 6);
  matrix<ushort, 8, 48> sum =
      rowSums.select<8, 1, 48, 1>(0, 0) + rowSums.select<8, 1, 48, 1>(1, 0) + rowSums.select<8, 1, 48, 1>(2, 0);
  // The product and the shift divide by 9.
  writeTile<uchar, 8, 48>(dst2d, x * 3u, y, (sum * 1821) >> 14);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void box_filter_rgb_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int height,
                                       int globalSizeX, int globalSizeY) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> x = cm_group_id(0) * 16 + lanes;
  int y = cm_group_id(1) * 8 + row;
  vector<ushort, 16> active = (x < globalSizeX) & (ushort)(y < globalSizeY) & (x < width) & (ushort)(y < height);
  if (active.any()) {
    for (int channel = 0; channel < 3; ++channel) {
      vector<int, 16> sum = 0;
      for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
          vector<int, 16> column = cm_min<int>(cm_max<int>(x + dx, 0), (int)(width - 1u));
          int rowForSrc = cm_min<int>(cm_max<int>(y + dy, 0), (int)(height - 1u));
          sum += gather<uchar, 16>(src, (rowForSrc * (uint)width + column) * 3 + channel);
        }
      }
      scatterIf<uchar, 16>(active, dst, (y * (uint)width + x) * 3 + channel, sum / 9);
    }
  }
}

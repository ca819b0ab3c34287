// blur_radius: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel blur_radius unit=16,4,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=4*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=4*arg2
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param radius      value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void blur_radius_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int radius, int globalSizeX,
                                    int globalSizeY);

// The horizontal half of a box blur whose radius the user picks.
extern "C" _GENX_MAIN_ void blur_radius(SurfaceIndex src [[type("buffer_t")]],
                                        SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                        SurfaceIndex dst [[type("buffer_t")]],
                                        SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                        int radius, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 4 <= globalSizeY && x >= radius && radius >= -2147483647 &&
                  (long long)x + radius + 16LL <= width;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = x + 16 <= width && y + 4 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) blur_radius_edge(row, src, dst, width, radius, globalSizeX, globalSizeY);
    return;
  }
  int dx = -((uint)radius);
  matrix<uint, 4, 64> sum = 0;
  for (; dx < radius && radius - (uint)dx > 3; dx += 4) {
    matrix<uchar, 4, 76> partialSrcBlock =
        readBlock<uchar, 4, 76>(src, y * (uint)width * 4 + (x + (uint)dx) * 4, width * 4u);
    sum = sum + partialSrcBlock.select<4, 1, 64, 1>(0, 0) + partialSrcBlock.select<4, 1, 64, 1>(0, 4) +
          partialSrcBlock.select<4, 1, 64, 1>(0, 8) + partialSrcBlock.select<4, 1, 64, 1>(0, 12);
  }
  for (; dx <= radius; ++dx) {
    int srcOffset = x + (uint)dx;
    matrix<uchar, 4, 64> srcBlock;
    if (srcOffset >= 0 && (int)(srcOffset + 16u) <= width && y + 4 <= srcRows) {
      read(src2d, srcOffset * 4u, y, srcBlock);
    } else {
      srcBlock = readBlock<uchar, 4, 64>(src, y * (uint)width * 4 + srcOffset * 4u, width * 4u);
    }
    sum += srcBlock;
  }
  matrix<uchar, 4, 64> dstBlock = divide<uint, 256>(sum, radius * 2u + 1);
  write(dst2d, x * 4u, y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void blur_radius_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int radius, int globalSizeX,
                                    int globalSizeY) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> x = cm_group_id(0) * 16 + lanes;
  int y = cm_group_id(1) * 4 + row;
  bool inRangeY = y < globalSizeY;
  if (!inRangeY) return;
  vector<ushort, 16> active = (x < globalSizeX) & (ushort)inRangeY;
  uint srcOffset = y * (uint)width;
  vector<uint, 16> sum_x = 0;
  vector<uint, 16> sum_y = 0;
  vector<uint, 16> sum_z = 0;
  vector<uint, 16> sum_w = 0;
  for (int dx = -((uint)radius); dx <= radius; ++dx) {
    vector<uint, 16> srcValue =
        gather<uint, 16>(src, srcOffset * 4 + cm_min<int>(cm_max<int>(x + dx, 0), (int)(width - 1u)) * 4);
    sum_x += vector<uchar, 16>(srcValue);
    sum_y += vector<uchar, 16>(srcValue >> 8);
    sum_z += vector<uchar, 16>(srcValue >> 16);
    sum_w += srcValue >> 24;
  }
  vector<uint, 16> ratio = divide<uint, 16>(sum_x, radius * 2u + 1);
  vector<uint, 16> sum_yRatio = divide<uint, 16>(sum_y, radius * 2u + 1);
  vector<uint, 16> sum_zRatio = divide<uint, 16>(sum_z, radius * 2u + 1);
  vector<uint, 16> sum_wRatio = divide<uint, 16>(sum_w, radius * 2u + 1);
  scatterIf<int, 16>(active, dst, (srcOffset + x) * 4,
                     vector<int, 16>(vector<uchar, 16>(ratio)) | (vector<uchar, 16>(sum_yRatio) * 256) |
                     (vector<int, 16>(vector<uchar, 16>(sum_zRatio)) << 16) |
                     (vector<int, 16>(vector<uchar, 16>(sum_wRatio)) << 24));
}

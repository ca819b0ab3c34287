// gaussian_5x5: each thread runs a tile of 16 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel gaussian_5x5 unit=16,8,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=4*arg2
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

const float kWeights[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

inline _GENX_ void gaussian_5x5_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int height,
                                     int globalSizeX, int globalSizeY);

// A Gaussian blur that treats everything beyond the plane as zero.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void gaussian_5x5(
    SurfaceIndex src [[type("buffer_t")]], SurfaceIndex dst [[type("buffer_t")]],
    SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width, int height, int globalSizeX,
    int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 8;
  // No work-item of this thread is idle or meets an edge.
  bool interior =
      x + 16 <= globalSizeX && y + 8 <= globalSizeY && x + 18 <= width && y + 10 <= height && x >= 2 && y >= 2;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = y + 8 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 8; ++row) gaussian_5x5_edge(row, src, dst, width, height, globalSizeX, globalSizeY);
    return;
  }
  int row = y - 2;
  int column = x - 2;
  matrix<float, 12, 20> srcBlock = readBlock<float, 12, 20>(src, (row * (uint)width + column) * 4, width * 4u);
  matrix<float, 8, 16> sum = srcBlock.select<8, 1, 16, 1>(0, 0) * 0.00390625f + 0.0f;
  sum += srcBlock.select<8, 1, 16, 1>(0, 1) * 0.015625f;
  sum += srcBlock.select<8, 1, 16, 1>(0, 2) * 0.0234375f;
  sum += srcBlock.select<8, 1, 16, 1>(0, 3) * 0.015625f;
  sum += srcBlock.select<8, 1, 16, 1>(0, 4) * 0.00390625f;
  sum += srcBlock.select<8, 1, 16, 1>(1, 0) * 0.015625f;
  sum += srcBlock.select<8, 1, 16, 1>(1, 1) * 0.0625f;
  sum += srcBlock.select<8, 1, 16, 1>(1, 2) * 0.09375f;
  sum += srcBlock.select<8, 1, 16, 1>(1, 3) * 0.0625f;
  sum += srcBlock.select<8, 1, 16, 1>(1, 4) * 0.015625f;
  sum += srcBlock.select<8, 1, 16, 1>(2, 0) * 0.0234375f;
  sum += srcBlock.select<8, 1, 16, 1>(2, 1) * 0.09375f;
  sum += srcBlock.select<8, 1, 16, 1>(2, 2) * 0.140625f;
  sum += srcBlock.select<8, 1, 16, 1>(2, 3) * 0.09375f;
  sum += srcBlock.select<8, 1, 16, 1>(2, 4) * 0.0234375f;
  sum += srcBlock.select<8, 1, 16, 1>(3, 0) * 0.015625f;
  sum += srcBlock.select<8, 1, 16, 1>(3, 1) * 0.0625f;
  sum += srcBlock.select<8, 1, 16, 1>(3, 2) * 0.09375f;
  sum += srcBlock.select<8, 1, 16, 1>(3, 3) * 0.0625f;
  sum += srcBlock.select<8, 1, 16, 1>(3, 4) * 0.015625f;
  sum += srcBlock.select<8, 1, 16, 1>(4, 0) * 0.00390625f;
  sum += srcBlock.select<8, 1, 16, 1>(4, 1) * 0.015625f;
  sum += srcBlock.select<8, 1, 16, 1>(4, 2) * 0.0234375f;
  sum += srcBlock.select<8, 1, 16, 1>(4, 3) * 0.015625f;
  sum += srcBlock.select<8, 1, 16, 1>(4, 4) * 0.00390625f;
  writeTile<float, 8, 16>(dst2d, x * 4u, y, sum);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void gaussian_5x5_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int height,
                                     int globalSizeX, int globalSizeY) {
  vector<float, 5> weights(kWeights);
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1) * 8 + row;
  vector<ushort, 16> active =
      (xLanes < globalSizeX) & (ushort)(y < globalSizeY) & (xLanes < width) & (ushort)(y < height);
  if (!active.any()) return;
  vector<float, 16> sum = 0.0f;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      vector<int, 16> columnLanes = xLanes + dx;
      int rowSum = y + dy;
      vector<ushort, 16> taken =
          (columnLanes >= 0) & (columnLanes < width) & (ushort)(rowSum >= 0) & (ushort)(rowSum < height);
      if ((active & taken).any()) {
        float weightsValue = weights[dy + 2];
        int column = x + dx;
        vector<float, 16> sumSum = sum +
                                   weightsValue * weights[dx + 2] *
                                   gather<float, 16>(src, (rowSum * (uint)width + column) * 4 + lanes * 4);
        sum.merge(sumSum, taken);
      }
    }
  }
  scatterIf<float, 16>(active, dst, (y * (uint)width + x) * 4 + lanes * 4, sum);
}

// sobel: each thread runs a tile of 16 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel sobel unit=16,8,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=1*arg2
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void sobel_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int height, int globalSizeX,
                              int globalSizeY);

// The gradient's magnitude. The outermost pixels have no full neighbourhood and become black.
extern "C" _GENX_MAIN_ void sobel(SurfaceIndex src [[type("buffer_t")]],
                                  SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                  SurfaceIndex dst [[type("buffer_t")]],
                                  SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                  int height, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 8;
  bool belowWidth = x + 17 <= width;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 8 <= globalSizeY && x + 16 <= width && y + 8 <= height && x >= 1 &&
                  y >= 1 && (belowWidth || x >= width) && (y + 9 <= height || y >= height);
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = belowWidth && y + 9 <= srcRows && y + 8 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 8; ++row) sobel_edge(row, src, dst, width, height, globalSizeX, globalSizeY);
    return;
  }
  matrix<uchar, 10, 32> srcBlock = readTile<uchar, 10, 32>(src2d, x - 1, y - 1);
  matrix<short, 10, 16> rowDifferences = srcBlock.select<10, 1, 16, 1>(0, 2) - srcBlock.select<10, 1, 16, 1>(0, 0);
  matrix<short, 10, 16> rowSums = srcBlock.select<10, 1, 16, 1>(0, 0) + srcBlock.select<10, 1, 16, 1>(0, 1) * 2 +
                                  srcBlock.select<10, 1, 16, 1>(0, 2);
  matrix<uchar, 8, 16> dstBlock(cm_abs<ushort>(rowDifferences.select<8, 1, 16, 1>(0, 0) +
                                               rowDifferences.select<8, 1, 16, 1>(1, 0) * 2 +
                                               rowDifferences.select<8, 1, 16, 1>(2, 0)) +
                                cm_abs<ushort>(rowSums.select<8, 1, 16, 1>(2, 0) - rowSums.select<8, 1, 16, 1>(0, 0)),
                                SAT);
  write(dst2d, x, y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void sobel_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int height, int globalSizeX,
                              int globalSizeY) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1) * 8 + row;
  vector<ushort, 16> active =
      (xLanes < globalSizeX) & (ushort)(y < globalSizeY) & (xLanes < width) & (ushort)(y < height);
  if (!active.any()) return;
  vector<ushort, 16> xTest = xLanes == width - 1u;
  bool yTest = y == height - 1u;
  uint i = y * (uint)width + x;
  vector<uint, 16> dstOffsets = i + lanes;
  scatterIf<uchar, 16>(active & ((xLanes == 0) | (ushort)(y == 0) | xTest | (ushort)yTest), dst, dstOffsets, 0);
  active &= (xLanes != 0) & (ushort)(y != 0) & (xTest == 0) & (ushort)!yTest;
  if (!active.any()) return;
  uint srcOffset = i - width;
  vector<uchar, 16> srcValue = gather<uchar, 16>(src, srcOffset - 1 + lanes);
  uint srcOffsetForLeft = i + width;
  vector<uchar, 16> srcForLeft = gather<uchar, 16>(src, srcOffsetForLeft - 1 + lanes);
  vector<short, 16> left = srcValue + gather<uchar, 16>(src, i - 1 + lanes) * 2 + srcForLeft;
  vector<uchar, 16> srcForRight = gather<uchar, 16>(src, srcOffset + 1 + lanes);
  vector<uchar, 16> srcValue2 = gather<uchar, 16>(src, srcOffsetForLeft + 1 + lanes);
  vector<short, 16> right = srcForRight + gather<uchar, 16>(src, i + 1 + lanes) * 2 + srcValue2;
  vector<short, 16> above = srcValue + gather<uchar, 16>(src, srcOffset + lanes) * 2 + srcForRight;
  vector<short, 16> below = srcForLeft + gather<uchar, 16>(src, srcOffsetForLeft + lanes) * 2 + srcValue2;
  scatterIf<uchar, 16>(active, dst, dstOffsets,
                       vector<uchar, 16>(cm_abs<ushort>(right - left) + cm_abs<ushort>(below - above), SAT));
}

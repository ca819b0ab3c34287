// block_match: each thread runs a tile of 16 x 2 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel block_match unit=16,2,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param current     buffer arg=0
//   param reference   buffer arg=1
//   param vectors     buffer arg=2
//   param vectors2d   view arg=2 pitch=4*global0
//   param vectorsRows view-rows view=vectors2d
//   param costs       buffer arg=3
//   param costs2d     view arg=3 pitch=4*global0
//   param costsRows   view-rows view=costs2d
//   param width       value arg=4
//   param height      value arg=5
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void block_match_edge(int row, SurfaceIndex current, SurfaceIndex reference, SurfaceIndex vectors,
                                    SurfaceIndex costs, int width, int height, int globalSizeX, int globalSizeY);

// Full-search motion estimation. A work-item finds the best vector of one block.
extern "C" _GENX_MAIN_ void block_match(SurfaceIndex current [[type("buffer_t")]],
                                        SurfaceIndex reference [[type("buffer_t")]],
                                        SurfaceIndex vectors [[type("buffer_t")]],
                                        SurfaceIndex vectors2d [[type("image2d_media_block_t")]], int vectorsRows,
                                        SurfaceIndex costs [[type("buffer_t")]],
                                        SurfaceIndex costs2d [[type("image2d_media_block_t")]], int costsRows,
                                        int width, int height, int globalSizeX, int globalSizeY) {
  int originX = cm_group_id(0) * 16;
  int originY = cm_group_id(1) * 2;
  long long product = originX * 8LL;
  long long product2 = originY * 8LL;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX && originY + 2 <= globalSizeY && product >= 3LL &&
                  product + 131LL <= width && product2 >= 3LL && product2 + 19LL <= height;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = originY + 2 <= vectorsRows && originY + 2 <= costsRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 2; ++row) {
      block_match_edge(row, current, reference, vectors, costs, width, height, globalSizeX, globalSizeY);
    }
    return;
  }
  matrix<uint, 2, 16> bestCost = -1;
  matrix<short, 2, 16> best_x = 0;
  matrix<short, 2, 16> best_y = 0;
  for (int dy = -3; dy <= 3; ++dy) {
    for (int dx = -3; dx <= 3; ++dx) {
      uint blockY = originY * 8u;
      uint blockX = originX * 8u;
      matrix<uchar, 4, 128> currentBlock = readBlock<uchar, 4, 128>(current, blockY * width + blockX, width * 4u);
      uint y = blockY + dy;
      uint x = blockX + dx;
      matrix<uchar, 4, 128> referenceBlock = readUnalignedBlock<uchar, 4, 128>(reference, y * width + x, width * 4u);
      matrix<ushort, 2, 16> cost = cm_abs<ushort>(
          currentBlock.select<2, 2, 16, 8>(0, 0) - referenceBlock.select<2, 2, 16, 8>(0, 0)) +
                                   cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(0, 1) -
                                                  referenceBlock.select<2, 2, 16, 8>(0, 1));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(0, 2) - referenceBlock.select<2, 2, 16, 8>(0, 2));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(0, 3) - referenceBlock.select<2, 2, 16, 8>(0, 3));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(0, 4) - referenceBlock.select<2, 2, 16, 8>(0, 4));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(0, 5) - referenceBlock.select<2, 2, 16, 8>(0, 5));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(0, 6) - referenceBlock.select<2, 2, 16, 8>(0, 6));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(0, 7) - referenceBlock.select<2, 2, 16, 8>(0, 7));
      matrix<uchar, 4, 128> currentForCost =
          readUnalignedBlock<uchar, 4, 128>(current, (blockY + 1) * width + blockX, width * 4u);
      matrix<uchar, 4, 128> referenceForCost =
          readUnalignedBlock<uchar, 4, 128>(reference, (y + 1) * width + x, width * 4u);
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(0, 0) - referenceForCost.select<2, 2, 16, 8>(0, 0));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(0, 1) - referenceForCost.select<2, 2, 16, 8>(0, 1));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(0, 2) - referenceForCost.select<2, 2, 16, 8>(0, 2));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(0, 3) - referenceForCost.select<2, 2, 16, 8>(0, 3));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(0, 4) - referenceForCost.select<2, 2, 16, 8>(0, 4));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(0, 5) - referenceForCost.select<2, 2, 16, 8>(0, 5));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(0, 6) - referenceForCost.select<2, 2, 16, 8>(0, 6));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(0, 7) - referenceForCost.select<2, 2, 16, 8>(0, 7));
      matrix<uchar, 4, 128> currentBlock2 =
          readUnalignedBlock<uchar, 4, 128>(current, (blockY + 2) * width + blockX, width * 4u);
      matrix<uchar, 4, 128> referenceBlock2 =
          readUnalignedBlock<uchar, 4, 128>(reference, (y + 2) * width + x, width * 4u);
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(0, 0) - referenceBlock2.select<2, 2, 16, 8>(0, 0));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(0, 1) - referenceBlock2.select<2, 2, 16, 8>(0, 1));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(0, 2) - referenceBlock2.select<2, 2, 16, 8>(0, 2));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(0, 3) - referenceBlock2.select<2, 2, 16, 8>(0, 3));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(0, 4) - referenceBlock2.select<2, 2, 16, 8>(0, 4));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(0, 5) - referenceBlock2.select<2, 2, 16, 8>(0, 5));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(0, 6) - referenceBlock2.select<2, 2, 16, 8>(0, 6));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(0, 7) - referenceBlock2.select<2, 2, 16, 8>(0, 7));
      matrix<uchar, 4, 128> currentBlock3 =
          readUnalignedBlock<uchar, 4, 128>(current, (blockY + 3) * width + blockX, width * 4u);
      matrix<uchar, 4, 128> referenceBlock3 =
          readUnalignedBlock<uchar, 4, 128>(reference, (y + 3) * width + x, width * 4u);
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(0, 0) - referenceBlock3.select<2, 2, 16, 8>(0, 0));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(0, 1) - referenceBlock3.select<2, 2, 16, 8>(0, 1));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(0, 2) - referenceBlock3.select<2, 2, 16, 8>(0, 2));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(0, 3) - referenceBlock3.select<2, 2, 16, 8>(0, 3));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(0, 4) - referenceBlock3.select<2, 2, 16, 8>(0, 4));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(0, 5) - referenceBlock3.select<2, 2, 16, 8>(0, 5));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(0, 6) - referenceBlock3.select<2, 2, 16, 8>(0, 6));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(0, 7) - referenceBlock3.select<2, 2, 16, 8>(0, 7));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(1, 0) - referenceBlock.select<2, 2, 16, 8>(1, 0));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(1, 1) - referenceBlock.select<2, 2, 16, 8>(1, 1));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(1, 2) - referenceBlock.select<2, 2, 16, 8>(1, 2));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(1, 3) - referenceBlock.select<2, 2, 16, 8>(1, 3));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(1, 4) - referenceBlock.select<2, 2, 16, 8>(1, 4));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(1, 5) - referenceBlock.select<2, 2, 16, 8>(1, 5));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(1, 6) - referenceBlock.select<2, 2, 16, 8>(1, 6));
      cost += cm_abs<ushort>(currentBlock.select<2, 2, 16, 8>(1, 7) - referenceBlock.select<2, 2, 16, 8>(1, 7));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(1, 0) - referenceForCost.select<2, 2, 16, 8>(1, 0));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(1, 1) - referenceForCost.select<2, 2, 16, 8>(1, 1));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(1, 2) - referenceForCost.select<2, 2, 16, 8>(1, 2));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(1, 3) - referenceForCost.select<2, 2, 16, 8>(1, 3));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(1, 4) - referenceForCost.select<2, 2, 16, 8>(1, 4));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(1, 5) - referenceForCost.select<2, 2, 16, 8>(1, 5));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(1, 6) - referenceForCost.select<2, 2, 16, 8>(1, 6));
      cost += cm_abs<ushort>(currentForCost.select<2, 2, 16, 8>(1, 7) - referenceForCost.select<2, 2, 16, 8>(1, 7));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(1, 0) - referenceBlock2.select<2, 2, 16, 8>(1, 0));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(1, 1) - referenceBlock2.select<2, 2, 16, 8>(1, 1));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(1, 2) - referenceBlock2.select<2, 2, 16, 8>(1, 2));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(1, 3) - referenceBlock2.select<2, 2, 16, 8>(1, 3));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(1, 4) - referenceBlock2.select<2, 2, 16, 8>(1, 4));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(1, 5) - referenceBlock2.select<2, 2, 16, 8>(1, 5));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(1, 6) - referenceBlock2.select<2, 2, 16, 8>(1, 6));
      cost += cm_abs<ushort>(currentBlock2.select<2, 2, 16, 8>(1, 7) - referenceBlock2.select<2, 2, 16, 8>(1, 7));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(1, 0) - referenceBlock3.select<2, 2, 16, 8>(1, 0));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(1, 1) - referenceBlock3.select<2, 2, 16, 8>(1, 1));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(1, 2) - referenceBlock3.select<2, 2, 16, 8>(1, 2));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(1, 3) - referenceBlock3.select<2, 2, 16, 8>(1, 3));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(1, 4) - referenceBlock3.select<2, 2, 16, 8>(1, 4));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(1, 5) - referenceBlock3.select<2, 2, 16, 8>(1, 5));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(1, 6) - referenceBlock3.select<2, 2, 16, 8>(1, 6));
      cost += cm_abs<ushort>(currentBlock3.select<2, 2, 16, 8>(1, 7) - referenceBlock3.select<2, 2, 16, 8>(1, 7));
      best_x.merge(dx, cost < bestCost);
      best_y.merge(dy, cost < bestCost);
      bestCost = cm_min<uint>(cost, bestCost);
    }
  }
  matrix<short, 2, 32> vectorsBlock;
  vectorsBlock.select<2, 1, 16, 2>(0, 0) = best_x;
  vectorsBlock.select<2, 1, 16, 2>(0, 1) = best_y;
  write(vectors2d, originX * 4u, originY, vectorsBlock);
  write(costs2d, originX * 4u, originY, bestCost);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void block_match_edge(int row, SurfaceIndex current, SurfaceIndex reference, SurfaceIndex vectors,
                                    SurfaceIndex costs, int width, int height, int globalSizeX, int globalSizeY) {
  int originX = cm_group_id(0) * 16;
  int sum = cm_group_id(1) * 2 + row;
  bool condition = sum < globalSizeY;
  if (!(originX < globalSizeX && condition)) return;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position = originX + lanes;
  vector<ushort, 16> active = (position < globalSizeX) & (ushort)condition;
  vector<int, 16> blockX = position * 8;
  uint blockY = sum * 8u;
  vector<uint, 16> bestCost = -1;
  vector<ushort, 16> best_x = 0;
  vector<ushort, 16> best_y = 0;
  for (int dy = -3; dy <= 3; ++dy) {
    for (int dx = -3; dx <= 3; ++dx) {
      vector<int, 16> x = blockX + dx;
      int y = blockY + dy;
      vector<ushort, 16> widthIsBelow = x + 8 > width;
      bool heightIsBelow = (int)(y + 8u) > height;
      if ((active & ((x >= 0) & (ushort)(y >= 0) & (widthIsBelow == 0) & (ushort)!heightIsBelow)).any()) {
        vector<ushort, 16> taken = (x < 0) | (ushort)(y < 0) | widthIsBelow | (ushort)heightIsBelow;
        vector<uint, 16> cost = 0;
        for (int row2 = 0; row2 < 8; ++row2) {
          for (int column = 0; column < 8; ++column) {
            vector<uchar, 16> currentValue = gather<uchar, 16>(current, (blockY + row2) * width + blockX + column);
            cost += cm_abs<ushort>(currentValue - gather<uchar, 16>(reference, (y + (uint)row2) * width + x + column));
          }
        }
        vector<uint, 16> bestCost2 = cm_min<uint>(cost, bestCost);
        vector<ushort, 16> best_x2 = choose<ushort, 16>(cost < bestCost, dx, best_x);
        vector<ushort, 16> best_y2 = choose<ushort, 16>(cost < bestCost, dy, best_y);
        bestCost.merge(bestCost2, taken == 0);
        best_x.merge(best_x2, taken == 0);
        best_y.merge(best_y2, taken == 0);
      }
    }
  }
  uint product = sum * (uint)globalSizeX;
  vector<uint, 16> blockLanes = product + position;
  scatterIf<int, 16>(active, vectors, blockLanes * 4, vector<int, 16>(best_x) | (vector<int, 16>(best_y) << 16));
  uint block = product + originX;
  writeFirst<uint, 16>(globalSizeX - originX, costs, block * 4, bestCost);
}

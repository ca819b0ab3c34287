// block_match: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel block_match unit=16,1,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param current     buffer arg=0
//   param reference   buffer arg=1
//   param vectors     buffer arg=2
//   param costs       buffer arg=3
//   param width       value arg=4
//   param height      value arg=5
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// From the source. Sizes, and what was computed from these, do not follow a change.
#define RANGE 3
#define BLOCK 8

inline _GENX_ void block_match_edge(SurfaceIndex current, SurfaceIndex reference, SurfaceIndex vectors,
                                    SurfaceIndex costs, int width, int height, int globalSizeX);

// Full-search motion estimation. A work-item finds the best vector of one block.
extern "C" _GENX_MAIN_ void block_match(SurfaceIndex current [[type("buffer_t")]],
                                        SurfaceIndex reference [[type("buffer_t")]],
                                        SurfaceIndex vectors [[type("buffer_t")]],
                                        SurfaceIndex costs [[type("buffer_t")]], int width, int height,
                                        int globalSizeX) {
  int originX = cm_group_id(0) * 16;
  long long product = originX * 8LL;
  int unitY = cm_group_id(1);
  uint block = unitY * (uint)globalSizeX + originX;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX && product >= 3LL && product + 131LL <= width;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = ((block * 4) & 15) == 0;
  if (!(interior && blocksFit)) {
    block_match_edge(current, reference, vectors, costs, width, height, globalSizeX);
    return;
  }
  uint blockY = unitY * 8u;
  vector<uint, 16> bestCost = -1;
  vector<short, 16> best_x = 0;
  vector<short, 16> best_y = 0;
  for (int dy = -3; dy <= RANGE; ++dy) {
    for (int dx = -3; dx <= RANGE; ++dx) {
      int y = blockY + dy;
      if (y >= 0 && (int)(y + (uint)BLOCK) <= height) {
        uint blockX = originX * 8u;
        matrix<uchar, 8, 128> currentBlock = readUnalignedBlock<uchar, 8, 128>(current, blockY * width + blockX, width);
        uint x = blockX + dx;
        matrix<uchar, 8, 128> referenceBlock = readUnalignedBlock<uchar, 8, 128>(reference, y * (uint)width + x, width);
        vector<short, 16> difference =
            currentBlock.select<1, 1, 16, 8>(0, 0) - referenceBlock.select<1, 1, 16, 8>(0, 0);
        vector<short, 16> costDifference =
            currentBlock.select<1, 1, 16, 8>(0, 1) - referenceBlock.select<1, 1, 16, 8>(0, 1);
        vector<ushort, 16> cost = cm_abs<ushort>(difference) + cm_abs<ushort>(costDifference);
#pragma unroll
        for (int n = 2; n < 8; ++n) {
          difference = currentBlock.select<1, 1, 16, 8>(0, n) - referenceBlock.select<1, 1, 16, 8>(0, n);
          cost += cm_abs<ushort>(difference);
        }
#pragma unroll
        for (int n = 1; n < 8; ++n) {
#pragma unroll
          for (int k = 0; k < 8; ++k) {
            difference = currentBlock.select<1, 1, 16, 8>(n, k) - referenceBlock.select<1, 1, 16, 8>(n, k);
            cost += cm_abs<ushort>(difference);
          }
        }
        best_x.merge(dx, cost < bestCost);
        best_y.merge(dy, cost < bestCost);
        bestCost = cm_min<uint>(cost, bestCost);
      }
    }
  }
  vector<short, 32> vectorsBlock;
  vectorsBlock.select<16, 2>(0) = best_x;
  vectorsBlock.select<16, 2>(1) = best_y;
  write(vectors, block * 4, vectorsBlock);
  write(costs, block * 4, bestCost);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void block_match_edge(SurfaceIndex current, SurfaceIndex reference, SurfaceIndex vectors,
                                    SurfaceIndex costs, int width, int height, int globalSizeX) {
  int originX = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> idX = originX + lanes;
  vector<ushort, 16> inRangeX = idX < globalSizeX;
  vector<int, 16> blockX = idX * 8;
  int unitY = cm_group_id(1);
  uint blockY = unitY * 8u;
  vector<uint, 16> bestCost = -1;
  vector<ushort, 16> best_x = 0;
  vector<ushort, 16> best_y = 0;
  for (int dy = -3; dy <= RANGE; ++dy) {
    for (int dx = -3; dx <= RANGE; ++dx) {
      vector<int, 16> x = blockX + dx;
      int y = blockY + dy;
      vector<ushort, 16> widthIsBelow = x + BLOCK > width;
      bool heightIsBelow = (int)(y + (uint)BLOCK) > height;
      if ((inRangeX & ((x >= 0) & (ushort)(y >= 0) & (widthIsBelow == 0) & (ushort)!heightIsBelow)).any()) {
        vector<ushort, 16> active = (x < 0) | (ushort)(y < 0) | widthIsBelow | (ushort)heightIsBelow;
        vector<uint, 16> currentOffsets = blockY * width + blockX;
        vector<uint, 16> currentValue = gather<uint, 16>(current, currentOffsets);
        vector<uint, 16> referenceOffsets = y * (uint)width + x;
        vector<uint, 16> referenceValue = gather<uint, 16>(reference, referenceOffsets);
        vector<short, 16> difference = vector<uchar, 16>(currentValue) - vector<uchar, 16>(referenceValue);
        vector<short, 16> costDifference =
            vector<uchar, 16>(currentValue >> 8) - vector<uchar, 16>(referenceValue >> 8);
        vector<ushort, 16> cost = cm_abs<ushort>(difference) + cm_abs<ushort>(costDifference);
        difference = vector<uchar, 16>(currentValue >> 16) - vector<uchar, 16>(referenceValue >> 16);
        cost += cm_abs<ushort>(difference);
        difference = vector<uchar, 16>(currentValue >> 24) - vector<uchar, 16>(referenceValue >> 24);
        cost += cm_abs<ushort>(difference);
        currentValue = gather<uint, 16>(current, currentOffsets + 4);
        referenceValue = gather<uint, 16>(reference, referenceOffsets + 4);
        difference = vector<uchar, 16>(currentValue) - vector<uchar, 16>(referenceValue);
        cost += cm_abs<ushort>(difference);
        difference = vector<uchar, 16>(currentValue >> 8) - vector<uchar, 16>(referenceValue >> 8);
        cost += cm_abs<ushort>(difference);
        difference = vector<uchar, 16>(currentValue >> 16) - vector<uchar, 16>(referenceValue >> 16);
        cost += cm_abs<ushort>(difference);
        difference = vector<uchar, 16>(currentValue >> 24) - vector<uchar, 16>(referenceValue >> 24);
        cost += cm_abs<ushort>(difference);
#pragma unroll
        for (int n = 1; n < 8; ++n) {
          currentOffsets = (blockY + n) * width + blockX;
          currentValue = gather<uint, 16>(current, currentOffsets);
          referenceOffsets = (y + (uint)n) * width + x;
          referenceValue = gather<uint, 16>(reference, referenceOffsets);
          difference = vector<uchar, 16>(currentValue) - vector<uchar, 16>(referenceValue);
          cost += cm_abs<ushort>(difference);
          difference = vector<uchar, 16>(currentValue >> 8) - vector<uchar, 16>(referenceValue >> 8);
          cost += cm_abs<ushort>(difference);
          difference = vector<uchar, 16>(currentValue >> 16) - vector<uchar, 16>(referenceValue >> 16);
          cost += cm_abs<ushort>(difference);
          difference = vector<uchar, 16>(currentValue >> 24) - vector<uchar, 16>(referenceValue >> 24);
          cost += cm_abs<ushort>(difference);
          currentValue = gather<uint, 16>(current, currentOffsets + 4);
          referenceValue = gather<uint, 16>(reference, referenceOffsets + 4);
          difference = vector<uchar, 16>(currentValue) - vector<uchar, 16>(referenceValue);
          cost += cm_abs<ushort>(difference);
          difference = vector<uchar, 16>(currentValue >> 8) - vector<uchar, 16>(referenceValue >> 8);
          cost += cm_abs<ushort>(difference);
          difference = vector<uchar, 16>(currentValue >> 16) - vector<uchar, 16>(referenceValue >> 16);
          cost += cm_abs<ushort>(difference);
          difference = vector<uchar, 16>(currentValue >> 24) - vector<uchar, 16>(referenceValue >> 24);
          cost += cm_abs<ushort>(difference);
        }
        vector<uint, 16> bestCostClamped = cm_min<uint>(cost, bestCost);
        vector<ushort, 16> best_xChoice = choose<ushort, 16>(cost < bestCost, dx, best_x);
        vector<ushort, 16> best_yChoice = choose<ushort, 16>(cost < bestCost, dy, best_y);
        bestCost.merge(bestCostClamped, active == 0);
        best_x.merge(best_xChoice, active == 0);
        best_y.merge(best_yChoice, active == 0);
      }
    }
  }
  uint originY = unitY * (uint)globalSizeX;
  vector<uint, 16> blockLanes = originY + idX;
  scatterIf<int, 16>(inRangeX, vectors, blockLanes * 4, vector<int, 16>(best_x) | (vector<int, 16>(best_y) << 16));
  uint block = originY + originX;
  writeFirst<uint, 16>(globalSizeX - originX, costs, block * 4, bestCost);
}

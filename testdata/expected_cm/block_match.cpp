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

const int kLanes_[128] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25,
                          26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48,
                          49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71,
                          72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94,
                          95, 96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114,
                          115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127};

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
  for (int dy = -3; dy <= 3; ++dy) {
    for (int dx = -3; dx <= 3; ++dx) {
      int y = blockY + dy;
      if (y >= 0 && (int)(y + 8u) <= height) {
        uint blockX = originX * 8u;
        matrix<uchar, 8, 128> currentBlock = readUnalignedBlock<uchar, 8, 128>(current, blockY * width + blockX, width);
        uint x = blockX + dx;
        matrix<uchar, 8, 128> referenceBlock = readUnalignedBlock<uchar, 8, 128>(reference, y * (uint)width + x, width);
        vector<ushort, 16> cost = cm_abs<ushort>(
            currentBlock.select<1, 1, 16, 8>(0, 0) - referenceBlock.select<1, 1, 16, 8>(0, 0)) +
                                  cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 1) -
                                                 referenceBlock.select<1, 1, 16, 8>(0, 1));
        cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 2) - referenceBlock.select<1, 1, 16, 8>(0, 2));
        cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 3) - referenceBlock.select<1, 1, 16, 8>(0, 3));
        cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 4) - referenceBlock.select<1, 1, 16, 8>(0, 4));
        cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 5) - referenceBlock.select<1, 1, 16, 8>(0, 5));
        cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 6) - referenceBlock.select<1, 1, 16, 8>(0, 6));
        cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 7) - referenceBlock.select<1, 1, 16, 8>(0, 7));
#pragma unroll
        for (int n = 1; n < 8; ++n) {
#pragma unroll
          for (int k = 0; k < 8; ++k) {
            cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(n, k) - referenceBlock.select<1, 1, 16, 8>(n, k));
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
  if (originX >= globalSizeX) return;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position = originX + lanes;
  vector<ushort, 16> mask = position < globalSizeX;
  vector<int, 16> blockXLanes = position * 8;
  int unitY = cm_group_id(1);
  uint blockY = unitY * 8u;
  vector<uint, 16> bestCost = -1;
  vector<short, 16> best_x = 0;
  vector<short, 16> best_y = 0;
  for (int dy = -3; dy <= 3; ++dy) {
    for (int dx = -3; dx <= 3; ++dx) {
      vector<int, 16> xLanes = blockXLanes + dx;
      int y = blockY + dy;
      vector<ushort, 16> widthIsBelow = xLanes + 8 > width;
      bool heightIsBelow = (int)(y + 8u) > height;
      if ((mask & ((xLanes >= 0) & (ushort)(y >= 0) & (widthIsBelow == 0) & (ushort)!heightIsBelow)).any()) {
        vector<ushort, 16> active = (xLanes < 0) | (ushort)(y < 0) | widthIsBelow | (ushort)heightIsBelow;
        uint blockX = originX * 8u;
        vector<int, 128> elements(kLanes_);
        vector<uchar, 128> currentValue = gather<uchar, 128>(current, blockY * width + blockX + elements);
        uint x = blockX + dx;
        vector<uchar, 128> referenceValue = gather<uchar, 128>(reference, y * (uint)width + x + elements);
        vector<ushort, 16> cost = cm_abs<ushort>(currentValue.select<16, 8>(0) - referenceValue.select<16, 8>(0)) +
                                  cm_abs<ushort>(currentValue.select<16, 8>(1) - referenceValue.select<16, 8>(1));
        cost += cm_abs<ushort>(currentValue.select<16, 8>(2) - referenceValue.select<16, 8>(2));
        cost += cm_abs<ushort>(currentValue.select<16, 8>(3) - referenceValue.select<16, 8>(3));
        cost += cm_abs<ushort>(currentValue.select<16, 8>(4) - referenceValue.select<16, 8>(4));
        cost += cm_abs<ushort>(currentValue.select<16, 8>(5) - referenceValue.select<16, 8>(5));
        cost += cm_abs<ushort>(currentValue.select<16, 8>(6) - referenceValue.select<16, 8>(6));
        cost += cm_abs<ushort>(currentValue.select<16, 8>(7) - referenceValue.select<16, 8>(7));
#pragma unroll
        for (int n = 1; n < 8; ++n) {
          currentValue = gather<uchar, 128>(current, (blockY + n) * width + blockX + elements);
          referenceValue = gather<uchar, 128>(reference, (y + (uint)n) * width + x + elements);
#pragma unroll
          for (int k = 0; k < 8; ++k) {
            cost += cm_abs<ushort>(currentValue.select<16, 8>(k) - referenceValue.select<16, 8>(k));
          }
        }
        vector<uint, 16> bestCost2 = cm_min<uint>(cost, bestCost);
        vector<short, 16> best_x2 = choose<short, 16>(cost < bestCost, dx, best_x);
        vector<short, 16> best_y2 = choose<short, 16>(cost < bestCost, dy, best_y);
        bestCost.merge(bestCost2, active == 0);
        best_x.merge(best_x2, active == 0);
        best_y.merge(best_y2, active == 0);
      }
    }
  }
  vector<short, 32> vectorsBlock;
  vectorsBlock.select<16, 2>(0) = best_x;
  vectorsBlock.select<16, 2>(1) = best_y;
  uint block = unitY * (uint)globalSizeX + originX;
  int difference = globalSizeX - originX;
  writeFirst<short, 16, 2>(difference, vectors, block * 4, vectorsBlock);
  writeFirst<uint, 16>(difference, costs, block * 4, bestCost);
}

// heat_3d: each thread runs a tile of 32 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel heat_3d unit=32,4,1 threads=1 slm=0 args=5
//   assume global-offset=none sizes=small
//   param before      buffer arg=0
//   param after       buffer arg=1
//   param nx          value arg=2
//   param ny          value arg=3
//   param rate        value arg=4
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void heat_3d_edge(int row, SurfaceIndex before, SurfaceIndex after, int nx, int ny, float rate,
                                int globalSizeX, int globalSizeY);

// One explicit step of heat diffusion. The host launches over the inner cells with a global offset of one.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void heat_3d(
    SurfaceIndex before [[type("buffer_t")]], SurfaceIndex after [[type("buffer_t")]], int nx, int ny, float rate,
    int globalSizeX, int globalSizeY) {
  int originX = cm_group_id(0) * 32;
  int originY = cm_group_id(1) * 4;
  int unitZ = cm_group_id(2);
  uint sum = (unitZ * (uint)ny + originY) * nx + originX;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 32 <= globalSizeX && originY + 4 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = ((sum * 4) & 15) == 0 && ((nx * 4u) & 15) == 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) heat_3d_edge(row, before, after, nx, ny, rate, globalSizeX, globalSizeY);
    return;
  }
  matrix<float, 5, 34> beforeBlock = readBlock<float, 5, 34>(before, (sum - 1) * 4, nx * 4u);
  matrix<float, 4, 32> beforeForNeighbours = readBlock<float, 4, 32>(before, (sum - nx) * 4, nx * 4u);
  uint beforeOffset = nx * (uint)ny;
  matrix<float, 4, 32> beforeBlock2 = readBlock<float, 4, 32>(before, (sum - beforeOffset) * 4, nx * 4u);
  matrix<float, 4, 32> beforeBlock3 = readBlock<float, 4, 32>(before, (sum + beforeOffset) * 4, nx * 4u);
  matrix<float, 4, 32> neighbours = beforeBlock.select<4, 1, 32, 1>(0, 0) + beforeBlock.select<4, 1, 32, 1>(0, 2) +
                                    beforeForNeighbours + beforeBlock.select<4, 1, 32, 1>(1, 1) + beforeBlock2 +
                                    beforeBlock3;
  writeBlock<float, 4, 32>(
      after, sum * 4, nx * 4u,
      beforeBlock.select<4, 1, 32, 1>(0, 1) + rate * (neighbours + beforeBlock.select<4, 1, 32, 1>(0, 1) * -6.0f));
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void heat_3d_edge(int row, SurfaceIndex before, SurfaceIndex after, int nx, int ny, float rate,
                                int globalSizeX, int globalSizeY) {
  int unitX = cm_group_id(0);
  int sum = cm_group_id(1) * 4 + row;
  if (sum >= globalSizeY) return;
  int originX = unitX * 32;
  int unitZ = cm_group_id(2);
  uint beforeOffset = (unitZ * (uint)ny + sum) * nx + originX;
  vector<float, 32> beforeBlock;
  read(DWALIGNED(before), (beforeOffset - 1) * 4, beforeBlock);
  vector<float, 32> beforeForNeighbours;
  read(DWALIGNED(before), (beforeOffset + 1) * 4, beforeForNeighbours);
  vector<float, 32> beforeBlock2;
  read(DWALIGNED(before), (beforeOffset - nx) * 4, beforeBlock2);
  vector<float, 32> beforeBlock3;
  read(DWALIGNED(before), (beforeOffset + nx) * 4, beforeBlock3);
  uint beforeOffsetForNeighbours = nx * (uint)ny;
  vector<float, 32> beforeBlock4;
  read(DWALIGNED(before), (beforeOffset - beforeOffsetForNeighbours) * 4, beforeBlock4);
  vector<float, 32> beforeBlock5;
  read(DWALIGNED(before), (beforeOffset + beforeOffsetForNeighbours) * 4, beforeBlock5);
  vector<float, 32> neighbours =
      beforeBlock + beforeForNeighbours + beforeBlock2 + beforeBlock3 + beforeBlock4 + beforeBlock5;
  read(DWALIGNED(before), beforeOffset * 4, beforeBlock);
  writeFirst<float, 32>(globalSizeX - originX, after, beforeOffset * 4,
                        beforeBlock + rate * (neighbours + beforeBlock * -6.0f));
}

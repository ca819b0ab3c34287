// heat_3d: each thread runs a tile of 16 x 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel heat_3d unit=16,16,1 threads=1 slm=0 args=5
//   assume global-offset=none sizes=small
//   param before      buffer arg=0
//   param before2d    view arg=0 pitch=4*arg2
//   param beforeRows  view-rows view=before2d
//   param after       buffer arg=1
//   param after2d     view arg=1 pitch=4*arg2
//   param afterRows   view-rows view=after2d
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
    SurfaceIndex before [[type("buffer_t")]], SurfaceIndex before2d [[type("image2d_media_block_t")]], int beforeRows,
    SurfaceIndex after [[type("buffer_t")]], SurfaceIndex after2d [[type("image2d_media_block_t")]], int afterRows,
    int nx, int ny, float rate, int globalSizeX, int globalSizeY) {
  int originX = cm_group_id(0) * 16;
  int originY = cm_group_id(1) * 16;
  int unitZ = cm_group_id(2);
  uint originZ = unitZ * (uint)ny;
  uint sum = originZ + originY;
  uint difference = sum - ny;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX && originY + 16 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = originX + 16 <= nx && (int)(sum + 15) <= beforeRows && (int)(difference + 16) <= beforeRows &&
                   (int)(ny + originZ + originY + 16) <= beforeRows && (int)(sum + 16) <= afterRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 16; ++row) heat_3d_edge(row, before, after, nx, ny, rate, globalSizeX, globalSizeY);
    return;
  }
  matrix<float, 17, 18> beforeBlock = readBlock<float, 17, 18>(before, (sum * nx + originX - 1) * 4, nx * 4u);
  matrix<float, 16, 16> beforeForNeighbours = readTile<float, 16, 16>(before2d, originX * 4u, sum - 1);
  matrix<float, 16, 16> beforeBlock2 = readTile<float, 16, 16>(before2d, originX * 4u, difference);
  matrix<float, 16, 16> beforeBlock3 = readTile<float, 16, 16>(before2d, originX * 4u, ny + sum);
  matrix<float, 16, 16> neighbours = beforeBlock.select<16, 1, 16, 1>(0, 0) + beforeBlock.select<16, 1, 16, 1>(0, 2) +
                                     beforeForNeighbours + beforeBlock.select<16, 1, 16, 1>(1, 1) + beforeBlock2 +
                                     beforeBlock3;
  writeTile<float, 16, 16>(
      after2d, originX * 4u, sum,
      beforeBlock.select<16, 1, 16, 1>(0, 1) + rate * (neighbours + beforeBlock.select<16, 1, 16, 1>(0, 1) * -6.0f));
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void heat_3d_edge(int row, SurfaceIndex before, SurfaceIndex after, int nx, int ny, float rate,
                                int globalSizeX, int globalSizeY) {
  int unitX = cm_group_id(0);
  int sum = cm_group_id(1) * 16 + row;
  if (sum >= globalSizeY) return;
  int originX = unitX * 16;
  int unitZ = cm_group_id(2);
  uint beforeOffset = (unitZ * (uint)ny + sum) * nx + originX;
  vector<float, 16> beforeBlock;
  read(DWALIGNED(before), (beforeOffset - 1) * 4, beforeBlock);
  vector<float, 16> beforeForNeighbours;
  read(DWALIGNED(before), (beforeOffset + 1) * 4, beforeForNeighbours);
  vector<float, 16> beforeBlock2;
  read(DWALIGNED(before), (beforeOffset - nx) * 4, beforeBlock2);
  vector<float, 16> beforeBlock3;
  read(DWALIGNED(before), (beforeOffset + nx) * 4, beforeBlock3);
  uint beforeOffsetForNeighbours = nx * (uint)ny;
  vector<float, 16> beforeBlock4;
  read(DWALIGNED(before), (beforeOffset - beforeOffsetForNeighbours) * 4, beforeBlock4);
  vector<float, 16> beforeBlock5;
  read(DWALIGNED(before), (beforeOffset + beforeOffsetForNeighbours) * 4, beforeBlock5);
  vector<float, 16> neighbours =
      beforeBlock + beforeForNeighbours + beforeBlock2 + beforeBlock3 + beforeBlock4 + beforeBlock5;
  read(DWALIGNED(before), beforeOffset * 4, beforeBlock);
  writeFirst<float, 16>(globalSizeX - originX, after, beforeOffset * 4,
                        beforeBlock + rate * (neighbours + beforeBlock * -6.0f));
}

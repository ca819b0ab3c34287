// gemm_tiled: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 4 per work-group.
// cl2cm contract 2
//   kernel gemm_tiled unit=16,16,1 threads=4 slm=2048 args=6
//   assume local-size=16,16,1 global-offset=none sizes=small
//   param a     buffer arg=0
//   param a2d   view arg=0 pitch=4*arg5
//   param aRows view-rows view=a2d
//   param b     buffer arg=1
//   param b2d   view arg=1 pitch=4*arg4
//   param bRows view-rows view=b2d
//   param c     buffer arg=2
//   param c2d   view arg=2 pitch=4*arg4
//   param cRows view-rows view=c2d
//   param m     value arg=3
//   param n     value arg=4
//   param k     value arg=5
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// From the source. Sizes, and what was computed from these, do not follow a change.
#define TILE 16

// C = A * B, for row-major matrices of m x k and k x n. A group shares one tile of each in local memory.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void gemm_tiled(
    SurfaceIndex a [[type("buffer_t")]], SurfaceIndex a2d [[type("image2d_media_block_t")]], int aRows,
    SurfaceIndex b [[type("buffer_t")]], SurfaceIndex b2d [[type("image2d_media_block_t")]], int bRows,
    SurfaceIndex c [[type("buffer_t")]], SurfaceIndex c2d [[type("image2d_media_block_t")]], int cRows, int m, int n,
    int k) {
  cm_slm_init(2048);
  uint tileA = cm_slm_alloc(2048);
  uint tileB = tileA + 1024;
  int thread = cm_local_id(0);
  int ly = thread * 4;
  vector<int, 4> rows(kLanes);
  vector<int, 4> lyLanes = ly + rows;
  int column = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> columnLanes = column + lanes;
  int row = cm_group_id(1) * 16 + ly;
  vector<int, 4> rowLanes = row + rows;
  matrix<float, 4, 16> sum = 0.0f;
  for (int base = 0; base < k; base += TILE) {
    vector<ushort, 4> rowBelowM = rowLanes < m;
    vector<ushort, 16> belowK = base + lanes < k;
    matrix<float, 4, 16> aBlock = readWindow<float, 4, 16>(a, a2d, aRows, k * 4u, base * 4u, row);
    writeLocalBlock<float, 64>(
        tileA, thread * 256,
        choose<float, 64>(rowBelowM.replicate<4, 1, 16, 0>(0) & belowK.replicate<4>(), aBlock, 0.0f));
    vector<ushort, 4> reachesTileB = base + lyLanes < k;
    vector<ushort, 16> columnBelowN = columnLanes < n;
    matrix<float, 4, 16> bBlock = readWindow<float, 4, 16>(b, b2d, bRows, n * 4u, column * 4u, base + (uint)ly);
    writeLocalBlock<float, 64>(
        tileB, thread * 256,
        choose<float, 64>(reachesTileB.replicate<4, 1, 16, 0>(0) & columnBelowN.replicate<4>(), bBlock, 0.0f));
    localBarrier();
    matrix<float, 4, 16> tileABlock = readLocalBlock<float, 64>(tileA, thread * 256);
    vector<float, 16> tileBBlock;
#pragma unroll
    for (int j = 0; j < 16; ++j) {
      tileBBlock = readLocalBlock<float, 16>(tileB, j * 64);
      sum += tileABlock.replicate<4, 16, 16, 0>(0, j) * tileBBlock.replicate<4>();
    }
    localBarrier();
  }
  writeWindow<float, 4, 16>(cm_max<int>(n, 0) - column, cm_max<int>(m, 0) - row, c, c2d, cRows, n * 4u, column * 4u,
                            row, sum);
}

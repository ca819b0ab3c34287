// gemm_tiled: each thread runs a tile of 16 x 2 work-items. Thread space: one group of 8 per work-group.
// cl2cm contract 2
//   kernel gemm_tiled unit=16,16,1 threads=8 slm=2048 args=6
//   assume local-size=16,16,1 global-offset=none sizes=small
//   param a buffer arg=0
//   param b buffer arg=1
//   param c buffer arg=2
//   param m value arg=3
//   param n value arg=4
//   param k value arg=5
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// C = A * B, for row-major matrices of m x k and k x n. A group shares one tile of each in local memory.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void gemm_tiled(
    SurfaceIndex a [[type("buffer_t")]], SurfaceIndex b [[type("buffer_t")]], SurfaceIndex c [[type("buffer_t")]],
    int m, int n, int k) {
  cm_slm_init(2048);
  uint tileA = cm_slm_alloc(2048);
  uint tileB = tileA + 1024;
  int thread = cm_local_id(0);
  int ly = thread * 2;
  vector<int, 2> rows(kLanes);
  vector<int, 2> lyLanes = ly + rows;
  int column = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> columnLanes = column + lanes;
  int row = cm_group_id(1) * 16 + ly;
  vector<int, 2> rowLanes = row + rows;
  matrix<float, 2, 16> sum = 0.0f;
  for (int base = 0; base < k; base += 16) {
    vector<ushort, 2> rowBelowM = rowLanes < m;
    vector<ushort, 16> belowK = base + lanes < k;
    matrix<float, 2, 16> aBlock = readPartialBlock<float, 2, 16>(a, (row * (uint)k + base) * 4, k * 4u);
    writeLocalBlock<float, 32>(
        tileA, thread * 128,
        choose<float, 32>(rowBelowM.replicate<2, 1, 16, 0>(0) & belowK.replicate<2>(), aBlock, 0.0f));
    vector<ushort, 2> reachesTileB = base + lyLanes < k;
    vector<ushort, 16> columnBelowN = columnLanes < n;
    matrix<float, 2, 16> bBlock = readPartialBlock<float, 2, 16>(b, ((base + (uint)ly) * n + column) * 4, n * 4u);
    writeLocalBlock<float, 32>(
        tileB, thread * 128,
        choose<float, 32>(reachesTileB.replicate<2, 1, 16, 0>(0) & columnBelowN.replicate<2>(), bBlock, 0.0f));
    localBarrier();
    matrix<float, 2, 16> tileABlock = readLocalBlock<float, 32>(tileA, thread * 128);
    vector<float, 16> tileBBlock;
#pragma unroll
    for (int j = 0; j < 16; ++j) {
      tileBBlock = readLocalBlock<float, 16>(tileB, j * 64);
      sum += tileABlock.replicate<2, 16, 16, 0>(0, j) * tileBBlock.replicate<2>();
    }
    localBarrier();
  }
  vector<ushort, 2> rowBelowM = rowLanes < m;
  vector<ushort, 16> columnBelowN = columnLanes < n;
  writePartialBlock<float, 2, 16>(rowBelowM.replicate<2, 1, 16, 0>(0) & columnBelowN.replicate<2>(), c,
                                  (row * (uint)n + column) * 4, n * 4u, sum);
}

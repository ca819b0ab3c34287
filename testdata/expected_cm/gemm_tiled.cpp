// gemm_tiled: each thread runs a tile of 16 x 2 work-items. Thread space: one group of 8 per work-group.
// cl2cm contract 2
//   kernel gemm_tiled unit=16,16,1 threads=8 slm=2048 args=6
//   assume local-size=16,16,1 global-offset=none sizes=small
//   param a     buffer arg=0
//   param b     buffer arg=1
//   param c     buffer arg=2
//   param c2d   view arg=2 pitch=4*arg4
//   param cRows view-rows view=c2d
//   param m     value arg=3
//   param n     value arg=4
//   param k     value arg=5
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

const int kPattern[16] = {0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60};

inline _GENX_ void gemm_tiled_edge(SurfaceIndex a, SurfaceIndex b, SurfaceIndex c, int m, int n, int k, uint tileA,
                                   uint tileB);

// C = A * B, for row-major matrices of m x k and k x n. A group shares one tile of each in local memory.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void gemm_tiled(
    SurfaceIndex a [[type("buffer_t")]], SurfaceIndex b [[type("buffer_t")]], SurfaceIndex c [[type("buffer_t")]],
    SurfaceIndex c2d [[type("image2d_media_block_t")]], int cRows, int m, int n, int k) {
  cm_slm_init(2048);
  uint tileA = cm_slm_alloc(2048);
  uint tileB = tileA + 1024;
  int thread = cm_local_id(0);
  int ly = thread * 2;
  int row = cm_group_id(1) * 16 + ly;
  int column = cm_group_id(0) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = row + 2 <= m && column + 16 <= n;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = row + 2 <= cRows;
  if (!(interior && blocksFit)) {
    gemm_tiled_edge(a, b, c, m, n, k, tileA, tileB);
    return;
  }
  vector<int, 2> rows(kLanes);
  vector<int, 2> lyLanes = ly + rows;
  matrix<float, 2, 16> sum = 0.0f;
  for (int base = 0; base < k; base += 16) {
    vector<int, 16> lanes(kLanes);
    vector<ushort, 16> kIsHigh = base + lanes < k;
    matrix<float, 2, 16> aBlock = readPartialBlock<float, 2, 16>(a, (row * (uint)k + base) * 4, k * 4u);
    aBlock.merge(0.0f, kIsHigh.replicate<2>() == 0);
    writeLocalBlock<float, 32>(tileA, thread * 128, aBlock);
    vector<ushort, 2> reachesTileB = base + lyLanes < k;
    matrix<float, 2, 16> bBlock = readPartialBlock<float, 2, 16>(b, ((base + (uint)ly) * n + column) * 4, n * 4u);
    bBlock.merge(0.0f, reachesTileB.replicate<2, 1, 16, 0>(0) == 0);
    writeLocalBlock<float, 32>(tileB, thread * 128, bBlock);
    localBarrier();
    matrix<float, 2, 16> tileABlock = readLocalBlock<float, 32>(tileA, thread * 128);
#pragma unroll
    for (int j = 0; j < 16; ++j) {
      vector<float, 16> tileBBlock = readLocalBlock<float, 16>(tileB, j * 64);
      sum += tileABlock.replicate<2, 16, 16, 0>(0, j) * tileBBlock.replicate<2>();
    }
    localBarrier();
  }
  write(c2d, column * 4u, row, sum);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void gemm_tiled_edge(SurfaceIndex a, SurfaceIndex b, SurfaceIndex c, int m, int n, int k, uint tileA,
                                   uint tileB) {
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
    vector<ushort, 16> kIsHigh = base + lanes < k;
    vector<uint, 2> aOffsets = (row * (uint)k + base) * 4 + k * 4u * rows;
    vector<int, 16> pattern(kPattern);
    matrix<float, 2, 16> tileABlock;
    tileABlock.merge(gather<float, 32>(a, aOffsets.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>()), 0.0f,
                     rowBelowM.replicate<2, 1, 16, 0>(0) & kIsHigh.replicate<2>());
    writeLocalBlock<float, 32>(tileA, thread * 128, tileABlock);
    vector<ushort, 2> reachesTileB = base + lyLanes < k;
    vector<ushort, 16> columnBelowN = columnLanes < n;
    vector<uint, 2> bOffsets = ((base + (uint)ly) * n + column) * 4 + n * 4u * rows;
    matrix<float, 2, 16> tileBBlock;
    tileBBlock.merge(gather<float, 32>(b, bOffsets.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>()), 0.0f,
                     reachesTileB.replicate<2, 1, 16, 0>(0) & columnBelowN.replicate<2>());
    writeLocalBlock<float, 32>(tileB, thread * 128, tileBBlock);
    localBarrier();
    matrix<float, 2, 16> tileAForSum = readLocalBlock<float, 32>(tileA, thread * 128);
#pragma unroll
    for (int j = 0; j < 16; ++j) {
      vector<float, 16> tileBForSum = readLocalBlock<float, 16>(tileB, j * 64);
      sum += tileAForSum.replicate<2, 16, 16, 0>(0, j) * tileBForSum.replicate<2>();
    }
    localBarrier();
  }
  vector<ushort, 2> rowBelowM = rowLanes < m;
  vector<ushort, 16> columnBelowN = columnLanes < n;
  vector<uint, 2> cOffsets = (row * (uint)n + column) * 4 + n * 4u * rows;
  vector<int, 16> pattern(kPattern);
  scatterIf<float, 32>(rowBelowM.replicate<2, 1, 16, 0>(0) & columnBelowN.replicate<2>(), c,
                       cOffsets.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>(), sum);
}

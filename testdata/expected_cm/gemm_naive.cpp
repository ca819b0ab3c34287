// gemm_naive: each thread runs a tile of 32 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel gemm_naive unit=32,4,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param a           buffer arg=0
//   param a2d         view arg=0 pitch=4*arg5
//   param aRows       view-rows view=a2d
//   param b           buffer arg=1
//   param c           buffer arg=2
//   param m           value arg=3
//   param n           value arg=4
//   param k           value arg=5
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void gemm_naive_edge(int row, SurfaceIndex a, SurfaceIndex b, SurfaceIndex c, int m, int n, int k,
                                   int globalSizeX, int globalSizeY);

// C = A * B, for row-major matrices of m x k and k x n.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void gemm_naive(
    SurfaceIndex a [[type("buffer_t")]], SurfaceIndex a2d [[type("image2d_media_block_t")]], int aRows,
    SurfaceIndex b [[type("buffer_t")]], SurfaceIndex c [[type("buffer_t")]], int m, int n, int k, int globalSizeX,
    int globalSizeY) {
  int column = cm_group_id(0) * 32;
  int row = cm_group_id(1) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = column + 32 <= globalSizeX && row + 4 <= globalSizeY && row + 4 <= m && column + 32 <= n;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = ((n * 4u) & 15) == 0;
  if (!(interior && blocksFit)) {
    for (int row2 = 0; row2 < 4; ++row2) gemm_naive_edge(row2, a, b, c, m, n, k, globalSizeX, globalSizeY);
    return;
  }
  matrix<float, 4, 32> sum = 0.0f;
  int i = 0;
  for (; i < k && k - (uint)i > 3; i += 4) {
    matrix<float, 4, 4> aBlock;
    if ((int)(i + 4u) <= k && row + 4 <= aRows) {
      read(a2d, i * 4u, row, aBlock);
    } else {
      aBlock = readBlock<float, 4, 4>(a, (row * (uint)k + i) * 4, k * 4u);
    }
    matrix<float, 4, 32> bBlock = readBlock<float, 4, 32>(b, (i * (uint)n + column) * 4, n * 4u);
    sum += aBlock.replicate<4, 4, 32, 0>(0, 0) * bBlock.replicate<4, 0, 32, 1>(0, 0);
    sum += aBlock.replicate<4, 4, 32, 0>(0, 1) * bBlock.replicate<4, 0, 32, 1>(1, 0);
    sum += aBlock.replicate<4, 4, 32, 0>(0, 2) * bBlock.replicate<4, 0, 32, 1>(2, 0);
    sum += aBlock.replicate<4, 4, 32, 0>(0, 3) * bBlock.replicate<4, 0, 32, 1>(3, 0);
  }
  for (; i < k; ++i) {
    vector<int, 4> rows(kLanes);
    vector<float, 4> aValue = gather<float, 4>(a, (row * (uint)k + i) * 4 + k * 4u * rows);
    vector<float, 32> bBlock;
    read(DWALIGNED(b), (i * (uint)n + column) * 4, bBlock);
    sum += aValue.replicate<4, 1, 32, 0>(0) * bBlock.replicate<4>();
  }
  writeBlock<float, 4, 32>(c, (row * (uint)n + column) * 4, n * 4u, sum);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void gemm_naive_edge(int row, SurfaceIndex a, SurfaceIndex b, SurfaceIndex c, int m, int n, int k,
                                   int globalSizeX, int globalSizeY) {
  int column = cm_group_id(0) * 32;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> columnLanes = column + lanes;
  int rowSum = cm_group_id(1) * 4 + row;
  vector<ushort, 32> active =
      (columnLanes < globalSizeX) & (ushort)(rowSum < globalSizeY) & (ushort)(rowSum < m) & (columnLanes < n);
  if (!active.any()) return;
  vector<float, 32> sum = 0.0f;
  for (int i = 0; i < k; ++i) {
    uint aOffset = rowSum * (uint)k + i;
    sum += readScalar<float>(a, aOffset * 4) * gather<float, 32>(b, (i * (uint)n + column) * 4 + lanes * 4);
  }
  scatterIf<float, 32>(active, c, (rowSum * (uint)n + column) * 4 + lanes * 4, sum);
}

// gemm_naive: each thread runs a tile of 32 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel gemm_naive unit=32,8,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param a           buffer arg=0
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

inline _GENX_ void gemm_naive_edge(int column, int row, SurfaceIndex a, SurfaceIndex b, SurfaceIndex c, int m, int n,
                                   int k, int globalSizeX, int globalSizeY);

// C = A * B, for row-major matrices of m x k and k x n.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void gemm_naive(
    SurfaceIndex a [[type("buffer_t")]], SurfaceIndex b [[type("buffer_t")]], SurfaceIndex c [[type("buffer_t")]],
    int m, int n, int k, int globalSizeX, int globalSizeY) {
  int column = cm_group_id(0) * 32;
  int row = cm_group_id(1) * 8;
  // No work-item of this thread is idle or meets an edge.
  bool interior = column + 32 <= globalSizeX && row + 8 <= globalSizeY && row + 8 <= m && column + 32 <= n;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = ((n * 4u) & 15) == 0;
  if (!(interior && blocksFit)) {
    for (int row2 = 0; row2 < 8; ++row2) {
      for (int column2 = 0; column2 < 32; column2 += 16) {
        gemm_naive_edge(column2, row2, a, b, c, m, n, k, globalSizeX, globalSizeY);
      }
    }
    return;
  }
  matrix<float, 8, 32> sum = 0.0f;
  for (int i = 0; i < k; ++i) {
    vector<int, 8> rows(kLanes);
    vector<float, 8> aValue = gather<float, 8>(a, (row * (uint)k + i) * 4 + k * 4u * rows);
    vector<float, 32> bBlock;
    read(DWALIGNED(b), (i * (uint)n + column) * 4, bBlock);
    sum += aValue.replicate<8, 1, 32, 0>(0) * bBlock.replicate<8>();
  }
  writeBlock<float, 8, 32>(c, (row * (uint)n + column) * 4, n * 4u, sum);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void gemm_naive_edge(int column, int row, SurfaceIndex a, SurfaceIndex b, SurfaceIndex c, int m, int n,
                                   int k, int globalSizeX, int globalSizeY) {
  int column2 = cm_group_id(0) * 32 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> columnLanes = column2 + lanes;
  int row2 = cm_group_id(1) * 8 + row;
  vector<ushort, 16> active =
      (columnLanes < globalSizeX) & (ushort)(row2 < globalSizeY) & (ushort)(row2 < m) & (columnLanes < n);
  if (!active.any()) return;
  vector<float, 16> sum = 0.0f;
  for (int i = 0; i < k; ++i) {
    float aValue = readScalar<float>(a, (row2 * (uint)k + i) * 4);
    sum += aValue * gather<float, 16>(b, (i * (uint)n + column2) * 4 + lanes * 4);
  }
  scatterIf<float, 16>(active, c, (row2 * (uint)n + column2) * 4 + lanes * 4, sum);
}

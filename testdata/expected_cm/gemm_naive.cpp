// gemm_naive: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel gemm_naive unit=16,4,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param a           buffer arg=0
//   param b           buffer arg=1
//   param c           buffer arg=2
//   param c2d         view arg=2 pitch=4*arg4
//   param cRows       view-rows view=c2d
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
    SurfaceIndex a [[type("buffer_t")]], SurfaceIndex b [[type("buffer_t")]], SurfaceIndex c [[type("buffer_t")]],
    SurfaceIndex c2d [[type("image2d_media_block_t")]], int cRows, int m, int n, int k, int globalSizeX,
    int globalSizeY) {
  int column = cm_group_id(0) * 16;
  int row = cm_group_id(1) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = column + 16 <= globalSizeX && row + 4 <= globalSizeY && row + 4 <= m && column + 16 <= n;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = row + 4 <= cRows;
  if (!(interior && blocksFit)) {
    for (int row2 = 0; row2 < 4; ++row2) gemm_naive_edge(row2, a, b, c, m, n, k, globalSizeX, globalSizeY);
    return;
  }
  matrix<float, 4, 16> sum = 0.0f;
  for (int i = 0; i < k; ++i) {
    vector<int, 4> rows(kLanes);
    vector<float, 4> aValue = gather<float, 4>(a, (row * (uint)k + i) * 4 + k * 4u * rows);
    vector<float, 16> bBlock;
    read(DWALIGNED(b), (i * (uint)n + column) * 4, bBlock);
    sum += aValue.replicate<4, 1, 16, 0>(0) * bBlock.replicate<4>();
  }
  write(c2d, column * 4u, row, sum);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void gemm_naive_edge(int row, SurfaceIndex a, SurfaceIndex b, SurfaceIndex c, int m, int n, int k,
                                   int globalSizeX, int globalSizeY) {
  int column = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> columnLanes = column + lanes;
  int row2 = cm_group_id(1) * 4 + row;
  vector<ushort, 16> active =
      (columnLanes < globalSizeX) & (ushort)(row2 < globalSizeY) & (ushort)(row2 < m) & (columnLanes < n);
  if (!active.any()) return;
  vector<float, 16> sum = 0.0f;
  for (int i = 0; i < k; ++i) {
    float aValue = readScalar<float>(a, (row2 * (uint)k + i) * 4);
    sum += aValue * gather<float, 16>(b, (i * (uint)n + column) * 4 + lanes * 4);
  }
  scatterIf<float, 16>(active, c, (row2 * (uint)n + column) * 4 + lanes * 4, sum);
}

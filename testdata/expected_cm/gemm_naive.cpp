// gemm_naive: each thread runs a tile of 16 x 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel gemm_naive unit=16,16,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param a           buffer arg=0
//   param a2d         view arg=0 pitch=4*arg5
//   param aRows       view-rows view=a2d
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
    SurfaceIndex a [[type("buffer_t")]], SurfaceIndex a2d [[type("image2d_media_block_t")]], int aRows,
    SurfaceIndex b [[type("buffer_t")]], SurfaceIndex c [[type("buffer_t")]],
    SurfaceIndex c2d [[type("image2d_media_block_t")]], int cRows, int m, int n, int k, int globalSizeX,
    int globalSizeY) {
  int column = cm_group_id(0) * 16;
  int row = cm_group_id(1) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = column + 16 <= globalSizeX && row + 16 <= globalSizeY && row + 16 <= m && column + 16 <= n;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = row + 16 <= cRows;
  if (!(interior && blocksFit)) {
    for (int row2 = 0; row2 < 16; ++row2) gemm_naive_edge(row2, a, b, c, m, n, k, globalSizeX, globalSizeY);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> rowLanes = row + lanes;
  matrix<float, 16, 16> sum = 0.0f;
  int i = 0;
  for (; i < k && k - (uint)i > 7; i += 8) {
    matrix<float, 16, 8> aBlock;
    if ((int)(i + 8u) <= k && row + 16 <= aRows) {
      aBlock = readTile<float, 16, 8>(a2d, i * 4u, row);
    } else {
      aBlock = readBlock<float, 16, 8>(a, (row * (uint)k + i) * 4, k * 4u);
    }
    vector<float, 16> bValue = gather<float, 16>(b, (i * (uint)n + column) * 4 + lanes * 4);
    sum += aBlock.replicate<16, 0, 16, 8>(0, 0) * bValue.replicate<16, 1, 16, 0>(0);
    int iForB;
#pragma unroll
    for (int j = 1; j < 8; ++j) {
      iForB = i + j;
      bValue = gather<float, 16>(b, (iForB * (uint)n + column) * 4 + lanes * 4);
      sum += aBlock.replicate<16, 0, 16, 8>(0, j) * bValue.replicate<16, 1, 16, 0>(0);
    }
  }
  for (; i < k; ++i) {
    vector<float, 16> aValue = gather<float, 16>(a, (rowLanes * k + i) * 4);
    vector<float, 16> bValue = gather<float, 16>(b, (i * (uint)n + column) * 4 + lanes * 4);
    sum += aValue.replicate<16>() * bValue.replicate<16, 1, 16, 0>(0);
  }
  matrix<float, 16, 16> cBlock;
#pragma unroll
  for (int j = 0; j < 16; ++j) cBlock.row(j) = sum.column(j);
  writeTile<float, 16, 16>(c2d, column * 4u, row, cBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void gemm_naive_edge(int row, SurfaceIndex a, SurfaceIndex b, SurfaceIndex c, int m, int n, int k,
                                   int globalSizeX, int globalSizeY) {
  int column = cm_group_id(0) * 16 + row;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> rowLanes = cm_group_id(1) * 16 + lanes;
  vector<ushort, 16> active =
      (ushort)(column < globalSizeX) & (rowLanes < globalSizeY) & (rowLanes < m) & (ushort)(column < n);
  if (!active.any()) return;
  vector<float, 16> sum = 0.0f;
  for (int i = 0; i < k; ++i) {
    vector<int, 16> aOffsets = (rowLanes * k + i) * 4;
    sum += gather<float, 16>(a, aOffsets) * readScalar<float>(b, (i * (uint)n + column) * 4);
  }
  scatterIf<float, 16>(active, c, (rowLanes * n + column) * 4, sum);
}

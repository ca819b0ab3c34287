// gemm_naive: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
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
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T> inline _GENX_ T readScalar(SurfaceIndex buffer, uint offset);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void gemm_naive_edge(int row, SurfaceIndex a, SurfaceIndex b, SurfaceIndex c, int m, int n, int k,
                                   int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY);

// C = A * B, for row-major matrices of m x k and k x n.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void gemm_naive(
    SurfaceIndex a [[type("buffer_t")]], SurfaceIndex b [[type("buffer_t")]], SurfaceIndex c [[type("buffer_t")]],
    SurfaceIndex c2d [[type("image2d_media_block_t")]], int cRows, int m, int n, int k, int globalSizeX,
    int globalSizeY, int firstUnitX, int firstUnitY) {
  int column = (firstUnitX + cm_group_id(0)) * 16;
  int row = (firstUnitY + cm_group_id(1)) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = column + 16 <= globalSizeX && row + 4 <= globalSizeY && row + 4 <= m && column + 16 <= n;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = row + 4 <= cRows;
  if (!(interior && blocksFit)) {
    for (int row2 = 0; row2 < 4; ++row2) {
      gemm_naive_edge(row2, a, b, c, m, n, k, globalSizeX, globalSizeY, firstUnitX, firstUnitY);
    }
    return;
  }
  matrix<float, 4, 16> sum = 0.0f;
  for (int i = 0; i < k; ++i) {
    vector<int, 4> rows(kLanes);
    vector<float, 4> aValue = gatherInParts<float, 4>(a, (row * k + i) * 4 + k * 4 * rows);
    vector<float, 16> bBlock;
    read(DWALIGNED(b), (i * n + column) * 4, bBlock);
    sum += aValue.replicate<4, 1, 16, 0>(0) * bBlock.replicate<4>();
  }
  write(c2d, column * 4, row, sum);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void gemm_naive_edge(int row, SurfaceIndex a, SurfaceIndex b, SurfaceIndex c, int m, int n, int k,
                                   int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int column = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> columnLanes = column + lanes;
  int row2 = (firstUnitY + cm_group_id(1)) * 4 + row;
  vector<ushort, 16> mask =
      (columnLanes < globalSizeX) & (ushort)(row2 < globalSizeY) & (ushort)(row2 < m) & (columnLanes < n);
  if (mask.any()) {
    vector<float, 16> sum = 0.0f;
    for (int i = 0; i < k; ++i) {
      float aValue = readScalar<float>(a, (row2 * k + i) * 4);
      sum += aValue * gather<float, 16>(b, (i * n + column) * 4 + lanes * 4);
    }
    scatterIf<float, 16>(mask, c, (row2 * n + column) * 4 + lanes * 4, sum);
  }
}

// Reads one element at any offset.
template <typename T> inline _GENX_ T readScalar(SurfaceIndex buffer, uint offset) {
  vector<uint, 1> at = offset;
  vector<T, 1> data;
  read_scaled(buffer, 0, at, data);
  return data[0];
}

// Fills the last message of N lanes with copies of the last lane.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes) {
  vector<T, Padded> padded = lanes[N - 1];
  padded.template select<N, 1>(0) = lanes;
  return padded;
}

// Reads an element at each byte offset. Reading outside a buffer is harmless, so no mask is needed.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets) {
  vector<T, N> values;
  read_scaled(buffer, 0, offsets, values);
  return values;
}

// A gather of any number of lanes.
template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> offsets) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    data.template select<kLanes, 1>(i) = gather<T, kLanes>(buffer, at.template select<kLanes, 1>(i));
  }
  return data.template select<N, 1>(0);
}

// Writes an element at each byte offset whose lane is active.
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values) {
  SIMD_IF_BEGIN(active != 0) {
    write_scaled(buffer, 0, offsets, values);
  }
  SIMD_IF_END;
}

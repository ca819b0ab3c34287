// gemm_tiled: each thread runs a tile of 16 x 2 work-items. Thread space: one group of 8 per work-group.
// cl2cm contract 1
//   kernel gemm_tiled unit=16,16,1 threads=8 slm=2048 args=6
//   assume local-size=16,16,1 global-offset=none sizes=small
//   param a          buffer arg=0
//   param b          buffer arg=1
//   param c          buffer arg=2
//   param c2d        view arg=2 pitch=4*arg4
//   param cRows      view-rows view=c2d
//   param m          value arg=3
//   param n          value arg=4
//   param k          value arg=5
//   param firstUnitX unit-base dim=0
//   param firstUnitY unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const int kPattern[16] = {0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readPartialRow(SurfaceIndex buffer, int offset);
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readPartialBlock(SurfaceIndex buffer, int offset, int pitch);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N> inline _GENX_ vector<T, N> readLocalBlock(uint slm, uint offset);
template <typename T, int N> inline _GENX_ void writeLocalBlock(uint slm, uint offset, vector<T, N> values);

inline _GENX_ void gemm_tiled_edge(SurfaceIndex a, SurfaceIndex b, SurfaceIndex c, int m, int n, int k, int firstUnitX,
                                   int firstUnitY, uint slm);

// C = A * B, for row-major matrices of m x k and k x n. A group shares one tile of each in local memory.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void gemm_tiled(
    SurfaceIndex a [[type("buffer_t")]], SurfaceIndex b [[type("buffer_t")]], SurfaceIndex c [[type("buffer_t")]],
    SurfaceIndex c2d [[type("image2d_media_block_t")]], int cRows, int m, int n, int k, int firstUnitX,
    int firstUnitY) {
  cm_slm_init(2048);
  uint slm = cm_slm_alloc(2048);
  int thread = cm_local_id(0);
  int ly = thread * 2;
  int row = (firstUnitY + cm_group_id(1)) * 16 + ly;
  int column = (firstUnitX + cm_group_id(0)) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = row + 2 <= m && column + 16 <= n;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = row + 2 <= cRows;
  if (!(interior && blocksFit)) {
    gemm_tiled_edge(a, b, c, m, n, k, firstUnitX, firstUnitY, slm);
    return;
  }
  vector<int, 2> rows(kLanes);
  vector<int, 2> lyLanes = ly + rows;
  matrix<float, 2, 16> sum = 0.0f;
  for (int base = 0; base < k; base += 16) {
    vector<int, 16> lanes(kLanes);
    vector<ushort, 16> mask = base + lanes < k;
    matrix<float, 2, 16> aBlock = readPartialBlock<float, 2, 16>(a, (row * k + base) * 4, k * 4);
    aBlock.merge(0.0f, mask.replicate<2>() == 0);
    writeLocalBlock<float, 32>(slm, thread * 128, aBlock);
    vector<ushort, 2> mask2 = base + lyLanes < k;
    matrix<float, 2, 16> bBlock = readPartialBlock<float, 2, 16>(b, ((base + ly) * n + column) * 4, n * 4);
    bBlock.merge(0.0f, mask2.replicate<2, 1, 16, 0>(0) == 0);
    writeLocalBlock<float, 32>(slm, thread * 128 + 1024, bBlock);
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
    matrix<float, 2, 16> tileABlock = readLocalBlock<float, 32>(slm, thread * 128);
#pragma unroll
    for (int j = 0; j < 16; ++j) {
      vector<float, 16> tileBBlock = readLocalBlock<float, 16>(slm, j * 64 + 1024);
      sum += tileABlock.replicate<2, 16, 16, 0>(0, j) * tileBBlock.replicate<2>();
    }
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
  }
  write(c2d, column * 4, row, sum);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void gemm_tiled_edge(SurfaceIndex a, SurfaceIndex b, SurfaceIndex c, int m, int n, int k, int firstUnitX,
                                   int firstUnitY, uint slm) {
  int thread = cm_local_id(0);
  int ly = thread * 2;
  vector<int, 2> rows(kLanes);
  vector<int, 2> lyLanes = ly + rows;
  int column = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> columnLanes = column + lanes;
  int row = (firstUnitY + cm_group_id(1)) * 16 + ly;
  vector<int, 2> rowLanes = row + rows;
  matrix<float, 2, 16> sum = 0.0f;
  for (int base = 0; base < k; base += 16) {
    vector<ushort, 2> mask = rowLanes < m;
    vector<ushort, 16> mask2 = base + lanes < k;
    vector<int, 2> offsets = (row * k + base) * 4 + k * 4 * rows;
    vector<int, 16> pattern(kPattern);
    matrix<float, 2, 16> tileABlock;
    tileABlock.merge(gather<float, 32>(a, offsets.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>()), 0.0f,
                     mask.replicate<2, 1, 16, 0>(0) & mask2.replicate<2>());
    writeLocalBlock<float, 32>(slm, thread * 128, tileABlock);
    vector<ushort, 2> mask3 = base + lyLanes < k;
    vector<ushort, 16> mask4 = columnLanes < n;
    vector<int, 2> offsets2 = ((base + ly) * n + column) * 4 + n * 4 * rows;
    matrix<float, 2, 16> tileBBlock;
    tileBBlock.merge(gather<float, 32>(b, offsets2.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>()), 0.0f,
                     mask3.replicate<2, 1, 16, 0>(0) & mask4.replicate<2>());
    writeLocalBlock<float, 32>(slm, thread * 128 + 1024, tileBBlock);
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
    matrix<float, 2, 16> tileABlock2 = readLocalBlock<float, 32>(slm, thread * 128);
#pragma unroll
    for (int j = 0; j < 16; ++j) {
      vector<float, 16> tileBBlock2 = readLocalBlock<float, 16>(slm, j * 64 + 1024);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, j) * tileBBlock2.replicate<2>();
    }
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
  }
  vector<ushort, 2> mask = rowLanes < m;
  vector<ushort, 16> mask2 = columnLanes < n;
  vector<int, 2> offsets = (row * n + column) * 4 + n * 4 * rows;
  vector<int, 16> pattern(kPattern);
  scatterIf<float, 32>(mask.replicate<2, 1, 16, 0>(0) & mask2.replicate<2>(), c,
                       offsets.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>(), sum);
}

// Reads N elements at an offset that is a multiple of 4.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset) {
  constexpr int kBytes = N * sizeof(T);
  constexpr int kMessage = kBytes <= 16 ? 16 : kBytes <= 32 ? 32 : kBytes <= 64 ? 64 : 128;
  constexpr int kPadded = (kBytes + kMessage - 1) / kMessage * kMessage;
  vector<uchar, kPadded> bytes;
#pragma unroll
  for (int i = 0; i < kPadded; i += kMessage)
    read(DWALIGNED(buffer), offset + i, bytes.template select<kMessage, 1>(i));
  return bytes.template format<T>().template select<N, 1>(0);
}

// Reads N elements, of which those of idle lanes may lie before the buffer.
template <typename T, int N> inline _GENX_ vector<T, N> readPartialRow(SurfaceIndex buffer, int offset) {
  constexpr int kBytes = N * sizeof(T);
  const int start = cm_max<int>(offset, 0) & ~3;
  vector<uchar, 2 * kBytes + 4> around;
  around.template select<kBytes + 4, 1>(kBytes) = readRow<uchar, kBytes + 4>(buffer, start);
  vector<uchar, kBytes> bytes = around.template select<kBytes, 1>(kBytes + cm_max<int>(offset - start, -kBytes));
  return bytes.template format<T>();
}

// Reads R rows of C elements, of which those of idle lanes may lie before the buffer.
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readPartialBlock(SurfaceIndex buffer, int offset, int pitch) {
  matrix<T, R, C> block;
#pragma unroll
  for (int r = 0; r < R; ++r) block.row(r) = readPartialRow<T, C>(buffer, offset + r * pitch);
  return block;
}

// Reads an element at each byte offset. Reading outside a buffer is harmless, so no mask is needed.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets) {
  vector<T, N> values;
  read_scaled(buffer, 0, offsets, values);
  return values;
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

// Reads N elements of SLM. Their size and the byte offset are multiples of 16.
template <typename T, int N> inline _GENX_ vector<T, N> readLocalBlock(uint slm, uint offset) {
  constexpr int kWords = N * sizeof(T) / 4;
  vector<uint, kWords> words;
  constexpr int kMessage = kWords % 32 == 0 ? 32 : kWords & -kWords;
#pragma unroll
  for (int i = 0; i < kWords; i += kMessage)
    cm_slm_block_read(slm, offset + 4 * i, words.template select<kMessage, 1>(i));
  return words.template format<T>();
}

// Writes N elements of SLM. Their size and the byte offset are multiples of 16.
template <typename T, int N> inline _GENX_ void writeLocalBlock(uint slm, uint offset, vector<T, N> values) {
  constexpr int kWords = N * sizeof(T) / 4;
  constexpr int kMessage = kWords % 32 == 0 ? 32 : kWords & -kWords;
#pragma unroll
  for (int i = 0; i < kWords; i += kMessage) {
    vector<uint, kMessage> words = values.template format<uint>().template select<kMessage, 1>(i);
    cm_slm_block_write(slm, offset + 4 * i, words);
  }
}

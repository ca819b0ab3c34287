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

const int kRows[2] = {0, 1};
const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const int kPattern[16] = {0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ void writeRow(SurfaceIndex buffer, int offset, vector<T, N> data);
template <typename T, int N> inline _GENX_ void writeUnalignedRow(SurfaceIndex buffer, int offset, vector<T, N> data);
template <typename T, int R, int C>
inline _GENX_ void writeBlock(SurfaceIndex buffer, int offset, int pitch, matrix<T, R, C> block);
template <typename T, int R, int C>
inline _GENX_ void writeUnalignedBlock(SurfaceIndex buffer, int offset, int pitch, matrix<T, R, C> block);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatter(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterInParts(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N> inline _GENX_ vector<T, N> readLocalBlock(uint slm, uint offset);
template <typename T, int N> inline _GENX_ void writeLocalBlock(uint slm, uint offset, vector<T, N> values);

// C = A * B, for row-major matrices of m x k and k x n. A group shares one tile of each in local memory.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void gemm_tiled(
    SurfaceIndex a [[type("buffer_t")]], SurfaceIndex b [[type("buffer_t")]], SurfaceIndex c [[type("buffer_t")]],
    SurfaceIndex c2d [[type("image2d_media_block_t")]], int cRows, int m, int n, int k, int firstUnitX,
    int firstUnitY) {
  cm_slm_init(2048);
  uint slm = cm_slm_alloc(2048);
  int unitY = firstUnitY + cm_group_id(1);
  int thread = cm_local_id(0);
  int ly = thread * 2;
  int row = unitY * 16 + ly;
  int unitX = firstUnitX + cm_group_id(0);
  int column = unitX * 16;
  bool interior = row + 2 <= m && column + 16 <= n;
  if (!interior) {
    vector<int, 2> rows(kRows);
    vector<int, 2> ly2 = ly + rows;
    vector<int, 16> lanes(kLanes);
    vector<int, 16> column2 = column + lanes;
    vector<int, 2> row2 = row + rows;
    matrix<float, 2, 16> sum = 0.0f;
    for (int base = 0; base < k; base += 16) {
      vector<ushort, 2> mask = row2 < m;
      vector<ushort, 16> mask2 = base + lanes < k;
      matrix<ushort, 2, 16> mask3 = mask.replicate<2, 1, 16, 0>(0) & mask2.replicate<2>();
      matrix<float, 2, 16> tileABlock;
      if (mask3.any()) {
        vector<int, 2> t = (row * k + base) * 4 + rows * (k * 4);
        vector<int, 16> pattern(kPattern);
        tileABlock.merge(gather<float, 32>(a, t.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>()), 0.0f, mask3);
      } else {
        tileABlock = 0.0f;
      }
      writeLocalBlock<float, 32>(slm, thread * 128, tileABlock);
      vector<ushort, 2> mask4 = base + ly2 < k;
      vector<ushort, 16> mask5 = column2 < n;
      matrix<ushort, 2, 16> mask6 = mask4.replicate<2, 1, 16, 0>(0) & mask5.replicate<2>();
      matrix<float, 2, 16> tileBBlock;
      if (mask6.any()) {
        vector<int, 2> t = ((base + ly) * n + column) * 4 + rows * (n * 4);
        vector<int, 16> pattern(kPattern);
        tileBBlock.merge(gather<float, 32>(b, t.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>()), 0.0f, mask6);
      } else {
        tileBBlock = 0.0f;
      }
      writeLocalBlock<float, 32>(slm, thread * 128 + 1024, tileBBlock);
      cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
      cm_barrier();
      matrix<float, 2, 16> tileABlock2 = readLocalBlock<float, 32>(slm, thread * 128);
      vector<float, 16> tileBBlock2 = readLocalBlock<float, 16>(slm, 1024);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 0) * tileBBlock2.replicate<2>();
      vector<float, 16> tileBBlock3 = readLocalBlock<float, 16>(slm, 1088);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 1) * tileBBlock3.replicate<2>();
      vector<float, 16> tileBBlock4 = readLocalBlock<float, 16>(slm, 1152);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 2) * tileBBlock4.replicate<2>();
      vector<float, 16> tileBBlock5 = readLocalBlock<float, 16>(slm, 1216);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 3) * tileBBlock5.replicate<2>();
      vector<float, 16> tileBBlock6 = readLocalBlock<float, 16>(slm, 1280);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 4) * tileBBlock6.replicate<2>();
      vector<float, 16> tileBBlock7 = readLocalBlock<float, 16>(slm, 1344);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 5) * tileBBlock7.replicate<2>();
      vector<float, 16> tileBBlock8 = readLocalBlock<float, 16>(slm, 1408);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 6) * tileBBlock8.replicate<2>();
      vector<float, 16> tileBBlock9 = readLocalBlock<float, 16>(slm, 1472);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 7) * tileBBlock9.replicate<2>();
      vector<float, 16> tileBBlock10 = readLocalBlock<float, 16>(slm, 1536);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 8) * tileBBlock10.replicate<2>();
      vector<float, 16> tileBBlock11 = readLocalBlock<float, 16>(slm, 1600);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 9) * tileBBlock11.replicate<2>();
      vector<float, 16> tileBBlock12 = readLocalBlock<float, 16>(slm, 1664);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 10) * tileBBlock12.replicate<2>();
      vector<float, 16> tileBBlock13 = readLocalBlock<float, 16>(slm, 1728);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 11) * tileBBlock13.replicate<2>();
      vector<float, 16> tileBBlock14 = readLocalBlock<float, 16>(slm, 1792);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 12) * tileBBlock14.replicate<2>();
      vector<float, 16> tileBBlock15 = readLocalBlock<float, 16>(slm, 1856);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 13) * tileBBlock15.replicate<2>();
      vector<float, 16> tileBBlock16 = readLocalBlock<float, 16>(slm, 1920);
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 14) * tileBBlock16.replicate<2>();
      vector<float, 16> tileBBlock17 = readLocalBlock<float, 16>(slm, 1984);
      cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
      cm_barrier();
      sum += tileABlock2.replicate<2, 16, 16, 0>(0, 15) * tileBBlock17.replicate<2>();
    }
    vector<ushort, 2> mask = row2 < m;
    vector<ushort, 16> mask2 = column2 < n;
    matrix<ushort, 2, 16> mask3 = mask.replicate<2, 1, 16, 0>(0) & mask2.replicate<2>();
    if (mask3.any()) {
      vector<int, 2> t = (row * n + column) * 4 + rows * (n * 4);
      vector<int, 16> pattern(kPattern);
      scatterIf<float, 32>(mask3, c, t.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>(), sum);
    }
    return;
  }
  vector<int, 2> rows(kRows);
  vector<int, 2> ly2 = ly + rows;
  matrix<float, 2, 16> sum = 0.0f;
  for (int base = 0; base < k; base += 16) {
    vector<int, 16> lanes(kLanes);
    vector<ushort, 16> mask = base + lanes < k;
    matrix<float, 2, 16> tileABlock;
    if (mask.any()) {
      vector<int, 2> t = (row * k + base) * 4 + rows * (k * 4);
      vector<int, 16> pattern(kPattern);
      tileABlock.merge(gather<float, 32>(a, t.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>()), 0.0f,
                       mask.replicate<2>());
    } else {
      tileABlock = 0.0f;
    }
    writeLocalBlock<float, 32>(slm, thread * 128, tileABlock);
    vector<ushort, 2> mask2 = base + ly2 < k;
    matrix<float, 2, 16> tileBBlock;
    if (mask2.any()) {
      vector<int, 2> t = ((base + ly) * n + column) * 4 + rows * (n * 4);
      vector<int, 16> pattern(kPattern);
      tileBBlock.merge(gather<float, 32>(b, t.replicate<2, 1, 16, 0>(0) + pattern.replicate<2>()), 0.0f,
                       mask2.replicate<2, 1, 16, 0>(0));
    } else {
      tileBBlock = 0.0f;
    }
    writeLocalBlock<float, 32>(slm, thread * 128 + 1024, tileBBlock);
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
    matrix<float, 2, 16> tileABlock2 = readLocalBlock<float, 32>(slm, thread * 128);
    vector<float, 16> tileBBlock2 = readLocalBlock<float, 16>(slm, 1024);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 0) * tileBBlock2.replicate<2>();
    vector<float, 16> tileBBlock3 = readLocalBlock<float, 16>(slm, 1088);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 1) * tileBBlock3.replicate<2>();
    vector<float, 16> tileBBlock4 = readLocalBlock<float, 16>(slm, 1152);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 2) * tileBBlock4.replicate<2>();
    vector<float, 16> tileBBlock5 = readLocalBlock<float, 16>(slm, 1216);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 3) * tileBBlock5.replicate<2>();
    vector<float, 16> tileBBlock6 = readLocalBlock<float, 16>(slm, 1280);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 4) * tileBBlock6.replicate<2>();
    vector<float, 16> tileBBlock7 = readLocalBlock<float, 16>(slm, 1344);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 5) * tileBBlock7.replicate<2>();
    vector<float, 16> tileBBlock8 = readLocalBlock<float, 16>(slm, 1408);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 6) * tileBBlock8.replicate<2>();
    vector<float, 16> tileBBlock9 = readLocalBlock<float, 16>(slm, 1472);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 7) * tileBBlock9.replicate<2>();
    vector<float, 16> tileBBlock10 = readLocalBlock<float, 16>(slm, 1536);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 8) * tileBBlock10.replicate<2>();
    vector<float, 16> tileBBlock11 = readLocalBlock<float, 16>(slm, 1600);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 9) * tileBBlock11.replicate<2>();
    vector<float, 16> tileBBlock12 = readLocalBlock<float, 16>(slm, 1664);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 10) * tileBBlock12.replicate<2>();
    vector<float, 16> tileBBlock13 = readLocalBlock<float, 16>(slm, 1728);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 11) * tileBBlock13.replicate<2>();
    vector<float, 16> tileBBlock14 = readLocalBlock<float, 16>(slm, 1792);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 12) * tileBBlock14.replicate<2>();
    vector<float, 16> tileBBlock15 = readLocalBlock<float, 16>(slm, 1856);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 13) * tileBBlock15.replicate<2>();
    vector<float, 16> tileBBlock16 = readLocalBlock<float, 16>(slm, 1920);
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 14) * tileBBlock16.replicate<2>();
    vector<float, 16> tileBBlock17 = readLocalBlock<float, 16>(slm, 1984);
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
    sum += tileABlock2.replicate<2, 16, 16, 0>(0, 15) * tileBBlock17.replicate<2>();
  }
  int t = row * n + column;
  if (column * 4 + 64 <= n * 4 && row + 2 <= cRows) {
    write(c2d, column * 4, row, sum);
  } else {
    if ((((t * 4) | (n * 4)) & 15) == 0) {
      writeBlock<float, 2, 16>(c, t * 4, n * 4, sum);
    } else {
      writeUnalignedBlock<float, 2, 16>(c, t * 4, n * 4, sum);
    }
  }
}

// Writes N elements. Their size and the offset are multiples of 16.
template <typename T, int N> inline _GENX_ void writeRow(SurfaceIndex buffer, int offset, vector<T, N> data) {
  constexpr int kBytes = N * sizeof(T);
  constexpr int kMessage = kBytes % 128 == 0 ? 128 : kBytes & -kBytes;
  vector<uchar, kBytes> bytes = data.template format<uchar>();
#pragma unroll
  for (int i = 0; i < kBytes; i += kMessage) write(buffer, offset + i, bytes.template select<kMessage, 1>(i));
}

// Writes N elements at any offset. CM has no such block write, so they are scattered.
template <typename T, int N> inline _GENX_ void writeUnalignedRow(SurfaceIndex buffer, int offset, vector<T, N> data) {
  constexpr int kBytes = N * sizeof(T);
  constexpr int kPiece = kBytes % 4 == 0 ? 4 : 1;
  vector<uint, kBytes / kPiece> offsets;
#pragma unroll
  for (int i = 0; i < kBytes / kPiece; ++i) offsets[i] = i * kPiece;
  vector<uchar, (kBytes + 3) / 4 * 4> bytes;
  bytes.template select<kBytes, 1>(0) = data.template format<uchar>();
  if (kPiece == 4) {
    scatterInParts<uint, (kBytes + 3) / 4>(buffer, offsets.template select<(kBytes + 3) / 4, 1>(0) + offset,
                                           bytes.template format<uint>());
  } else {
    scatterInParts<uchar, kBytes / kPiece>(buffer, offsets + offset, bytes.template select<kBytes / kPiece, 1>(0));
  }
}

// Writes R rows of C elements. A row's size, the offset and the pitch are multiples of 16.
template <typename T, int R, int C>
inline _GENX_ void writeBlock(SurfaceIndex buffer, int offset, int pitch, matrix<T, R, C> block) {
#pragma unroll
  for (int r = 0; r < R; ++r) writeRow<T, C>(buffer, offset + r * pitch, block.row(r));
}

// Writes R rows of C elements at any offset and pitch.
template <typename T, int R, int C>
inline _GENX_ void writeUnalignedBlock(SurfaceIndex buffer, int offset, int pitch, matrix<T, R, C> block) {
#pragma unroll
  for (int r = 0; r < R; ++r) writeUnalignedRow<T, C>(buffer, offset + r * pitch, block.row(r));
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

// Writes an element at each byte offset.
template <typename T, int N>
inline _GENX_ void scatter(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values) {
  write_scaled(buffer, 0, offsets, values);
}

// A scatter of any number of lanes.
template <typename T, int N>
inline _GENX_ void scatterInParts(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    scatter<T, kLanes>(buffer, at.template select<kLanes, 1>(i), data.template select<kLanes, 1>(i));
  }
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

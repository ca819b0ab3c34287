// transpose_tiled: each thread runs a tile of 8 x 4 work-items. Thread space: one group of 8 per work-group.
// cl2cm contract 1
//   kernel transpose_tiled unit=16,16,1 threads=8 slm=1088 args=4
//   assume local-size=16,16,1 global-offset=none sizes=small
//   param src        buffer arg=0
//   param src2d      view arg=0 pitch=4*arg2
//   param srcRows    view-rows view=src2d
//   param dst        buffer arg=1
//   param dst2d      view arg=1 pitch=4*arg3
//   param dstRows    view-rows view=dst2d
//   param width      value arg=2
//   param height     value arg=3
//   param firstUnitX unit-base dim=0
//   param firstUnitY unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[8] = {0, 1, 2, 3, 4, 5, 6, 7};
const int kRows[4] = {0, 1, 2, 3};
const int kPattern[8] = {0, 4, 8, 12, 16, 20, 24, 28};
const int kPattern2[32] = {0,  1,  2,  3,  4,  5,  6,  7,  17, 18, 19, 20, 21, 22, 23, 24,
                           34, 35, 36, 37, 38, 39, 40, 41, 51, 52, 53, 54, 55, 56, 57, 58};
const int kPattern3[32] = {0,  1,  2,  3,  17, 18, 19, 20, 34,  35,  36,  37,  51,  52,  53,  54,
                           68, 69, 70, 71, 85, 86, 87, 88, 102, 103, 104, 105, 119, 120, 121, 122};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readBlock(SurfaceIndex buffer, int offset, int pitch);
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
template <typename T, int N> inline _GENX_ vector<T, N> readLocal(uint slm, vector<uint, N> indices);
template <typename T, int N>
inline _GENX_ vector<T, N> readLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices);
template <typename T, int N> inline _GENX_ void writeLocal(uint slm, vector<uint, N> indices, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void writeLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices, vector<T, N> values);

// Transposes through a tile in local memory, so that both the reads and the writes run along rows.
extern "C" _GENX_MAIN_ void transpose_tiled(SurfaceIndex src [[type("buffer_t")]],
                                            SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                            SurfaceIndex dst [[type("buffer_t")]],
                                            SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                            int width, int height, int firstUnitX, int firstUnitY) {
  cm_slm_init(1088);
  uint slm = cm_slm_alloc(1088);
  int unitX = firstUnitX + cm_group_id(0);
  uint thread = (int)cm_local_id(0);
  uint t = thread & 1;
  uint lx = t * 8;
  uint x = unitX * 16 + lx;
  int unitY = firstUnitY + cm_group_id(1);
  uint t2 = thread >> 1;
  uint ly = t2 * 4;
  uint y = unitY * 16 + ly;
  uint y2 = unitX * 16 + ly;
  bool interior =
      (int)(x + 8) <= width && (int)(y + 4) <= height && (int)(lx + unitY * 16 + 8) <= height && (int)(y2 + 4) <= width;
  if (!interior) {
    vector<int, 8> lanes(kLanes);
    vector<uint, 8> lx2 = lx + lanes;
    vector<int, 4> rows(kRows);
    vector<uint, 4> ly2 = ly + rows;
    vector<int, 8> x2 = unitX * 16 + lx2;
    vector<int, 4> y3 = unitY * 16 + ly2;
    vector<ushort, 8> mask = x2 < width;
    vector<ushort, 4> mask2 = y3 < height;
    matrix<ushort, 4, 8> mask3 = mask.replicate<4>() & mask2.replicate<4, 1, 8, 0>(0);
    if (mask3.any()) {
      vector<uint, 4> t3 = (y * width + x) * 4 + rows * (width * 4);
      vector<int, 8> pattern(kPattern);
      matrix<int, 4, 8> pattern2(kPattern2);
      writeLocalIf<float, 32>(mask3, slm, t2 * 68 + lx + pattern2,
                              gather<float, 32>(src, t3.replicate<4, 1, 8, 0>(0) + pattern.replicate<4>()));
    }
    cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
    cm_barrier();
    x2 = unitY * 16 + lx2;
    y3 = unitX * 16 + ly2;
    vector<ushort, 8> mask4 = x2 < height;
    vector<ushort, 4> mask5 = y3 < width;
    matrix<ushort, 4, 8> mask6 = mask4.replicate<4>() & mask5.replicate<4, 1, 8, 0>(0);
    if (mask6.any()) {
      matrix<ushort, 8, 4> mask7;
#pragma unroll
      for (int n = 0; n < 4; ++n) mask7.column(n) = mask6.row(n);
      matrix<int, 8, 4> pattern(kPattern3);
      matrix<float, 8, 4> tileValue = readLocalIf<float, 32>(mask7, slm, t * 136 + ly + pattern);
      matrix<float, 4, 8> dstValue;
#pragma unroll
      for (int n = 0; n < 4; ++n) dstValue.row(n) = tileValue.column(n);
      uint x3 = unitY * 16 + lx;
      vector<uint, 4> t3 = (y2 * height + x3) * 4 + rows * (height * 4);
      vector<int, 8> pattern2(kPattern);
      scatterIf<float, 32>(mask6, dst, t3.replicate<4, 1, 8, 0>(0) + pattern2.replicate<4>(), dstValue);
    }
    return;
  }
  uint t3 = y * width + x;
  matrix<float, 4, 8> tileValue;
  if ((int)(x * 4 + 32) <= width * 4 && (int)(y + 4) <= srcRows) {
    read(src2d, x * 4, y, tileValue);
  } else {
    tileValue = readBlock<float, 4, 8>(src, t3 * 4, width * 4);
  }
  matrix<int, 4, 8> pattern(kPattern2);
  writeLocal<float, 32>(slm, t2 * 68 + lx + pattern, tileValue);
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  cm_barrier();
  matrix<int, 8, 4> pattern2(kPattern3);
  matrix<float, 8, 4> tileValue2 = readLocal<float, 32>(slm, t * 136 + ly + pattern2);
  matrix<float, 4, 8> dstBlock;
#pragma unroll
  for (int n = 0; n < 4; ++n) dstBlock.row(n) = tileValue2.column(n);
  x = unitY * 16 + lx;
  uint t4 = y2 * height + x;
  if ((int)(x * 4 + 32) <= height * 4 && (int)(y2 + 4) <= dstRows) {
    write(dst2d, x * 4, y2, dstBlock);
  } else {
    if ((((t4 * 4) | (height * 4)) & 15) == 0) {
      writeBlock<float, 4, 8>(dst, t4 * 4, height * 4, dstBlock);
    } else {
      writeUnalignedBlock<float, 4, 8>(dst, t4 * 4, height * 4, dstBlock);
    }
  }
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

// Reads R rows of C elements. The offset and the pitch are multiples of 4.
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readBlock(SurfaceIndex buffer, int offset, int pitch) {
  matrix<T, R, C> block;
#pragma unroll
  for (int r = 0; r < R; ++r) block.row(r) = readRow<T, C>(buffer, offset + r * pitch);
  return block;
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

// Reads the SLM elements with these indices.
template <typename T, int N> inline _GENX_ vector<T, N> readLocal(uint slm, vector<uint, N> indices) {
  vector<T, N> values;
  cm_slm_read(slm, indices, values);
  return values;
}

// Reads the active lanes' SLM elements. The others may hold any index, and read the first element.
template <typename T, int N>
inline _GENX_ vector<T, N> readLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices) {
  indices.merge(0, active == 0);
  return readLocal<T, N>(slm, indices);
}

// Writes the SLM elements with these indices.
template <typename T, int N> inline _GENX_ void writeLocal(uint slm, vector<uint, N> indices, vector<T, N> values) {
  cm_slm_write(slm, indices, values);
}

// Writes the active lanes' SLM elements.
template <typename T, int N>
inline _GENX_ void writeLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices, vector<T, N> values) {
#ifdef CMRT_EMU  // Intel's emulator ignores SIMD_IF around SLM messages
  for (int i = 0; i < N; ++i) {
    if (active[i] != 0) ((T*)(__cm_emu_get_slm() + slm))[indices[i]] = values[i];
  }
#else
  SIMD_IF_BEGIN(active != 0) {
    cm_slm_write(slm, indices, values);
  }
  SIMD_IF_END;
#endif
}

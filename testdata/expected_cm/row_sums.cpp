// row_sums: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel row_sums unit=16,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param sums        buffer arg=1
//   param sums2d      view arg=1 pitch=4*arg2
//   param sumsRows    view-rows view=sums2d
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readUnalignedRow(SurfaceIndex buffer, int offset);
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readUnalignedBlock(SurfaceIndex buffer, int offset, int pitch);
template <typename T, int N> inline _GENX_ void writeRow(SurfaceIndex buffer, int offset, vector<T, N> data);
template <typename T, int N> inline _GENX_ void writeUnalignedRow(SurfaceIndex buffer, int offset, vector<T, N> data);
template <typename T, int R, int C>
inline _GENX_ void writeBlock(SurfaceIndex buffer, int offset, int pitch, matrix<T, R, C> block);
template <typename T, int R, int C>
inline _GENX_ void writeUnalignedBlock(SurfaceIndex buffer, int offset, int pitch, matrix<T, R, C> block);
template <typename T, int R, int C>
inline _GENX_ void writeTile(SurfaceIndex surface, int x, int y, matrix<T, R, C> tile);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatter(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterInParts(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void row_sums_edge(SurfaceIndex src, SurfaceIndex sums, int width, int height, int globalSizeX,
                                 int firstUnitX);

// The first pass of an integral image: each work-item accumulates along its own row.
extern "C" _GENX_MAIN_ void row_sums(SurfaceIndex src [[type("buffer_t")]],
                                     SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                     SurfaceIndex sums [[type("buffer_t")]],
                                     SurfaceIndex sums2d [[type("image2d_media_block_t")]], int sumsRows, int width,
                                     int height, int globalSizeX, int firstUnitX) {
  int y = (firstUnitX + cm_group_id(0)) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = y + 16 <= globalSizeX && y + 16 <= height;
  if (!interior) {
    row_sums_edge(src, sums, width, height, globalSizeX, firstUnitX);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> yLanes = y + lanes;
  vector<int, 16> total = 0;
  int x = 0;
  for (; x < width && (uint)(width - x) > 15; x += 16) {
    int offset = y * width + x;
    bool holds = x + 16 <= width;
    matrix<uchar, 16, 16> srcBlock;
    if (holds && y + 16 <= srcRows) {
      read(src2d, x, y, srcBlock);
    } else {
      srcBlock = readUnalignedBlock<uchar, 16, 16>(src, offset, width);
    }
    matrix<int, 16, 16> sumsBlock;
#pragma unroll
    for (int n = 0; n < 16; ++n) {
      total += srcBlock.column(n);
      sumsBlock.column(n) = total;
    }
    if (holds && y + 16 <= sumsRows) {
      writeTile<int, 16, 16>(sums2d, x * 4, y, sumsBlock);
    } else {
      if ((((offset * 4) | (width * 4)) & 15) == 0) {
        writeBlock<int, 16, 16>(sums, offset * 4, width * 4, sumsBlock);
      } else {
        writeUnalignedBlock<int, 16, 16>(sums, offset * 4, width * 4, sumsBlock);
      }
    }
  }
  for (; x < width; ++x) {
    vector<int, 16> offsets = yLanes * width + x;
    total += gather<uchar, 16>(src, offsets);
    scatter<int, 16>(sums, offsets * 4, total);
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void row_sums_edge(SurfaceIndex src, SurfaceIndex sums, int width, int height, int globalSizeX,
                                 int firstUnitX) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> y = (firstUnitX + cm_group_id(0)) * 16 + lanes;
  vector<ushort, 16> mask = (y < globalSizeX) & (y < height);
  if (mask.any()) {
    vector<int, 16> total = 0;
    for (int x = 0; x < width; ++x) {
      vector<int, 16> offsets = y * width + x;
      total += gather<uchar, 16>(src, offsets);
      scatterIf<int, 16>(mask, sums, offsets * 4, total);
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

// Reads N elements at any offset: from the dword below, then with a run-time select.
template <typename T, int N> inline _GENX_ vector<T, N> readUnalignedRow(SurfaceIndex buffer, int offset) {
  constexpr int kBytes = N * sizeof(T);
  vector<uchar, kBytes + 3> around = readRow<uchar, kBytes + 3>(buffer, offset & ~3);
  vector<uchar, kBytes> bytes = around.template select<kBytes, 1>(offset & 3);
  return bytes.template format<T>();
}

// Reads R rows of C elements at any offset and pitch.
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readUnalignedBlock(SurfaceIndex buffer, int offset, int pitch) {
  matrix<T, R, C> block;
#pragma unroll
  for (int r = 0; r < R; ++r) block.row(r) = readUnalignedRow<T, C>(buffer, offset + r * pitch);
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

// Writes a tile at byte x of row y, in media blocks. A row's size and x are multiples of 4.
template <typename T, int R, int C>
inline _GENX_ void writeTile(SurfaceIndex surface, int x, int y, matrix<T, R, C> tile) {
  constexpr int kBytes = C * sizeof(T);
  constexpr int kWidth = kBytes <= 64 ? kBytes : kBytes % 64 == 32 ? 32 : 64;
  constexpr int kFitting = kWidth <= 8 ? 32 : kWidth <= 16 ? 16 : kWidth <= 32 ? 8 : 4;
  constexpr int kHeight = R < kFitting ? R : kFitting;
  matrix<uchar, R, kBytes> bytes = tile.template format<uchar, R, kBytes>();
#pragma unroll
  for (int r = 0; r < R; r += kHeight) {
#pragma unroll
    for (int c = 0; c < kBytes; c += kWidth) {
      // The last block of a row or column overlaps the one before it.
      const int top = r + kHeight <= R ? r : R - kHeight;
      const int left = c + kWidth <= kBytes ? c : kBytes - kWidth;
      matrix<uchar, kHeight, kWidth> block = bytes.template select<kHeight, 1, kWidth, 1>(top, left);
      write(surface, x + left, y + top, block);
    }
  }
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

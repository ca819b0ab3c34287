// sliding_mean: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel sliding_mean unit=16,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=1*arg2
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param radius      value arg=3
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
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatter(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterInParts(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N> inline _GENX_ vector<T, N> safeDivisor(vector<T, N> a, vector<T, N> b);
template <typename T, int N> inline _GENX_ vector<T, N> divide(vector<T, N> a, vector<T, N> b);

inline _GENX_ void sliding_mean_edge(SurfaceIndex src, SurfaceIndex dst, int width, int radius, int globalSizeX,
                                     int firstUnitX);

// A horizontal box blur whose cost does not grow with its radius. One work-item slides a window along each row.
extern "C" _GENX_MAIN_ void sliding_mean(SurfaceIndex src [[type("buffer_t")]],
                                         SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                         SurfaceIndex dst [[type("buffer_t")]],
                                         SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                         int radius, int globalSizeX, int firstUnitX) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX;
  if (!interior) {
    sliding_mean_edge(src, dst, width, radius, globalSizeX, firstUnitX);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> rowLanes = (originX + lanes) * width;
  vector<int, 16> sum = 0;
  int x = 0;
  for (;;) {
    int t = cm_min<int>(radius, width);
    if (!(x < t && (uint)(t - x) > 15)) break;
    int row = originX * width;
    int offset = row + x;
    matrix<uchar, 16, 16> srcBlock;
    if (x + 16 <= width && originX + 16 <= srcRows) {
      read(src2d, x, originX, srcBlock);
    } else {
      srcBlock = readUnalignedBlock<uchar, 16, 16>(src, offset, width);
    }
#pragma unroll
    for (int n = 0; n < 16; ++n) {
      sum += srcBlock.column(n);
    }
    x += 16;
  }
  for (; x < cm_min<int>(radius, width); ++x) {
    sum += gather<uchar, 16>(src, rowLanes + x);
  }
  // Pixels outside the row count as black.
  int x2 = 0;
  for (;;) {
    for (;;) {
      bool holds = x2 < width;
      int t = x2 + radius;
      if (!(holds && (uint)(width - x2) > 15 && t + 15 < width && t < t + 15 && x2 > radius && x2 < x2 + 15)) break;
      int row = originX * width;
      int offset = row + x2;
      int offset2 = offset + radius;
      bool holds2 = originX + 16 <= srcRows;
      matrix<uchar, 16, 16> srcBlock;
      if (t >= 0 && t + 16 <= width && holds2) {
        read(src2d, t, originX, srcBlock);
      } else {
        srcBlock = readUnalignedBlock<uchar, 16, 16>(src, offset2, width);
      }
      sum += srcBlock.column(0);
      int offset3 = offset - radius;
      matrix<uchar, 16, 16> srcBlock2;
      if (x2 >= radius + 1 && x2 + 15 <= width + radius && holds2) {
        read(src2d, x2 - radius - 1, originX, srcBlock2);
      } else {
        srcBlock2 = readUnalignedBlock<uchar, 16, 16>(src, offset3 - 1, width);
      }
      matrix<uchar, 16, 16> dstBlock;
      sum -= srcBlock2.column(0);
      dstBlock.column(0) = divide<int, 16>(sum, radius * 2 + 1);
#pragma unroll
      for (int n = 1; n < 16; ++n) {
        sum += srcBlock.column(n);
        sum -= srcBlock2.column(n);
        dstBlock.column(n) = divide<int, 16>(sum, radius * 2 + 1);
      }
      if ((x2 & 3) == 0 && x2 >= 0 && x2 + 16 <= width && originX + 16 <= dstRows) {
        write(dst2d, x2, originX, dstBlock);
      } else {
        if (((offset | width) & 15) == 0) {
          writeBlock<uchar, 16, 16>(dst, offset, width, dstBlock);
        } else {
          writeUnalignedBlock<uchar, 16, 16>(dst, offset, width, dstBlock);
        }
      }
      x2 += 16;
    }
    if (x2 >= width) break;
    if (x2 + radius < width) {
      sum += gather<uchar, 16>(src, rowLanes + x2 + radius);
    }
    if (x2 > radius) {
      sum -= gather<uchar, 16>(src, rowLanes + x2 - radius - 1);
    }
    scatter<uchar, 16>(dst, rowLanes + x2, divide<int, 16>(sum, radius * 2 + 1));
    ++x2;
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void sliding_mean_edge(SurfaceIndex src, SurfaceIndex dst, int width, int radius, int globalSizeX,
                                     int firstUnitX) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> t = (firstUnitX + cm_group_id(0)) * 16 + lanes;
  vector<ushort, 16> mask = t < globalSizeX;
  if (mask.any()) {
    vector<int, 16> row = t * width;
    vector<int, 16> sum = 0;
    for (int x = 0; x < cm_min<int>(radius, width); ++x) {
      sum += gather<uchar, 16>(src, row + x);
    }
    for (int x2 = 0; x2 < width; ++x2) {
      if (x2 + radius < width) {
        sum += gather<uchar, 16>(src, row + x2 + radius);
      }
      if (x2 > radius) {
        sum -= gather<uchar, 16>(src, row + x2 - radius - 1);
      }
      scatterIf<uchar, 16>(mask, dst, row + x2, divide<int, 16>(sum, radius * 2 + 1));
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

// Idle lanes may hold a divisor that gives no quotient, and emulators trap on those.
template <typename T, int N> inline _GENX_ vector<T, N> safeDivisor(vector<T, N> a, vector<T, N> b) {
  constexpr T kLowest = (T)(1ULL << (8 * sizeof(T) - 1));
  b.merge((T)1, b == (T)0);
  if (kLowest < (T)1) b.merge((T)1, (a == kLowest) & (b == (T)-1));
  return b;
}

// Integer division that never traps.
template <typename T, int N> inline _GENX_ vector<T, N> divide(vector<T, N> a, vector<T, N> b) {
  return a / safeDivisor<T, N>(a, b);
}

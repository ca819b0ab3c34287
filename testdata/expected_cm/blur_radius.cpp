// blur_radius: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel blur_radius unit=16,4,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=4*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=4*arg2
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param radius      value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[64] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43,
                        44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readBlock(SurfaceIndex buffer, int offset, int pitch);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                    vector<T, N> values);
template <typename T, int N> inline _GENX_ vector<T, N> safeDivisor(vector<T, N> a, vector<T, N> b);
template <typename T, int N> inline _GENX_ vector<T, N> divide(vector<T, N> a, vector<T, N> b);

inline _GENX_ void blur_radius_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int radius, int globalSizeX,
                                    int globalSizeY, int firstUnitX, int firstUnitY);

// The horizontal half of a box blur whose radius the user picks.
extern "C" _GENX_MAIN_ void blur_radius(SurfaceIndex src [[type("buffer_t")]],
                                        SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                        SurfaceIndex dst [[type("buffer_t")]],
                                        SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                        int radius, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  int y = (firstUnitY + cm_group_id(1)) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 4 <= globalSizeY && x >= radius && radius >= -2147483647 &&
                  (long long)x + radius + 16LL <= width;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = x + 16 <= width && y + 4 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      blur_radius_edge(row, src, dst, width, radius, globalSizeX, globalSizeY, firstUnitX, firstUnitY);
    }
    return;
  }
  matrix<uint, 4, 64> sum = 0;
  for (int dx = -radius; dx <= radius; ++dx) {
    int offset = x + dx;
    int offset2 = y * width * 4 + offset * 4;
    matrix<uchar, 4, 64> srcBlock;
    if (offset >= 0 && offset + 16 <= width && y + 4 <= srcRows) {
      read(src2d, offset * 4, y, srcBlock);
    } else {
      srcBlock = readBlock<uchar, 4, 64>(src, offset2, width * 4);
    }
    sum += srcBlock;
  }
  matrix<uchar, 4, 64> dstBlock = divide<uint, 256>(sum, radius * 2 + 1);
  write(dst2d, x * 4, y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void blur_radius_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int radius, int globalSizeX,
                                    int globalSizeY, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = (firstUnitY + cm_group_id(1)) * 4 + row;
  vector<ushort, 16> mask = (xLanes < globalSizeX) & (ushort)(y < globalSizeY);
  if (mask.any()) {
    int offset = y * width;
    vector<uint, 16> sum_x = 0;
    vector<uint, 16> sum_y = 0;
    vector<uint, 16> sum_z = 0;
    vector<uint, 16> sum_w = 0;
    for (int dx = -radius; dx <= radius; ++dx) {
      vector<uint, 16> srcValue =
          gather<uint, 16>(src, offset * 4 + cm_min<int>(cm_max<int>(xLanes + dx, 0), width - 1) * 4);
      sum_x += vector<uchar, 16>(srcValue);
      sum_y += vector<uchar, 16>(srcValue >> 8);
      sum_z += vector<uchar, 16>(srcValue >> 16);
      sum_w += srcValue >> 24;
    }
    vector<uchar, 64> dstValue;
    dstValue.select<16, 4>(0) = divide<uint, 16>(sum_x, radius * 2 + 1);
    dstValue.select<16, 4>(1) = divide<uint, 16>(sum_y, radius * 2 + 1);
    dstValue.select<16, 4>(2) = divide<uint, 16>(sum_z, radius * 2 + 1);
    dstValue.select<16, 4>(3) = divide<uint, 16>(sum_w, radius * 2 + 1);
    vector<int, 64> lanes2(kLanes);
    scatterIfInParts<uchar, 64>(mask.replicate<16, 1, 4, 0>(0), dst, (offset + x) * 4 + lanes2, dstValue);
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

// Writes an element at each byte offset whose lane is active.
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values) {
  SIMD_IF_BEGIN(active != 0) {
    write_scaled(buffer, 0, offsets, values);
  }
  SIMD_IF_END;
}

// A masked scatter of any number of lanes.
template <typename T, int N>
inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                    vector<T, N> values) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<ushort, kPadded> mask = padLanes<ushort, N, kPadded>(active);
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    scatterIf<T, kLanes>(mask.template select<kLanes, 1>(i), buffer, at.template select<kLanes, 1>(i),
                         data.template select<kLanes, 1>(i));
  }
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

// rgb_to_grey: each thread runs a row of 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel rgb_to_grey unit=64,1,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   param rgb         buffer arg=0
//   param grey        buffer arg=1
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[48] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
                        24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47};

// Defined at the end of the file.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int F, int N>
inline _GENX_ matrix<T, F, N> gatherFields(SurfaceIndex buffer, vector<uint, N> offsets);
template <int R, int C> inline _GENX_ vector<uint, R * C> gridOffsets(int offset, int pitch, int recordBytes);
template <typename T, int F, int R, int C>
inline _GENX_ matrix<T, F, R * C> readPlanes(SurfaceIndex buffer, int offset, int pitch);

inline _GENX_ void rgb_to_grey_edge(int column, SurfaceIndex rgb, SurfaceIndex grey, int globalSizeX, int firstUnitX);

// Luma from packed RGB bytes.
extern "C" _GENX_MAIN_ void rgb_to_grey(SurfaceIndex rgb [[type("buffer_t")]], SurfaceIndex grey [[type("buffer_t")]],
                                        int globalSizeX, int firstUnitX) {
  int originX = (firstUnitX + cm_group_id(0)) * 64;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 64 <= globalSizeX;
  if (!interior) {
    for (int column = 0; column < 64; column += 16) {
      rgb_to_grey_edge(column, rgb, grey, globalSizeX, firstUnitX);
    }
    return;
  }
  matrix<uchar, 3, 64> rgbPlanes = readPlanes<uchar, 3, 1, 64>(rgb, originX * 3, 0);
  vector<uchar, 64> red = rgbPlanes.row(0);
  vector<uchar, 64> green = rgbPlanes.row(1);
  vector<uchar, 64> blue = rgbPlanes.row(2);
  vector<uchar, 64> greyBlock = (red * 77 + green * 150 + blue * 29 + 128) >> 8;
  write(grey, originX, greyBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void rgb_to_grey_edge(int column, SurfaceIndex rgb, SurfaceIndex grey, int globalSizeX, int firstUnitX) {
  int t = (firstUnitX + cm_group_id(0)) * 64 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> t2 = t + lanes;
  vector<ushort, 16> mask = t2 < globalSizeX;
  if (mask.any()) {
    vector<int, 48> lanes2(kLanes);
    vector<uchar, 48> rgbValue = gatherInParts<uchar, 48>(rgb, t * 3 + lanes2);
    vector<uchar, 16> red = rgbValue.select<16, 3>(0);
    vector<uchar, 16> green = rgbValue.select<16, 3>(1);
    vector<uchar, 16> blue = rgbValue.select<16, 3>(2);
    scatterIf<uchar, 16>(mask, grey, t2, (red * 77 + green * 150 + blue * 29 + 128) >> 8);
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

// Reads F consecutive dwords at each byte offset, which is a multiple of 4. Each field is a row.
template <typename T, int F, int N>
inline _GENX_ matrix<T, F, N> gatherFields(SurfaceIndex buffer, vector<uint, N> offsets) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes, kRows = F < 4 ? F : 4;
  vector<uint, kPadded> dwords = padLanes<uint, N, kPadded>(offsets / 4);
  matrix<T, F, kPadded> fields;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
#pragma unroll
    for (int f = 0; f < F; f += kRows) {
      const int first = f + kRows <= F ? f : F - kRows;
      vector<uint, kLanes> at = dwords.template select<kLanes, 1>(i) + first;
      matrix<T, kRows, kLanes> part;
      read_untyped(buffer, (ChannelMaskType)((1 << kRows) - 1), part, at);
      fields.template select<kRows, 1, kLanes, 1>(first, i) = part;
    }
  }
  return fields.template select<F, 1, N, 1>(0, 0);
}

// The byte offsets of R rows of C records.
template <int R, int C> inline _GENX_ vector<uint, R * C> gridOffsets(int offset, int pitch, int recordBytes) {
  vector<uint, C> columns;
#pragma unroll
  for (int c = 0; c < C; ++c) columns[c] = c * recordBytes;
  vector<uint, R * C> offsets;
#pragma unroll
  for (int r = 0; r < R; ++r) offsets.template select<C, 1>(r * C) = columns + (offset + r * pitch);
  return offsets;
}

// Reads R rows of C pixels with F channels, each as a row. A select with a stride of F would move them one by one.
template <typename T, int F, int R, int C>
inline _GENX_ matrix<T, F, R * C> readPlanes(SurfaceIndex buffer, int offset, int pitch) {
  // Each lane takes the pixels that fill F dwords.
  constexpr int kPixels = 4 / sizeof(T), kLanes = R * C / kPixels;
  vector<uint, kLanes> offsets = gridOffsets<R, C / kPixels>(offset, pitch, 4 * F);
  matrix<uint, F, kLanes> dwords;
  if (((offset | pitch) & 3) == 0) {
    dwords = gatherFields<uint, F, kLanes>(buffer, offsets);
  } else {
#pragma unroll
    for (int f = 0; f < F; ++f) dwords.row(f) = gatherInParts<uint, kLanes>(buffer, offsets + 4 * f);
  }
  matrix<T, F, R * C> pixels = dwords.template format<T, F, R * C>(), planes;
#pragma unroll
  for (int i = 0; i < F * kPixels; ++i) {
    planes.template select<1, 1, kLanes, kPixels>(i % F, i / F) =
        pixels.template select<1, 1, kLanes, kPixels>(i / kPixels, i % kPixels);
  }
  return planes;
}

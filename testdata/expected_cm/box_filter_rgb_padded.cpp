// box_filter_rgb_padded: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel box_filter_rgb_padded unit=16,4,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=1*arg3
//   param dstRows     view-rows view=dst2d
//   param srcPitch    value arg=2
//   param dstPitch    value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[48] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
                        24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47};

// Defined at the end of the file.
template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readTile(SurfaceIndex surface, int x, int y);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                    vector<T, N> values);

inline _GENX_ void box_filter_rgb_padded_edge(int row, SurfaceIndex src, SurfaceIndex dst, int srcPitch, int dstPitch,
                                              int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY);

// A 3x3 box filter on packed RGB bytes, for a source that the host has padded by one pixel on each side.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void box_filter_rgb_padded(
    SurfaceIndex src [[type("buffer_t")]], SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
    SurfaceIndex dst [[type("buffer_t")]], SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
    int srcPitch, int dstPitch, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  int y = (firstUnitY + cm_group_id(1)) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 4 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = x * 3 + 54 <= srcPitch && y + 6 <= srcRows && x * 3 + 48 <= dstPitch && y + 4 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      box_filter_rgb_padded_edge(row, src, dst, srcPitch, dstPitch, globalSizeX, globalSizeY, firstUnitX, firstUnitY);
    }
    return;
  }
  matrix<uchar, 6, 54> srcBlock = readTile<uchar, 6, 54>(src2d, x * 3, y);
  matrix<float, 4, 48> sum = srcBlock.select<4, 1, 48, 1>(0, 0);
  sum += srcBlock.select<4, 1, 48, 1>(0, 3);
  sum += srcBlock.select<4, 1, 48, 1>(0, 6);
  sum += srcBlock.select<4, 1, 48, 1>(1, 0);
  sum += srcBlock.select<4, 1, 48, 1>(1, 3);
  sum += srcBlock.select<4, 1, 48, 1>(1, 6);
  sum += srcBlock.select<4, 1, 48, 1>(2, 0);
  sum += srcBlock.select<4, 1, 48, 1>(2, 3);
  sum += srcBlock.select<4, 1, 48, 1>(2, 6);
  matrix<uchar, 4, 48> dstBlock = matrix<int, 4, 48>(sum * 0.1111f);
  write(dst2d, x * 3, y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void box_filter_rgb_padded_edge(int row, SurfaceIndex src, SurfaceIndex dst, int srcPitch, int dstPitch,
                                              int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = (firstUnitY + cm_group_id(1)) * 4 + row;
  vector<ushort, 16> mask = (xLanes < globalSizeX) & (ushort)(y < globalSizeY);
  if (mask.any()) {
    vector<float, 48> sum = 0.0f;
    for (int dy = 0; dy < 3; ++dy) {
      for (int dx = 0; dx < 3; ++dx) {
        vector<int, 48> lanes2(kLanes);
        sum += vector<float, 48>(gatherInParts<uchar, 48>(src, (y + dy) * srcPitch + (x + dx) * 3 + lanes2));
      }
    }
    vector<int, 48> lanes2(kLanes);
    scatterIfInParts<uchar, 48>(mask.replicate<16, 1, 3, 0>(0), dst, y * dstPitch + x * 3 + lanes2,
                                vector<int, 48>(sum * 0.1111f));
  }
}

// Reads a tile at byte x of row y, in media blocks of at most 64 bytes a row and 256 in all.
template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readTile(SurfaceIndex surface, int x, int y) {
  constexpr int kBytes = C * sizeof(T);
  constexpr int kWidth = kBytes <= 8 ? 8 : kBytes <= 16 ? 16 : kBytes <= 32 ? 32 : 64;
  constexpr int kHeight = R < 256 / kWidth ? R : 256 / kWidth;
  constexpr int kKept = kBytes < kWidth ? kBytes : kWidth;
  matrix<uchar, R, kBytes> bytes;
#pragma unroll
  for (int r = 0; r < R; r += kHeight) {
#pragma unroll
    for (int c = 0; c < kBytes; c += kKept) {
      // The last block of a row or column overlaps the one before it.
      const int top = r + kHeight <= R ? r : R - kHeight;
      const int left = c + kKept <= kBytes ? c : kBytes - kKept;
      matrix<uchar, kHeight, kWidth> block;
      read(surface, x + left, y + top, block);
      bytes.template select<kHeight, 1, kKept, 1>(top, left) = block.template select<kHeight, 1, kKept, 1>(0, 0);
    }
  }
  return bytes.template format<T, R, C>();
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

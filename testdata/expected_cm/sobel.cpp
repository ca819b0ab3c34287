// sobel: each thread runs a tile of 32 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel sobel unit=32,4,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=1*arg2
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readTile(SurfaceIndex surface, int x, int y);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void sobel_edge(int column, int row, SurfaceIndex src, SurfaceIndex dst, int width, int height,
                              int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY);

// The gradient's magnitude. The outermost pixels have no full neighbourhood and become black.
extern "C" _GENX_MAIN_ void sobel(SurfaceIndex src [[type("buffer_t")]],
                                  SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                  SurfaceIndex dst [[type("buffer_t")]],
                                  SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                  int height, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 32;
  int y = (firstUnitY + cm_group_id(1)) * 4;
  bool holds = x + 33 <= width;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 32 <= globalSizeX && y + 4 <= globalSizeY && x + 32 <= width && y + 4 <= height && x >= 1 &&
                  y >= 1 && (holds || x >= width) && (y + 5 <= height || y >= height);
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = holds && y + 5 <= srcRows && y + 4 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      for (int column = 0; column < 32; column += 16) {
        sobel_edge(column, row, src, dst, width, height, globalSizeX, globalSizeY, firstUnitX, firstUnitY);
      }
    }
    return;
  }
  matrix<uchar, 6, 34> srcBlock = readTile<uchar, 6, 34>(src2d, x - 1, y - 1);
  matrix<short, 4, 32> left =
      srcBlock.select<4, 1, 32, 1>(0, 0) + srcBlock.select<4, 1, 32, 1>(1, 0) * 2 + srcBlock.select<4, 1, 32, 1>(2, 0);
  matrix<short, 4, 32> right =
      srcBlock.select<4, 1, 32, 1>(0, 2) + srcBlock.select<4, 1, 32, 1>(1, 2) * 2 + srcBlock.select<4, 1, 32, 1>(2, 2);
  matrix<short, 4, 32> above =
      srcBlock.select<4, 1, 32, 1>(0, 0) + srcBlock.select<4, 1, 32, 1>(0, 1) * 2 + srcBlock.select<4, 1, 32, 1>(0, 2);
  matrix<short, 4, 32> below =
      srcBlock.select<4, 1, 32, 1>(2, 0) + srcBlock.select<4, 1, 32, 1>(2, 1) * 2 + srcBlock.select<4, 1, 32, 1>(2, 2);
  matrix<uchar, 4, 32> dstBlock(cm_abs<ushort>(right - left) + cm_abs<ushort>(below - above), SAT);
  write(dst2d, x, y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void sobel_edge(int column, int row, SurfaceIndex src, SurfaceIndex dst, int width, int height,
                              int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 32 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = (firstUnitY + cm_group_id(1)) * 4 + row;
  vector<ushort, 16> mask =
      (xLanes < globalSizeX) & (ushort)(y < globalSizeY) & (xLanes < width) & (ushort)(y < height);
  if (mask.any()) {
    vector<ushort, 16> mask2 = xLanes == 0;
    bool holds = y == 0;
    vector<ushort, 16> mask3 = xLanes == width - 1;
    bool holds2 = y == height - 1;
    int i = y * width + x;
    vector<int, 16> offsets = i + lanes;
    scatterIf<uchar, 16>(mask & (mask2 | (ushort)holds | mask3 | (ushort)holds2), dst, offsets, 0);
    vector<ushort, 16> mask4 = mask & ((mask2 == 0) & (ushort)!holds & (mask3 == 0) & (ushort)!holds2);
    if (mask4.any()) {
      int offset = i - width;
      vector<uchar, 16> srcValue = gather<uchar, 16>(src, offset - 1 + lanes);
      int offset2 = i + width;
      vector<uchar, 16> srcValue2 = gather<uchar, 16>(src, offset2 - 1 + lanes);
      vector<short, 16> left = srcValue + gather<uchar, 16>(src, i - 1 + lanes) * 2 + srcValue2;
      vector<uchar, 16> srcValue3 = gather<uchar, 16>(src, offset + 1 + lanes);
      vector<uchar, 16> srcValue4 = gather<uchar, 16>(src, offset2 + 1 + lanes);
      vector<short, 16> right = srcValue3 + gather<uchar, 16>(src, i + 1 + lanes) * 2 + srcValue4;
      vector<short, 16> above = srcValue + gather<uchar, 16>(src, offset + lanes) * 2 + srcValue3;
      vector<short, 16> below = srcValue2 + gather<uchar, 16>(src, offset2 + lanes) * 2 + srcValue4;
      scatterIf<uchar, 16>(mask4, dst, offsets,
                           vector<uchar, 16>(cm_abs<ushort>(right - left) + cm_abs<ushort>(below - above), SAT));
    }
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

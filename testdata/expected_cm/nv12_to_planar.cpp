// nv12_to_planar: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel nv12_to_planar unit=16,4,1 threads=1 slm=0 args=7
//   assume global-offset=none sizes=small
//   param nv12        buffer arg=0
//   param nv12_2d     view arg=0 pitch=1*arg6
//   param nv12Rows    view-rows view=nv12_2d
//   param planeY      buffer arg=1
//   param planeY2d    view arg=1 pitch=2*arg4
//   param planeYRows  view-rows view=planeY2d
//   param planeU      buffer arg=2
//   param planeV      buffer arg=3
//   param width       value arg=4
//   param height      value arg=5
//   param pitch       value arg=6
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ void writeRow(SurfaceIndex buffer, int offset, vector<T, N> data);
template <typename T, int R, int C>
inline _GENX_ void writeBlock(SurfaceIndex buffer, int offset, int pitch, matrix<T, R, C> block);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void nv12_to_planar_edge(int row, SurfaceIndex nv12, SurfaceIndex planeY, SurfaceIndex planeU,
                                       SurfaceIndex planeV, int width, int height, int pitch, int globalSizeX,
                                       int globalSizeY, int firstUnitX, int firstUnitY);

// Splits an NV12 frame into Y, U and V planes. A work-item takes one chroma sample and its 2x2 luma samples.
extern "C" _GENX_MAIN_ void nv12_to_planar(SurfaceIndex nv12 [[type("buffer_t")]],
                                           SurfaceIndex nv12_2d [[type("image2d_media_block_t")]], int nv12Rows,
                                           SurfaceIndex planeY [[type("buffer_t")]],
                                           SurfaceIndex planeY2d [[type("image2d_media_block_t")]], int planeYRows,
                                           SurfaceIndex planeU [[type("buffer_t")]],
                                           SurfaceIndex planeV [[type("buffer_t")]], int width, int height, int pitch,
                                           int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  int y = (firstUnitY + cm_group_id(1)) * 4;
  int row = y * 2;
  int t = x * 2 + width;
  int t2 = y + height;
  int t3 = width / 2;
  int t4 = y * t3 + x;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 4 <= globalSizeY && x * 2 + 31 <= width && row + 7 <= height;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = x * 2 + 32 <= pitch && row + 8 <= nv12Rows && y + 4 <= planeYRows && (t & 3) == 0 &&
                   x * 2 + 32 <= width && t2 + 4 <= nv12Rows && (t4 & 15) == 0 && (t3 & 15) == 0;
  if (!(interior && blocksFit)) {
    for (int row2 = 0; row2 < 4; ++row2) {
      nv12_to_planar_edge(row2, nv12, planeY, planeU, planeV, width, height, pitch, globalSizeX, globalSizeY,
                          firstUnitX, firstUnitY);
    }
    return;
  }
  matrix<uchar, 8, 32> nv12Block;
  read(nv12_2d, x * 2, row, nv12Block);
  matrix<uchar, 4, 32> planeYBlock = nv12Block.select<4, 2, 32, 1>(0, 0);
  write(planeY2d, x * 2, y, planeYBlock);
  matrix<uchar, 4, 32> planeYBlock2 = nv12Block.select<4, 2, 32, 1>(1, 0);
  write(planeY2d, t, y, planeYBlock2);
  matrix<uchar, 4, 32> nv12Block2;
  read(nv12_2d, x * 2, t2, nv12Block2);
  writeBlock<uchar, 4, 16>(planeU, t4, t3, nv12Block2.select<4, 1, 16, 2>(0, 0));
  writeBlock<uchar, 4, 16>(planeV, t4, t3, nv12Block2.select<4, 1, 16, 2>(0, 1));
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void nv12_to_planar_edge(int row, SurfaceIndex nv12, SurfaceIndex planeY, SurfaceIndex planeU,
                                       SurfaceIndex planeV, int width, int height, int pitch, int globalSizeX,
                                       int globalSizeY, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = (firstUnitY + cm_group_id(1)) * 4 + row;
  int row2 = y * 2;
  vector<ushort, 16> mask =
      (xLanes < globalSizeX) & (ushort)(y < globalSizeY) & (xLanes * 2 < width) & (ushort)(row2 < height);
  if (mask.any()) {
    for (int row3 = row2; row3 < row2 + 2; ++row3) {
      vector<int, 32> lanes2(kLanes);
      scatterIf<uchar, 32>(mask.replicate<16, 1, 2, 0>(0), planeY, row3 * width + x * 2 + lanes2,
                           gather<uchar, 32>(nv12, row3 * pitch + x * 2 + lanes2));
    }
    vector<int, 32> lanes2(kLanes);
    vector<uchar, 32> nv12Value = gather<uchar, 32>(nv12, height * pitch + (y * pitch + x * 2) + lanes2);
    vector<int, 16> offsets = y * (width / 2) + x + lanes;
    scatterIf<uchar, 16>(mask, planeU, offsets, nv12Value.select<16, 2>(0));
    scatterIf<uchar, 16>(mask, planeV, offsets, nv12Value.select<16, 2>(1));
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

// Writes R rows of C elements. A row's size, the offset and the pitch are multiples of 16.
template <typename T, int R, int C>
inline _GENX_ void writeBlock(SurfaceIndex buffer, int offset, int pitch, matrix<T, R, C> block) {
#pragma unroll
  for (int r = 0; r < R; ++r) writeRow<T, C>(buffer, offset + r * pitch, block.row(r));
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

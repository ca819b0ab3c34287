// nv12_to_planar: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel nv12_to_planar unit=16,4,1 threads=1 slm=0 args=7
//   assume global-offset=none sizes=small
//   param nv12        buffer arg=0
//   param nv122d      view arg=0 pitch=1*arg6
//   param nv12Rows    view-rows view=nv122d
//   param planeY      buffer arg=1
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

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const int kLanes2[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                         16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readUnalignedRow(SurfaceIndex buffer, int offset);
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readUnalignedBlock(SurfaceIndex buffer, int offset, int pitch);
template <typename T, int N> inline _GENX_ void writeRow(SurfaceIndex buffer, int offset, vector<T, N> data);
template <typename T, int R, int C>
inline _GENX_ void writeBlock(SurfaceIndex buffer, int offset, int pitch, matrix<T, R, C> block);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void nv12_to_planarEdge(int column, int row, SurfaceIndex nv12, SurfaceIndex planeY, SurfaceIndex planeU,
                                      SurfaceIndex planeV, int width, int height, int pitch, int globalSizeX,
                                      int globalSizeY, int firstUnitX, int firstUnitY);

// Splits an NV12 frame into Y, U and V planes. A work-item takes one chroma sample and its 2x2 luma samples.
extern "C" _GENX_MAIN_ void nv12_to_planar(SurfaceIndex nv12 [[type("buffer_t")]],
                                           SurfaceIndex nv122d [[type("image2d_media_block_t")]], int nv12Rows,
                                           SurfaceIndex planeY [[type("buffer_t")]],
                                           SurfaceIndex planeU [[type("buffer_t")]],
                                           SurfaceIndex planeV [[type("buffer_t")]], int width, int height, int pitch,
                                           int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  long long t = unitX;
  int x = unitX * 16;
  bool holds = x + 16 <= globalSizeX;
  int unitY = firstUnitY + cm_group_id(1);
  int y = unitY * 4;
  bool interior = holds && y + 4 <= globalSizeY && t * 32LL + 31LL <= (long long)width &&
                  (long long)unitY * 8LL + 7LL <= (long long)height;
  int row = unitY * 8;
  int t2 = row * width + unitX * 32;
  bool holds2 = (t2 & 15) == 0;
  bool holds3 = ((width * 2) & 15) == 0;
  int row2 = row + 1;
  int t3 = row2 * width + unitX * 32;
  bool holds4 = (t3 & 15) == 0;
  int t4 = height + y;
  bool holds5 = unitX * 32 >= 0;
  int t5 = width / 2;
  int t6 = y * t5 + x;
  bool blocksFit = holds2 && holds3 && holds4 && holds5 && unitX * 32 + 32 <= pitch && t4 + 4 <= nv12Rows &&
                   (t6 & 15) == 0 && (t5 & 15) == 0;
  if (!(interior && blocksFit)) {
    for (int row3 = 0; row3 < 4; ++row3) {
      nv12_to_planarEdge(0, row3, nv12, planeY, planeU, planeV, width, height, pitch, globalSizeX, globalSizeY,
                         firstUnitX, firstUnitY);
    }
    return;
  }
  matrix<uchar, 4, 32> nv12Block = readUnalignedBlock<uchar, 4, 32>(nv12, row * pitch + unitX * 32, pitch * 2);
  writeBlock<uchar, 4, 32>(planeY, t2, width * 2, nv12Block);
  matrix<uchar, 4, 32> nv12Block2 = readUnalignedBlock<uchar, 4, 32>(nv12, row2 * pitch + unitX * 32, pitch * 2);
  writeBlock<uchar, 4, 32>(planeY, t3, width * 2, nv12Block2);
  matrix<uchar, 4, 32> nv12Block3;
  read(nv122d, unitX * 32, t4, nv12Block3);
  writeBlock<uchar, 4, 16>(planeU, t6, t5, nv12Block3.select<4, 1, 16, 2>(0, 0));
  writeBlock<uchar, 4, 16>(planeV, t6, t5, nv12Block3.select<4, 1, 16, 2>(0, 1));
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void nv12_to_planarEdge(int column, int row, SurfaceIndex nv12, SurfaceIndex planeY, SurfaceIndex planeU,
                                      SurfaceIndex planeV, int width, int height, int pitch, int globalSizeX,
                                      int globalSizeY, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int x = unitX * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> x2 = x + lanes;
  int unitY = firstUnitY + cm_group_id(1);
  int y = unitY * 4 + (row & 3);
  vector<ushort, 16> mask = (x2 < globalSizeX) & (ushort)(y < globalSizeY);
  if (mask.any()) {
    int row2 = y * 2;
    vector<ushort, 16> mask2 = mask & (((x2 * 2 >= width) | (ushort)(row2 >= height)) == 0);
    if (mask2.any()) {
      for (int row3 = row2; row3 < row2 + 2; ++row3) {
        vector<int, 32> lanes2(kLanes2);
        scatterIf<uchar, 32>(mask2.replicate<16, 1, 2, 0>(0), planeY, row3 * width + unitX * 32 + lanes2,
                             gather<uchar, 32>(nv12, row3 * pitch + unitX * 32 + lanes2));
      }
      vector<int, 32> lanes2(kLanes2);
      vector<uchar, 32> nv12Value = gather<uchar, 32>(nv12, height * pitch + (y * pitch + unitX * 32) + lanes2);
      vector<int, 16> offsets = y * (width / 2) + x + lanes;
      scatterIf<uchar, 16>(mask2, planeU, offsets, nv12Value.select<16, 2>(0));
      scatterIf<uchar, 16>(mask2, planeV, offsets, nv12Value.select<16, 2>(1));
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

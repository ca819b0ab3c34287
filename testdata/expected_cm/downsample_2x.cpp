// downsample_2x: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel downsample_2x unit=16,4,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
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

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const int kLanes2[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                         16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readUnalignedRow(SurfaceIndex buffer, int offset);
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readUnalignedBlock(SurfaceIndex buffer, int offset, int pitch);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void downsample_2xEdge(int column, int row, SurfaceIndex src, SurfaceIndex dst, int srcPitch,
                                     int dstPitch, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY);

// Halves a plane by averaging each 2x2 block.
extern "C" _GENX_MAIN_ void downsample_2x(SurfaceIndex src [[type("buffer_t")]], SurfaceIndex dst [[type("buffer_t")]],
                                          SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                          int srcPitch, int dstPitch, int globalSizeX, int globalSizeY, int firstUnitX,
                                          int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int x = unitX * 16;
  int unitY = firstUnitY + cm_group_id(1);
  int y = unitY * 4;
  bool interior = x + 16 <= globalSizeX && y + 4 <= globalSizeY;
  bool blocksFit = x + 16 <= dstPitch && y + 4 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      downsample_2xEdge(0, row, src, dst, srcPitch, dstPitch, globalSizeX, globalSizeY, firstUnitX, firstUnitY);
    }
    return;
  }
  int offset = unitY * 8 * srcPitch + unitX * 32;
  matrix<uchar, 4, 32> srcBlock = readUnalignedBlock<uchar, 4, 32>(src, offset, srcPitch * 2);
  matrix<uchar, 4, 32> srcBlock2 = readUnalignedBlock<uchar, 4, 32>(src, offset + srcPitch, srcPitch * 2);
  matrix<uchar, 4, 16> dstBlock = matrix<int, 4, 16>(matrix<ushort, 4, 16>(
                                      srcBlock.select<4, 1, 16, 2>(0, 0) + srcBlock.select<4, 1, 16, 2>(0, 1) +
                                      srcBlock2.select<4, 1, 16, 2>(0, 0) + srcBlock2.select<4, 1, 16, 2>(0, 1) + 2)) >>
                                  2;
  write(dst2d, x, y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void downsample_2xEdge(int column, int row, SurfaceIndex src, SurfaceIndex dst, int srcPitch,
                                     int dstPitch, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int x = unitX * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> x2 = x + lanes;
  int unitY = firstUnitY + cm_group_id(1);
  int y = unitY * 4 + (row & 3);
  vector<ushort, 16> mask = (x2 < globalSizeX) & (ushort)(y < globalSizeY);
  if (mask.any()) {
    int t = y * 2 * srcPitch + unitX * 32;
    vector<int, 32> lanes2(kLanes2);
    vector<uchar, 32> srcValue = gather<uchar, 32>(src, t + lanes2);
    vector<uchar, 32> srcValue2 = gather<uchar, 32>(src, t + srcPitch + lanes2);
    scatterIf<uchar, 16>(
        mask, dst, y * dstPitch + x + lanes,
        vector<int, 16>(vector<ushort, 16>(srcValue.select<16, 2>(0) + srcValue.select<16, 2>(1) +
                                           srcValue2.select<16, 2>(0) + srcValue2.select<16, 2>(1) + 2)) >>
            2);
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

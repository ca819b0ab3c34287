// rotate_image: each thread runs a tile of 16 x 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel rotate_image unit=16,16,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   assume arg=0 order=4272 type=4306
//   assume arg=1 order=4272 type=4306
//   param src         buffer arg=0
//   param srcWidth    image arg=0 field=width
//   param srcHeight   image arg=0 field=height
//   param srcPitch    image arg=0 field=row-pitch
//   param dst         buffer arg=1
//   param dst2d       view arg=1
//   param dstRows     view-rows view=dst2d
//   param dstWidth    image arg=1 field=width
//   param dstHeight   image arg=1 field=height
//   param dstPitch    image arg=1 field=row-pitch
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readUnalignedRow(SurfaceIndex buffer, int offset);
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readUnalignedBlock(SurfaceIndex buffer, int offset, int pitch);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N> inline _GENX_ vector<T, N> roundToEven(vector<T, N> a);

inline _GENX_ void rotate_imageEdge(int column, int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                    SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, int globalSizeX,
                                    int globalSizeY, int firstUnitX, int firstUnitY);

// Turns a plane a quarter clockwise.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void rotate_image(
    SurfaceIndex src [[type("buffer_t")]], int srcWidth, int srcHeight, int srcPitch,
    SurfaceIndex dst [[type("buffer_t")]], SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
    int dstWidth, int dstHeight, int dstPitch, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int position_0 = unitX * 16;
  int unitY = firstUnitY + cm_group_id(1);
  int position_1 = unitY * 16;
  bool interior = position_0 + 16 <= globalSizeX && position_1 + 16 <= globalSizeY && position_0 + 16 <= dstWidth &&
                  position_1 + 16 <= dstHeight && position_1 + 16 <= srcWidth && dstWidth <= position_0 + srcHeight;
  bool blocksFit = dstRows != 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 16; ++row) {
      rotate_imageEdge(0, row, src, srcWidth, srcHeight, srcPitch, dst, dstWidth, dstHeight, dstPitch, globalSizeX,
                       globalSizeY, firstUnitX, firstUnitY);
    }
    return;
  }
  matrix<uchar, 16, 16> srcBlock =
      readUnalignedBlock<uchar, 16, 16>(src, (dstWidth - 1 - position_0) * srcPitch + position_1, -srcPitch);
  matrix<uchar, 16, 16> t;
#pragma unroll
  for (int n = 0; n < 16; ++n) t.row(n) = srcBlock.column(n);
  matrix<uchar, 16, 16> dstBlock =
      matrix<int, 16, 16>(roundToEven<float, 256>(cm_min<float>(cm_max<float>(t * 0.003921569f, 0.0f), 1.0f) * 255.0f));
  write(dst2d, position_0, position_1, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void rotate_imageEdge(int column, int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                    SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, int globalSizeX,
                                    int globalSizeY, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int position_0 = unitX * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_0_2 = position_0 + lanes;
  int unitY = firstUnitY + cm_group_id(1);
  int position_1 = unitY * 16 + (row & 15);
  vector<ushort, 16> mask = (position_0_2 < globalSizeX) & (ushort)(position_1 < globalSizeY);
  if (mask.any()) {
    vector<ushort, 16> mask2 = mask & (((position_0_2 >= dstWidth) | (ushort)(dstHeight <= position_1)) == 0);
    if (mask2.any()) {
      int t = cm_min<int>(position_1, srcWidth - 1);
      vector<int, 16> t2 = cm_min<int>(cm_max<int>(dstWidth - 1 - position_0_2, 0), srcHeight - 1);
      vector<int, 16> t3 = roundToEven<float, 16>(
          cm_min<float>(
              cm_max<float>(vector<float, 16>(gather<uchar, 16>(src, t2 * srcPitch + t)) * 0.003921569f, 0.0f), 1.0f) *
          255.0f);
      vector<ushort, 16> mask3 = mask2 & ((position_0_2 < dstWidth) & (ushort)(position_1 < dstHeight));
      if (mask3.any()) {
        scatterIf<uchar, 16>(mask3, dst, position_1 * dstPitch + position_0 + lanes, t3);
      }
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

// OpenCL's rint.
template <typename T, int N> inline _GENX_ vector<T, N> roundToEven(vector<T, N> a) {
#ifdef CMRT_EMU  // Intel's emulator rounds negative ties wrongly
  for (int i = 0; i < N; ++i) a[i] = __builtin_rint(a[i]);
  return a;
#else
  return cm_rnde<T>(a);
#endif
}

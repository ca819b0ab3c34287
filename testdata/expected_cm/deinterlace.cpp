// deinterlace: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel deinterlace unit=16,1,1 threads=1 slm=0 args=7
//   assume global-offset=none sizes=small
//   param current     buffer arg=0
//   param previous    buffer arg=1
//   param dst         buffer arg=2
//   param width       value arg=3
//   param height      value arg=4
//   param keptField   value arg=5
//   param threshold   value arg=6
//   param globalSizeX global-size dim=0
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

// A row is combed where it sticks out from the rows above and below, in the same direction.
inline _GENX_ vector<uchar, 16> isCombed(vector<int, 16> above, vector<int, 16> centre, vector<int, 16> below,
                                         int threshold2) {
  vector<int, 16> up = centre - above;
  vector<int, 16> down = centre - below;
  int t = -threshold2;
  vector<ushort, 16> result = ((up > threshold2) & (down > threshold2)) | ((up < t) & (down < t));
  return result;
}

inline _GENX_ void deinterlace_edge(SurfaceIndex current, SurfaceIndex previous, SurfaceIndex dst, int width,
                                    int height, int keptField, int threshold, int globalSizeX, int firstUnitX,
                                    int firstUnitY);

// Keeps one field, and rebuilds pixels of the other only where they both moved and comb.
extern "C" _GENX_MAIN_ void deinterlace(SurfaceIndex current [[type("buffer_t")]],
                                        SurfaceIndex previous [[type("buffer_t")]],
                                        SurfaceIndex dst [[type("buffer_t")]], int width, int height, int keptField,
                                        int threshold, int globalSizeX, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  int y = firstUnitY + cm_group_id(1);
  int i = y * width + x;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && x + 16 <= width && y + 2 <= height && y >= 1;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = (i & 15) == 0;
  if (!(interior && blocksFit)) {
    deinterlace_edge(current, previous, dst, width, height, keptField, threshold, globalSizeX, firstUnitX, firstUnitY);
    return;
  }
  vector<uchar, 16> value = readUnalignedRow<uchar, 16>(current, i);
  vector<int, 16> value2;
  if ((y & 1) != keptField) {
    matrix<uchar, 2, 16> currentBlock = readUnalignedBlock<uchar, 2, 16>(current, i - width, width * 2);
    vector<uchar, 16> above = currentBlock.row(0);
    vector<uchar, 16> below = currentBlock.row(1);
    vector<uchar, 16> previousBlock = readUnalignedRow<uchar, 16>(previous, i);
    vector<ushort, 16> moved = cm_abs<ushort>(value - previousBlock) > threshold;
    vector<ushort, 16> mask;
    if (moved.any()) {
      mask = moved & (isCombed(above, value, below, threshold) != 0);
    } else {
      mask = 0;
    }
    vector<ushort, 16> value3;
    value3.merge((above + below + 1) >> 1, value, mask);
    value2 = value3;
  } else {
    value2 = value;
  }
  vector<uchar, 16> dstBlock = value2;
  write(dst, i, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void deinterlace_edge(SurfaceIndex current, SurfaceIndex previous, SurfaceIndex dst, int width,
                                    int height, int keptField, int threshold, int globalSizeX, int firstUnitX,
                                    int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = firstUnitY + cm_group_id(1);
  vector<ushort, 16> mask = (xLanes < globalSizeX) & ((xLanes < width) & (ushort)(y < height));
  if (mask.any()) {
    int i = y * width + x;
    vector<int, 16> offsets = i + lanes;
    vector<uchar, 16> value = gather<uchar, 16>(current, offsets);
    vector<int, 16> value2;
    if ((y & 1) != keptField && y > 0 && y < height - 1) {
      vector<uchar, 16> above = gather<uchar, 16>(current, i - width + lanes);
      vector<uchar, 16> below = gather<uchar, 16>(current, i + width + lanes);
      vector<ushort, 16> moved = cm_abs<ushort>(value - gather<uchar, 16>(previous, offsets)) > threshold;
      vector<ushort, 16> mask2;
      if ((mask & moved).any()) {
        mask2 = moved & (isCombed(above, value, below, threshold) != 0);
      } else {
        mask2 = 0;
      }
      vector<ushort, 16> value3;
      value3.merge((above + below + 1) >> 1, value, mask2);
      value2 = value3;
    } else {
      value2 = value;
    }
    scatterIf<uchar, 16>(mask, dst, offsets, value2);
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

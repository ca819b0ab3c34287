// saxpy: each thread runs a row of 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel saxpy unit=64,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param x           buffer arg=0
//   param y           buffer arg=1
//   param a           value arg=2
//   param count       value arg=3
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ void writeRow(SurfaceIndex buffer, int offset, vector<T, N> data);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void saxpy_edge(int column, SurfaceIndex x, SurfaceIndex y, float a, int count, int globalSizeX,
                              int firstUnitX);

// y = a * x + y
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void saxpy(SurfaceIndex x [[type("buffer_t")]],
                                                                        SurfaceIndex y [[type("buffer_t")]], float a,
                                                                        int count, int globalSizeX, int firstUnitX) {
  int i = (firstUnitX + cm_group_id(0)) * 64;
  // No work-item of this thread is idle or meets an edge.
  bool interior = i + 64 <= globalSizeX && i + 64 <= count;
  if (!interior) {
    for (int column = 0; column < 64; column += 16) {
      saxpy_edge(column, x, y, a, count, globalSizeX, firstUnitX);
    }
    return;
  }
  vector<float, 64> xBlock = readRow<float, 64>(x, i * 4);
  vector<float, 64> yBlock = readRow<float, 64>(y, i * 4);
  writeRow<float, 64>(y, i * 4, yBlock + a * xBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void saxpy_edge(int column, SurfaceIndex x, SurfaceIndex y, float a, int count, int globalSizeX,
                              int firstUnitX) {
  int i = (firstUnitX + cm_group_id(0)) * 64 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> iLanes = i + lanes;
  vector<ushort, 16> mask = iLanes < globalSizeX;
  if (mask.any()) {
    vector<int, 16> offsets = i * 4 + lanes * 4;
    scatterIf<float, 16>(mask & (iLanes < count), y, offsets,
                         gather<float, 16>(y, offsets) + a * gather<float, 16>(x, offsets));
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

// Writes N elements. Their size and the offset are multiples of 16.
template <typename T, int N> inline _GENX_ void writeRow(SurfaceIndex buffer, int offset, vector<T, N> data) {
  constexpr int kBytes = N * sizeof(T);
  constexpr int kMessage = kBytes % 128 == 0 ? 128 : kBytes & -kBytes;
  vector<uchar, kBytes> bytes = data.template format<uchar>();
#pragma unroll
  for (int i = 0; i < kBytes; i += kMessage) write(buffer, offset + i, bytes.template select<kMessage, 1>(i));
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

// sparse_rows: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel sparse_rows unit=16,1,1 threads=1 slm=0 args=5
//   assume global-offset=none sizes=small
//   param rowStarts   buffer arg=0
//   param columns     buffer arg=1
//   param values      buffer arg=2
//   param x           buffer arg=3
//   param y           buffer arg=4
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readPartialRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void sparse_rows_edge(SurfaceIndex rowStarts, SurfaceIndex columns, SurfaceIndex values, SurfaceIndex x,
                                    SurfaceIndex y, int globalSizeX, int firstUnitX);

// y = A * x, for a matrix in compressed sparse rows.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void sparse_rows(
    SurfaceIndex rowStarts [[type("buffer_t")]], SurfaceIndex columns [[type("buffer_t")]],
    SurfaceIndex values [[type("buffer_t")]], SurfaceIndex x [[type("buffer_t")]], SurfaceIndex y [[type("buffer_t")]],
    int globalSizeX, int firstUnitX) {
  int row = (firstUnitX + cm_group_id(0)) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = row + 16 <= globalSizeX;
  if (!interior) {
    sparse_rows_edge(rowStarts, columns, values, x, y, globalSizeX, firstUnitX);
    return;
  }
  vector<int, 16> i;
  read(rowStarts, row * 4, i);
  vector<float, 16> sum = 0.0f;
  int i_step = 0;
  vector<float, 16> sum2 = 0.0f;
  vector<ushort, 16> running = 1;
  for (;;) {
    vector<int, 16> i2 = i + i_step;
    vector<int, 16> rowStartsBlock = readPartialRow<int, 16>(rowStarts, (row + 1) * 4);
    sum2.merge(sum, running);
    running &= i2 < rowStartsBlock;
    if (!running.any()) break;
    vector<int, 16> offsets = i2 * 4;
    vector<float, 16> valuesValue = gather<float, 16>(values, offsets);
    sum += valuesValue * gather<float, 16>(x, gather<int, 16>(columns, offsets) * 4);
    ++i_step;
  }
  write(y, row * 4, sum2);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void sparse_rows_edge(SurfaceIndex rowStarts, SurfaceIndex columns, SurfaceIndex values, SurfaceIndex x,
                                    SurfaceIndex y, int globalSizeX, int firstUnitX) {
  int row = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> rowLanes = row + lanes;
  vector<ushort, 16> mask = rowLanes < globalSizeX;
  if (mask.any()) {
    vector<int, 16> offsets = row * 4 + lanes * 4;
    vector<int, 16> i = gather<int, 16>(rowStarts, offsets);
    vector<float, 16> sum = 0.0f;
    int i_step = 0;
    vector<float, 16> sum2 = 0.0f;
    vector<ushort, 16> running = mask;
    for (;;) {
      vector<int, 16> i2 = i + i_step;
      sum2.merge(sum, running);
      running &= i2 < gather<int, 16>(rowStarts, (row + 1) * 4 + lanes * 4);
      if (!running.any()) break;
      vector<int, 16> offsets2 = i2 * 4;
      vector<float, 16> valuesValue = gather<float, 16>(values, offsets2);
      sum += valuesValue * gather<float, 16>(x, gather<int, 16>(columns, offsets2) * 4);
      ++i_step;
    }
    scatterIf<float, 16>(mask, y, offsets, sum2);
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

// Reads N elements, of which those of idle lanes may lie before the buffer.
template <typename T, int N> inline _GENX_ vector<T, N> readPartialRow(SurfaceIndex buffer, int offset) {
  constexpr int kBytes = N * sizeof(T);
  const int start = cm_max<int>(offset, 0) & ~3;
  vector<uchar, 2 * kBytes + 4> around;
  around.template select<kBytes + 4, 1>(kBytes) = readRow<uchar, kBytes + 4>(buffer, start);
  vector<uchar, kBytes> bytes = around.template select<kBytes, 1>(kBytes + cm_max<int>(offset - start, -kBytes));
  return bytes.template format<T>();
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

#include "translator/cm/helper_library.h"

namespace cl2cm::cm {
namespace {

constexpr Helper kHelpers[] = {
    {"readRow", "Reads N elements at an offset that is a multiple of 4.",
     "template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset)", R"(
  constexpr int kBytes = N * sizeof(T);
  constexpr int kMessage = kBytes <= 16 ? 16 : kBytes <= 32 ? 32 : kBytes <= 64 ? 64 : 128;
  constexpr int kPadded = (kBytes + kMessage - 1) / kMessage * kMessage;
  vector<uchar, kPadded> bytes;
#pragma unroll
  for (int i = 0; i < kPadded; i += kMessage) read(DWALIGNED(buffer), offset + i, bytes.template select<kMessage, 1>(i));
  return bytes.template format<T>().template select<N, 1>(0);
)"},
    {"readUnalignedRow", "Reads N elements at any offset: from the dword below, then with a run-time select.",
     "template <typename T, int N> inline _GENX_ vector<T, N> readUnalignedRow(SurfaceIndex buffer, int offset)", R"(
  constexpr int kBytes = N * sizeof(T);
  vector<uchar, kBytes + 3> around = readRow<uchar, kBytes + 3>(buffer, offset & ~3);
  vector<uchar, kBytes> bytes = around.template select<kBytes, 1>(offset & 3);
  return bytes.template format<T>();
)"},
    {"readBlock", "Reads R rows of C elements. The offset and the pitch are multiples of 4.",
     "template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readBlock(SurfaceIndex buffer, int offset, int "
     "pitch)",
     R"(
  matrix<T, R, C> block;
#pragma unroll
  for (int r = 0; r < R; ++r) block.row(r) = readRow<T, C>(buffer, offset + r * pitch);
  return block;
)"},
    {"readUnalignedBlock", "Reads R rows of C elements at any offset and pitch.",
     "template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readUnalignedBlock(SurfaceIndex buffer, int "
     "offset, int pitch)",
     R"(
  matrix<T, R, C> block;
#pragma unroll
  for (int r = 0; r < R; ++r) block.row(r) = readUnalignedRow<T, C>(buffer, offset + r * pitch);
  return block;
)"},
    {"readPartialRow", "Reads N elements, of which those of idle lanes may lie before the buffer.",
     "template <typename T, int N> inline _GENX_ vector<T, N> readPartialRow(SurfaceIndex buffer, int offset)", R"(
  constexpr int kBytes = N * sizeof(T);
  const int start = cm_max<int>(offset, 0) & ~3;
  vector<uchar, 2 * kBytes + 4> around;
  around.template select<kBytes + 4, 1>(kBytes) = readRow<uchar, kBytes + 4>(buffer, start);
  vector<uchar, kBytes> bytes = around.template select<kBytes, 1>(kBytes + cm_max<int>(offset - start, -kBytes));
  return bytes.template format<T>();
)"},
    {"readPartialBlock", "Reads R rows of C elements, of which those of idle lanes may lie before the buffer.",
     "template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readPartialBlock(SurfaceIndex buffer, "
     "int offset, int pitch)",
     R"(
  matrix<T, R, C> block;
#pragma unroll
  for (int r = 0; r < R; ++r) block.row(r) = readPartialRow<T, C>(buffer, offset + r * pitch);
  return block;
)"},
    {"writePartialRow",
     "Writes the active ones of N elements: as a block if all are and it is aligned, else scattered.",
     "template <typename T, int N> inline _GENX_ void writePartialRow(vector<ushort, N> active, SurfaceIndex buffer, "
     "int offset, vector<T, N> data)",
     R"(
  if (active.all() && (offset & 15) == 0) {
    writeRow<T, N>(buffer, offset, data);
  } else {
    vector<uint, N> offsets;
#pragma unroll
    for (int i = 0; i < N; ++i) offsets[i] = i * sizeof(T);
    scatterIfInParts<T, N>(active, buffer, offsets + offset, data);
  }
)"},
    {"writePartialBlock", "Writes the active elements of R rows.",
     "template <typename T, int R, int C> inline _GENX_ void writePartialBlock(matrix<ushort, R, C> active, "
     "SurfaceIndex buffer, int offset, int pitch, matrix<T, R, C> block)",
     R"(
#pragma unroll
  for (int r = 0; r < R; ++r) writePartialRow<T, C>(active.row(r), buffer, offset + r * pitch, block.row(r));
)"},
    {"writeRow", "Writes N elements. Their size and the offset are multiples of 16.",
     "template <typename T, int N> inline _GENX_ void writeRow(SurfaceIndex buffer, int offset, vector<T, N> data)", R"(
  constexpr int kBytes = N * sizeof(T);
  constexpr int kMessage = kBytes % 128 == 0 ? 128 : kBytes & -kBytes;
  vector<uchar, kBytes> bytes = data.template format<uchar>();
#pragma unroll
  for (int i = 0; i < kBytes; i += kMessage) write(buffer, offset + i, bytes.template select<kMessage, 1>(i));
)"},
    {"writeUnalignedRow", "Writes N elements at any offset. CM has no such block write, so they are scattered.",
     "template <typename T, int N> inline _GENX_ void writeUnalignedRow(SurfaceIndex buffer, int offset, vector<T, N> "
     "data)",
     R"(
  constexpr int kBytes = N * sizeof(T);
  constexpr int kPiece = kBytes % 4 == 0 ? 4 : 1;
  vector<uint, kBytes / kPiece> offsets;
#pragma unroll
  for (int i = 0; i < kBytes / kPiece; ++i) offsets[i] = i * kPiece;
  vector<uchar, (kBytes + 3) / 4 * 4> bytes;
  bytes.template select<kBytes, 1>(0) = data.template format<uchar>();
  if (kPiece == 4) {
    scatterInParts<uint, (kBytes + 3) / 4>(buffer, offsets.template select<(kBytes + 3) / 4, 1>(0) + offset, bytes.template format<uint>());
  } else {
    scatterInParts<uchar, kBytes / kPiece>(buffer, offsets + offset, bytes.template select<kBytes / kPiece, 1>(0));
  }
)"},
    {"writeBlock", "Writes R rows of C elements. A row's size, the offset and the pitch are multiples of 16.",
     "template <typename T, int R, int C> inline _GENX_ void writeBlock(SurfaceIndex buffer, int offset, int pitch, "
     "matrix<T, R, C> block)",
     R"(
#pragma unroll
  for (int r = 0; r < R; ++r) writeRow<T, C>(buffer, offset + r * pitch, block.row(r));
)"},
    {"writeUnalignedBlock", "Writes R rows of C elements at any offset and pitch.",
     "template <typename T, int R, int C> inline _GENX_ void writeUnalignedBlock(SurfaceIndex buffer, int offset, int "
     "pitch, matrix<T, R, C> block)",
     R"(
#pragma unroll
  for (int r = 0; r < R; ++r) writeUnalignedRow<T, C>(buffer, offset + r * pitch, block.row(r));
)"},
    {"readTile", "Reads a tile at byte x of row y, in media blocks of at most 64 bytes a row and 256 in all.",
     "template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readTile(SurfaceIndex surface, int x, int y)",
     R"(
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
)"},
    {"writeTile", "Writes a tile at byte x of row y, in media blocks. A row's size and x are multiples of 4.",
     "template <typename T, int R, int C> inline _GENX_ void writeTile(SurfaceIndex surface, int x, int y, matrix<T, "
     "R, "
     "C> tile)",
     R"(
  constexpr int kBytes = C * sizeof(T);
  constexpr int kWidth = kBytes <= 64 ? kBytes : kBytes % 64 == 32 ? 32 : 64;
  constexpr int kFitting = kWidth <= 8 ? 32 : kWidth <= 16 ? 16 : kWidth <= 32 ? 8 : 4;
  constexpr int kHeight = R < kFitting ? R : kFitting;
  matrix<uchar, R, kBytes> bytes = tile.template format<uchar, R, kBytes>();
#pragma unroll
  for (int r = 0; r < R; r += kHeight) {
#pragma unroll
    for (int c = 0; c < kBytes; c += kWidth) {
      // The last block of a row or column overlaps the one before it.
      const int top = r + kHeight <= R ? r : R - kHeight;
      const int left = c + kWidth <= kBytes ? c : kBytes - kWidth;
      matrix<uchar, kHeight, kWidth> block = bytes.template select<kHeight, 1, kWidth, 1>(top, left);
      write(surface, x + left, y + top, block);
    }
  }
)"},
    {"readScalar", "Reads one element at any offset.",
     "template <typename T> inline _GENX_ T readScalar(SurfaceIndex buffer, uint offset)", R"(
  vector<uint, 1> at = offset;
  vector<T, 1> data;
  read_scaled(buffer, 0, at, data);
  return data[0];
)"},
    {"writeScalar", "Writes one element at any offset.",
     "template <typename T> inline _GENX_ void writeScalar(SurfaceIndex buffer, uint offset, T value)", R"(
  vector<uint, 1> at = offset;
  vector<T, 1> data = value;
  write_scaled(buffer, 0, at, data);
)"},
    {"padLanes", "Fills the last message of N lanes with copies of the last lane.",
     "template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes)", R"(
  vector<T, Padded> padded = lanes[N - 1];
  padded.template select<N, 1>(0) = lanes;
  return padded;
)"},
    {"gather", "Reads an element at each byte offset. Reading outside a buffer is harmless, so no mask is needed.",
     "template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets)", R"(
  vector<T, N> values;
  read_scaled(buffer, 0, offsets, values);
  return values;
)"},
    {"gatherInParts", "A gather of any number of lanes.",
     "template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> "
     "offsets)",
     R"(
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    data.template select<kLanes, 1>(i) = gather<T, kLanes>(buffer, at.template select<kLanes, 1>(i));
  }
  return data.template select<N, 1>(0);
)"},
    {"scatter", "Writes an element at each byte offset.",
     "template <typename T, int N> inline _GENX_ void scatter(SurfaceIndex buffer, vector<uint, N> offsets, "
     "vector<T, N> values)",
     R"(
  write_scaled(buffer, 0, offsets, values);
)"},
    {"scatterInParts", "A scatter of any number of lanes.",
     "template <typename T, int N> inline _GENX_ void scatterInParts(SurfaceIndex buffer, vector<uint, N> offsets, "
     "vector<T, N> values)",
     R"(
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    scatter<T, kLanes>(buffer, at.template select<kLanes, 1>(i), data.template select<kLanes, 1>(i));
  }
)"},
    {"scatterIf", "Writes an element at each byte offset whose lane is active.",
     "template <typename T, int N> inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, "
     "vector<uint, N> offsets, vector<T, N> values)",
     R"(
  SIMD_IF_BEGIN(active != 0) { write_scaled(buffer, 0, offsets, values); }
  SIMD_IF_END;
)"},
    {"scatterIfInParts", "A masked scatter of any number of lanes.",
     "template <typename T, int N> inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, "
     "vector<uint, N> offsets, vector<T, N> values)",
     R"(
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<ushort, kPadded> mask = padLanes<ushort, N, kPadded>(active);
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    scatterIf<T, kLanes>(mask.template select<kLanes, 1>(i), buffer, at.template select<kLanes, 1>(i), data.template select<kLanes, 1>(i));
  }
)"},
    {"gatherFields", "Reads F consecutive dwords at each byte offset, which is a multiple of 4. Each field is a row.",
     "template <typename T, int F, int N> inline _GENX_ matrix<T, F, N> gatherFields(SurfaceIndex buffer, "
     "vector<uint, N> offsets)",
     R"(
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
)"},
    {"scatterFields", "Writes F consecutive dwords at each active lane's byte offset, which is a multiple of 4.",
     "template <typename T, int F, int N> inline _GENX_ void scatterFields(vector<ushort, N> active, SurfaceIndex "
     "buffer, vector<uint, N> offsets, matrix<T, F, N> fields)",
     R"(
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes, kRows = F < 4 ? F : 4;
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> dwords = padLanes<uint, N, kPadded>(offsets / 4);
  matrix<T, F, kPadded> padded;
  padded.template select<F, 1, N, 1>(0, 0) = fields;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
#pragma unroll
    for (int f = 0; f < F; f += kRows) {
      const int first = f + kRows <= F ? f : F - kRows;
      vector<uint, kLanes> at = dwords.template select<kLanes, 1>(i) + first;
      matrix<T, kRows, kLanes> part = padded.template select<kRows, 1, kLanes, 1>(first, i);
      SIMD_IF_BEGIN(mask.template select<kLanes, 1>(i) != 0) { write_untyped(buffer, (ChannelMaskType)((1 << kRows) - 1), part, at); }
      SIMD_IF_END;
    }
  }
)"},
    {"gridOffsets", "The byte offsets of R rows of C records.",
     "template <int R, int C> inline _GENX_ vector<uint, R * C> gridOffsets(int offset, int pitch, int recordBytes)",
     R"(
  vector<uint, C> columns;
#pragma unroll
  for (int c = 0; c < C; ++c) columns[c] = c * recordBytes;
  vector<uint, R * C> offsets;
#pragma unroll
  for (int r = 0; r < R; ++r) offsets.template select<C, 1>(r * C) = columns + (offset + r * pitch);
  return offsets;
)"},
    {"readPlanes",
     "Reads R rows of C pixels with F channels, each as a row. A select with a stride of F would move them one by one.",
     "template <typename T, int F, int R, int C> inline _GENX_ matrix<T, F, R * C> readPlanes(SurfaceIndex buffer, "
     "int offset, int pitch)",
     R"(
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
    planes.template select<1, 1, kLanes, kPixels>(i % F, i / F) = pixels.template select<1, 1, kLanes, kPixels>(i / kPixels, i % kPixels);
  }
  return planes;
)"},
    {"writePlanes", "Writes R rows of C pixels from a row for each of their F channels.",
     "template <typename T, int F, int R, int C> inline _GENX_ void writePlanes(SurfaceIndex buffer, int offset, "
     "int pitch, matrix<T, F, R * C> planes)",
     R"(
  // Each lane takes the pixels that fill F dwords.
  constexpr int kPixels = 4 / sizeof(T), kLanes = R * C / kPixels;
  matrix<T, F, R * C> pixels;
#pragma unroll
  for (int i = 0; i < F * kPixels; ++i) {
    pixels.template select<1, 1, kLanes, kPixels>(i / kPixels, i % kPixels) = planes.template select<1, 1, kLanes, kPixels>(i % F, i / F);
  }
  matrix<uint, F, kLanes> dwords = pixels.template format<uint, F, kLanes>();
  vector<uint, kLanes> offsets = gridOffsets<R, C / kPixels>(offset, pitch, 4 * F);
  if (((offset | pitch) & 3) == 0) {
    scatterFields<uint, F, kLanes>(1, buffer, offsets, dwords);
  } else {
#pragma unroll
    for (int f = 0; f < F; ++f) scatterInParts<uint, kLanes>(buffer, offsets + 4 * f, dwords.row(f));
  }
)"},
    {"atomicUpdate", "Updates the dword at each active lane's byte offset, and gives its old value.",
     "template <CmAtomicOpType Op, typename T, int N> inline _GENX_ vector<T, N> atomicUpdate(vector<ushort, N> "
     "active, "
     "SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values)",
     R"(
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets / 4);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
  vector<T, kPadded> old = 0;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    write_atomic<Op, T, kLanes>(mask.template select<kLanes, 1>(i), buffer, at.template select<kLanes, 1>(i), data.template select<kLanes, 1>(i), old.template select<kLanes, 1>(i));
  }
  return old.template select<N, 1>(0);
)"},
    {"compareExchange", "Writes each active lane's dword where memory holds the expected one, and gives the old value.",
     "template <typename T, int N> inline _GENX_ vector<T, N> compareExchange(vector<ushort, N> active, SurfaceIndex "
     "buffer, vector<uint, N> offsets, vector<T, N> values, vector<T, N> expected)",
     R"(
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets / 4);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
  vector<T, kPadded> compared = padLanes<T, N, kPadded>(expected);
  vector<T, kPadded> old = 0;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    write_atomic<ATOMIC_CMPXCHG, T, kLanes>(mask.template select<kLanes, 1>(i), buffer, at.template select<kLanes, 1>(i), data.template select<kLanes, 1>(i), compared.template select<kLanes, 1>(i), old.template select<kLanes, 1>(i));
  }
  return old.template select<N, 1>(0);
)"},
    {"readLocal", "Reads the SLM elements with these indices.",
     "template <typename T, int N> inline _GENX_ vector<T, N> readLocal(uint slm, vector<uint, N> indices)", R"(
  vector<T, N> values;
  cm_slm_read(slm, indices, values);
  return values;
)"},
    {"readLocalInParts", "Reads any number of SLM elements.",
     "template <typename T, int N> inline _GENX_ vector<T, N> readLocalInParts(uint slm, vector<uint, N> indices)", R"(
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(indices);
  vector<T, kPadded> data;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    data.template select<kLanes, 1>(i) = readLocal<T, kLanes>(slm, at.template select<kLanes, 1>(i));
  }
  return data.template select<N, 1>(0);
)"},
    {"readLocalIf", "Reads the active lanes' SLM elements. The others may hold any index, and read the first element.",
     "template <typename T, int N> inline _GENX_ vector<T, N> readLocalIf(vector<ushort, N> active, uint slm, "
     "vector<uint, N> indices)",
     R"(
  indices.merge(0, active == 0);
  return readLocal<T, N>(slm, indices);
)"},
    {"readLocalIfInParts", "Reads any number of SLM elements under a mask.",
     "template <typename T, int N> inline _GENX_ vector<T, N> readLocalIfInParts(vector<ushort, N> active, uint slm, "
     "vector<uint, N> indices)",
     R"(
  indices.merge(0, active == 0);
  return readLocalInParts<T, N>(slm, indices);
)"},
    {"writeLocal", "Writes the SLM elements with these indices.",
     "template <typename T, int N> inline _GENX_ void writeLocal(uint slm, vector<uint, N> indices, vector<T, N> "
     "values)",
     R"(
  cm_slm_write(slm, indices, values);
)"},
    {"writeLocalInParts", "Writes any number of SLM elements.",
     "template <typename T, int N> inline _GENX_ void writeLocalInParts(uint slm, vector<uint, N> indices, "
     "vector<T, N> values)",
     R"(
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(indices);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    writeLocal<T, kLanes>(slm, at.template select<kLanes, 1>(i), data.template select<kLanes, 1>(i));
  }
)"},
    {"writeLocalIf", "Writes the active lanes' SLM elements.",
     "template <typename T, int N> inline _GENX_ void writeLocalIf(vector<ushort, N> active, uint slm, "
     "vector<uint, N> indices, vector<T, N> values)",
     R"(
#ifdef CMRT_EMU  // Intel's emulator ignores SIMD_IF around SLM messages
  for (int i = 0; i < N; ++i) {
    if (active[i] != 0) ((T*)(__cm_emu_get_slm() + slm))[indices[i]] = values[i];
  }
#else
  SIMD_IF_BEGIN(active != 0) { cm_slm_write(slm, indices, values); }
  SIMD_IF_END;
#endif
)"},
    {"writeLocalIfInParts", "Writes any number of SLM elements under a mask.",
     "template <typename T, int N> inline _GENX_ void writeLocalIfInParts(vector<ushort, N> active, uint slm, "
     "vector<uint, N> indices, vector<T, N> values)",
     R"(
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<ushort, kPadded> mask = padLanes<ushort, N, kPadded>(active);
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(indices);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    writeLocalIf<T, kLanes>(mask.template select<kLanes, 1>(i), slm, at.template select<kLanes, 1>(i), data.template select<kLanes, 1>(i));
  }
)"},
    {"readLocalBlock", "Reads N elements of SLM. Their size and the byte offset are multiples of 16.",
     "template <typename T, int N> inline _GENX_ vector<T, N> readLocalBlock(uint slm, uint offset)", R"(
  constexpr int kWords = N * sizeof(T) / 4;
  vector<uint, kWords> words;
  constexpr int kMessage = kWords % 32 == 0 ? 32 : kWords & -kWords;
#pragma unroll
  for (int i = 0; i < kWords; i += kMessage) cm_slm_block_read(slm, offset + 4 * i, words.template select<kMessage, 1>(i));
  return words.template format<T>();
)"},
    {"writeLocalBlock", "Writes N elements of SLM. Their size and the byte offset are multiples of 16.",
     "template <typename T, int N> inline _GENX_ void writeLocalBlock(uint slm, uint offset, vector<T, N> values)", R"(
  constexpr int kWords = N * sizeof(T) / 4;
  constexpr int kMessage = kWords % 32 == 0 ? 32 : kWords & -kWords;
#pragma unroll
  for (int i = 0; i < kWords; i += kMessage) {
    vector<uint, kMessage> words = values.template format<uint>().template select<kMessage, 1>(i);
    cm_slm_block_write(slm, offset + 4 * i, words);
  }
)"},
    {"atomicUpdateLocal", "Updates the active lanes' SLM dwords, and gives their old values.",
     "template <CmAtomicOpType Op, typename T, int N> inline _GENX_ vector<T, N> atomicUpdateLocal(vector<ushort, N> "
     "active, uint slm, vector<uint, N> indices, vector<T, N> values)",
     R"(
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<T, kPadded> old = 0;
#ifdef CMRT_EMU  // Intel's emulator loses SLM updates and their old values
  for (int i = 0; i < N; ++i) {
    if (active[i] == 0) continue;
    T *word = (T*)(__cm_emu_get_slm() + slm) + indices[i], a, b = values[i], next;
    do {
      old[i] = a = __atomic_load_n(word, __ATOMIC_SEQ_CST);
      next = Op == ATOMIC_ADD ? a + b : Op == ATOMIC_SUB ? a - b : Op == ATOMIC_AND ? a & b : Op == ATOMIC_OR ? a | b : Op == ATOMIC_XOR ? a ^ b : b;
      if ((Op == ATOMIC_MIN || Op == ATOMIC_MINSINT) && a < b) next = a;
      if ((Op == ATOMIC_MAX || Op == ATOMIC_MAXSINT) && a > b) next = a;
    } while (!__sync_bool_compare_and_swap(word, a, next));
  }
#else
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(indices);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    vector<uint, kLanes> someAt = at.template select<kLanes, 1>(i);
    vector<T, kLanes> someData = data.template select<kLanes, 1>(i);
    SIMD_IF_BEGIN(mask.template select<kLanes, 1>(i) != 0) { cm_slm_atomic(slm, Op, someAt, old.template select<kLanes, 1>(i), someData); }
    SIMD_IF_END;
  }
#endif
  return old.template select<N, 1>(0);
)"},
    {"compareExchangeLocal",
     "Writes each active lane's SLM dword if it holds the expected value, and gives the old one.",
     "template <typename T, int N> inline _GENX_ vector<T, N> compareExchangeLocal(vector<ushort, N> active, uint slm, "
     "vector<uint, N> indices, vector<T, N> values, vector<T, N> expected)",
     R"(
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<T, kPadded> old = 0;
#ifdef CMRT_EMU  // Intel's emulator loses SLM updates and their old values
  T* words = (T*)(__cm_emu_get_slm() + slm);
  for (int i = 0; i < N; ++i) {
    if (active[i] != 0) old[i] = __sync_val_compare_and_swap(words + indices[i], expected[i], values[i]);
  }
#else
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(indices);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
  vector<T, kPadded> compared = padLanes<T, N, kPadded>(expected);
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    vector<uint, kLanes> someAt = at.template select<kLanes, 1>(i);
    vector<T, kLanes> someData = data.template select<kLanes, 1>(i);
    vector<T, kLanes> someCompared = compared.template select<kLanes, 1>(i);
    SIMD_IF_BEGIN(mask.template select<kLanes, 1>(i) != 0) { cm_slm_atomic(slm, ATOMIC_CMPXCHG, someAt, old.template select<kLanes, 1>(i), someData, someCompared); }
    SIMD_IF_END;
  }
#endif
  return old.template select<N, 1>(0);
)"},
    {"takeLock", "Waits for one of 1024 locks. Its holder is a running thread that waits for nothing else.",
     "inline _GENX_ void takeLock(SurfaceIndex locks, uint key)", R"(
  while (atomicUpdate<ATOMIC_XCHG, uint, 1>(1, locks, key % 1024 * 4, 1)[0] != 0) {
  }
)"},
    {"releaseLock", "Gives a lock back, once what was written under it can be seen.",
     "inline _GENX_ void releaseLock(SurfaceIndex locks, uint key)", R"(
  cm_fence(CM_GLOBAL_COHERENT_FENCE);
  atomicUpdate<ATOMIC_XCHG, uint, 1>(1, locks, key % 1024 * 4, 0);
)"},
    {"afterUpdate", "What an atomic operation leaves in memory.",
     "template <CmAtomicOpType Op, typename T> inline _GENX_ T afterUpdate(T old, T value, T expected)", R"(
  if (Op == ATOMIC_ADD) return old + value;
  if (Op == ATOMIC_SUB) return old - value;
  if (Op == ATOMIC_AND) return old & value;
  if (Op == ATOMIC_OR) return old | value;
  if (Op == ATOMIC_XOR) return old ^ value;
  if (Op == ATOMIC_MIN || Op == ATOMIC_MINSINT) return old < value ? old : value;
  if (Op == ATOMIC_MAX || Op == ATOMIC_MAXSINT) return old > value ? old : value;
  return Op == ATOMIC_XCHG || old == expected ? value : old;
)"},
    {"lockedUpdate",
     "A 64-bit atomic operation, which surfaces lack. The halves go by atomics, which no cache holds back.",
     "template <CmAtomicOpType Op, typename T, int N> inline _GENX_ vector<T, N> lockedUpdate(vector<ushort, N> "
     "active, SurfaceIndex locks, SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values, vector<T, N> "
     "expected)",
     R"(
  vector<T, N> old = 0;
  for (int i = 0; i < N; ++i) {
    if (active[i] == 0) continue;
    vector<uint, 2> at = offsets[i];
    at[1] += 4;
    takeLock(locks, at[0] / 8);
    vector<uint, 2> halves = atomicUpdate<ATOMIC_OR, uint, 2>(1, buffer, at, 0);
    old[i] = halves.template format<T>()[0];
    vector<T, 1> next = afterUpdate<Op, T>(old[i], values[i], expected[i]);
    atomicUpdate<ATOMIC_XCHG, uint, 2>(1, buffer, at, next.template format<uint>());
    releaseLock(locks, at[0] / 8);
  }
  return old;
)"},
    {"lockedUpdateLocal", "A 64-bit atomic operation, which SLM lacks. The indices count dwords.",
     "template <CmAtomicOpType Op, typename T, int N> inline _GENX_ vector<T, N> lockedUpdateLocal(vector<ushort, N> "
     "active, SurfaceIndex locks, uint slm, vector<uint, N> indices, vector<T, N> values, vector<T, N> expected)",
     R"(
  vector<T, N> old = 0;
  const uint group = cm_group_id(0) + 37 * cm_group_id(1);
  takeLock(locks, group);
  for (int i = 0; i < N; ++i) {
    if (active[i] == 0) continue;
    vector<uint, 2> at = indices[i];
    at[1] += 1;
    vector<uint, 2> halves = readLocalInParts<uint, 2>(slm, at);
    old[i] = halves.template format<T>()[0];
    vector<T, 1> next = afterUpdate<Op, T>(old[i], values[i], expected[i]);
    writeLocalInParts<uint, 2>(slm, at, next.template format<uint>());
  }
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  releaseLock(locks, group);
  return old;
)"},
    {"assignIndexed", "The writing counterpart of iselect, which CM lacks.",
     "template <typename T, int Size, int N> inline _GENX_ void assignIndexed(vector<ushort, N> active, vector_ref<T, "
     "Size> array, vector<ushort, N> indices, vector<T, N> values)",
     R"(
  for (int i = 0; i < N; ++i) {
    if (active[i] != 0) array[indices[i]] = values[i];
  }
)"},
    {"threadNumber", "The position of this thread among all those of the launch.", "inline _GENX_ int threadNumber()",
     R"(
  const int group = (cm_group_id(2) * cm_group_count(1) + cm_group_id(1)) * cm_group_count(0) + cm_group_id(0);
  return group * cm_local_size(0) + cm_local_id(0);
)"},
    {"safeDivisor", "Idle lanes may hold a divisor that gives no quotient, and emulators trap on those.",
     "template <typename T, int N> inline _GENX_ vector<T, N> safeDivisor(vector<T, N> a, vector<T, N> b)", R"(
  constexpr T kLowest = (T)(1ULL << (8 * sizeof(T) - 1));
  b.merge((T)1, b == (T)0);
  if (kLowest < (T)1) b.merge((T)1, (a == kLowest) & (b == (T)-1));
  return b;
)"},
    {"divide", "Integer division that never traps.",
     "template <typename T, int N> inline _GENX_ vector<T, N> divide(vector<T, N> a, vector<T, N> b)", R"(
  return a / safeDivisor<T, N>(a, b);
)"},
    {"modulo", "An integer remainder that never traps.",
     "template <typename T, int N> inline _GENX_ vector<T, N> modulo(vector<T, N> a, vector<T, N> b)", R"(
  return a % safeDivisor<T, N>(a, b);
)"},
    {"bitCast", "The bits of a scalar as another type.",
     "template <typename To, typename From> inline _GENX_ To bitCast(From value)", R"(
  vector<From, 1> bits = value;
  return bits.template format<To>()[0];
)"},
    {"minNumber", "OpenCL's fmin, which passes over a NaN.",
     "template <typename T, int N> inline _GENX_ vector<T, N> minNumber(vector<T, N> a, vector<T, N> b)", R"(
#ifdef CMRT_EMU  // Intel's emulator gives the second operand if either is NaN
  b.merge(a, b != b);
#endif
  return cm_min<T>(a, b);
)"},
    {"maxNumber", "OpenCL's fmax, which passes over a NaN.",
     "template <typename T, int N> inline _GENX_ vector<T, N> maxNumber(vector<T, N> a, vector<T, N> b)", R"(
#ifdef CMRT_EMU  // Intel's emulator gives the second operand if either is NaN
  b.merge(a, b != b);
#endif
  return cm_max<T>(a, b);
)"},
    {"absolute", "OpenCL's fabs.", "template <typename T, int N> inline _GENX_ vector<T, N> absolute(vector<T, N> a)",
     R"(
#ifdef CMRT_EMU  // Intel's emulator keeps the sign of -0
  for (int i = 0; i < N; ++i) a[i] = __builtin_fabs(a[i]);
#endif
  return cm_abs<T>(a);
)"},
    {"roundToEven", "OpenCL's rint.",
     "template <typename T, int N> inline _GENX_ vector<T, N> roundToEven(vector<T, N> a)", R"(
#ifdef CMRT_EMU  // Intel's emulator rounds negative ties wrongly
  for (int i = 0; i < N; ++i) a[i] = __builtin_rint(a[i]);
  return a;
#else
  return cm_rnde<T>(a);
#endif
)"},
    {"roundToZero", "OpenCL's trunc.",
     "template <typename T, int N> inline _GENX_ vector<T, N> roundToZero(vector<T, N> a)", R"(
#ifdef CMRT_EMU  // Intel's emulator loses the sign of a zero result
  for (int i = 0; i < N; ++i) a[i] = __builtin_trunc(a[i]);
  return a;
#else
  return cm_rndz<T>(a);
#endif
)"},
    {"fusedMultiplyAdd",
     "OpenCL's fma. CM has no such built-in, but its compilers make one fused mad of the expression.",
     "template <typename T, int N> inline _GENX_ vector<T, N> fusedMultiplyAdd(vector<T, N> a, vector<T, N> b, "
     "vector<T, "
     "N> c)",
     R"(
#if defined(CMRT_EMU)
  for (int i = 0; i < N; ++i) c[i] = sizeof(T) == 4 ? __builtin_fmaf(a[i], b[i], c[i]) : __builtin_fma(a[i], b[i], c[i]);
  return c;
#elif defined(CM_HAS_FMA)
  return cm_fma(a, b, c);
#else
  return a * b + c;
#endif
)"},
};

}  // namespace

std::span<const Helper> helperLibrary() { return kHelpers; }

}  // namespace cl2cm::cm

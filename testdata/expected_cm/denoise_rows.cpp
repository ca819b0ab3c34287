// denoise_rows: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel denoise_rows unit=16,1,1 threads=1 slm=0 args=5
//   assume global-offset=none sizes=small
//   param frame       buffer arg=0
//   param filtered    buffer arg=1
//   param spatial     buffer arg=2
//   param width       value arg=3
//   param height      value arg=4
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readPartialRow(SurfaceIndex buffer, int offset);
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readPartialBlock(SurfaceIndex buffer, int offset, int pitch);
template <typename T, int N>
inline _GENX_ void writePartialRow(vector<ushort, N> active, SurfaceIndex buffer, int offset, vector<T, N> data);
template <typename T, int R, int C>
inline _GENX_ void writePartialBlock(matrix<ushort, R, C> active, SurfaceIndex buffer, int offset, int pitch,
                                     matrix<T, R, C> block);
template <typename T, int N> inline _GENX_ void writeRow(SurfaceIndex buffer, int offset, vector<T, N> data);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                    vector<T, N> values);

inline _GENX_ void denoise_rows_edge(SurfaceIndex frame, SurfaceIndex filtered, SurfaceIndex spatial, int width,
                                     int height, int globalSizeX, int firstUnitX, int firstUnitY);

// One work-item per row. Dimension 1 is the plane.
extern "C" _GENX_MAIN_ void denoise_rows(SurfaceIndex frame [[type("buffer_t")]],
                                         SurfaceIndex filtered [[type("buffer_t")]],
                                         SurfaceIndex spatial [[type("buffer_t")]], int width, int height,
                                         int globalSizeX, int firstUnitX, int firstUnitY) {
  int y = (firstUnitX + cm_group_id(0)) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = y + 16 <= globalSizeX;
  if (!interior) {
    denoise_rows_edge(frame, filtered, spatial, width, height, globalSizeX, firstUnitX, firstUnitY);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> yLanes = y + lanes;
  int index = firstUnitY + cm_group_id(1);
  bool holds = index > 0;
  int plane_height;
  int plane_width;
  int plane_offset;
  if (holds) {
    plane_width = (width + 1) / 2;
    plane_height = (height + 1) / 2;
    plane_offset = width * height + (index - 1) * plane_width * plane_height;
  } else {
    plane_offset = 0;
    plane_width = width;
    plane_height = height;
  }
  int plane_table = holds ? 8192 : 0;
  vector<ushort, 16> mask = yLanes < plane_height;
  if (mask.any()) {
    vector<int, 16> startLanes = plane_offset + yLanes * plane_width;
    vector<ushort, 16> left = gather<uchar, 16>(frame, startLanes) * 256;
    vector<int, 16> left2 = left;
    int x = 0;
    for (; x < plane_width && (uint)(plane_width - x) > 15; x += 16) {
      matrix<ushort, 16, 16> filteredBlock;
      int start = plane_offset + y * plane_width;
      int offset = start + x;
      matrix<uchar, 16, 16> frameBlock = readPartialBlock<uchar, 16, 16>(frame, offset, plane_width);
      vector<ushort, 16> value = frameBlock.column(0) * 256;
      vector<int, 16> result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_table * 2 + (((left2 - value) >> 4) + 4096) * 2), 0),
          65280);
      filteredBlock.column(0) = result;
#pragma unroll
      for (int n = 1; n < 16; ++n) {
        value = frameBlock.column(n) * 256;
        result = cm_min<int>(
            cm_max<int>(value + gather<short, 16>(spatial, plane_table * 2 + (((result - value) >> 4) + 4096) * 2), 0),
            65280);
        filteredBlock.column(n) = result;
      }
      writePartialBlock<ushort, 16, 16>(mask.replicate<16, 1, 16, 0>(0), filtered, offset * 2, plane_width * 2,
                                        filteredBlock);
      left2 = result;
    }
    for (; x < plane_width; ++x) {
      vector<int, 16> offsets = startLanes + x;
      vector<ushort, 16> value = gather<uchar, 16>(frame, offsets) * 256;
      vector<int, 16> result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_table * 2 + (((left2 - value) >> 4) + 4096) * 2), 0),
          65280);
      scatterIf<short, 16>(mask, filtered, offsets * 2, result);
      left2 = result;
    }
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void denoise_rows_edge(SurfaceIndex frame, SurfaceIndex filtered, SurfaceIndex spatial, int width,
                                     int height, int globalSizeX, int firstUnitX, int firstUnitY) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> y = (firstUnitX + cm_group_id(0)) * 16 + lanes;
  vector<ushort, 16> mask = y < globalSizeX;
  if (mask.any()) {
    int index = firstUnitY + cm_group_id(1);
    bool holds = index > 0;
    int plane_height;
    int plane_width;
    int plane_offset;
    if (holds) {
      plane_width = (width + 1) / 2;
      plane_height = (height + 1) / 2;
      plane_offset = width * height + (index - 1) * plane_width * plane_height;
    } else {
      plane_offset = 0;
      plane_width = width;
      plane_height = height;
    }
    int plane_table = holds ? 8192 : 0;
    vector<ushort, 16> mask2 = mask & (y < plane_height);
    if (mask2.any()) {
      vector<int, 16> start = plane_offset + y * plane_width;
      vector<ushort, 16> left = gather<uchar, 16>(frame, start) * 256;
      vector<int, 16> left2 = left;
      for (int x = 0; x < plane_width; ++x) {
        vector<int, 16> offsets = start + x;
        vector<ushort, 16> value = gather<uchar, 16>(frame, offsets) * 256;
        vector<int, 16> result = cm_min<int>(
            cm_max<int>(value + gather<short, 16>(spatial, plane_table * 2 + (((left2 - value) >> 4) + 4096) * 2), 0),
            65280);
        scatterIf<short, 16>(mask2, filtered, offsets * 2, result);
        left2 = result;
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

// Reads N elements, of which those of idle lanes may lie before the buffer.
template <typename T, int N> inline _GENX_ vector<T, N> readPartialRow(SurfaceIndex buffer, int offset) {
  constexpr int kBytes = N * sizeof(T);
  const int start = cm_max<int>(offset, 0) & ~3;
  vector<uchar, 2 * kBytes + 4> around;
  around.template select<kBytes + 4, 1>(kBytes) = readRow<uchar, kBytes + 4>(buffer, start);
  vector<uchar, kBytes> bytes = around.template select<kBytes, 1>(kBytes + cm_max<int>(offset - start, -kBytes));
  return bytes.template format<T>();
}

// Reads R rows of C elements, of which those of idle lanes may lie before the buffer.
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readPartialBlock(SurfaceIndex buffer, int offset, int pitch) {
  matrix<T, R, C> block;
#pragma unroll
  for (int r = 0; r < R; ++r) block.row(r) = readPartialRow<T, C>(buffer, offset + r * pitch);
  return block;
}

// Writes the active ones of N elements: as a block if all are and it is aligned, else scattered.
template <typename T, int N>
inline _GENX_ void writePartialRow(vector<ushort, N> active, SurfaceIndex buffer, int offset, vector<T, N> data) {
  if (active.all() && (offset & 15) == 0) {
    writeRow<T, N>(buffer, offset, data);
  } else {
    vector<uint, N> offsets;
#pragma unroll
    for (int i = 0; i < N; ++i) offsets[i] = i * sizeof(T);
    scatterIfInParts<T, N>(active, buffer, offsets + offset, data);
  }
}

// Writes the active elements of R rows.
template <typename T, int R, int C>
inline _GENX_ void writePartialBlock(matrix<ushort, R, C> active, SurfaceIndex buffer, int offset, int pitch,
                                     matrix<T, R, C> block) {
#pragma unroll
  for (int r = 0; r < R; ++r) writePartialRow<T, C>(active.row(r), buffer, offset + r * pitch, block.row(r));
}

// Writes N elements. Their size and the offset are multiples of 16.
template <typename T, int N> inline _GENX_ void writeRow(SurfaceIndex buffer, int offset, vector<T, N> data) {
  constexpr int kBytes = N * sizeof(T);
  constexpr int kMessage = kBytes % 128 == 0 ? 128 : kBytes & -kBytes;
  vector<uchar, kBytes> bytes = data.template format<uchar>();
#pragma unroll
  for (int i = 0; i < kBytes; i += kMessage) write(buffer, offset + i, bytes.template select<kMessage, 1>(i));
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

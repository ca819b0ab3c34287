// denoise_columns: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel denoise_columns unit=16,1,1 threads=1 slm=0 args=7
//   assume global-offset=none sizes=small
//   param filtered    buffer arg=0
//   param history     buffer arg=1
//   param dst         buffer arg=2
//   param spatial     buffer arg=3
//   param temporal    buffer arg=4
//   param width       value arg=5
//   param height      value arg=6
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readUnalignedRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ void writeUnalignedRow(SurfaceIndex buffer, int offset, vector<T, N> data);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatter(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterInParts(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void denoise_columns_edge(SurfaceIndex filtered, SurfaceIndex history, SurfaceIndex dst,
                                        SurfaceIndex spatial, SurfaceIndex temporal, int width, int height,
                                        int globalSizeX, int firstUnitX, int firstUnitY);

// One work-item per column. Dimension 1 is the plane.
extern "C" _GENX_MAIN_ void denoise_columns(SurfaceIndex filtered [[type("buffer_t")]],
                                            SurfaceIndex history [[type("buffer_t")]],
                                            SurfaceIndex dst [[type("buffer_t")]],
                                            SurfaceIndex spatial [[type("buffer_t")]],
                                            SurfaceIndex temporal [[type("buffer_t")]], int width, int height,
                                            int globalSizeX, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  int index = firstUnitY + cm_group_id(1);
  bool holds = index > 0;
  int plane_width = (width + 1) / 2;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && x + 16 <= (holds ? plane_width : width);
  if (!interior) {
    denoise_columns_edge(filtered, history, dst, spatial, temporal, width, height, globalSizeX, firstUnitX, firstUnitY);
    return;
  }
  int plane_height;
  int plane_offset;
  if (holds) {
    plane_height = (height + 1) / 2;
    plane_offset = width * height + (index - 1) * plane_width * plane_height;
  } else {
    plane_offset = 0;
    plane_width = width;
    plane_height = height;
  }
  int plane_table = holds ? 8192 : 0;
  vector<ushort, 16> above = readUnalignedRow<ushort, 16>(filtered, (plane_offset + x) * 2);
  vector<int, 16> above2 = above;
  for (int y = 0; y < plane_height; ++y) {
    int i = plane_offset + y * plane_width + x;
    vector<ushort, 16> value = readUnalignedRow<ushort, 16>(filtered, i * 2);
    vector<int, 16> result = cm_min<int>(
        cm_max<int>(value + gather<short, 16>(spatial, plane_table * 2 + (((above2 - value) >> 4) + 4096) * 2), 0),
        65280);
    vector<ushort, 16> neighbour = readUnalignedRow<ushort, 16>(history, i * 2);
    vector<int, 16> result2 = cm_min<int>(
        cm_max<int>(result + gather<short, 16>(temporal, plane_table * 2 + (((neighbour - result) >> 4) + 4096) * 2),
                    0),
        65280);
    vector<ushort, 16> historyBlock = result2;
    if (((i * 2) & 15) == 0) {
      write(history, i * 2, historyBlock);
    } else {
      writeUnalignedRow<ushort, 16>(history, i * 2, historyBlock);
    }
    vector<uchar, 16> dstBlock = (result2 + 128) >> 8;
    if ((i & 15) == 0) {
      write(dst, i, dstBlock);
    } else {
      writeUnalignedRow<uchar, 16>(dst, i, dstBlock);
    }
    above2 = result;
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void denoise_columns_edge(SurfaceIndex filtered, SurfaceIndex history, SurfaceIndex dst,
                                        SurfaceIndex spatial, SurfaceIndex temporal, int width, int height,
                                        int globalSizeX, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  vector<ushort, 16> mask = xLanes < globalSizeX;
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
    vector<ushort, 16> mask2 = mask & (xLanes < plane_width);
    if (mask2.any()) {
      vector<ushort, 16> above = gather<ushort, 16>(filtered, (plane_offset + x) * 2 + lanes * 2);
      vector<int, 16> above2 = above;
      for (int y = 0; y < plane_height; ++y) {
        int i = plane_offset + y * plane_width + x;
        vector<int, 16> offsets = i * 2 + lanes * 2;
        vector<ushort, 16> value = gather<ushort, 16>(filtered, offsets);
        vector<int, 16> result = cm_min<int>(
            cm_max<int>(value + gather<short, 16>(spatial, plane_table * 2 + (((above2 - value) >> 4) + 4096) * 2), 0),
            65280);
        vector<ushort, 16> neighbour = gather<ushort, 16>(history, offsets);
        vector<int, 16> result2 = cm_min<int>(
            cm_max<int>(
                result + gather<short, 16>(temporal, plane_table * 2 + (((neighbour - result) >> 4) + 4096) * 2), 0),
            65280);
        scatterIf<short, 16>(mask2, history, offsets, result2);
        scatterIf<uchar, 16>(mask2, dst, i + lanes, (result2 + 128) >> 8);
        above2 = result;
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

// Writes N elements at any offset. CM has no such block write, so they are scattered.
template <typename T, int N> inline _GENX_ void writeUnalignedRow(SurfaceIndex buffer, int offset, vector<T, N> data) {
  constexpr int kBytes = N * sizeof(T);
  constexpr int kPiece = kBytes % 4 == 0 ? 4 : 1;
  vector<uint, kBytes / kPiece> offsets;
#pragma unroll
  for (int i = 0; i < kBytes / kPiece; ++i) offsets[i] = i * kPiece;
  vector<uchar, (kBytes + 3) / 4 * 4> bytes;
  bytes.template select<kBytes, 1>(0) = data.template format<uchar>();
  if (kPiece == 4) {
    scatterInParts<uint, (kBytes + 3) / 4>(buffer, offsets.template select<(kBytes + 3) / 4, 1>(0) + offset,
                                           bytes.template format<uint>());
  } else {
    scatterInParts<uchar, kBytes / kPiece>(buffer, offsets + offset, bytes.template select<kBytes / kPiece, 1>(0));
  }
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

// Writes an element at each byte offset.
template <typename T, int N>
inline _GENX_ void scatter(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values) {
  write_scaled(buffer, 0, offsets, values);
}

// A scatter of any number of lanes.
template <typename T, int N>
inline _GENX_ void scatterInParts(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    scatter<T, kLanes>(buffer, at.template select<kLanes, 1>(i), data.template select<kLanes, 1>(i));
  }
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

// nearest_three: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel nearest_three unit=16,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param queries     buffer arg=0
//   param points      buffer arg=1
//   param count       value arg=2
//   param nearest     buffer arg=3
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[48] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
                        24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47};

// Defined at the end of the file.
template <typename T> inline _GENX_ T readScalar(SurfaceIndex buffer, uint offset);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatter(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterInParts(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                    vector<T, N> values);
template <typename T, int F, int N>
inline _GENX_ void scatterFields(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                 matrix<T, F, N> fields);
template <int R, int C> inline _GENX_ vector<uint, R * C> gridOffsets(int offset, int pitch, int recordBytes);
template <typename T, int F, int R, int C>
inline _GENX_ void writePlanes(SurfaceIndex buffer, int offset, int pitch, matrix<T, F, R * C> planes);
template <typename T, int Size, int N>
inline _GENX_ void assignIndexed(vector<ushort, N> active, vector_ref<T, Size> array, vector<ushort, N> indices,
                                 vector<T, N> values);

inline _GENX_ void nearest_three_edge(SurfaceIndex queries, SurfaceIndex points, int count, SurfaceIndex nearest,
                                      int globalSizeX, int firstUnitX);

// The indices of the three points nearest to each query, by insertion into a short sorted list.
extern "C" _GENX_MAIN_ void nearest_three(SurfaceIndex queries [[type("buffer_t")]],
                                          SurfaceIndex points [[type("buffer_t")]], int count,
                                          SurfaceIndex nearest [[type("buffer_t")]], int globalSizeX, int firstUnitX) {
  int id = (firstUnitX + cm_group_id(0)) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = id + 16 <= globalSizeX;
  if (!interior) {
    nearest_three_edge(queries, points, count, nearest, globalSizeX, firstUnitX);
    return;
  }
  matrix<int, 3, 16> distances;
  distances.row(0) = 0x7fffffff;
  distances.row(1) = 0x7fffffff;
  distances.row(2) = 0x7fffffff;
  matrix<int, 3, 16> indices;
  indices.row(0) = -1;
  indices.row(1) = -1;
  indices.row(2) = -1;
  for (int i = 0; i < count; ++i) {
    vector<int, 4> pointsBlock;
    read(DWALIGNED(points), i * 8, pointsBlock);
    vector<int, 32> queriesBlock;
    read(queries, id * 8, queriesBlock);
    vector<int, 16> delta_x = pointsBlock[0] - queriesBlock.select<16, 2>(0);
    vector<int, 16> delta_y = pointsBlock[1] - queriesBlock.select<16, 2>(1);
    vector<int, 16> squared = delta_x * delta_x + delta_y * delta_y;
    vector<ushort, 16> mask = squared < distances.row(2);
    if (mask.any()) {
      int slot = 2;
      vector<int, 16> slotLanes = 0;
      vector<ushort, 16> running = mask;
      for (;;) {
        vector<ushort, 16> mask2;
        if (slot > 0) {
          mask2 = squared < distances.row(cm_min<uint>((uint)(slot - 1), 2));
        } else {
          mask2 = 0;
        }
        slotLanes.merge(slot, running);
        running &= mask2;
        if (!running.any()) break;
        uint slot2 = slot - 1;
        int offset = cm_min<uint>(slot2, 2);
        vector<int, 16> distancesBlock = distances.row(offset);
        int offset2 = cm_min<uint>((uint)slot, 2);
        distances.row(offset2).merge(distancesBlock, running);
        vector<int, 16> indicesBlock = indices.row(offset);
        indices.row(offset2).merge(indicesBlock, running);
        slot = slot2;
      }
      vector<int, 16> lanes(kLanes);
      vector<uint, 16> offsets = cm_min<uint>(vector<uint, 16>(slotLanes * 16 + lanes), 47);
      assignIndexed<int, 48, 16>(mask, distances.format<int>(), offsets, squared);
      assignIndexed<int, 48, 16>(mask, indices.format<int>(), offsets, i);
    }
  }
  matrix<int, 3, 16> nearestPlanes;
  nearestPlanes.row(0) = indices.row(0);
  nearestPlanes.row(1) = indices.row(1);
  nearestPlanes.row(2) = indices.row(2);
  writePlanes<int, 3, 1, 16>(nearest, id * 12, 0, nearestPlanes);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void nearest_three_edge(SurfaceIndex queries, SurfaceIndex points, int count, SurfaceIndex nearest,
                                      int globalSizeX, int firstUnitX) {
  int id = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> idLanes = id + lanes;
  vector<ushort, 16> mask = idLanes < globalSizeX;
  if (mask.any()) {
    matrix<int, 3, 16> distances;
    distances.row(0).merge(0x7fffffff, mask);
    distances.row(1).merge(0x7fffffff, mask);
    distances.row(2).merge(0x7fffffff, mask);
    matrix<int, 3, 16> indices;
    indices.row(0).merge(-1, mask);
    indices.row(1).merge(-1, mask);
    indices.row(2).merge(-1, mask);
    for (int i = 0; i < count; ++i) {
      vector<int, 32> lanes2(kLanes);
      vector<int, 32> queriesValue = gather<int, 32>(queries, id * 8 + lanes2 * 4);
      vector<int, 16> delta_x = readScalar<int>(points, i * 8) - queriesValue.select<16, 2>(0);
      vector<int, 16> delta_y = readScalar<int>(points, i * 8 + 4) - queriesValue.select<16, 2>(1);
      vector<int, 16> squared = delta_x * delta_x + delta_y * delta_y;
      vector<ushort, 16> mask2 = mask & (squared < distances.row(2));
      if (mask2.any()) {
        int slot = 2;
        vector<int, 16> slotLanes = 0;
        vector<ushort, 16> running = mask2;
        for (;;) {
          vector<ushort, 16> mask3;
          if (slot > 0) {
            mask3 = squared < distances.row(cm_min<uint>((uint)(slot - 1), 2));
          } else {
            mask3 = 0;
          }
          slotLanes.merge(slot, running);
          running &= mask3;
          if (!running.any()) break;
          uint slot2 = slot - 1;
          int offset = cm_min<uint>(slot2, 2);
          vector<int, 16> distancesBlock = distances.row(offset);
          int offset2 = cm_min<uint>((uint)slot, 2);
          distances.row(offset2).merge(distancesBlock, running);
          vector<int, 16> indicesBlock = indices.row(offset);
          indices.row(offset2).merge(indicesBlock, running);
          slot = slot2;
        }
        vector<uint, 16> offsets = cm_min<uint>(vector<uint, 16>(slotLanes * 16 + lanes), 47);
        assignIndexed<int, 48, 16>(mask2, distances.format<int>(), offsets, squared);
        assignIndexed<int, 48, 16>(mask2, indices.format<int>(), offsets, i);
      }
    }
    vector<int, 48> nearestValue;
    nearestValue.select<16, 3>(0) = indices.row(0);
    nearestValue.select<16, 3>(1) = indices.row(1);
    nearestValue.select<16, 3>(2) = indices.row(2);
    vector<int, 48> lanes2(kLanes);
    scatterIfInParts<int, 48>(mask.replicate<16, 1, 3, 0>(0), nearest, id * 12 + lanes2 * 4, nearestValue);
  }
}

// Reads one element at any offset.
template <typename T> inline _GENX_ T readScalar(SurfaceIndex buffer, uint offset) {
  vector<uint, 1> at = offset;
  vector<T, 1> data;
  read_scaled(buffer, 0, at, data);
  return data[0];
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

// Writes F consecutive dwords at each active lane's byte offset, which is a multiple of 4.
template <typename T, int F, int N>
inline _GENX_ void scatterFields(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                 matrix<T, F, N> fields) {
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
      SIMD_IF_BEGIN(mask.template select<kLanes, 1>(i) != 0) {
        write_untyped(buffer, (ChannelMaskType)((1 << kRows) - 1), part, at);
      }
      SIMD_IF_END;
    }
  }
}

// The byte offsets of R rows of C records.
template <int R, int C> inline _GENX_ vector<uint, R * C> gridOffsets(int offset, int pitch, int recordBytes) {
  vector<uint, C> columns;
#pragma unroll
  for (int c = 0; c < C; ++c) columns[c] = c * recordBytes;
  vector<uint, R * C> offsets;
#pragma unroll
  for (int r = 0; r < R; ++r) offsets.template select<C, 1>(r * C) = columns + (offset + r * pitch);
  return offsets;
}

// Writes R rows of C pixels from a row for each of their F channels.
template <typename T, int F, int R, int C>
inline _GENX_ void writePlanes(SurfaceIndex buffer, int offset, int pitch, matrix<T, F, R * C> planes) {
  // Each lane takes the pixels that fill F dwords.
  constexpr int kPixels = 4 / sizeof(T), kLanes = R * C / kPixels;
  matrix<T, F, R * C> pixels;
#pragma unroll
  for (int i = 0; i < F * kPixels; ++i) {
    pixels.template select<1, 1, kLanes, kPixels>(i / kPixels, i % kPixels) =
        planes.template select<1, 1, kLanes, kPixels>(i % F, i / F);
  }
  matrix<uint, F, kLanes> dwords = pixels.template format<uint, F, kLanes>();
  vector<uint, kLanes> offsets = gridOffsets<R, C / kPixels>(offset, pitch, 4 * F);
  if (((offset | pitch) & 3) == 0) {
    scatterFields<uint, F, kLanes>(1, buffer, offsets, dwords);
  } else {
#pragma unroll
    for (int f = 0; f < F; ++f) scatterInParts<uint, kLanes>(buffer, offsets + 4 * f, dwords.row(f));
  }
}

// The writing counterpart of iselect, which CM lacks.
template <typename T, int Size, int N>
inline _GENX_ void assignIndexed(vector<ushort, N> active, vector_ref<T, Size> array, vector<ushort, N> indices,
                                 vector<T, N> values) {
  for (int i = 0; i < N; ++i) {
    if (active[i] != 0) array[indices[i]] = values[i];
  }
}

// The helpers of the CM that `cl2cm translate` writes. They are plain CM, and need only <cm/cm.h> before them: copy
// this file beside a kernel to build it with cmc, or translate with --standalone to have those that it uses pasted in.
//
// Offsets and pitches count bytes, and wrap. Indices into SLM count elements from `array`, a byte address in SLM. A
// mask has 1 for an active lane. Give all template arguments, as Intel's emulator deduces none from a select.
//
// Each helper is one paragraph that opens with its name, and stands after those that it uses.
#pragma once

// kLanes: initialises a vector of up to 128 elements with the number of each.
const int kLanes[128] = {0,   1,   2,   3,   4,   5,   6,   7,   8,   9,   10,  11,  12,  13,  14,  15,  16,  17,  18,
                         19,  20,  21,  22,  23,  24,  25,  26,  27,  28,  29,  30,  31,  32,  33,  34,  35,  36,  37,
                         38,  39,  40,  41,  42,  43,  44,  45,  46,  47,  48,  49,  50,  51,  52,  53,  54,  55,  56,
                         57,  58,  59,  60,  61,  62,  63,  64,  65,  66,  67,  68,  69,  70,  71,  72,  73,  74,  75,
                         76,  77,  78,  79,  80,  81,  82,  83,  84,  85,  86,  87,  88,  89,  90,  91,  92,  93,  94,
                         95,  96,  97,  98,  99,  100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113,
                         114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127};

// threadNumber: the position of this thread among all those of its thread space.
inline _GENX_ uint threadNumber() {
  const uint group = (cm_group_id(2) * cm_group_count(1) + cm_group_id(1)) * cm_group_count(0) + cm_group_id(0);
  return group * cm_local_size(0) + cm_local_id(0);
}

// localBarrier: waits for the group's threads, and for what they wrote to SLM.
inline _GENX_ void localBarrier() {
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  cm_barrier();
}

// usually: marks the test that all threads but those at an edge pass. `cl2cm compile` counts only their instructions.
inline _GENX_ bool usually(bool holds) { return holds; }

// ---- Scattered accesses to buffers ----

// padLanes: fills the last message of N lanes with copies of the last lane.
template <typename T, int N, int Padded>
inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes) {
  vector<T, Padded> padded = lanes[N - 1];
  padded.template select<N, 1>(0) = lanes;
  return padded;
}

// readScalar: reads one element at any offset.
template <typename T>
inline _GENX_ T readScalar(SurfaceIndex buffer, uint offset) {
  vector<uint, 1> at = offset;
  vector<T, 1> data;
  read_scaled(buffer, 0, at, data);
  return data[0];
}

// writeScalar: writes one element at any offset.
template <typename T>
inline _GENX_ void writeScalar(SurfaceIndex buffer, uint offset, T value) {
  vector<uint, 1> at = offset;
  vector<T, 1> data = value;
  write_scaled(buffer, 0, at, data);
}

// readLanes: reads an element for each lane from a buffer or from SLM, in messages of the sizes that there are.
template <bool Local, typename T, int N, typename Memory>
inline _GENX_ vector<T, N> readLanes(Memory memory, vector<uint, N> places) {
  constexpr int kPart = N <= 8 ? 8 : N % 32 != 0 ? 16 : 32, kPadded = (N + kPart - 1) / kPart * kPart;
  vector<uint, kPadded> padded = padLanes<uint, N, kPadded>(places);
  vector<T, kPadded> values;
#pragma unroll
  for (int i = 0; i < kPadded; i += kPart) {
    vector<uint, kPart> at = padded.template select<kPart, 1>(i);
    vector<T, kPart> part;
    if constexpr (Local) {
      cm_slm_read(memory, at, part);
    } else {
      read_scaled(memory, 0, at, part);
    }
    values.template select<kPart, 1>(i) = part;
  }
  return values.template select<N, 1>(0);
}

// writeLanes: writes an element for each lane, or for each active one, in the same way.
template <bool Local, bool Masked, typename T, int N, typename Memory>
inline _GENX_ void writeLanes(vector<ushort, N> active, Memory memory, vector<uint, N> places, vector<T, N> values) {
  constexpr int kPart = N <= 8 ? 8 : N % 32 != 0 ? 16 : 32, kPadded = (N + kPart - 1) / kPart * kPart;
  vector<ushort, kPadded> mask = padLanes<ushort, N, kPadded>(active);
  vector<uint, kPadded> padded = padLanes<uint, N, kPadded>(places);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
#pragma unroll
  for (int i = 0; i < kPadded; i += kPart) {
    vector<uint, kPart> at = padded.template select<kPart, 1>(i);
    vector<T, kPart> part = data.template select<kPart, 1>(i);
    if constexpr (Local && Masked) {
      SIMD_IF_BEGIN(mask.template select<kPart, 1>(i) != 0) { cm_slm_write(memory, at, part); }
      SIMD_IF_END;
    } else if constexpr (Masked) {
      SIMD_IF_BEGIN(mask.template select<kPart, 1>(i) != 0) { write_scaled(memory, 0, at, part); }
      SIMD_IF_END;
    } else if constexpr (Local) {
      cm_slm_write(memory, at, part);
    } else {
      write_scaled(memory, 0, at, part);
    }
  }
}

// gather: reads an element at each offset. Reading outside a buffer is harmless, so no mask is needed.
template <typename T, int N>
inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets) {
  return readLanes<false, T, N>(buffer, offsets);
}

// scatter: writes an element at each offset.
template <typename T, int N>
inline _GENX_ void scatter(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values) {
  writeLanes<false, false, T, N>(1, buffer, offsets, values);
}

// scatterIf: writes an element at each offset whose lane is active.
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values) {
  writeLanes<false, true, T, N>(active, buffer, offsets, values);
}

// gatherFields: reads F consecutive dwords at each offset, which is a multiple of 4. Each field is a row.
template <typename T, int F, int N>
inline _GENX_ matrix<T, F, N> gatherFields(SurfaceIndex buffer, vector<uint, N> offsets) {
#if defined(CM_HAS_LSC) && CM_GENX >= 1290
  if constexpr (N % 32 == 0 && F <= 4) {
    matrix<T, F, N> rows;
#pragma unroll
    for (int i = 0; i < N; i += 32) {
      vector<uint, 32> at = offsets.template select<32, 1>(i);
      rows.template select<F, 1, 32, 1>(0, i) = cm_load4<T, (ChannelMaskType)((1 << F) - 1)>(buffer, at);
    }
    return rows;
  }
#endif
  constexpr int kPart = N <= 8 ? 8 : 16, kPadded = (N + kPart - 1) / kPart * kPart, kRows = F < 4 ? F : 4;
  vector<uint, kPadded> dwords = padLanes<uint, N, kPadded>(offsets / 4);
  matrix<T, F, kPadded> fields;
#pragma unroll
  for (int i = 0; i < kPadded; i += kPart) {
#pragma unroll
    for (int f = 0; f < F; f += kRows) {
      const int first = f + kRows <= F ? f : F - kRows;
      vector<uint, kPart> at = dwords.template select<kPart, 1>(i) + first;
      matrix<T, kRows, kPart> part;
      read_untyped(buffer, (ChannelMaskType)((1 << kRows) - 1), part, at);
      fields.template select<kRows, 1, kPart, 1>(first, i) = part;
    }
  }
  return fields.template select<F, 1, N, 1>(0, 0);
}

// scatterFields: writes F consecutive dwords at each active lane's offset, which is a multiple of 4.
template <typename T, int F, int N>
inline _GENX_ void scatterFields(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                 matrix<T, F, N> fields) {
#if defined(CM_HAS_LSC) && CM_GENX >= 1290
  if constexpr (N % 32 == 0 && F <= 4) {
#pragma unroll
    for (int i = 0; i < N; i += 32) {
      vector<uint, 32> at = offsets.template select<32, 1>(i);
      vector<T, F * 32> rows = fields.template select<F, 1, 32, 1>(0, i);
      vector<ushort, 32> some = active.template select<32, 1>(i);
      cm_store4<T, (ChannelMaskType)((1 << F) - 1)>(buffer, at, rows, some);
    }
    return;
  }
#endif
  constexpr int kPart = N <= 8 ? 8 : 16, kPadded = (N + kPart - 1) / kPart * kPart, kRows = F < 4 ? F : 4;
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> dwords = padLanes<uint, N, kPadded>(offsets / 4);
  matrix<T, F, kPadded> padded;
  padded.template select<F, 1, N, 1>(0, 0) = fields;
#pragma unroll
  for (int i = 0; i < kPadded; i += kPart) {
#pragma unroll
    for (int f = 0; f < F; f += kRows) {
      const int first = f + kRows <= F ? f : F - kRows;
      vector<uint, kPart> at = dwords.template select<kPart, 1>(i) + first;
      matrix<T, kRows, kPart> part = padded.template select<kRows, 1, kPart, 1>(first, i);
      SIMD_IF_BEGIN(mask.template select<kPart, 1>(i) != 0) {
        write_untyped(buffer, (ChannelMaskType)((1 << kRows) - 1), part, at);
      }
      SIMD_IF_END;
    }
  }
}

// ---- Block accesses to buffers ----

// gridOffsets: the offsets of R rows of C records.
template <int R, int C>
inline _GENX_ vector<uint, R * C> gridOffsets(uint offset, uint pitch, uint recordBytes) {
  vector<uint, C> columns;
#pragma unroll
  for (int c = 0; c < C; ++c) columns[c] = c * recordBytes;
  vector<uint, R> rows;
#pragma unroll
  for (int r = 0; r < R; ++r) rows[r] = r;
  rows = rows * pitch + offset;
  return rows.template replicate<R, 1, C, 0>(0) + columns.template replicate<R>();
}

// readRow: reads N elements at an offset that is a multiple of 4.
template <typename T, int N>
inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, uint offset) {
  constexpr int kBytes = N * sizeof(T);
#if defined(CM_HAS_LSC) && CM_GENX >= 1290
  if constexpr (kBytes > 128) {
    vector<uint, (kBytes + 255) / 256 * 64> dwords;
#pragma unroll
    for (int i = 0; i < kBytes; i += 256) {
      if (kBytes - i > 64) dwords.template select<64, 1>(i / 4) = cm_load<uint, 64>(buffer, offset + i);
      if (kBytes - i <= 64) dwords.template select<16, 1>(i / 4) = cm_load<uint, 16>(buffer, offset + i);
    }
    return dwords.template format<T>().template select<N, 1>(0);
  }
#endif
  constexpr int kMessage = kBytes <= 16 ? 16 : kBytes <= 32 ? 32 : kBytes <= 64 ? 64 : 128;
  constexpr int kWhole = kBytes / kMessage * kMessage, kRest = kBytes - kWhole;
  constexpr int kLast = kRest == 0 ? 0 : kRest <= 16 ? 16 : kRest <= 32 ? 32 : kRest <= 64 ? 64 : 128;
  vector<uchar, kWhole + kLast> bytes;
  if constexpr (kWhole != 0) {
#pragma unroll
    for (int i = 0; i < kWhole; i += kMessage)
      read(DWALIGNED(buffer), (int)(offset + i), bytes.template select<kMessage, 1>(i));
  }
  if constexpr (kLast != 0) read(DWALIGNED(buffer), (int)(offset + kWhole), bytes.template select<kLast, 1>(kWhole));
  return bytes.template format<T>().template select<N, 1>(0);
}

// readUnalignedRow: reads N elements at any offset: from the dword below, then with a run-time select.
template <typename T, int N>
inline _GENX_ vector<T, N> readUnalignedRow(SurfaceIndex buffer, uint offset) {
  constexpr int kBytes = N * sizeof(T);
  vector<uchar, kBytes + 3> around = readRow<uchar, kBytes + 3>(buffer, offset & ~3u);
  vector<uchar, kBytes> bytes = around.template select<kBytes, 1>(offset & 3);
  return bytes.template format<T>();
}

// readPartialRow: reads N elements, of which those of idle lanes may lie before the buffer.
template <typename T, int N>
inline _GENX_ vector<T, N> readPartialRow(SurfaceIndex buffer, int offset) {
  if constexpr (sizeof(T) == 4) {
    return gather<T, N>(buffer, gridOffsets<1, N>(offset, 0, 4));
  } else {
    constexpr int kBytes = N * sizeof(T);
    const int start = cm_max<int>(offset, 0) & ~3;
    vector<uchar, 2 * kBytes + 4> around;
    around.template select<kBytes + 4, 1>(kBytes) = readRow<uchar, kBytes + 4>(buffer, start);
    vector<uchar, kBytes> bytes = around.template select<kBytes, 1>(kBytes + cm_max<int>(offset - start, -kBytes));
    return bytes.template format<T>();
  }
}

// readBlock: reads R rows of C elements. The offset and the pitch are multiples of 4.
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readBlock(SurfaceIndex buffer, uint offset, uint pitch) {
  matrix<T, R, C> block;
#pragma unroll
  for (int r = 0; r < R; ++r) block.row(r) = readRow<T, C>(buffer, offset + r * pitch);
  return block;
}

// readUnalignedBlock: reads R rows of C elements at any offset and pitch.
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readUnalignedBlock(SurfaceIndex buffer, uint offset, uint pitch) {
  constexpr int kBytes = C * sizeof(T);
  matrix<T, R, C> block;
  if constexpr (kBytes == 4 || kBytes == 8 || kBytes == 16 || kBytes == 32) {
    // Short rows share messages, as a dword may be gathered from any offset.
    block.template format<uint>() = gather<uint, R * kBytes / 4>(buffer, gridOffsets<R, kBytes / 4>(offset, pitch, 4));
  } else {
#pragma unroll
    for (int r = 0; r < R; ++r) block.row(r) = readUnalignedRow<T, C>(buffer, offset + r * pitch);
  }
  return block;
}

// readPartialBlock: reads R rows of C elements, of which those of idle lanes may lie before the buffer.
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readPartialBlock(SurfaceIndex buffer, uint offset, uint pitch) {
  // The messages of more rows would crowd the registers.
  constexpr int kRowsAtOnce = R <= 32 ? R : 1;
  matrix<T, R, C> block;
  if constexpr (sizeof(T) == 4) {
    if (usually(((offset | pitch) & 0x80000003u) == 0)) return readBlock<T, R, C>(buffer, offset, pitch);
  } else if (usually((int)(offset | pitch) >= 0)) {
    // Not by gathers, which lose all of a dword that runs past the buffer.
#pragma unroll kRowsAtOnce
    for (int r = 0; r < R; ++r) block.row(r) = readUnalignedRow<T, C>(buffer, offset + r * pitch);
    return block;
  }
#pragma unroll kRowsAtOnce
  for (int r = 0; r < R; ++r) block.row(r) = readPartialRow<T, C>(buffer, offset + r * pitch);
  return block;
}

// writeRow: writes N elements. Their size and the offset are multiples of 16.
template <typename T, int N>
inline _GENX_ void writeRow(SurfaceIndex buffer, uint offset, vector<T, N> data) {
  constexpr int kBytes = N * sizeof(T);
#if defined(CM_HAS_LSC) && CM_GENX >= 1290
  if constexpr (kBytes % 256 == 0) {
#pragma unroll
    for (int i = 0; i < kBytes; i += 256)
      cm_store<uint, 64>(buffer, offset + i, data.template format<uint>().template select<64, 1>(i / 4));
    return;
  }
#endif
  constexpr int kMessage = kBytes % 128 == 0 ? 128 : kBytes & -kBytes;
  vector<uchar, kBytes> bytes = data.template format<uchar>();
#pragma unroll
  for (int i = 0; i < kBytes; i += kMessage) write(buffer, (int)(offset + i), bytes.template select<kMessage, 1>(i));
}

// writeUnalignedRow: writes N elements at any offset. CM has no such block write, so they are scattered.
template <typename T, int N>
inline _GENX_ void writeUnalignedRow(SurfaceIndex buffer, uint offset, vector<T, N> data) {
  constexpr int kBytes = N * sizeof(T), kPiece = kBytes % 4 == 0 ? 4 : 1;
  vector<uint, kBytes / kPiece> offsets;
#pragma unroll
  for (int i = 0; i < kBytes / kPiece; ++i) offsets[i] = i * kPiece;
  if constexpr (kPiece == 4) {
    scatter<uint, kBytes / 4>(buffer, offsets + offset, data.template format<uint>());
  } else {
    scatter<uchar, kBytes>(buffer, offsets + offset, data.template format<uchar>());
  }
}

// writePartialRow: writes the active ones of N elements: as a block if all are and it is aligned, else scattered.
template <typename T, int N>
inline _GENX_ void writePartialRow(vector<ushort, N> active, SurfaceIndex buffer, uint offset, vector<T, N> data) {
  if (active.all() && (offset & 15) == 0) {
    writeRow<T, N>(buffer, offset, data);
  } else {
    vector<uint, N> offsets;
#pragma unroll
    for (int i = 0; i < N; ++i) offsets[i] = i * sizeof(T);
    scatterIf<T, N>(active, buffer, offsets + offset, data);
  }
}

// scatterFirst: writes the first `count` of N records with F elements each, at any offset.
template <typename T, int N, int F>
inline _GENX_ void scatterFirst(int count, SurfaceIndex buffer, uint offset, vector<T, N * F> data) {
  vector<uint, N * F> elements;
#pragma unroll
  for (int i = 0; i < N * F; ++i) elements[i] = i;
  const uint end = cm_min<int>(cm_max<int>(count, 0), N) * F;
  scatterIf<T, N * F>(elements < end, buffer, elements * (uint)sizeof(T) + offset, data);
}

// writeFirst: the same, but as a block if they are all and it is aligned. Their size is a multiple of 16.
template <typename T, int N, int F = 1>
inline _GENX_ void writeFirst(int count, SurfaceIndex buffer, uint offset, vector<T, N * F> data) {
  if (count >= N && (offset & 15) == 0) {
    writeRow<T, N * F>(buffer, offset, data);
  } else {
    scatterFirst<T, N, F>(count, buffer, offset, data);
  }
}

// writeBlock: writes R rows of C elements. A row's size, the offset and the pitch are multiples of 16.
template <typename T, int R, int C>
inline _GENX_ void writeBlock(SurfaceIndex buffer, uint offset, uint pitch, matrix<T, R, C> block) {
#pragma unroll
  for (int r = 0; r < R; ++r) writeRow<T, C>(buffer, offset + r * pitch, block.row(r));
}

// writeUnalignedBlock: writes R rows of C elements at any offset and pitch.
template <typename T, int R, int C>
inline _GENX_ void writeUnalignedBlock(SurfaceIndex buffer, uint offset, uint pitch, matrix<T, R, C> block) {
  constexpr int kBytes = C * sizeof(T);
  if constexpr (kBytes == 4 || kBytes == 8 || kBytes == 16 || kBytes == 32) {
    scatter<uint, R * kBytes / 4>(buffer, gridOffsets<R, kBytes / 4>(offset, pitch, 4), block.template format<uint>());
  } else {
#pragma unroll
    for (int r = 0; r < R; ++r) writeUnalignedRow<T, C>(buffer, offset + r * pitch, block.row(r));
  }
}

// writePartialBlock: writes the active elements of R rows.
template <typename T, int R, int C>
inline _GENX_ void writePartialBlock(matrix<ushort, R, C> active, SurfaceIndex buffer, uint offset, uint pitch,
                                     matrix<T, R, C> block) {
#pragma unroll
  for (int r = 0; r < R; ++r) writePartialRow<T, C>(active.row(r), buffer, offset + r * pitch, block.row(r));
}

// readPlanes: reads R rows of C pixels with F channels, each channel as a row. A select with a stride of F would move
// them one by one.
template <typename T, int F, int R, int C>
inline _GENX_ matrix<T, F, R * C> readPlanes(SurfaceIndex buffer, uint offset, uint pitch) {
  // Each lane takes the pixels that fill F dwords.
  constexpr int kPixels = 4 / sizeof(T), kCount = R * C / kPixels, kStride = kCount > 1 ? kPixels : 1;
  vector<uint, kCount> offsets = gridOffsets<R, C / kPixels>(offset, pitch, 4 * F);
  matrix<uint, F, kCount> dwords;
  if (((offset | pitch) & 3) == 0) {
    dwords = gatherFields<uint, F, kCount>(buffer, offsets);
  } else {
#pragma unroll
    for (int f = 0; f < F; ++f) dwords.row(f) = gather<uint, kCount>(buffer, offsets + 4 * f);
  }
  matrix<T, F, R * C> pixels = dwords.template format<T, F, R * C>(), planes;
#pragma unroll
  for (int i = 0; i < F * kPixels; ++i) {
    planes.template select<1, 1, kCount, kStride>(i % F, i / F) =
        pixels.template select<1, 1, kCount, kStride>(i / kPixels, i % kPixels);
  }
  return planes;
}

// writePlanes: writes R rows of C pixels from a row for each of their F channels.
template <typename T, int F, int R, int C>
inline _GENX_ void writePlanes(SurfaceIndex buffer, uint offset, uint pitch, matrix<T, F, R * C> planes) {
  constexpr int kPixels = 4 / sizeof(T), kCount = R * C / kPixels, kStride = kCount > 1 ? kPixels : 1;
  matrix<T, F, R * C> pixels;
#pragma unroll
  for (int i = 0; i < F * kPixels; ++i) {
    pixels.template select<1, 1, kCount, kStride>(i / kPixels, i % kPixels) =
        planes.template select<1, 1, kCount, kStride>(i % F, i / F);
  }
  matrix<uint, F, kCount> dwords = pixels.template format<uint, F, kCount>();
  vector<uint, kCount> offsets = gridOffsets<R, C / kPixels>(offset, pitch, 4 * F);
  if (((offset | pitch) & 3) == 0) {
    scatterFields<uint, F, kCount>(1, buffer, offsets, dwords);
  } else {
#pragma unroll
    for (int f = 0; f < F; ++f) scatter<uint, kCount>(buffer, offsets + 4 * f, dwords.row(f));
  }
}

// ---- 2-D surfaces ----

// readTile: reads a tile at byte x of row y, in media blocks of at most 64 bytes a row and 256 in all.
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readTile(SurfaceIndex surface, int x, int y) {
  constexpr int kBytes = C * sizeof(T);
  constexpr int kWidth = kBytes <= 8 ? 8 : kBytes <= 16 ? 16 : kBytes <= 32 ? 32 : 64;
  matrix<uchar, R, kBytes> bytes;
  if constexpr (kBytes > kWidth) {
    constexpr int kLeft = kBytes > 128 ? kBytes / 128 * 64 : 64;
    bytes.template select<R, 1, kLeft, 1>(0, 0) = readTile<uchar, R, kLeft>(surface, x, y);
    bytes.template select<R, 1, kBytes - kLeft, 1>(0, kLeft) =
        readTile<uchar, R, kBytes - kLeft>(surface, x + kLeft, y);
  } else if constexpr (R * kWidth > 256) {
    constexpr int kTop = 256 / kWidth;
    bytes.template select<kTop, 1, kBytes, 1>(0, 0) = readTile<uchar, kTop, kBytes>(surface, x, y);
    bytes.template select<R - kTop, 1, kBytes, 1>(kTop, 0) = readTile<uchar, R - kTop, kBytes>(surface, x, y + kTop);
  } else {
    matrix<uchar, R, kWidth> block;
    read(surface, x, y, block);
    bytes = block.template select<R, 1, kBytes, 1>(0, 0);
  }
  return bytes.template format<T, R, C>();
}

// writeTile: writes a tile at byte x of row y, in media blocks. A row's size and x are multiples of 4.
template <typename T, int R, int C>
inline _GENX_ void writeTile(SurfaceIndex surface, int x, int y, matrix<T, R, C> tile) {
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
}

// sampleLinear: filters a picture at positions from 0 to 1. The rows are red, green, blue and alpha, or alpha alone.
template <int Channels, int N>
inline _GENX_ matrix<float, Channels, N> sampleLinear(SurfaceIndex picture, SamplerIndex sampler, vector<float, N> x,
                                                      vector<float, N> y) {
  constexpr int kPadded = (N + 15) / 16 * 16;
  vector<float, kPadded> u = padLanes<float, N, kPadded>(x), v = padLanes<float, N, kPadded>(y);
  matrix<float, Channels, kPadded> rows;
#pragma unroll
  for (int i = 0; i < kPadded; i += 16) {
    matrix<float, Channels, 16> part;
    sample16(part.select_all(), Channels == 1 ? CM_A_ENABLE : CM_ABGR_ENABLE, picture, sampler,
             u.template select<16, 1>(i), v.template select<16, 1>(i));
    rows.template select<Channels, 1, 16, 1>(0, i) = part;
  }
  return rows.template select<Channels, 1, N, 1>(0, 0);
}

// ---- Windows: tiles that may cross an edge. `view` is the buffer as a 2-D surface, unless `viewRows` is 0. ----
// A test is a set of margins that are joined by `|`, which takes the fewest instructions. None may be negative.

// readWindow: reads R rows of C elements at byte x of row y, of which the first Used matter. Those of idle lanes may
// lie outside the buffer.
template <typename T, int R, int C, int Used = C>
inline _GENX_ matrix<T, R, C> readWindow(SurfaceIndex buffer, SurfaceIndex view, int viewRows, int pitch, int x,
                                         int y) {
  const uint right = x + Used * (uint)sizeof(T), bottom = cm_max<int>(y, 1 - R) + (uint)R;
  if (usually((int)(x | (pitch - right) | (viewRows - bottom)) >= 0)) return readTile<T, R, C>(view, x, y);
  matrix<T, R, C> block;
  block.template select<R, 1, Used, 1>(0, 0) = readPartialBlock<T, R, Used>(buffer, y * (uint)pitch + x, pitch);
  return block;
}

// marginOf: is negative unless N positions from `first` on all lie in a picture's side.
template <int N>
inline _GENX_ int marginOf(int first, int size) {
  return first | (first + (uint)N) | size | (size - (first + (uint)N));
}

// readClampedRows: reads R rows of C elements at pixel x of row y of a picture that starts at `offset`. A pixel has F
// elements. Those outside the picture repeat its edge.
template <typename T, int R, int C, int F>
inline _GENX_ matrix<T, R, C> readClampedRows(SurfaceIndex buffer, uint offset, int pitch, int x, int y, int width,
                                              int height) {
  constexpr uint kSize = sizeof(T), kPixel = F * kSize;
  if (usually((marginOf<C / F>(x, width) | marginOf<R>(y, height)) >= 0)) {
    offset += y * (uint)pitch + x * kPixel;
    if constexpr (kSize == 4) return readPartialBlock<T, R, C>(buffer, offset, pitch);
    return readUnalignedBlock<T, R, C>(buffer, offset, pitch);
  }
  vector<int, C> columns, channels;
#pragma unroll
  for (int c = 0; c < C; ++c) columns[c] = c / F, channels[c] = c % F * kSize;
  columns = cm_min<int>(cm_max<int>(columns + x, 0), (int)(width - 1u)) * kPixel + channels;
  matrix<T, R, C> block = 0;
  for (uint r = 0; r < R; ++r) {
    const int row = cm_min<int>(cm_max<int>((int)(y + r), 0), (int)(height - 1u));
    vector<uint, C> offsets = columns + (offset + row * (uint)pitch);
    if constexpr (kSize == 8) {
      block.row(r).template format<uint>().template select<C, 2>(0) = gather<uint, C>(buffer, offsets);
      block.row(r).template format<uint>().template select<C, 2>(1) = gather<uint, C>(buffer, offsets + 4);
    } else {
      block.row(r) = gather<T, C>(buffer, offsets);
    }
  }
  return block;
}

// readClamped: the same through a view, of which the first Used elements of each row matter. Media blocks repeat the
// first and last row of the view, and its first and last byte.
template <typename T, int R, int C, int F, int Used = C>
inline _GENX_ matrix<T, R, C> readClamped(SurfaceIndex buffer, SurfaceIndex view, int viewRows, int pitch, int x, int y,
                                          int width, int height) {
  constexpr int kPixel = F * sizeof(T), kPixels = Used / F;
  const int left = cm_max<int>(x, 1 - kPixels), top = cm_max<int>(y, 1 - R);
  const int columns = cm_max<int>(cm_min<int>(width, (int)((uint)pitch / kPixel)), 0);
  const int rows = cm_max<int>(cm_min<int>(height, viewRows), 0);
  const uint across = kPixel == 1 && width == pitch ? 1 : kPixels, down = height == viewRows ? 1 : R;
  const uint before = kPixel == 1 ? 0 : x;
  if (usually((int)(before | (columns - across - left) | (rows - down - top)) >= 0))
    return readTile<T, R, C>(view, left * kPixel, top);
  matrix<T, R, C> block = 0;
  block.template select<R, 1, Used, 1>(0, 0) = readClampedRows<T, R, Used, F>(buffer, 0, pitch, x, y, width, height);
  return block;
}

// clearOutside: gives such a block a black border instead.
template <typename T, int R, int C, int F, int Used = C>
inline _GENX_ void clearOutside(matrix_ref<T, R, C> block, int x, int y, int width, int height) {
  if (usually((marginOf<Used / F>(x, width) | marginOf<R>(y, height)) >= 0)) return;
  vector<int, C> columns;
#pragma unroll
  for (int c = 0; c < C; ++c) columns[c] = c / F;
  vector<T, C> none = 0;
  const vector<ushort, C> outside = vector<uint, C>(columns + x) >= (uint)cm_max<int>(width, 0);
#pragma unroll
  for (int r = 0; r < R; ++r) block.row(r).merge(none, outside);
  if (marginOf<R>(y, height) >= 0) return;
#pragma unroll
  for (int r = 0; r < R; ++r) {
    if (y + (uint)r >= (uint)cm_max<int>(height, 0)) block.row(r) = none;
  }
}

// writeCorner: writes the first `columns` of N pixels with F elements each, in the first `rows` of R rows. A row's size
// is a multiple of 16.
template <typename T, int R, int N, int F = 1>
inline _GENX_ void writeCorner(int columns, int rows, SurfaceIndex buffer, uint offset, uint pitch,
                               matrix<T, R, N * F> block) {
  const bool isWhole = (columns >= N) & (rows >= R);
  if (usually(isWhole & (((offset | pitch) & 15) == 0))) {
    writeBlock<T, R, N * F>(buffer, offset, pitch, block);
  } else if (isWhole) {
    writeUnalignedBlock<T, R, N * F>(buffer, offset, pitch, block);
  } else {
    for (int r = 0; r < cm_min<int>(rows, R); ++r)
      scatterFirst<T, N, F>(columns, buffer, offset + r * pitch, block.row(r));
  }
}

// writeWindow: the same at byte x of row y, through a view.
template <typename T, int R, int N, int F = 1>
inline _GENX_ void writeWindow(int columns, int rows, SurfaceIndex buffer, SurfaceIndex view, int viewRows, int pitch,
                               int x, int y, matrix<T, R, N * F> block) {
  const uint right = x + N * F * (uint)sizeof(T), bottom = y + (uint)R;
  const uint margins = (columns - (uint)N) | (rows - (uint)R) | x | y | (pitch - right) | (viewRows - bottom);
  if (usually((int)(margins | -(x & 3)) >= 0)) {
    writeTile<T, R, N * F>(view, x, y, block);
  } else {
    writeCorner<T, R, N, F>(columns, rows, buffer, y * (uint)pitch + x, pitch, block);
  }
}

// ---- Shared local memory ----

// readLocal: reads the elements with these indices.
template <typename T, int N>
inline _GENX_ vector<T, N> readLocal(uint array, vector<uint, N> indices) {
  return readLanes<true, T, N>(array, indices);
}

// readLocalIf: reads the active lanes' elements. The others may hold any index, and get any value.
template <typename T, int N>
inline _GENX_ vector<T, N> readLocalIf(vector<ushort, N> active, uint array, vector<uint, N> indices) {
#ifndef __SPIR__  // a GPU reads zero outside SLM, where emulators fail
  indices.merge(0, active == 0);
#endif
  return readLocal<T, N>(array, indices);
}

// writeLocal: writes the elements with these indices.
template <typename T, int N>
inline _GENX_ void writeLocal(uint array, vector<uint, N> indices, vector<T, N> values) {
  writeLanes<true, false, T, N>(1, array, indices, values);
}

// writeLocalIf: writes the active lanes' elements.
template <typename T, int N>
inline _GENX_ void writeLocalIf(vector<ushort, N> active, uint array, vector<uint, N> indices, vector<T, N> values) {
#ifdef CMRT_EMU  // Intel's emulator ignores SIMD_IF around SLM messages
  for (int i = 0; i < N; ++i) {
    if (active[i] != 0) ((T*)(__cm_emu_get_slm() + array))[indices[i]] = values[i];
  }
#else
  writeLanes<true, true, T, N>(active, array, indices, values);
#endif
}

// readLocalBlock: reads N elements. Their size and the offset, in bytes, are multiples of 16.
template <typename T, int N>
inline _GENX_ vector<T, N> readLocalBlock(uint array, uint offset) {
  constexpr int kWords = N * sizeof(T) / 4, kMessage = kWords % 32 == 0 ? 32 : kWords & -kWords;
  vector<uint, kWords> words;
#if defined(CM_HAS_LSC) && CM_GENX >= 1290
  if constexpr (kWords % 64 == 0) {
#pragma unroll
    for (int i = 0; i < kWords; i += 64)
      words.template select<64, 1>(i) = cm_load_slm<uint, 64>(array + offset + 4 * i);
    return words.template format<T>();
  }
#endif
#pragma unroll
  for (int i = 0; i < kWords; i += kMessage)
    cm_slm_block_read(array, offset + 4 * i, words.template select<kMessage, 1>(i));
  return words.template format<T>();
}

// writeLocalBlock: writes N elements. Their size and the offset, in bytes, are multiples of 16.
template <typename T, int N>
inline _GENX_ void writeLocalBlock(uint array, uint offset, vector<T, N> values) {
  constexpr int kWords = N * sizeof(T) / 4, kMessage = kWords % 32 == 0 ? 32 : kWords & -kWords;
#if defined(CM_HAS_LSC) && CM_GENX >= 1290
  if constexpr (kWords % 64 == 0) {
#pragma unroll
    for (int i = 0; i < kWords; i += 64)
      cm_store_slm<uint, 64>(array + offset + 4 * i, values.template format<uint>().template select<64, 1>(i));
    return;
  }
#endif
#pragma unroll
  for (int i = 0; i < kWords; i += kMessage) {
    vector<uint, kMessage> words = values.template format<uint>().template select<kMessage, 1>(i);
    cm_slm_block_write(array, offset + 4 * i, words);
  }
}

// ---- Atomics. Each gives the old values. Only ATOMIC_CMPXCHG looks at `expected`. ----

// afterUpdate: what an atomic operation leaves in memory.
template <CmAtomicOpType Op, typename T>
inline _GENX_ T afterUpdate(T old, T value, T expected) {
  if (Op == ATOMIC_ADD) return old + value;
  if (Op == ATOMIC_SUB) return old - value;
  if (Op == ATOMIC_AND) return old & value;
  if (Op == ATOMIC_OR) return old | value;
  if (Op == ATOMIC_XOR) return old ^ value;
  if (Op == ATOMIC_MIN || Op == ATOMIC_MINSINT) return old < value ? old : value;
  if (Op == ATOMIC_MAX || Op == ATOMIC_MAXSINT) return old > value ? old : value;
  return Op == ATOMIC_XCHG || old == expected ? value : old;
}

// updateInCache: an atomic operation of the load-store cache, on 32 or 64 bits.
#if defined(CM_HAS_LSC) && CM_GENX >= 1290
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> updateInCache(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                         vector<T, N> values, vector<T, N> expected) {
  constexpr AtomicOp kOp = Op == ATOMIC_ADD       ? AtomicOp::IADD
                           : Op == ATOMIC_SUB     ? AtomicOp::ISUB
                           : Op == ATOMIC_AND     ? AtomicOp::AND
                           : Op == ATOMIC_OR      ? AtomicOp::OR
                           : Op == ATOMIC_XOR     ? AtomicOp::XOR
                           : Op == ATOMIC_MIN     ? AtomicOp::UMIN
                           : Op == ATOMIC_MAX     ? AtomicOp::UMAX
                           : Op == ATOMIC_MINSINT ? AtomicOp::SMIN
                           : Op == ATOMIC_MAXSINT ? AtomicOp::SMAX
                                                  : AtomicOp::STORE;
  constexpr int kPart = N % 32 == 0 ? 32 : 16, kPadded = (N + kPart - 1) / kPart * kPart;
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values), compared = padLanes<T, N, kPadded>(expected), old;
#pragma unroll
  for (int i = 0; i < kPadded; i += kPart) {
    vector<ushort, kPart> some = mask.template select<kPart, 1>(i);
    vector<uint, kPart> someAt = at.template select<kPart, 1>(i);
    vector<T, kPart> someData = data.template select<kPart, 1>(i), someCompared = compared.template select<kPart, 1>(i);
    if constexpr (Op == ATOMIC_CMPXCHG) {
      old.template select<kPart, 1>(i) = cm_atomic<AtomicOp::ICAS, T>(buffer, someAt, someCompared, someData, some);
    } else {
      old.template select<kPart, 1>(i) = cm_atomic<kOp, T>(buffer, someAt, someData, some);
    }
  }
  return old.template select<N, 1>(0);
}
#endif

// atomicUpdate: updates the dword at each active lane's offset.
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> atomicUpdate(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                        vector<T, N> values, vector<T, N> expected = 0) {
#if defined(CM_HAS_LSC) && CM_GENX >= 1290
  if constexpr (N % 32 == 0) return updateInCache<Op, T, N>(active, buffer, offsets, values, expected);
#endif
  constexpr int kPart = N <= 8 ? 8 : 16, kPadded = (N + kPart - 1) / kPart * kPart;
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets / 4);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values), old = 0;
#pragma unroll
  for (int i = 0; i < kPadded; i += kPart) {
    if constexpr (Op == ATOMIC_CMPXCHG) {
      vector<T, kPadded> compared = padLanes<T, N, kPadded>(expected);
      write_atomic<Op, T, kPart>(mask.template select<kPart, 1>(i), buffer, at.template select<kPart, 1>(i),
                                 data.template select<kPart, 1>(i), compared.template select<kPart, 1>(i),
                                 old.template select<kPart, 1>(i));
    } else {
      write_atomic<Op, T, kPart>(mask.template select<kPart, 1>(i), buffer, at.template select<kPart, 1>(i),
                                 data.template select<kPart, 1>(i), old.template select<kPart, 1>(i));
    }
  }
  return old.template select<N, 1>(0);
}

// atomicUpdateLocal: updates the active lanes' dwords of SLM.
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> atomicUpdateLocal(vector<ushort, N> active, uint array, vector<uint, N> indices,
                                             vector<T, N> values, vector<T, N> expected = 0) {
  constexpr int kPart = N <= 8 ? 8 : N % 32 != 0 ? 16 : 32, kPadded = (N + kPart - 1) / kPart * kPart;
  vector<T, kPadded> old = 0;
#ifdef CMRT_EMU  // Intel's emulator loses SLM updates and their old values
  for (int i = 0; i < N; ++i) {
    if (active[i] == 0) continue;
    T *word = (T*)(__cm_emu_get_slm() + array) + indices[i], seen;
    do {
      old[i] = seen = __atomic_load_n(word, __ATOMIC_SEQ_CST);
    } while (!__sync_bool_compare_and_swap(word, seen, afterUpdate<Op, T>(seen, values[i], expected[i])));
  }
#else
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(indices);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values), compared = padLanes<T, N, kPadded>(expected);
#pragma unroll
  for (int i = 0; i < kPadded; i += kPart) {
    vector<ushort, kPart> someAt = at.template select<kPart, 1>(i);
    vector<T, kPart> someData = data.template select<kPart, 1>(i), someCompared = compared.template select<kPart, 1>(i);
    SIMD_IF_BEGIN(mask.template select<kPart, 1>(i) != 0) {
      if constexpr (Op == ATOMIC_CMPXCHG) {
        cm_slm_atomic(array, Op, someAt, old.template select<kPart, 1>(i), someData, someCompared);
      } else {
        cm_slm_atomic(array, Op, someAt, old.template select<kPart, 1>(i), someData);
      }
    }
    SIMD_IF_END;
  }
#endif
  return old.template select<N, 1>(0);
}

// setLock: waits for one of 1024 locks, or gives it back once what was written under it can be seen. Its holder is a
// running thread that waits for nothing else.
template <uint Taken>
inline _GENX_ void setLock(SurfaceIndex locks, uint key) {
  if (Taken == 0) cm_fence(CM_GLOBAL_COHERENT_FENCE);
  while (atomicUpdate<ATOMIC_XCHG, uint, 1>(1, locks, key % 1024 * 4, Taken)[0] != 0 && Taken != 0) {
  }
}

// lockedUpdate: a 64-bit atomic operation, which surfaces lack before Xe2. There the halves go by atomics under a lock,
// as no cache holds those back.
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> lockedUpdate(vector<ushort, N> active, SurfaceIndex locks, SurfaceIndex buffer,
                                        vector<uint, N> offsets, vector<T, N> values, vector<T, N> expected = 0) {
#if defined(CM_HAS_LSC) && CM_GENX >= 1290
  return updateInCache<Op, T, N>(active, buffer, offsets, values, expected);
#endif
  vector<T, N> old = 0;
  for (int i = 0; i < N; ++i) {
    if (active[i] == 0) continue;
    vector<uint, 2> at = offsets[i];
    at[1] += 4;
    setLock<1>(locks, at[0] / 8);
    vector<uint, 2> halves = atomicUpdate<ATOMIC_OR, uint, 2>(1, buffer, at, 0);
    old[i] = halves.template format<T>()[0];
    vector<T, 1> next = afterUpdate<Op, T>(old[i], values[i], expected[i]);
    atomicUpdate<ATOMIC_XCHG, uint, 2>(1, buffer, at, next.template format<uint>());
    setLock<0>(locks, at[0] / 8);
  }
  return old;
}

// lockedUpdateLocal: a 64-bit atomic operation, which SLM lacks. The indices count dwords.
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> lockedUpdateLocal(vector<ushort, N> active, SurfaceIndex locks, uint array,
                                             vector<uint, N> indices, vector<T, N> values, vector<T, N> expected = 0) {
  vector<T, N> old = 0;
  const uint group = cm_group_id(0) + 37 * cm_group_id(1);
  setLock<1>(locks, group);
  for (int i = 0; i < N; ++i) {
    if (active[i] == 0) continue;
    vector<uint, 2> at = indices[i];
    at[1] += 1;
    vector<uint, 2> halves = readLocal<uint, 2>(array, at);
    old[i] = halves.template format<T>()[0];
    vector<T, 1> next = afterUpdate<Op, T>(old[i], values[i], expected[i]);
    writeLocal<uint, 2>(array, at, next.template format<uint>());
  }
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  setLock<0>(locks, group);
  return old;
}

// ---- Registers and arithmetic. What takes vectors as name<T, N> takes scalars as name<T>. ----

// assignIndexed: the writing counterpart of iselect, which CM lacks.
template <typename T, int Size, int N>
inline _GENX_ void assignIndexed(vector<ushort, N> active, vector_ref<T, Size> array, vector<ushort, N> indices,
                                 vector<T, N> values) {
#pragma unroll
  for (int i = 0; i < N; ++i) {
    const T kept = array[indices[i]], value = values[i];
    array[indices[i]] = active[i] != 0 ? value : kept;
  }
}

// keepFirst: replaces all but the first `count` elements. N is a multiple of 16.
template <typename T, int N>
inline _GENX_ vector<T, N> keepFirst(int count, vector<T, N> values, T rest) {
  if (usually(count >= N)) return values;
  vector<int, 16> lanes(kLanes);
#pragma unroll
  for (int i = 0; i < N; i += 16) values.template select<16, 1>(i).merge(rest, lanes >= cm_max<int>(count, 0) - i);
  return values;
}

// transposed: of a matrix whose sides are powers of two. Each round deals the elements out to piles, which takes far
// fewer instructions than moving each column.
template <typename T, int R, int C>
inline _GENX_ matrix<T, C, R> transposed(matrix<T, R, C> block) {
  constexpr int kPiles = C < 4 ? C : 4, kPile = R * C / kPiles, kPiece = kPile < 64 ? kPile : 64;
  vector<T, R * C> dealt;
#pragma unroll
  for (int i = 0; i < R * C; i += kPiece)
    dealt.template select<kPiece, 1>(i) =
        block.template format<T>().template select<kPiece, kPiles>(i % kPile * kPiles + i / kPile);
  if constexpr (C > 4) dealt = transposed<T, 4 * R, C / 4>(dealt.template format<T, 4 * R, C / 4>());
  return dealt.template format<T, C, R>();
}

// prefixSums: each element plus all before it. N is a power of two from 8 on.
template <typename T, int N>
inline _GENX_ vector<T, N> prefixSums(vector<T, N> sums) {
  sums.template select<N / 2, 2>(1) += sums.template select<N / 2, 2>(0);
  sums.template select<N / 4, 4>(2) += sums.template select<N / 4, 4>(1);
  sums.template select<N / 4, 4>(3) += sums.template select<N / 4, 4>(1);
#pragma unroll
  for (int i = 4; i < N; i += 8) sums.template select<4, 1>(i) += sums[i - 1];
#pragma unroll
  for (int i = 8; i < N; i += 8) sums.template select<8, 1>(i) += sums[i - 1];
  return sums;
}

// bitCast: the bits of a scalar as another type.
template <typename To, typename From>
inline _GENX_ To bitCast(From value) {
  vector<From, 1> bits = value;
  return bits.template format<To>()[0];
}

// infinity: of float or double.
template <typename T>
inline _GENX_ T infinity() {
  return bitCast<float, uint>(0x7f800000u);
}

// choose: `mask ? a : b` for each lane.
template <typename T, int N>
inline _GENX_ vector<T, N> choose(vector<ushort, N> mask, vector<T, N> a, vector<T, N> b) {
  b.merge(a, mask);
  return b;
}

// rounded: keeps a product apart from the sum that it goes into, so that it is rounded as in the OpenCL. Without it the
// two become one instruction.
template <typename T, int N>
inline _GENX_ vector<T, N> rounded(vector<T, N> product) {
  return product;
}
template <typename T>
inline _GENX_ T rounded(T product) {
  return product;
}

// safeDivisor: idle lanes may hold a divisor that gives no quotient, and emulators trap on those.
template <typename T, int N>
inline _GENX_ vector<T, N> safeDivisor(vector<T, N> a, vector<T, N> b) {
  constexpr T kLowest = (T)(1ULL << (8 * sizeof(T) - 1));
  b.merge((T)1, b == (T)0);
  if (kLowest < (T)1) b.merge((T)1, (a == kLowest) & (b == (T)-1));
  return b;
}

// divide: an integer division that never traps.
template <typename T, int N>
inline _GENX_ vector<T, N> divide(vector<T, N> a, vector<T, N> b) {
  return a / safeDivisor<T, N>(a, b);
}
template <typename T>
inline _GENX_ T divide(T a, T b) {
  return divide<T, 1>(a, b)[0];
}

// modulo: an integer remainder that never traps.
template <typename T, int N>
inline _GENX_ vector<T, N> modulo(vector<T, N> a, vector<T, N> b) {
  return a % safeDivisor<T, N>(a, b);
}
template <typename T>
inline _GENX_ T modulo(T a, T b) {
  return modulo<T, 1>(a, b)[0];
}

// rangeScale: `a / b` multiplies by the reciprocal, which overflows or loses bits where b is very small or large. This
// is a power of two near 1 / sqrt(|b|). A dividend that is scaled by it lies between itself and the quotient, so it
// overflows or loses bits only where the quotient does.
template <typename T, int N>
inline _GENX_ vector<T, N> rangeScale(vector<T, N> b) {
  vector<uint, N> bits = 0x5f000000u - ((b.template format<uint>() & 0x7f000000u) >> 1);
  return bits.template format<T>();
}

// quotient: a float division that is accurate for every divisor.
template <typename T, int N>
inline _GENX_ vector<T, N> quotient(vector<T, N> a, vector<T, N> b) {
  vector<T, N> scale = rangeScale<T, N>(b);
  return a * scale / (b * scale);
}
template <typename T, int N>
inline _GENX_ vector<T, N> quotient(vector<T, N> a, T b) {
  const T scale = rangeScale<T, 1>(b)[0];
  return a * scale / (b * scale);
}
template <typename T>
inline _GENX_ T quotient(T a, T b) {
  return quotient<T, 1>(a, b)[0];
}

// significandOf: the 24 bits of a finite float that is not zero, with the first one set. They are worth
// 2^(exponent - 150) each, so a normal float has the exponent of its encoding.
template <int N>
inline _GENX_ vector<uint, N> significandOf(vector<float, N> x, vector_ref<int, N> exponent) {
  vector<uint, N> size = x.template format<uint>() & 0x7fffffffu, bits = size & 0x7fffffu;
  exponent = size >> 23;
  bits.merge(bits | 0x800000u, exponent != 0);
  vector<uint, N> shift = cm_lzd<uint>(bits | 1u) - 8u;
  exponent = cm_max<int>(exponent, 1) - vector<int, N>(shift);
  return (bits << shift) | 0x800000u;
}

// nearestFloat: rounds a number of 25 bits, with the first one set, that was cut off if `inexact` says so.
template <int N>
inline _GENX_ vector<float, N> nearestFloat(vector<uint, N> bits, vector<int, N> exponent, vector<ushort, N> inexact) {
  vector<uint, N> shift = cm_min<int>(cm_max<int>(2 - exponent, 1), 26), kept = bits >> shift;
  vector<uint, N> rest = (bits - (kept << shift)) * 2u + inexact, tie = vector<uint, N>(1) << shift;
  kept.merge(kept + 1u, rest + (kept & 1u) > tie);
  kept = kept + (vector<uint, N>(cm_max<int>(exponent - 1, 0)) << 23);
  kept.merge(0x7f800000u, exponent > 254);
  return kept.template format<float>();
}

// isOrdinary: whether floats are finite and not zero.
template <int N>
inline _GENX_ vector<ushort, N> isOrdinary(vector<float, N> x) {
  return (x.template format<uint>() & 0x7fffffffu) - 1u < 0x7f7fffffu;
}

// roundedQuotient: a correctly rounded division. Without an instruction for floats, an estimate is put right by its
// remainder, which is small and so survives the wrapping of both products.
template <typename T, int N>
inline _GENX_ vector<T, N> roundedQuotient(vector<T, N> a, vector<T, N> b) {
#ifdef CM_HAS_IEEE_DIV_SQRT
  return cm_div_ieee(a, b);
#else
  if constexpr (sizeof(T) == 8) {
    return a / b;  // emulated, and exact
  } else {
    vector<int, N> exponent, lower;
    vector<uint, N> top = significandOf<N>(a, exponent), bottom = significandOf<N>(b, lower);
    exponent = exponent - lower + 127 - (top < bottom);
    top.merge(top * 2u, top < bottom);
    vector<uint, N> bits = vector<uint, N>(vector<float, N>(top) / vector<float, N>(bottom) * 16777216.0f) - 16u;
    vector<uint, N> remainder = (top << 24) - bits * bottom, missing = remainder / bottom;
    vector<float, N> size = nearestFloat<N>(bits + missing, exponent, remainder != missing * bottom);
    // Beside a zero, an infinity or a NaN, any other number acts as 1.
    vector<uint, N> sign = (a.template format<uint>() ^ b.template format<uint>()) & 0x80000000u;
    vector<ushort, N> both = isOrdinary<N>(a) & isOrdinary<N>(b);
    a.merge(1.0f, isOrdinary<N>(a));
    b.merge(1.0f, isOrdinary<N>(b));
    size.merge(a / b, both == 0);
    bits = (size.template format<uint>() & 0x7fffffffu) | sign;
    return bits.template format<float>();
  }
#endif
}
template <typename T>
inline _GENX_ T roundedQuotient(T a, T b) {
  return roundedQuotient<T, 1>(a, b)[0];
}

// refinedRoot: the square root of doubles, from that of floats by fused Newton steps on a number from 1 to 4.
template <typename T, int N>
inline _GENX_ vector<T, N> refinedRoot(vector<T, N> a) {
  vector<T, N> square = a;
  square.merge(a * 0x1p100, a < 0x1p-900);
  vector<int, N> shift = (((square.template format<int>().template select<N, 2>(1) >> 20) & 0x7ff) - 1023) >> 1;
  square.template format<int>().template select<N, 2>(1) -= shift * (1 << 21);
  vector<T, N> halfInverse = cm_rsqrt(vector<float, N>(square)) * 0.5f, root = 2.0 * halfInverse * square;
#pragma unroll
  for (int step = 0; step < 2; ++step) {
    vector<T, N> error = 0.5 - root * halfInverse;
    root = root + root * error;
    halfInverse = halfInverse + halfInverse * error;
  }
  root = root + (square - root * root) * halfInverse;
  shift.merge(shift - 50, a < 0x1p-900);
  root.template format<int>().template select<N, 2>(1) += shift * (1 << 20);
  root.merge(a, (a == 0.0) | (a == infinity<T>()));
  root.merge((T)bitCast<float, uint>(0x7fc00000u), (a >= 0.0) == 0);
  return root;
}

// roundedRoot: a correctly rounded square root. That of floats is found as their quotient is.
template <typename T, int N>
inline _GENX_ vector<T, N> roundedRoot(vector<T, N> a) {
#ifdef CM_HAS_IEEE_DIV_SQRT
  return cm_sqrt_ieee(a);
#else
  if constexpr (sizeof(T) == 8) {
    return refinedRoot<T, N>(a);
  } else {
    vector<int, N> exponent;
    vector<uint, N> square = significandOf<N>(a, exponent);
    square.merge(square * 2u, (exponent & 1) == 0);
    vector<uint, N> bits = vector<uint, N>(cm_sqrt(vector<float, N>(square) * 33554432.0f)) - 16u;
    bits = bits + ((square << 25) - bits * bits) / (2u * bits);
    vector<int, N> remainder = (square << 25) - bits * bits;
    bits.merge(bits - 1u, remainder < 0);
    vector<float, N> root = nearestFloat<N>(bits, (exponent + 127) >> 1, remainder != 0);
    root.merge(cm_sqrt(a), isOrdinary<N>(a) == 0);
    root.template format<uint>().merge(0x7fc00000u, a.template format<uint>() > 0x80000000u);
    return root;
  }
#endif
}
template <typename T>
inline _GENX_ T roundedRoot(T a) {
  return roundedRoot<T, 1>(a)[0];
}

// minNumber: OpenCL's fmin, which passes over a NaN.
template <typename T, int N>
inline _GENX_ vector<T, N> minNumber(vector<T, N> a, vector<T, N> b) {
#ifdef CMRT_EMU  // Intel's emulator gives the second operand if either is NaN
  b.merge(a, b != b);
#endif
  return cm_min<T>(a, b);
}
template <typename T>
inline _GENX_ T minNumber(T a, T b) {
  return minNumber<T, 1>(a, b)[0];
}

// maxNumber: OpenCL's fmax, which passes over a NaN.
template <typename T, int N>
inline _GENX_ vector<T, N> maxNumber(vector<T, N> a, vector<T, N> b) {
#ifdef CMRT_EMU  // Intel's emulator gives the second operand if either is NaN
  b.merge(a, b != b);
#endif
  return cm_max<T>(a, b);
}
template <typename T>
inline _GENX_ T maxNumber(T a, T b) {
  return maxNumber<T, 1>(a, b)[0];
}

// absolute: OpenCL's fabs.
template <typename T, int N>
inline _GENX_ vector<T, N> absolute(vector<T, N> a) {
#ifdef CMRT_EMU  // Intel's emulator keeps the sign of -0
  for (int i = 0; i < N; ++i) a[i] = __builtin_fabs(a[i]);
#endif
  return cm_abs<T>(a);
}
template <typename T>
inline _GENX_ T absolute(T a) {
  return absolute<T, 1>(a)[0];
}

// roundToEven: OpenCL's rint.
template <typename T, int N>
inline _GENX_ vector<T, N> roundToEven(vector<T, N> a) {
#ifdef CMRT_EMU  // Intel's emulator rounds negative ties wrongly
  for (int i = 0; i < N; ++i) a[i] = __builtin_rint(a[i]);
  return a;
#else
  return cm_rnde<T>(a);
#endif
}
template <typename T>
inline _GENX_ T roundToEven(T a) {
  return roundToEven<T, 1>(a)[0];
}

// roundToZero: OpenCL's trunc.
template <typename T, int N>
inline _GENX_ vector<T, N> roundToZero(vector<T, N> a) {
#ifdef CMRT_EMU  // Intel's emulator loses the sign of a zero result
  for (int i = 0; i < N; ++i) a[i] = __builtin_trunc(a[i]);
  return a;
#else
  return cm_rndz<T>(a);
#endif
}
template <typename T>
inline _GENX_ T roundToZero(T a) {
  return roundToZero<T, 1>(a)[0];
}

// fusedMultiplyAdd: OpenCL's fma. CM has no such built-in, but its compilers make one fused mad of the expression.
template <typename T, int N>
inline _GENX_ vector<T, N> fusedMultiplyAdd(vector<T, N> a, vector<T, N> b, vector<T, N> c) {
#if defined(CMRT_EMU)
  for (int i = 0; i < N; ++i)
    c[i] = sizeof(T) == 4 ? __builtin_fmaf(a[i], b[i], c[i]) : __builtin_fma(a[i], b[i], c[i]);
  return c;
#elif defined(CM_HAS_FMA)
  return cm_fma(a, b, c);
#else
  return a * b + c;
#endif
}
template <typename T>
inline _GENX_ T fusedMultiplyAdd(T a, T b, T c) {
  return fusedMultiplyAdd<T, 1>(a, b, c)[0];
}

// ---- Accesses by address, on GPUs after Gen12LP ----

// padMask: fills the last message of N lanes with idle ones.
template <int N, int Padded>
inline _GENX_ vector<ushort, Padded> padMask(vector<ushort, N> active) {
  vector<ushort, Padded> mask = 0;
  mask.template select<N, 1>(0) = active;
  return mask;
}

// gatherAlignedAt: reads an element at each active lane's address, which is aligned if it is a dword.
template <typename T, int N>
inline _GENX_ vector<T, N> gatherAlignedAt(vector<ushort, N> active, vector<unsigned long long, N> addresses) {
  constexpr int kPart = N <= 8 ? 8 : 16, kPadded = (N + kPart - 1) / kPart * kPart;
  vector<ushort, kPadded> mask = padMask<N, kPadded>(active);
  vector<svmptr_t, kPadded> at = padLanes<unsigned long long, N, kPadded>(addresses);
  vector<T, kPadded> data = 0;
#pragma unroll
  for (int i = 0; i < kPadded; i += kPart) {
    vector<svmptr_t, kPart> part = at.template select<kPart, 1>(i);
    vector<T, kPart> values = 0;
    SIMD_IF_BEGIN(mask.template select<kPart, 1>(i) != 0) { cm_svm_scatter_read(part, values); }
    SIMD_IF_END;
    data.template select<kPart, 1>(i) = values;
  }
  return data.template select<N, 1>(0);
}

// scatterAlignedAt: writes an element at each active lane's address, which is aligned if it is a dword.
template <typename T, int N>
inline _GENX_ void scatterAlignedAt(vector<ushort, N> active, vector<unsigned long long, N> addresses,
                                    vector<T, N> values) {
  constexpr int kPart = N <= 8 ? 8 : 16, kPadded = (N + kPart - 1) / kPart * kPart;
  vector<ushort, kPadded> mask = padMask<N, kPadded>(active);
  vector<svmptr_t, kPadded> at = padLanes<unsigned long long, N, kPadded>(addresses);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
#pragma unroll
  for (int i = 0; i < kPadded; i += kPart) {
    vector<svmptr_t, kPart> part = at.template select<kPart, 1>(i);
    vector<T, kPart> written = data.template select<kPart, 1>(i);
    SIMD_IF_BEGIN(mask.template select<kPart, 1>(i) != 0) { cm_svm_scatter_write(part, written); }
    SIMD_IF_END;
  }
}

// gatherAt: reads an element at each active lane's address. A message takes a dword only where it is aligned.
template <typename T, int N>
inline _GENX_ vector<T, N> gatherAt(vector<ushort, N> active, vector<unsigned long long, N> addresses) {
  if constexpr (sizeof(T) == 4) {
    vector<uint, N> low = addresses;
    vector<ushort, N> unaligned = (active != 0) & ((low & 3) != 0);
    if (unaligned.any()) {
      vector<uint, N> first = gatherAlignedAt<ushort, N>(active, addresses);
      vector<uint, N> second = gatherAlignedAt<ushort, N>(active, addresses + 2);
      vector<uint, N> whole = first | second << 16;
      return whole.template format<T>();
    }
  }
  return gatherAlignedAt<T, N>(active, addresses);
}

// scatterAt: writes an element at each active lane's address, which need not be aligned.
template <typename T, int N>
inline _GENX_ void scatterAt(vector<ushort, N> active, vector<unsigned long long, N> addresses, vector<T, N> values) {
  if constexpr (sizeof(T) == 4) {
    vector<uint, N> low = addresses;
    vector<ushort, N> unaligned = (active != 0) & ((low & 3) != 0);
    if (unaligned.any()) {
      vector<uint, N> whole = values.template format<uint>();
      vector<ushort, N> first = whole, second = whole >> 16;
      scatterAlignedAt<ushort, N>(active, addresses, first);
      return scatterAlignedAt<ushort, N>(active, addresses + 2, second);
    }
  }
  scatterAlignedAt<T, N>(active, addresses, values);
}

// atomicUpdateAt: updates the integer of 32 or 64 bits at each active lane's address.
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> atomicUpdateAt(vector<ushort, N> active, vector<unsigned long long, N> addresses,
                                          vector<T, N> values, vector<T, N> expected = 0) {
  constexpr int kPadded = (N + 7) / 8 * 8;
  vector<ushort, kPadded> mask = padMask<N, kPadded>(active);
  vector<svmptr_t, kPadded> at = padLanes<unsigned long long, N, kPadded>(addresses);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values), compared = padLanes<T, N, kPadded>(expected), all = 0;
#pragma unroll
  for (int i = 0; i < kPadded; i += 8) {
    vector<svmptr_t, 8> part = at.template select<8, 1>(i);
    vector<T, 8> source = data.template select<8, 1>(i), wanted = compared.template select<8, 1>(i), old = 0;
    SIMD_IF_BEGIN(mask.template select<8, 1>(i) != 0) {
      if constexpr (Op == ATOMIC_CMPXCHG) {
        cm_svm_atomic(Op, part, old, source, wanted);
      } else {
        cm_svm_atomic(Op, part, old, source);
      }
    }
    SIMD_IF_END;
    all.template select<8, 1>(i) = old;
  }
  return all.template select<N, 1>(0);
}

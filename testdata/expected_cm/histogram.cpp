// histogram: each thread runs a row of 16 work-items. Thread space: one group of 4 per work-group.
// cl2cm contract 1
//   kernel histogram unit=64,1,1 threads=4 slm=1024 args=3
//   assume local-size=64,1,1 global-offset=none sizes=small
//   param pixels      buffer arg=0
//   param count       value arg=1
//   param bins        buffer arg=2
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readUnalignedRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readPartialRow(SurfaceIndex buffer, int offset);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> atomicUpdate(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                        vector<T, N> values);
template <typename T, int N> inline _GENX_ vector<T, N> readLocal(uint slm, vector<uint, N> indices);
template <typename T, int N>
inline _GENX_ vector<T, N> readLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices);
template <typename T, int N>
inline _GENX_ void writeLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices, vector<T, N> values);
template <typename T, int N> inline _GENX_ vector<T, N> readLocalBlock(uint slm, uint offset);
template <typename T, int N> inline _GENX_ void writeLocalBlock(uint slm, uint offset, vector<T, N> values);
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> atomicUpdateLocal(vector<ushort, N> active, uint slm, vector<uint, N> indices,
                                             vector<T, N> values);

// Each group counts into local memory and adds its counts to the result once.
extern "C" _GENX_MAIN_ void histogram(SurfaceIndex pixels [[type("buffer_t")]], uint count,
                                      SurfaceIndex bins [[type("buffer_t")]], int globalSizeX, int firstUnitX) {
  cm_slm_init(1024);
  uint slm = cm_slm_alloc(1024);
  int i = (int)cm_local_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> iLanes = i + lanes;
  int i_step = 0;
  for (;;) {
    vector<int, 16> iLanes2 = iLanes + i_step;
    if (!(iLanes2 < 256).all()) break;
    int i2 = i + i_step;
    writeLocalBlock<int, 16>(slm, i2 * 4, 0);
    i_step += 64;
  }
  vector<ushort, 16> running = 1;
  for (;;) {
    vector<int, 16> iLanes2 = iLanes + i_step;
    running &= iLanes2 < 256;
    if (!running.any()) break;
    int i2 = i + i_step;
    writeLocalIf<int, 16>(running, slm, i2 + lanes, 0);
    i_step += 64;
  }
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  cm_barrier();
  int i2 = (firstUnitX + cm_group_id(0)) * 64 + i;
  vector<int, 16> iLanes2 = i2 + lanes;
  int i_step2 = 0;
  for (;;) {
    vector<uint, 16> iLanes3 = iLanes2 + i_step2;
    if (!(iLanes3 < count).all()) break;
    int i3 = i2 + i_step2;
    vector<uchar, 16> pixelsBlock = readUnalignedRow<uchar, 16>(pixels, i3);
    atomicUpdateLocal<ATOMIC_ADD, uint, 16>(1, slm, pixelsBlock, 1);
    i_step2 += globalSizeX;
  }
  vector<ushort, 16> running2 = 1;
  for (;;) {
    vector<uint, 16> iLanes3 = iLanes2 + i_step2;
    running2 &= iLanes3 < count;
    if (!running2.any()) break;
    int i3 = i2 + i_step2;
    vector<uchar, 16> pixelsBlock = readPartialRow<uchar, 16>(pixels, i3);
    atomicUpdateLocal<ATOMIC_ADD, uint, 16>(running2, slm, pixelsBlock, 1);
    i_step2 += globalSizeX;
  }
  cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);
  cm_barrier();
  int i_step3 = 0;
  for (;;) {
    vector<int, 16> iLanes3 = iLanes + i_step3;
    if (!(iLanes3 < 256).all()) break;
    vector<int, 16> offsets = iLanes3 * 4;
    int i3 = i + i_step3;
    vector<ushort, 16> mask = readLocalBlock<int, 16>(slm, i3 * 4) != 0;
    if (mask.any()) {
      atomicUpdate<ATOMIC_ADD, uint, 16>(mask, bins, offsets, readLocalIf<int, 16>(mask, slm, i3 + lanes));
    }
    i_step3 += 64;
  }
  vector<ushort, 16> running3 = 1;
  for (;;) {
    vector<int, 16> iLanes3 = iLanes + i_step3;
    running3 &= iLanes3 < 256;
    if (!running3.any()) break;
    vector<int, 16> offsets = iLanes3 * 4;
    int i3 = i + i_step3;
    vector<int, 16> offsets2 = i3 + lanes;
    vector<ushort, 16> mask = running3 & (readLocalIf<int, 16>(running3, slm, offsets2) != 0);
    if (mask.any()) {
      atomicUpdate<ATOMIC_ADD, uint, 16>(mask, bins, offsets, readLocalIf<int, 16>(mask, slm, offsets2));
    }
    i_step3 += 64;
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

// Reads N elements, of which those of idle lanes may lie before the buffer.
template <typename T, int N> inline _GENX_ vector<T, N> readPartialRow(SurfaceIndex buffer, int offset) {
  constexpr int kBytes = N * sizeof(T);
  const int start = cm_max<int>(offset, 0) & ~3;
  vector<uchar, 2 * kBytes + 4> around;
  around.template select<kBytes + 4, 1>(kBytes) = readRow<uchar, kBytes + 4>(buffer, start);
  vector<uchar, kBytes> bytes = around.template select<kBytes, 1>(kBytes + cm_max<int>(offset - start, -kBytes));
  return bytes.template format<T>();
}

// Fills the last message of N lanes with copies of the last lane.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes) {
  vector<T, Padded> padded = lanes[N - 1];
  padded.template select<N, 1>(0) = lanes;
  return padded;
}

// Updates the dword at each active lane's byte offset, and gives its old value.
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> atomicUpdate(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                        vector<T, N> values) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets / 4);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
  vector<T, kPadded> old = 0;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    write_atomic<Op, T, kLanes>(mask.template select<kLanes, 1>(i), buffer, at.template select<kLanes, 1>(i),
                                data.template select<kLanes, 1>(i), old.template select<kLanes, 1>(i));
  }
  return old.template select<N, 1>(0);
}

// Reads the SLM elements with these indices.
template <typename T, int N> inline _GENX_ vector<T, N> readLocal(uint slm, vector<uint, N> indices) {
  vector<T, N> values;
  cm_slm_read(slm, indices, values);
  return values;
}

// Reads the active lanes' SLM elements. The others may hold any index, and read the first element.
template <typename T, int N>
inline _GENX_ vector<T, N> readLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices) {
  indices.merge(0, active == 0);
  return readLocal<T, N>(slm, indices);
}

// Writes the active lanes' SLM elements.
template <typename T, int N>
inline _GENX_ void writeLocalIf(vector<ushort, N> active, uint slm, vector<uint, N> indices, vector<T, N> values) {
#ifdef CMRT_EMU  // Intel's emulator ignores SIMD_IF around SLM messages
  for (int i = 0; i < N; ++i) {
    if (active[i] != 0) ((T*)(__cm_emu_get_slm() + slm))[indices[i]] = values[i];
  }
#else
  SIMD_IF_BEGIN(active != 0) {
    cm_slm_write(slm, indices, values);
  }
  SIMD_IF_END;
#endif
}

// Reads N elements of SLM. Their size and the byte offset are multiples of 16.
template <typename T, int N> inline _GENX_ vector<T, N> readLocalBlock(uint slm, uint offset) {
  constexpr int kWords = N * sizeof(T) / 4;
  vector<uint, kWords> words;
  constexpr int kMessage = kWords % 32 == 0 ? 32 : kWords & -kWords;
#pragma unroll
  for (int i = 0; i < kWords; i += kMessage)
    cm_slm_block_read(slm, offset + 4 * i, words.template select<kMessage, 1>(i));
  return words.template format<T>();
}

// Writes N elements of SLM. Their size and the byte offset are multiples of 16.
template <typename T, int N> inline _GENX_ void writeLocalBlock(uint slm, uint offset, vector<T, N> values) {
  constexpr int kWords = N * sizeof(T) / 4;
  constexpr int kMessage = kWords % 32 == 0 ? 32 : kWords & -kWords;
#pragma unroll
  for (int i = 0; i < kWords; i += kMessage) {
    vector<uint, kMessage> words = values.template format<uint>().template select<kMessage, 1>(i);
    cm_slm_block_write(slm, offset + 4 * i, words);
  }
}

// Updates the active lanes' SLM dwords, and gives their old values.
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> atomicUpdateLocal(vector<ushort, N> active, uint slm, vector<uint, N> indices,
                                             vector<T, N> values) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<T, kPadded> old = 0;
#ifdef CMRT_EMU  // Intel's emulator loses SLM updates and their old values
  for (int i = 0; i < N; ++i) {
    if (active[i] == 0) continue;
    T *word = (T*)(__cm_emu_get_slm() + slm) + indices[i], a, b = values[i], next;
    do {
      old[i] = a = __atomic_load_n(word, __ATOMIC_SEQ_CST);
      next = Op == ATOMIC_ADD   ? a + b
             : Op == ATOMIC_SUB ? a - b
             : Op == ATOMIC_AND ? a & b
             : Op == ATOMIC_OR  ? a | b
             : Op == ATOMIC_XOR ? a ^ b
                                : b;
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
    SIMD_IF_BEGIN(mask.template select<kLanes, 1>(i) != 0) {
      cm_slm_atomic(slm, Op, someAt, old.template select<kLanes, 1>(i), someData);
    }
    SIMD_IF_END;
  }
#endif
  return old.template select<N, 1>(0);
}

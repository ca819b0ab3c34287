// block_match: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel block_match unit=16,1,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param current     buffer arg=0
//   param reference   buffer arg=1
//   param vectors     buffer arg=2
//   param costs       buffer arg=3
//   param width       value arg=4
//   param height      value arg=5
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[128] = {0,   1,   2,   3,   4,   5,   6,   7,   8,   9,   10,  11,  12,  13,  14,  15,  16,  17,  18,
                         19,  20,  21,  22,  23,  24,  25,  26,  27,  28,  29,  30,  31,  32,  33,  34,  35,  36,  37,
                         38,  39,  40,  41,  42,  43,  44,  45,  46,  47,  48,  49,  50,  51,  52,  53,  54,  55,  56,
                         57,  58,  59,  60,  61,  62,  63,  64,  65,  66,  67,  68,  69,  70,  71,  72,  73,  74,  75,
                         76,  77,  78,  79,  80,  81,  82,  83,  84,  85,  86,  87,  88,  89,  90,  91,  92,  93,  94,
                         95,  96,  97,  98,  99,  100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113,
                         114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readUnalignedRow(SurfaceIndex buffer, int offset);
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readUnalignedBlock(SurfaceIndex buffer, int offset, int pitch);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void block_match_edge(SurfaceIndex current, SurfaceIndex reference, SurfaceIndex vectors,
                                    SurfaceIndex costs, int width, int height, int globalSizeX, int firstUnitX,
                                    int firstUnitY);

// Full-search motion estimation. A work-item finds the best vector of one block.
extern "C" _GENX_MAIN_ void block_match(SurfaceIndex current [[type("buffer_t")]],
                                        SurfaceIndex reference [[type("buffer_t")]],
                                        SurfaceIndex vectors [[type("buffer_t")]],
                                        SurfaceIndex costs [[type("buffer_t")]], int width, int height, int globalSizeX,
                                        int firstUnitX, int firstUnitY) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  long long t = originX * 8LL;
  int unitY = firstUnitY + cm_group_id(1);
  int block = unitY * globalSizeX + originX;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX && t >= 3LL && t + 131LL <= width;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = ((block * 4) & 15) == 0;
  if (!(interior && blocksFit)) {
    block_match_edge(current, reference, vectors, costs, width, height, globalSizeX, firstUnitX, firstUnitY);
    return;
  }
  int blockY = unitY * 8;
  vector<uint, 16> bestCost = -1;
  vector<short, 16> best_x = 0;
  vector<short, 16> best_y = 0;
  for (int dy = -3; dy <= 3; ++dy) {
    for (int dx = -3; dx <= 3; ++dx) {
      int y = blockY + dy;
      if (!(y < 0 || y + 8 > height)) {
        int blockX = originX * 8;
        matrix<uchar, 8, 128> currentBlock = readUnalignedBlock<uchar, 8, 128>(current, blockY * width + blockX, width);
        int x = blockX + dx;
        matrix<uchar, 8, 128> referenceBlock = readUnalignedBlock<uchar, 8, 128>(reference, y * width + x, width);
        vector<ushort, 16> cost =
            cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 0) - referenceBlock.select<1, 1, 16, 8>(0, 0)) +
            cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 1) - referenceBlock.select<1, 1, 16, 8>(0, 1));
        cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 2) - referenceBlock.select<1, 1, 16, 8>(0, 2));
        cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 3) - referenceBlock.select<1, 1, 16, 8>(0, 3));
        cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 4) - referenceBlock.select<1, 1, 16, 8>(0, 4));
        cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 5) - referenceBlock.select<1, 1, 16, 8>(0, 5));
        cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 6) - referenceBlock.select<1, 1, 16, 8>(0, 6));
        cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(0, 7) - referenceBlock.select<1, 1, 16, 8>(0, 7));
#pragma unroll
        for (int n = 1; n < 8; ++n) {
#pragma unroll
          for (int k = 0; k < 8; ++k) {
            cost += cm_abs<ushort>(currentBlock.select<1, 1, 16, 8>(n, k) - referenceBlock.select<1, 1, 16, 8>(n, k));
          }
        }
        vector<ushort, 16> mask = cost < bestCost;
        best_x.merge(dx, mask);
        best_y.merge(dy, mask);
        bestCost = cm_min<uint>(cost, bestCost);
      }
    }
  }
  vector<short, 32> vectorsBlock;
  vectorsBlock.select<16, 2>(0) = best_x;
  vectorsBlock.select<16, 2>(1) = best_y;
  write(vectors, block * 4, vectorsBlock);
  write(costs, block * 4, bestCost);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void block_match_edge(SurfaceIndex current, SurfaceIndex reference, SurfaceIndex vectors,
                                    SurfaceIndex costs, int width, int height, int globalSizeX, int firstUnitX,
                                    int firstUnitY) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> t = originX + lanes;
  vector<ushort, 16> mask = t < globalSizeX;
  if (mask.any()) {
    vector<int, 16> blockXLanes = t * 8;
    int unitY = firstUnitY + cm_group_id(1);
    int blockY = unitY * 8;
    vector<uint, 16> bestCost = -1;
    vector<short, 16> best_x = 0;
    vector<short, 16> best_y = 0;
    for (int dy = -3; dy <= 3; ++dy) {
      for (int dx = -3; dx <= 3; ++dx) {
        vector<int, 16> xLanes = blockXLanes + dx;
        int y = blockY + dy;
        vector<ushort, 16> mask2 = xLanes < 0;
        bool holds = y < 0;
        vector<ushort, 16> mask3 = xLanes + 8 > width;
        bool holds2 = y + 8 > height;
        vector<ushort, 16> mask4 = mask2 | (ushort)holds | mask3 | (ushort)holds2;
        if ((mask & ((mask2 == 0) & (ushort)!holds & (mask3 == 0) & (ushort)!holds2)).any()) {
          int blockX = originX * 8;
          vector<int, 128> lanes2(kLanes);
          vector<uchar, 128> currentValue = gatherInParts<uchar, 128>(current, blockY * width + blockX + lanes2);
          int x = blockX + dx;
          vector<uchar, 128> referenceValue = gatherInParts<uchar, 128>(reference, y * width + x + lanes2);
          vector<ushort, 16> cost = cm_abs<ushort>(currentValue.select<16, 8>(0) - referenceValue.select<16, 8>(0)) +
                                    cm_abs<ushort>(currentValue.select<16, 8>(1) - referenceValue.select<16, 8>(1));
          cost += cm_abs<ushort>(currentValue.select<16, 8>(2) - referenceValue.select<16, 8>(2));
          cost += cm_abs<ushort>(currentValue.select<16, 8>(3) - referenceValue.select<16, 8>(3));
          cost += cm_abs<ushort>(currentValue.select<16, 8>(4) - referenceValue.select<16, 8>(4));
          cost += cm_abs<ushort>(currentValue.select<16, 8>(5) - referenceValue.select<16, 8>(5));
          cost += cm_abs<ushort>(currentValue.select<16, 8>(6) - referenceValue.select<16, 8>(6));
          cost += cm_abs<ushort>(currentValue.select<16, 8>(7) - referenceValue.select<16, 8>(7));
#pragma unroll
          for (int n = 1; n < 8; ++n) {
            vector<uchar, 128> currentValue2 =
                gatherInParts<uchar, 128>(current, (blockY + n) * width + blockX + lanes2);
            vector<uchar, 128> referenceValue2 = gatherInParts<uchar, 128>(reference, (y + n) * width + x + lanes2);
#pragma unroll
            for (int k = 0; k < 8; ++k) {
              cost += cm_abs<ushort>(currentValue2.select<16, 8>(k) - referenceValue2.select<16, 8>(k));
            }
          }
          vector<ushort, 16> mask5 = cost < bestCost;
          vector<uint, 16> bestCost2 = cm_min<uint>(cost, bestCost);
          vector<short, 16> best_x2;
          best_x2.merge(dx, best_x, mask5);
          vector<short, 16> best_y2;
          best_y2.merge(dy, best_y, mask5);
          bestCost.merge(bestCost2, mask4 == 0);
          best_x.merge(best_x2, mask4 == 0);
          best_y.merge(best_y2, mask4 == 0);
        }
      }
    }
    vector<short, 32> vectorsValue;
    vectorsValue.select<16, 2>(0) = best_x;
    vectorsValue.select<16, 2>(1) = best_y;
    int block = unitY * globalSizeX + originX;
    vector<int, 32> lanes2(kLanes);
    scatterIf<short, 32>(mask.replicate<16, 1, 2, 0>(0), vectors, block * 4 + lanes2 * 2, vectorsValue);
    scatterIf<uint, 16>(mask, costs, block * 4 + lanes * 4, bestCost);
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

// A gather of any number of lanes.
template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> offsets) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    data.template select<kLanes, 1>(i) = gather<T, kLanes>(buffer, at.template select<kLanes, 1>(i));
  }
  return data.template select<N, 1>(0);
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

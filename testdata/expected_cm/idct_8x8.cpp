// idct_8x8: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel idct_8x8 unit=16,1,1 threads=1 slm=0 args=3
//   assume global-offset=none sizes=small
//   param coefficients buffer arg=0
//   param pixels       buffer arg=1
//   param width        value arg=2
//   param globalSizeX  global-size dim=0
//   param firstUnitX   unit-base dim=0
//   param firstUnitY   unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[128] = {0,   1,   2,   3,   4,   5,   6,   7,   8,   9,   10,  11,  12,  13,  14,  15,  16,  17,  18,
                         19,  20,  21,  22,  23,  24,  25,  26,  27,  28,  29,  30,  31,  32,  33,  34,  35,  36,  37,
                         38,  39,  40,  41,  42,  43,  44,  45,  46,  47,  48,  49,  50,  51,  52,  53,  54,  55,  56,
                         57,  58,  59,  60,  61,  62,  63,  64,  65,  66,  67,  68,  69,  70,  71,  72,  73,  74,  75,
                         76,  77,  78,  79,  80,  81,  82,  83,  84,  85,  86,  87,  88,  89,  90,  91,  92,  93,  94,
                         95,  96,  97,  98,  99,  100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113,
                         114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127};
const short kBasis[64] = {1448,  1448,  1448,  1448, 1448, 1448,  1448,  1448,  2009,  1703,  1138,  400,   -400,
                          -1138, -1703, -2009, 1892, 784,  -784,  -1892, -1892, -784,  784,   1892,  1703,  -400,
                          -2009, -1138, 1138,  2009, 400,  -1703, 1448,  -1448, -1448, 1448,  1448,  -1448, -1448,
                          1448,  1138,  -2009, 400,  1703, -1703, -400,  2009,  -1138, 784,   -1892, 1892,  -784,
                          -784,  1892,  -1892, 784,  400,  -1138, 1703,  -2009, 2009,  -1703, 1138,  -400};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readUnalignedRow(SurfaceIndex buffer, int offset);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                    vector<T, N> values);

inline _GENX_ void idct_8x8_edge(SurfaceIndex coefficients, SurfaceIndex pixels, int width, int globalSizeX,
                                 int firstUnitX, int firstUnitY);

// The inverse DCT of one 8x8 block per work-item: first along the rows, then along the columns.
extern "C" _GENX_MAIN_ void idct_8x8(SurfaceIndex coefficients [[type("buffer_t")]],
                                     SurfaceIndex pixels [[type("buffer_t")]], int width, int globalSizeX,
                                     int firstUnitX, int firstUnitY) {
  vector<short, 64> basis(kBasis);
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  int corner = (firstUnitY + cm_group_id(1)) * 8 * width + originX * 8;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = (corner & 15) == 0 && (width & 15) == 0;
  if (!(interior && blocksFit)) {
    idct_8x8_edge(coefficients, pixels, width, globalSizeX, firstUnitX, firstUnitY);
    return;
  }
  // with two fractional bits
  matrix<short, 64, 16> rows;
  for (int y = 0; y < 8; ++y) {
    vector<short, 128> coefficientsBlock = readUnalignedRow<short, 128>(coefficients, (corner + y * width) * 2);
    vector<int, 16> sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * 2009 +
                          coefficientsBlock.select<16, 8>(2) * 1892 + coefficientsBlock.select<16, 8>(3) * 1703 +
                          coefficientsBlock.select<16, 8>(4) * 1448 + coefficientsBlock.select<16, 8>(5) * 1138 +
                          coefficientsBlock.select<16, 8>(6) * 784 + coefficientsBlock.select<16, 8>(7) * 400;
    rows.row(y * 8) = (sum + 512) >> 10;
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * 1703 +
          coefficientsBlock.select<16, 8>(2) * 784 + coefficientsBlock.select<16, 8>(3) * -400 +
          coefficientsBlock.select<16, 8>(4) * -1448 + coefficientsBlock.select<16, 8>(5) * -2009 +
          coefficientsBlock.select<16, 8>(6) * -1892 + coefficientsBlock.select<16, 8>(7) * -1138;
    rows.row(y * 8 + 1) = (sum + 512) >> 10;
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * 1138 +
          coefficientsBlock.select<16, 8>(2) * -784 + coefficientsBlock.select<16, 8>(3) * -2009 +
          coefficientsBlock.select<16, 8>(4) * -1448 + coefficientsBlock.select<16, 8>(5) * 400 +
          coefficientsBlock.select<16, 8>(6) * 1892 + coefficientsBlock.select<16, 8>(7) * 1703;
    rows.row(y * 8 + 2) = (sum + 512) >> 10;
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * 400 +
          coefficientsBlock.select<16, 8>(2) * -1892 + coefficientsBlock.select<16, 8>(3) * -1138 +
          coefficientsBlock.select<16, 8>(4) * 1448 + coefficientsBlock.select<16, 8>(5) * 1703 +
          coefficientsBlock.select<16, 8>(6) * -784 + coefficientsBlock.select<16, 8>(7) * -2009;
    rows.row(y * 8 + 3) = (sum + 512) >> 10;
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * -400 +
          coefficientsBlock.select<16, 8>(2) * -1892 + coefficientsBlock.select<16, 8>(3) * 1138 +
          coefficientsBlock.select<16, 8>(4) * 1448 + coefficientsBlock.select<16, 8>(5) * -1703 +
          coefficientsBlock.select<16, 8>(6) * -784 + coefficientsBlock.select<16, 8>(7) * 2009;
    rows.row(y * 8 + 4) = (sum + 512) >> 10;
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * -1138 +
          coefficientsBlock.select<16, 8>(2) * -784 + coefficientsBlock.select<16, 8>(3) * 2009 +
          coefficientsBlock.select<16, 8>(4) * -1448 + coefficientsBlock.select<16, 8>(5) * -400 +
          coefficientsBlock.select<16, 8>(6) * 1892 + coefficientsBlock.select<16, 8>(7) * -1703;
    rows.row(y * 8 + 5) = (sum + 512) >> 10;
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * -1703 +
          coefficientsBlock.select<16, 8>(2) * 784 + coefficientsBlock.select<16, 8>(3) * 400 +
          coefficientsBlock.select<16, 8>(4) * -1448 + coefficientsBlock.select<16, 8>(5) * 2009 +
          coefficientsBlock.select<16, 8>(6) * -1892 + coefficientsBlock.select<16, 8>(7) * 1138;
    rows.row(y * 8 + 6) = (sum + 512) >> 10;
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * -2009 +
          coefficientsBlock.select<16, 8>(2) * 1892 + coefficientsBlock.select<16, 8>(3) * -1703 +
          coefficientsBlock.select<16, 8>(4) * 1448 + coefficientsBlock.select<16, 8>(5) * -1138 +
          coefficientsBlock.select<16, 8>(6) * 784 + coefficientsBlock.select<16, 8>(7) * -400;
    rows.row(y * 8 + 7) = (sum + 512) >> 10;
  }
  for (int y2 = 0; y2 < 8; ++y2) {
    vector<uchar, 128> pixelsBlock;
    short basisValue = basis[y2];
    short basisValue2 = basis[y2 + 8];
    short basisValue3 = basis[y2 + 16];
    short basisValue4 = basis[y2 + 24];
    short basisValue5 = basis[y2 + 32];
    short basisValue6 = basis[y2 + 40];
    short basisValue7 = basis[y2 + 48];
    short basisValue8 = basis[y2 + 56];
    vector<int, 16> sum;
#pragma unroll
    for (int n = 0; n < 8; ++n) {
      sum = rows.row(n) * basisValue + rows.row(n + 8) * basisValue2 + rows.row(n + 16) * basisValue3 +
            rows.row(n + 24) * basisValue4 + rows.row(n + 32) * basisValue5 + rows.row(n + 40) * basisValue6 +
            rows.row(n + 48) * basisValue7 + rows.row(n + 56) * basisValue8;
      pixelsBlock.select<16, 8>(n) = vector<uchar, 16>(((sum + 8192) >> 14) + 128, SAT);
    }
    write(pixels, corner + y2 * width, pixelsBlock);
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void idct_8x8_edge(SurfaceIndex coefficients, SurfaceIndex pixels, int width, int globalSizeX,
                                 int firstUnitX, int firstUnitY) {
  vector<short, 64> basis(kBasis);
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<ushort, 16> mask = originX + lanes < globalSizeX;
  if (mask.any()) {
    int t = (firstUnitY + cm_group_id(1)) * 8 * width;
    matrix<short, 64, 16> rows;
    for (int y = 0; y < 8; ++y) {
      int corner = t + originX * 8;
      vector<int, 128> lanes2(kLanes);
      vector<short, 128> coefficientsValue =
          gatherInParts<short, 128>(coefficients, (corner + y * width) * 2 + lanes2 * 2);
      vector<int, 16> sum = coefficientsValue.select<16, 8>(0) * 1448 + coefficientsValue.select<16, 8>(1) * 2009 +
                            coefficientsValue.select<16, 8>(2) * 1892 + coefficientsValue.select<16, 8>(3) * 1703 +
                            coefficientsValue.select<16, 8>(4) * 1448 + coefficientsValue.select<16, 8>(5) * 1138 +
                            coefficientsValue.select<16, 8>(6) * 784 + coefficientsValue.select<16, 8>(7) * 400;
      rows.row(cm_min<uint>((uint)(y * 8), 63)).merge((sum + 512) >> 10, mask);
      sum = coefficientsValue.select<16, 8>(0) * 1448 + coefficientsValue.select<16, 8>(1) * 1703 +
            coefficientsValue.select<16, 8>(2) * 784 + coefficientsValue.select<16, 8>(3) * -400 +
            coefficientsValue.select<16, 8>(4) * -1448 + coefficientsValue.select<16, 8>(5) * -2009 +
            coefficientsValue.select<16, 8>(6) * -1892 + coefficientsValue.select<16, 8>(7) * -1138;
      rows.row(cm_min<uint>((uint)(y * 8 + 1), 63)).merge((sum + 512) >> 10, mask);
      sum = coefficientsValue.select<16, 8>(0) * 1448 + coefficientsValue.select<16, 8>(1) * 1138 +
            coefficientsValue.select<16, 8>(2) * -784 + coefficientsValue.select<16, 8>(3) * -2009 +
            coefficientsValue.select<16, 8>(4) * -1448 + coefficientsValue.select<16, 8>(5) * 400 +
            coefficientsValue.select<16, 8>(6) * 1892 + coefficientsValue.select<16, 8>(7) * 1703;
      rows.row(cm_min<uint>((uint)(y * 8 + 2), 63)).merge((sum + 512) >> 10, mask);
      sum = coefficientsValue.select<16, 8>(0) * 1448 + coefficientsValue.select<16, 8>(1) * 400 +
            coefficientsValue.select<16, 8>(2) * -1892 + coefficientsValue.select<16, 8>(3) * -1138 +
            coefficientsValue.select<16, 8>(4) * 1448 + coefficientsValue.select<16, 8>(5) * 1703 +
            coefficientsValue.select<16, 8>(6) * -784 + coefficientsValue.select<16, 8>(7) * -2009;
      rows.row(cm_min<uint>((uint)(y * 8 + 3), 63)).merge((sum + 512) >> 10, mask);
      sum = coefficientsValue.select<16, 8>(0) * 1448 + coefficientsValue.select<16, 8>(1) * -400 +
            coefficientsValue.select<16, 8>(2) * -1892 + coefficientsValue.select<16, 8>(3) * 1138 +
            coefficientsValue.select<16, 8>(4) * 1448 + coefficientsValue.select<16, 8>(5) * -1703 +
            coefficientsValue.select<16, 8>(6) * -784 + coefficientsValue.select<16, 8>(7) * 2009;
      rows.row(cm_min<uint>((uint)(y * 8 + 4), 63)).merge((sum + 512) >> 10, mask);
      sum = coefficientsValue.select<16, 8>(0) * 1448 + coefficientsValue.select<16, 8>(1) * -1138 +
            coefficientsValue.select<16, 8>(2) * -784 + coefficientsValue.select<16, 8>(3) * 2009 +
            coefficientsValue.select<16, 8>(4) * -1448 + coefficientsValue.select<16, 8>(5) * -400 +
            coefficientsValue.select<16, 8>(6) * 1892 + coefficientsValue.select<16, 8>(7) * -1703;
      rows.row(cm_min<uint>((uint)(y * 8 + 5), 63)).merge((sum + 512) >> 10, mask);
      sum = coefficientsValue.select<16, 8>(0) * 1448 + coefficientsValue.select<16, 8>(1) * -1703 +
            coefficientsValue.select<16, 8>(2) * 784 + coefficientsValue.select<16, 8>(3) * 400 +
            coefficientsValue.select<16, 8>(4) * -1448 + coefficientsValue.select<16, 8>(5) * 2009 +
            coefficientsValue.select<16, 8>(6) * -1892 + coefficientsValue.select<16, 8>(7) * 1138;
      rows.row(cm_min<uint>((uint)(y * 8 + 6), 63)).merge((sum + 512) >> 10, mask);
      sum = coefficientsValue.select<16, 8>(0) * 1448 + coefficientsValue.select<16, 8>(1) * -2009 +
            coefficientsValue.select<16, 8>(2) * 1892 + coefficientsValue.select<16, 8>(3) * -1703 +
            coefficientsValue.select<16, 8>(4) * 1448 + coefficientsValue.select<16, 8>(5) * -1138 +
            coefficientsValue.select<16, 8>(6) * 784 + coefficientsValue.select<16, 8>(7) * -400;
      rows.row(cm_min<uint>((uint)(y * 8 + 7), 63)).merge((sum + 512) >> 10, mask);
    }
    for (int y2 = 0; y2 < 8; ++y2) {
      vector<uchar, 128> pixelsValue;
      short basisValue = basis[y2];
      short basisValue2 = basis[y2 + 8];
      short basisValue3 = basis[y2 + 16];
      short basisValue4 = basis[y2 + 24];
      short basisValue5 = basis[y2 + 32];
      short basisValue6 = basis[y2 + 40];
      short basisValue7 = basis[y2 + 48];
      short basisValue8 = basis[y2 + 56];
      vector<int, 16> sum;
#pragma unroll
      for (int n = 0; n < 8; ++n) {
        sum = rows.row(n) * basisValue + rows.row(n + 8) * basisValue2 + rows.row(n + 16) * basisValue3 +
              rows.row(n + 24) * basisValue4 + rows.row(n + 32) * basisValue5 + rows.row(n + 40) * basisValue6 +
              rows.row(n + 48) * basisValue7 + rows.row(n + 56) * basisValue8;
        pixelsValue.select<16, 8>(n) = vector<uchar, 16>(((sum + 8192) >> 14) + 128, SAT);
      }
      int corner = t + originX * 8;
      vector<int, 128> lanes2(kLanes);
      scatterIfInParts<uchar, 128>(mask.replicate<16, 1, 8, 0>(0), pixels, corner + y2 * width + lanes2, pixelsValue);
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

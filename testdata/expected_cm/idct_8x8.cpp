// idct_8x8: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel idct_8x8 unit=16,1,1 threads=1 slm=0 args=3
//   assume global-offset=none sizes=small
//   param coefficients buffer arg=0
//   param pixels       buffer arg=1
//   param width        value arg=2
//   param globalSizeX  global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

const short kBasis[64] = {1448, 1448, 1448, 1448, 1448, 1448, 1448, 1448, 2009, 1703, 1138, 400, -400, -1138, -1703,
                          -2009, 1892, 784, -784, -1892, -1892, -784, 784, 1892, 1703, -400, -2009, -1138, 1138, 2009,
                          400, -1703, 1448, -1448, -1448, 1448, 1448, -1448, -1448, 1448, 1138, -2009, 400, 1703, -1703,
                          -400, 2009, -1138, 784, -1892, 1892, -784, -784, 1892, -1892, 784, 400, -1138, 1703, -2009,
                          2009, -1703, 1138, -400};

// The inverse DCT of one 8x8 block per work-item: first along the rows, then along the columns.
extern "C" _GENX_MAIN_ void idct_8x8(SurfaceIndex coefficients [[type("buffer_t")]],
                                     SurfaceIndex pixels [[type("buffer_t")]], int width, int globalSizeX) {
  vector<short, 64> basis(kBasis);
  int originX = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<ushort, 16> inRangeX = originX + lanes < globalSizeX;
  uint product = cm_group_id(1) * 8 * width;
  // with two fractional bits
  matrix<short, 64, 16> rows;
  for (int y = 0; y < 8; ++y) {
    uint corner = product + originX * 8u;
    vector<short, 128> coefficientsBlock = readUnalignedRow<short, 128>(coefficients, (corner + y * (uint)width) * 2);
    vector<int, 16> sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * 2009 +
                          coefficientsBlock.select<16, 8>(2) * 1892 + coefficientsBlock.select<16, 8>(3) * 1703 +
                          coefficientsBlock.select<16, 8>(4) * 1448 + coefficientsBlock.select<16, 8>(5) * 1138 +
                          coefficientsBlock.select<16, 8>(6) * 784 + coefficientsBlock.select<16, 8>(7) * 400;
    rows.row(cm_min<uint>((uint)(y * 8), 63)).merge((sum + 512) >> 10, inRangeX);
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * 1703 +
          coefficientsBlock.select<16, 8>(2) * 784 + coefficientsBlock.select<16, 8>(3) * -400 +
          coefficientsBlock.select<16, 8>(4) * -1448 + coefficientsBlock.select<16, 8>(5) * -2009 +
          coefficientsBlock.select<16, 8>(6) * -1892 + coefficientsBlock.select<16, 8>(7) * -1138;
    rows.row(cm_min<uint>((uint)(y * 8 + 1), 63)).merge((sum + 512) >> 10, inRangeX);
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * 1138 +
          coefficientsBlock.select<16, 8>(2) * -784 + coefficientsBlock.select<16, 8>(3) * -2009 +
          coefficientsBlock.select<16, 8>(4) * -1448 + coefficientsBlock.select<16, 8>(5) * 400 +
          coefficientsBlock.select<16, 8>(6) * 1892 + coefficientsBlock.select<16, 8>(7) * 1703;
    rows.row(cm_min<uint>((uint)(y * 8 + 2), 63)).merge((sum + 512) >> 10, inRangeX);
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * 400 +
          coefficientsBlock.select<16, 8>(2) * -1892 + coefficientsBlock.select<16, 8>(3) * -1138 +
          coefficientsBlock.select<16, 8>(4) * 1448 + coefficientsBlock.select<16, 8>(5) * 1703 +
          coefficientsBlock.select<16, 8>(6) * -784 + coefficientsBlock.select<16, 8>(7) * -2009;
    rows.row(cm_min<uint>((uint)(y * 8 + 3), 63)).merge((sum + 512) >> 10, inRangeX);
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * -400 +
          coefficientsBlock.select<16, 8>(2) * -1892 + coefficientsBlock.select<16, 8>(3) * 1138 +
          coefficientsBlock.select<16, 8>(4) * 1448 + coefficientsBlock.select<16, 8>(5) * -1703 +
          coefficientsBlock.select<16, 8>(6) * -784 + coefficientsBlock.select<16, 8>(7) * 2009;
    rows.row(cm_min<uint>((uint)(y * 8 + 4), 63)).merge((sum + 512) >> 10, inRangeX);
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * -1138 +
          coefficientsBlock.select<16, 8>(2) * -784 + coefficientsBlock.select<16, 8>(3) * 2009 +
          coefficientsBlock.select<16, 8>(4) * -1448 + coefficientsBlock.select<16, 8>(5) * -400 +
          coefficientsBlock.select<16, 8>(6) * 1892 + coefficientsBlock.select<16, 8>(7) * -1703;
    rows.row(cm_min<uint>((uint)(y * 8 + 5), 63)).merge((sum + 512) >> 10, inRangeX);
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * -1703 +
          coefficientsBlock.select<16, 8>(2) * 784 + coefficientsBlock.select<16, 8>(3) * 400 +
          coefficientsBlock.select<16, 8>(4) * -1448 + coefficientsBlock.select<16, 8>(5) * 2009 +
          coefficientsBlock.select<16, 8>(6) * -1892 + coefficientsBlock.select<16, 8>(7) * 1138;
    rows.row(cm_min<uint>((uint)(y * 8 + 6), 63)).merge((sum + 512) >> 10, inRangeX);
    sum = coefficientsBlock.select<16, 8>(0) * 1448 + coefficientsBlock.select<16, 8>(1) * -2009 +
          coefficientsBlock.select<16, 8>(2) * 1892 + coefficientsBlock.select<16, 8>(3) * -1703 +
          coefficientsBlock.select<16, 8>(4) * 1448 + coefficientsBlock.select<16, 8>(5) * -1138 +
          coefficientsBlock.select<16, 8>(6) * 784 + coefficientsBlock.select<16, 8>(7) * -400;
    rows.row(cm_min<uint>((uint)(y * 8 + 7), 63)).merge((sum + 512) >> 10, inRangeX);
  }
  for (int y = 0; y < 8; ++y) {
    vector<uchar, 128> pixelsBlock;
    short basisValue = basis[y];
    short basisForSum = basis[y + 8];
    short basisValue2 = basis[y + 16];
    short basisValue3 = basis[y + 24];
    short basisValue4 = basis[y + 32];
    short basisValue5 = basis[y + 40];
    short basisValue6 = basis[y + 48];
    short basisValue7 = basis[y + 56];
    vector<int, 16> sum;
#pragma unroll
    for (int n = 0; n < 8; ++n) {
      sum = rows.row(n) * basisValue + rows.row(n + 8) * basisForSum + rows.row(n + 16) * basisValue2 +
            rows.row(n + 24) * basisValue3 + rows.row(n + 32) * basisValue4 + rows.row(n + 40) * basisValue5 +
            rows.row(n + 48) * basisValue6 + rows.row(n + 56) * basisValue7;
      pixelsBlock.select<16, 8>(n) = vector<uchar, 16>(((sum + 8192) >> 14) + 128, SAT);
    }
    uint corner = product + originX * 8u;
    writeFirst<uchar, 16, 8>(globalSizeX - originX, pixels, corner + y * (uint)width, pixelsBlock);
  }
}

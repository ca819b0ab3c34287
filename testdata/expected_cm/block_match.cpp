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

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const int kLanes2[128] = {0,   1,   2,   3,   4,   5,   6,   7,   8,   9,   10,  11,  12,  13,  14,  15,  16,  17,  18,
                          19,  20,  21,  22,  23,  24,  25,  26,  27,  28,  29,  30,  31,  32,  33,  34,  35,  36,  37,
                          38,  39,  40,  41,  42,  43,  44,  45,  46,  47,  48,  49,  50,  51,  52,  53,  54,  55,  56,
                          57,  58,  59,  60,  61,  62,  63,  64,  65,  66,  67,  68,  69,  70,  71,  72,  73,  74,  75,
                          76,  77,  78,  79,  80,  81,  82,  83,  84,  85,  86,  87,  88,  89,  90,  91,  92,  93,  94,
                          95,  96,  97,  98,  99,  100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113,
                          114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127};
const int kLanes3[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                         16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ vector<T, N> readUnalignedRow(SurfaceIndex buffer, int offset);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void block_matchEdge(SurfaceIndex current, SurfaceIndex reference, SurfaceIndex vectors,
                                   SurfaceIndex costs, int width, int height, int globalSizeX, int firstUnitX,
                                   int firstUnitY);

// Full-search motion estimation. A work-item finds the best vector of one block.
extern "C" _GENX_MAIN_ void block_match(SurfaceIndex current [[type("buffer_t")]],
                                        SurfaceIndex reference [[type("buffer_t")]],
                                        SurfaceIndex vectors [[type("buffer_t")]],
                                        SurfaceIndex costs [[type("buffer_t")]], int width, int height, int globalSizeX,
                                        int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  long long t = (long long)unitX * 128LL;
  bool interior = unitX * 16 + 16 <= globalSizeX && t <= 2147483527LL && t >= 3LL && t + 131LL <= (long long)width;
  int unitY = firstUnitY + cm_group_id(1);
  int block = unitY * globalSizeX + unitX * 16;
  bool blocksFit = ((block * 4) & 15) == 0;
  if (!(interior && blocksFit)) {
    block_matchEdge(current, reference, vectors, costs, width, height, globalSizeX, firstUnitX, firstUnitY);
    return;
  }
  int blockY = unitY * 8;
  vector<uint, 16> bestCost = -1;
  vector<short, 16> best_0 = 0;
  vector<short, 16> best_1 = 0;
  for (int dy = -3; dy <= 3; ++dy) {
    for (int dx = -3; dx <= 3; ++dx) {
      int y = blockY + dy;
      if (!(y < 0 || y + 8 > height)) {
        int blockX = unitX * 128;
        vector<uchar, 128> currentBlock;
        read(DWALIGNED(current), blockY * width + blockX, currentBlock);
        int x = blockX + dx;
        vector<uchar, 128> referenceBlock = readUnalignedRow<uchar, 128>(reference, y * width + x);
        vector<uchar, 16> t2 = cm_max<uchar>(currentBlock.select<16, 8>(0), referenceBlock.select<16, 8>(0));
        vector<uchar, 16> t3 = cm_min<uchar>(currentBlock.select<16, 8>(0), referenceBlock.select<16, 8>(0));
        vector<short, 16> sum =
            vector<uchar, 16>(t2 - t3) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock.select<16, 8>(1), referenceBlock.select<16, 8>(1)) -
                              cm_min<uchar>(currentBlock.select<16, 8>(1), referenceBlock.select<16, 8>(1))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock.select<16, 8>(2), referenceBlock.select<16, 8>(2)) -
                              cm_min<uchar>(currentBlock.select<16, 8>(2), referenceBlock.select<16, 8>(2))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock.select<16, 8>(3), referenceBlock.select<16, 8>(3)) -
                              cm_min<uchar>(currentBlock.select<16, 8>(3), referenceBlock.select<16, 8>(3)));
        vector<uchar, 16> t4 = cm_max<uchar>(currentBlock.select<16, 8>(4), referenceBlock.select<16, 8>(4)) -
                               cm_min<uchar>(currentBlock.select<16, 8>(4), referenceBlock.select<16, 8>(4));
        vector<short, 16> sum2 =
            sum + t4 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock.select<16, 8>(5), referenceBlock.select<16, 8>(5)) -
                              cm_min<uchar>(currentBlock.select<16, 8>(5), referenceBlock.select<16, 8>(5))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock.select<16, 8>(6), referenceBlock.select<16, 8>(6)) -
                              cm_min<uchar>(currentBlock.select<16, 8>(6), referenceBlock.select<16, 8>(6))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock.select<16, 8>(7), referenceBlock.select<16, 8>(7)) -
                              cm_min<uchar>(currentBlock.select<16, 8>(7), referenceBlock.select<16, 8>(7)));
        vector<uchar, 128> currentBlock2 = readUnalignedRow<uchar, 128>(current, (blockY + 1) * width + blockX);
        vector<uchar, 128> referenceBlock2 = readUnalignedRow<uchar, 128>(reference, (y + 1) * width + x);
        vector<uchar, 16> t5 = cm_max<uchar>(currentBlock2.select<16, 8>(0), referenceBlock2.select<16, 8>(0)) -
                               cm_min<uchar>(currentBlock2.select<16, 8>(0), referenceBlock2.select<16, 8>(0));
        vector<short, 16> sum3 =
            sum2 + t5 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock2.select<16, 8>(1), referenceBlock2.select<16, 8>(1)) -
                              cm_min<uchar>(currentBlock2.select<16, 8>(1), referenceBlock2.select<16, 8>(1))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock2.select<16, 8>(2), referenceBlock2.select<16, 8>(2)) -
                              cm_min<uchar>(currentBlock2.select<16, 8>(2), referenceBlock2.select<16, 8>(2))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock2.select<16, 8>(3), referenceBlock2.select<16, 8>(3)) -
                              cm_min<uchar>(currentBlock2.select<16, 8>(3), referenceBlock2.select<16, 8>(3)));
        vector<uchar, 16> t6 = cm_max<uchar>(currentBlock2.select<16, 8>(4), referenceBlock2.select<16, 8>(4)) -
                               cm_min<uchar>(currentBlock2.select<16, 8>(4), referenceBlock2.select<16, 8>(4));
        vector<short, 16> sum4 =
            sum3 + t6 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock2.select<16, 8>(5), referenceBlock2.select<16, 8>(5)) -
                              cm_min<uchar>(currentBlock2.select<16, 8>(5), referenceBlock2.select<16, 8>(5))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock2.select<16, 8>(6), referenceBlock2.select<16, 8>(6)) -
                              cm_min<uchar>(currentBlock2.select<16, 8>(6), referenceBlock2.select<16, 8>(6))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock2.select<16, 8>(7), referenceBlock2.select<16, 8>(7)) -
                              cm_min<uchar>(currentBlock2.select<16, 8>(7), referenceBlock2.select<16, 8>(7)));
        vector<uchar, 128> currentBlock3 = readUnalignedRow<uchar, 128>(current, (blockY + 2) * width + blockX);
        vector<uchar, 128> referenceBlock3 = readUnalignedRow<uchar, 128>(reference, (y + 2) * width + x);
        vector<uchar, 16> t7 = cm_max<uchar>(currentBlock3.select<16, 8>(0), referenceBlock3.select<16, 8>(0)) -
                               cm_min<uchar>(currentBlock3.select<16, 8>(0), referenceBlock3.select<16, 8>(0));
        vector<short, 16> sum5 =
            sum4 + t7 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock3.select<16, 8>(1), referenceBlock3.select<16, 8>(1)) -
                              cm_min<uchar>(currentBlock3.select<16, 8>(1), referenceBlock3.select<16, 8>(1))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock3.select<16, 8>(2), referenceBlock3.select<16, 8>(2)) -
                              cm_min<uchar>(currentBlock3.select<16, 8>(2), referenceBlock3.select<16, 8>(2))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock3.select<16, 8>(3), referenceBlock3.select<16, 8>(3)) -
                              cm_min<uchar>(currentBlock3.select<16, 8>(3), referenceBlock3.select<16, 8>(3)));
        vector<uchar, 16> t8 = cm_max<uchar>(currentBlock3.select<16, 8>(4), referenceBlock3.select<16, 8>(4)) -
                               cm_min<uchar>(currentBlock3.select<16, 8>(4), referenceBlock3.select<16, 8>(4));
        vector<short, 16> sum6 =
            sum5 + t8 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock3.select<16, 8>(5), referenceBlock3.select<16, 8>(5)) -
                              cm_min<uchar>(currentBlock3.select<16, 8>(5), referenceBlock3.select<16, 8>(5))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock3.select<16, 8>(6), referenceBlock3.select<16, 8>(6)) -
                              cm_min<uchar>(currentBlock3.select<16, 8>(6), referenceBlock3.select<16, 8>(6))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock3.select<16, 8>(7), referenceBlock3.select<16, 8>(7)) -
                              cm_min<uchar>(currentBlock3.select<16, 8>(7), referenceBlock3.select<16, 8>(7)));
        vector<uchar, 128> currentBlock4 = readUnalignedRow<uchar, 128>(current, (blockY + 3) * width + blockX);
        vector<uchar, 128> referenceBlock4 = readUnalignedRow<uchar, 128>(reference, (y + 3) * width + x);
        vector<uchar, 16> t9 = cm_max<uchar>(currentBlock4.select<16, 8>(0), referenceBlock4.select<16, 8>(0)) -
                               cm_min<uchar>(currentBlock4.select<16, 8>(0), referenceBlock4.select<16, 8>(0));
        vector<short, 16> sum7 =
            sum6 + t9 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock4.select<16, 8>(1), referenceBlock4.select<16, 8>(1)) -
                              cm_min<uchar>(currentBlock4.select<16, 8>(1), referenceBlock4.select<16, 8>(1))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock4.select<16, 8>(2), referenceBlock4.select<16, 8>(2)) -
                              cm_min<uchar>(currentBlock4.select<16, 8>(2), referenceBlock4.select<16, 8>(2))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock4.select<16, 8>(3), referenceBlock4.select<16, 8>(3)) -
                              cm_min<uchar>(currentBlock4.select<16, 8>(3), referenceBlock4.select<16, 8>(3)));
        vector<uchar, 16> t10 = cm_max<uchar>(currentBlock4.select<16, 8>(4), referenceBlock4.select<16, 8>(4)) -
                                cm_min<uchar>(currentBlock4.select<16, 8>(4), referenceBlock4.select<16, 8>(4));
        vector<short, 16> sum8 =
            sum7 + t10 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock4.select<16, 8>(5), referenceBlock4.select<16, 8>(5)) -
                              cm_min<uchar>(currentBlock4.select<16, 8>(5), referenceBlock4.select<16, 8>(5))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock4.select<16, 8>(6), referenceBlock4.select<16, 8>(6)) -
                              cm_min<uchar>(currentBlock4.select<16, 8>(6), referenceBlock4.select<16, 8>(6))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock4.select<16, 8>(7), referenceBlock4.select<16, 8>(7)) -
                              cm_min<uchar>(currentBlock4.select<16, 8>(7), referenceBlock4.select<16, 8>(7)));
        vector<uchar, 128> currentBlock5;
        read(DWALIGNED(current), (blockY + 4) * width + blockX, currentBlock5);
        vector<uchar, 128> referenceBlock5 = readUnalignedRow<uchar, 128>(reference, (y + 4) * width + x);
        vector<uchar, 16> t11 = cm_max<uchar>(currentBlock5.select<16, 8>(0), referenceBlock5.select<16, 8>(0)) -
                                cm_min<uchar>(currentBlock5.select<16, 8>(0), referenceBlock5.select<16, 8>(0));
        vector<short, 16> sum9 =
            sum8 + t11 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock5.select<16, 8>(1), referenceBlock5.select<16, 8>(1)) -
                              cm_min<uchar>(currentBlock5.select<16, 8>(1), referenceBlock5.select<16, 8>(1))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock5.select<16, 8>(2), referenceBlock5.select<16, 8>(2)) -
                              cm_min<uchar>(currentBlock5.select<16, 8>(2), referenceBlock5.select<16, 8>(2))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock5.select<16, 8>(3), referenceBlock5.select<16, 8>(3)) -
                              cm_min<uchar>(currentBlock5.select<16, 8>(3), referenceBlock5.select<16, 8>(3)));
        vector<uchar, 16> t12 = cm_max<uchar>(currentBlock5.select<16, 8>(4), referenceBlock5.select<16, 8>(4)) -
                                cm_min<uchar>(currentBlock5.select<16, 8>(4), referenceBlock5.select<16, 8>(4));
        vector<short, 16> sum10 =
            sum9 + t12 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock5.select<16, 8>(5), referenceBlock5.select<16, 8>(5)) -
                              cm_min<uchar>(currentBlock5.select<16, 8>(5), referenceBlock5.select<16, 8>(5))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock5.select<16, 8>(6), referenceBlock5.select<16, 8>(6)) -
                              cm_min<uchar>(currentBlock5.select<16, 8>(6), referenceBlock5.select<16, 8>(6))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock5.select<16, 8>(7), referenceBlock5.select<16, 8>(7)) -
                              cm_min<uchar>(currentBlock5.select<16, 8>(7), referenceBlock5.select<16, 8>(7)));
        vector<uchar, 128> currentBlock6 = readUnalignedRow<uchar, 128>(current, (blockY + 5) * width + blockX);
        vector<uchar, 128> referenceBlock6 = readUnalignedRow<uchar, 128>(reference, (y + 5) * width + x);
        vector<uchar, 16> t13 = cm_max<uchar>(currentBlock6.select<16, 8>(0), referenceBlock6.select<16, 8>(0)) -
                                cm_min<uchar>(currentBlock6.select<16, 8>(0), referenceBlock6.select<16, 8>(0));
        vector<short, 16> sum11 =
            sum10 + t13 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock6.select<16, 8>(1), referenceBlock6.select<16, 8>(1)) -
                              cm_min<uchar>(currentBlock6.select<16, 8>(1), referenceBlock6.select<16, 8>(1))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock6.select<16, 8>(2), referenceBlock6.select<16, 8>(2)) -
                              cm_min<uchar>(currentBlock6.select<16, 8>(2), referenceBlock6.select<16, 8>(2))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock6.select<16, 8>(3), referenceBlock6.select<16, 8>(3)) -
                              cm_min<uchar>(currentBlock6.select<16, 8>(3), referenceBlock6.select<16, 8>(3)));
        vector<uchar, 16> t14 = cm_max<uchar>(currentBlock6.select<16, 8>(4), referenceBlock6.select<16, 8>(4)) -
                                cm_min<uchar>(currentBlock6.select<16, 8>(4), referenceBlock6.select<16, 8>(4));
        vector<short, 16> sum12 =
            sum11 + t14 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock6.select<16, 8>(5), referenceBlock6.select<16, 8>(5)) -
                              cm_min<uchar>(currentBlock6.select<16, 8>(5), referenceBlock6.select<16, 8>(5))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock6.select<16, 8>(6), referenceBlock6.select<16, 8>(6)) -
                              cm_min<uchar>(currentBlock6.select<16, 8>(6), referenceBlock6.select<16, 8>(6))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock6.select<16, 8>(7), referenceBlock6.select<16, 8>(7)) -
                              cm_min<uchar>(currentBlock6.select<16, 8>(7), referenceBlock6.select<16, 8>(7)));
        vector<uchar, 128> currentBlock7 = readUnalignedRow<uchar, 128>(current, (blockY + 6) * width + blockX);
        vector<uchar, 128> referenceBlock7 = readUnalignedRow<uchar, 128>(reference, (y + 6) * width + x);
        vector<uchar, 16> t15 = cm_max<uchar>(currentBlock7.select<16, 8>(0), referenceBlock7.select<16, 8>(0)) -
                                cm_min<uchar>(currentBlock7.select<16, 8>(0), referenceBlock7.select<16, 8>(0));
        vector<short, 16> sum13 =
            sum12 + t15 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock7.select<16, 8>(1), referenceBlock7.select<16, 8>(1)) -
                              cm_min<uchar>(currentBlock7.select<16, 8>(1), referenceBlock7.select<16, 8>(1))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock7.select<16, 8>(2), referenceBlock7.select<16, 8>(2)) -
                              cm_min<uchar>(currentBlock7.select<16, 8>(2), referenceBlock7.select<16, 8>(2))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock7.select<16, 8>(3), referenceBlock7.select<16, 8>(3)) -
                              cm_min<uchar>(currentBlock7.select<16, 8>(3), referenceBlock7.select<16, 8>(3)));
        vector<uchar, 16> t16 = cm_max<uchar>(currentBlock7.select<16, 8>(4), referenceBlock7.select<16, 8>(4)) -
                                cm_min<uchar>(currentBlock7.select<16, 8>(4), referenceBlock7.select<16, 8>(4));
        vector<short, 16> sum14 =
            sum13 + t16 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock7.select<16, 8>(5), referenceBlock7.select<16, 8>(5)) -
                              cm_min<uchar>(currentBlock7.select<16, 8>(5), referenceBlock7.select<16, 8>(5))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock7.select<16, 8>(6), referenceBlock7.select<16, 8>(6)) -
                              cm_min<uchar>(currentBlock7.select<16, 8>(6), referenceBlock7.select<16, 8>(6))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock7.select<16, 8>(7), referenceBlock7.select<16, 8>(7)) -
                              cm_min<uchar>(currentBlock7.select<16, 8>(7), referenceBlock7.select<16, 8>(7)));
        vector<uchar, 128> currentBlock8 = readUnalignedRow<uchar, 128>(current, (blockY + 7) * width + blockX);
        vector<uchar, 128> referenceBlock8 = readUnalignedRow<uchar, 128>(reference, (y + 7) * width + x);
        vector<uchar, 16> t17 = cm_max<uchar>(currentBlock8.select<16, 8>(0), referenceBlock8.select<16, 8>(0)) -
                                cm_min<uchar>(currentBlock8.select<16, 8>(0), referenceBlock8.select<16, 8>(0));
        vector<short, 16> sum15 =
            sum14 + t17 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock8.select<16, 8>(1), referenceBlock8.select<16, 8>(1)) -
                              cm_min<uchar>(currentBlock8.select<16, 8>(1), referenceBlock8.select<16, 8>(1))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock8.select<16, 8>(2), referenceBlock8.select<16, 8>(2)) -
                              cm_min<uchar>(currentBlock8.select<16, 8>(2), referenceBlock8.select<16, 8>(2))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock8.select<16, 8>(3), referenceBlock8.select<16, 8>(3)) -
                              cm_min<uchar>(currentBlock8.select<16, 8>(3), referenceBlock8.select<16, 8>(3)));
        vector<uchar, 16> t18 = cm_max<uchar>(currentBlock8.select<16, 8>(4), referenceBlock8.select<16, 8>(4)) -
                                cm_min<uchar>(currentBlock8.select<16, 8>(4), referenceBlock8.select<16, 8>(4));
        vector<ushort, 16> cost =
            sum15 + t18 +
            vector<uchar, 16>(cm_max<uchar>(currentBlock8.select<16, 8>(5), referenceBlock8.select<16, 8>(5)) -
                              cm_min<uchar>(currentBlock8.select<16, 8>(5), referenceBlock8.select<16, 8>(5))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock8.select<16, 8>(6), referenceBlock8.select<16, 8>(6)) -
                              cm_min<uchar>(currentBlock8.select<16, 8>(6), referenceBlock8.select<16, 8>(6))) +
            vector<uchar, 16>(cm_max<uchar>(currentBlock8.select<16, 8>(7), referenceBlock8.select<16, 8>(7)) -
                              cm_min<uchar>(currentBlock8.select<16, 8>(7), referenceBlock8.select<16, 8>(7)));
        vector<ushort, 16> mask = cost < bestCost;
        short best_0_2 = dx;
        short best_1_2 = dy;
        best_0.merge(best_0_2, mask);
        best_1.merge(best_1_2, mask);
        bestCost = cm_min<uint>(cost, bestCost);
      }
    }
  }
  vector<short, 32> vectorsBlock;
  vectorsBlock.select<16, 2>(0) = best_0;
  vectorsBlock.select<16, 2>(1) = best_1;
  write(vectors, block * 4, vectorsBlock);
  write(costs, block * 4, bestCost);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void block_matchEdge(SurfaceIndex current, SurfaceIndex reference, SurfaceIndex vectors,
                                   SurfaceIndex costs, int width, int height, int globalSizeX, int firstUnitX,
                                   int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  vector<int, 16> lanes(kLanes);
  vector<int, 16> t = unitX * 16 + lanes;
  vector<ushort, 16> mask = t < globalSizeX;
  if (mask.any()) {
    vector<int, 16> blockX = t * 8;
    int unitY = firstUnitY + cm_group_id(1);
    int blockY = unitY * 8;
    vector<uint, 16> bestCost = -1;
    vector<short, 16> best_0 = 0;
    vector<short, 16> best_1 = 0;
    for (int dy = -3; dy <= 3; ++dy) {
      for (int dx = -3; dx <= 3; ++dx) {
        vector<int, 16> x = blockX + dx;
        int y = blockY + dy;
        vector<ushort, 16> mask2 = (x < 0) | (ushort)(y < 0) | (x + 8 > width) | (ushort)(y + 8 > height);
        vector<ushort, 16> mask3 = mask & (mask2 == 0);
        if (mask3.any()) {
          int blockX2 = unitX * 128;
          vector<int, 128> lanes2(kLanes2);
          vector<uchar, 128> currentValue = gatherInParts<uchar, 128>(current, blockY * width + blockX2 + lanes2);
          int x2 = blockX2 + dx;
          vector<uchar, 128> referenceValue = gatherInParts<uchar, 128>(reference, y * width + x2 + lanes2);
          vector<uchar, 16> t2 = cm_max<uchar>(currentValue.select<16, 8>(0), referenceValue.select<16, 8>(0));
          vector<uchar, 16> t3 = cm_min<uchar>(currentValue.select<16, 8>(0), referenceValue.select<16, 8>(0));
          vector<short, 16> sum =
              vector<uchar, 16>(t2 - t3) +
              vector<uchar, 16>(cm_max<uchar>(currentValue.select<16, 8>(1), referenceValue.select<16, 8>(1)) -
                                cm_min<uchar>(currentValue.select<16, 8>(1), referenceValue.select<16, 8>(1))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue.select<16, 8>(2), referenceValue.select<16, 8>(2)) -
                                cm_min<uchar>(currentValue.select<16, 8>(2), referenceValue.select<16, 8>(2))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue.select<16, 8>(3), referenceValue.select<16, 8>(3)) -
                                cm_min<uchar>(currentValue.select<16, 8>(3), referenceValue.select<16, 8>(3)));
          vector<uchar, 16> t4 = cm_max<uchar>(currentValue.select<16, 8>(4), referenceValue.select<16, 8>(4)) -
                                 cm_min<uchar>(currentValue.select<16, 8>(4), referenceValue.select<16, 8>(4));
          vector<short, 16> sum2 =
              sum + t4 +
              vector<uchar, 16>(cm_max<uchar>(currentValue.select<16, 8>(5), referenceValue.select<16, 8>(5)) -
                                cm_min<uchar>(currentValue.select<16, 8>(5), referenceValue.select<16, 8>(5))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue.select<16, 8>(6), referenceValue.select<16, 8>(6)) -
                                cm_min<uchar>(currentValue.select<16, 8>(6), referenceValue.select<16, 8>(6))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue.select<16, 8>(7), referenceValue.select<16, 8>(7)) -
                                cm_min<uchar>(currentValue.select<16, 8>(7), referenceValue.select<16, 8>(7)));
          vector<uchar, 128> currentValue2 =
              gatherInParts<uchar, 128>(current, (blockY + 1) * width + blockX2 + lanes2);
          vector<uchar, 128> referenceValue2 = gatherInParts<uchar, 128>(reference, (y + 1) * width + x2 + lanes2);
          vector<uchar, 16> t5 = cm_max<uchar>(currentValue2.select<16, 8>(0), referenceValue2.select<16, 8>(0)) -
                                 cm_min<uchar>(currentValue2.select<16, 8>(0), referenceValue2.select<16, 8>(0));
          vector<short, 16> sum3 =
              sum2 + t5 +
              vector<uchar, 16>(cm_max<uchar>(currentValue2.select<16, 8>(1), referenceValue2.select<16, 8>(1)) -
                                cm_min<uchar>(currentValue2.select<16, 8>(1), referenceValue2.select<16, 8>(1))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue2.select<16, 8>(2), referenceValue2.select<16, 8>(2)) -
                                cm_min<uchar>(currentValue2.select<16, 8>(2), referenceValue2.select<16, 8>(2))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue2.select<16, 8>(3), referenceValue2.select<16, 8>(3)) -
                                cm_min<uchar>(currentValue2.select<16, 8>(3), referenceValue2.select<16, 8>(3)));
          vector<uchar, 16> t6 = cm_max<uchar>(currentValue2.select<16, 8>(4), referenceValue2.select<16, 8>(4)) -
                                 cm_min<uchar>(currentValue2.select<16, 8>(4), referenceValue2.select<16, 8>(4));
          vector<short, 16> sum4 =
              sum3 + t6 +
              vector<uchar, 16>(cm_max<uchar>(currentValue2.select<16, 8>(5), referenceValue2.select<16, 8>(5)) -
                                cm_min<uchar>(currentValue2.select<16, 8>(5), referenceValue2.select<16, 8>(5))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue2.select<16, 8>(6), referenceValue2.select<16, 8>(6)) -
                                cm_min<uchar>(currentValue2.select<16, 8>(6), referenceValue2.select<16, 8>(6))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue2.select<16, 8>(7), referenceValue2.select<16, 8>(7)) -
                                cm_min<uchar>(currentValue2.select<16, 8>(7), referenceValue2.select<16, 8>(7)));
          vector<uchar, 128> currentValue3 =
              gatherInParts<uchar, 128>(current, (blockY + 2) * width + blockX2 + lanes2);
          vector<uchar, 128> referenceValue3 = gatherInParts<uchar, 128>(reference, (y + 2) * width + x2 + lanes2);
          vector<uchar, 16> t7 = cm_max<uchar>(currentValue3.select<16, 8>(0), referenceValue3.select<16, 8>(0)) -
                                 cm_min<uchar>(currentValue3.select<16, 8>(0), referenceValue3.select<16, 8>(0));
          vector<short, 16> sum5 =
              sum4 + t7 +
              vector<uchar, 16>(cm_max<uchar>(currentValue3.select<16, 8>(1), referenceValue3.select<16, 8>(1)) -
                                cm_min<uchar>(currentValue3.select<16, 8>(1), referenceValue3.select<16, 8>(1))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue3.select<16, 8>(2), referenceValue3.select<16, 8>(2)) -
                                cm_min<uchar>(currentValue3.select<16, 8>(2), referenceValue3.select<16, 8>(2))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue3.select<16, 8>(3), referenceValue3.select<16, 8>(3)) -
                                cm_min<uchar>(currentValue3.select<16, 8>(3), referenceValue3.select<16, 8>(3)));
          vector<uchar, 16> t8 = cm_max<uchar>(currentValue3.select<16, 8>(4), referenceValue3.select<16, 8>(4)) -
                                 cm_min<uchar>(currentValue3.select<16, 8>(4), referenceValue3.select<16, 8>(4));
          vector<short, 16> sum6 =
              sum5 + t8 +
              vector<uchar, 16>(cm_max<uchar>(currentValue3.select<16, 8>(5), referenceValue3.select<16, 8>(5)) -
                                cm_min<uchar>(currentValue3.select<16, 8>(5), referenceValue3.select<16, 8>(5))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue3.select<16, 8>(6), referenceValue3.select<16, 8>(6)) -
                                cm_min<uchar>(currentValue3.select<16, 8>(6), referenceValue3.select<16, 8>(6))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue3.select<16, 8>(7), referenceValue3.select<16, 8>(7)) -
                                cm_min<uchar>(currentValue3.select<16, 8>(7), referenceValue3.select<16, 8>(7)));
          vector<uchar, 128> currentValue4 =
              gatherInParts<uchar, 128>(current, (blockY + 3) * width + blockX2 + lanes2);
          vector<uchar, 128> referenceValue4 = gatherInParts<uchar, 128>(reference, (y + 3) * width + x2 + lanes2);
          vector<uchar, 16> t9 = cm_max<uchar>(currentValue4.select<16, 8>(0), referenceValue4.select<16, 8>(0)) -
                                 cm_min<uchar>(currentValue4.select<16, 8>(0), referenceValue4.select<16, 8>(0));
          vector<short, 16> sum7 =
              sum6 + t9 +
              vector<uchar, 16>(cm_max<uchar>(currentValue4.select<16, 8>(1), referenceValue4.select<16, 8>(1)) -
                                cm_min<uchar>(currentValue4.select<16, 8>(1), referenceValue4.select<16, 8>(1))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue4.select<16, 8>(2), referenceValue4.select<16, 8>(2)) -
                                cm_min<uchar>(currentValue4.select<16, 8>(2), referenceValue4.select<16, 8>(2))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue4.select<16, 8>(3), referenceValue4.select<16, 8>(3)) -
                                cm_min<uchar>(currentValue4.select<16, 8>(3), referenceValue4.select<16, 8>(3)));
          vector<uchar, 16> t10 = cm_max<uchar>(currentValue4.select<16, 8>(4), referenceValue4.select<16, 8>(4)) -
                                  cm_min<uchar>(currentValue4.select<16, 8>(4), referenceValue4.select<16, 8>(4));
          vector<short, 16> sum8 =
              sum7 + t10 +
              vector<uchar, 16>(cm_max<uchar>(currentValue4.select<16, 8>(5), referenceValue4.select<16, 8>(5)) -
                                cm_min<uchar>(currentValue4.select<16, 8>(5), referenceValue4.select<16, 8>(5))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue4.select<16, 8>(6), referenceValue4.select<16, 8>(6)) -
                                cm_min<uchar>(currentValue4.select<16, 8>(6), referenceValue4.select<16, 8>(6))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue4.select<16, 8>(7), referenceValue4.select<16, 8>(7)) -
                                cm_min<uchar>(currentValue4.select<16, 8>(7), referenceValue4.select<16, 8>(7)));
          vector<uchar, 128> currentValue5 =
              gatherInParts<uchar, 128>(current, (blockY + 4) * width + blockX2 + lanes2);
          vector<uchar, 128> referenceValue5 = gatherInParts<uchar, 128>(reference, (y + 4) * width + x2 + lanes2);
          vector<uchar, 16> t11 = cm_max<uchar>(currentValue5.select<16, 8>(0), referenceValue5.select<16, 8>(0)) -
                                  cm_min<uchar>(currentValue5.select<16, 8>(0), referenceValue5.select<16, 8>(0));
          vector<short, 16> sum9 =
              sum8 + t11 +
              vector<uchar, 16>(cm_max<uchar>(currentValue5.select<16, 8>(1), referenceValue5.select<16, 8>(1)) -
                                cm_min<uchar>(currentValue5.select<16, 8>(1), referenceValue5.select<16, 8>(1))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue5.select<16, 8>(2), referenceValue5.select<16, 8>(2)) -
                                cm_min<uchar>(currentValue5.select<16, 8>(2), referenceValue5.select<16, 8>(2))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue5.select<16, 8>(3), referenceValue5.select<16, 8>(3)) -
                                cm_min<uchar>(currentValue5.select<16, 8>(3), referenceValue5.select<16, 8>(3)));
          vector<uchar, 16> t12 = cm_max<uchar>(currentValue5.select<16, 8>(4), referenceValue5.select<16, 8>(4)) -
                                  cm_min<uchar>(currentValue5.select<16, 8>(4), referenceValue5.select<16, 8>(4));
          vector<short, 16> sum10 =
              sum9 + t12 +
              vector<uchar, 16>(cm_max<uchar>(currentValue5.select<16, 8>(5), referenceValue5.select<16, 8>(5)) -
                                cm_min<uchar>(currentValue5.select<16, 8>(5), referenceValue5.select<16, 8>(5))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue5.select<16, 8>(6), referenceValue5.select<16, 8>(6)) -
                                cm_min<uchar>(currentValue5.select<16, 8>(6), referenceValue5.select<16, 8>(6))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue5.select<16, 8>(7), referenceValue5.select<16, 8>(7)) -
                                cm_min<uchar>(currentValue5.select<16, 8>(7), referenceValue5.select<16, 8>(7)));
          vector<uchar, 128> currentValue6 =
              gatherInParts<uchar, 128>(current, (blockY + 5) * width + blockX2 + lanes2);
          vector<uchar, 128> referenceValue6 = gatherInParts<uchar, 128>(reference, (y + 5) * width + x2 + lanes2);
          vector<uchar, 16> t13 = cm_max<uchar>(currentValue6.select<16, 8>(0), referenceValue6.select<16, 8>(0)) -
                                  cm_min<uchar>(currentValue6.select<16, 8>(0), referenceValue6.select<16, 8>(0));
          vector<short, 16> sum11 =
              sum10 + t13 +
              vector<uchar, 16>(cm_max<uchar>(currentValue6.select<16, 8>(1), referenceValue6.select<16, 8>(1)) -
                                cm_min<uchar>(currentValue6.select<16, 8>(1), referenceValue6.select<16, 8>(1))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue6.select<16, 8>(2), referenceValue6.select<16, 8>(2)) -
                                cm_min<uchar>(currentValue6.select<16, 8>(2), referenceValue6.select<16, 8>(2))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue6.select<16, 8>(3), referenceValue6.select<16, 8>(3)) -
                                cm_min<uchar>(currentValue6.select<16, 8>(3), referenceValue6.select<16, 8>(3)));
          vector<uchar, 16> t14 = cm_max<uchar>(currentValue6.select<16, 8>(4), referenceValue6.select<16, 8>(4)) -
                                  cm_min<uchar>(currentValue6.select<16, 8>(4), referenceValue6.select<16, 8>(4));
          vector<short, 16> sum12 =
              sum11 + t14 +
              vector<uchar, 16>(cm_max<uchar>(currentValue6.select<16, 8>(5), referenceValue6.select<16, 8>(5)) -
                                cm_min<uchar>(currentValue6.select<16, 8>(5), referenceValue6.select<16, 8>(5))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue6.select<16, 8>(6), referenceValue6.select<16, 8>(6)) -
                                cm_min<uchar>(currentValue6.select<16, 8>(6), referenceValue6.select<16, 8>(6))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue6.select<16, 8>(7), referenceValue6.select<16, 8>(7)) -
                                cm_min<uchar>(currentValue6.select<16, 8>(7), referenceValue6.select<16, 8>(7)));
          vector<uchar, 128> currentValue7 =
              gatherInParts<uchar, 128>(current, (blockY + 6) * width + blockX2 + lanes2);
          vector<uchar, 128> referenceValue7 = gatherInParts<uchar, 128>(reference, (y + 6) * width + x2 + lanes2);
          vector<uchar, 16> t15 = cm_max<uchar>(currentValue7.select<16, 8>(0), referenceValue7.select<16, 8>(0)) -
                                  cm_min<uchar>(currentValue7.select<16, 8>(0), referenceValue7.select<16, 8>(0));
          vector<short, 16> sum13 =
              sum12 + t15 +
              vector<uchar, 16>(cm_max<uchar>(currentValue7.select<16, 8>(1), referenceValue7.select<16, 8>(1)) -
                                cm_min<uchar>(currentValue7.select<16, 8>(1), referenceValue7.select<16, 8>(1))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue7.select<16, 8>(2), referenceValue7.select<16, 8>(2)) -
                                cm_min<uchar>(currentValue7.select<16, 8>(2), referenceValue7.select<16, 8>(2))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue7.select<16, 8>(3), referenceValue7.select<16, 8>(3)) -
                                cm_min<uchar>(currentValue7.select<16, 8>(3), referenceValue7.select<16, 8>(3)));
          vector<uchar, 16> t16 = cm_max<uchar>(currentValue7.select<16, 8>(4), referenceValue7.select<16, 8>(4)) -
                                  cm_min<uchar>(currentValue7.select<16, 8>(4), referenceValue7.select<16, 8>(4));
          vector<short, 16> sum14 =
              sum13 + t16 +
              vector<uchar, 16>(cm_max<uchar>(currentValue7.select<16, 8>(5), referenceValue7.select<16, 8>(5)) -
                                cm_min<uchar>(currentValue7.select<16, 8>(5), referenceValue7.select<16, 8>(5))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue7.select<16, 8>(6), referenceValue7.select<16, 8>(6)) -
                                cm_min<uchar>(currentValue7.select<16, 8>(6), referenceValue7.select<16, 8>(6))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue7.select<16, 8>(7), referenceValue7.select<16, 8>(7)) -
                                cm_min<uchar>(currentValue7.select<16, 8>(7), referenceValue7.select<16, 8>(7)));
          vector<uchar, 128> currentValue8 =
              gatherInParts<uchar, 128>(current, (blockY + 7) * width + blockX2 + lanes2);
          vector<uchar, 128> referenceValue8 = gatherInParts<uchar, 128>(reference, (y + 7) * width + x2 + lanes2);
          vector<uchar, 16> t17 = cm_max<uchar>(currentValue8.select<16, 8>(0), referenceValue8.select<16, 8>(0)) -
                                  cm_min<uchar>(currentValue8.select<16, 8>(0), referenceValue8.select<16, 8>(0));
          vector<short, 16> sum15 =
              sum14 + t17 +
              vector<uchar, 16>(cm_max<uchar>(currentValue8.select<16, 8>(1), referenceValue8.select<16, 8>(1)) -
                                cm_min<uchar>(currentValue8.select<16, 8>(1), referenceValue8.select<16, 8>(1))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue8.select<16, 8>(2), referenceValue8.select<16, 8>(2)) -
                                cm_min<uchar>(currentValue8.select<16, 8>(2), referenceValue8.select<16, 8>(2))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue8.select<16, 8>(3), referenceValue8.select<16, 8>(3)) -
                                cm_min<uchar>(currentValue8.select<16, 8>(3), referenceValue8.select<16, 8>(3)));
          vector<uchar, 16> t18 = cm_max<uchar>(currentValue8.select<16, 8>(4), referenceValue8.select<16, 8>(4)) -
                                  cm_min<uchar>(currentValue8.select<16, 8>(4), referenceValue8.select<16, 8>(4));
          vector<ushort, 16> cost =
              sum15 + t18 +
              vector<uchar, 16>(cm_max<uchar>(currentValue8.select<16, 8>(5), referenceValue8.select<16, 8>(5)) -
                                cm_min<uchar>(currentValue8.select<16, 8>(5), referenceValue8.select<16, 8>(5))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue8.select<16, 8>(6), referenceValue8.select<16, 8>(6)) -
                                cm_min<uchar>(currentValue8.select<16, 8>(6), referenceValue8.select<16, 8>(6))) +
              vector<uchar, 16>(cm_max<uchar>(currentValue8.select<16, 8>(7), referenceValue8.select<16, 8>(7)) -
                                cm_min<uchar>(currentValue8.select<16, 8>(7), referenceValue8.select<16, 8>(7)));
          vector<ushort, 16> mask4 = cost < bestCost;
          short best_0_2 = dx;
          short best_1_2 = dy;
          vector<uint, 16> bestCost2 = cm_min<uint>(cost, bestCost);
          vector<short, 16> best_0_3;
          best_0_3.merge(best_0_2, best_0, mask4);
          vector<short, 16> best_1_3;
          best_1_3.merge(best_1_2, best_1, mask4);
          bestCost.merge(bestCost2, mask2 == 0);
          best_0.merge(best_0_3, mask2 == 0);
          best_1.merge(best_1_3, mask2 == 0);
        }
      }
    }
    vector<short, 32> vectorsValue;
    vectorsValue.select<16, 2>(0) = best_0;
    vectorsValue.select<16, 2>(1) = best_1;
    int block = unitY * globalSizeX + unitX * 16;
    vector<int, 32> lanes2(kLanes3);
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

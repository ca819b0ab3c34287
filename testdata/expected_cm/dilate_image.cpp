// dilate_image: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel dilate_image unit=16,4,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   assume arg=0 order=4277 type=4314
//   assume arg=1 order=4277 type=4314
//   param src         buffer arg=0
//   param src2d       view arg=0
//   param srcRows     view-rows view=src2d
//   param srcWidth    image arg=0 field=width
//   param srcHeight   image arg=0 field=height
//   param srcPitch    image arg=0 field=row-pitch
//   param dst         buffer arg=1
//   param dst2d       view arg=1
//   param dstRows     view-rows view=dst2d
//   param dstWidth    image arg=1 field=width
//   param dstHeight   image arg=1 field=height
//   param dstPitch    image arg=1 field=row-pitch
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[64] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43,
                        44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};

// Defined at the end of the file.
template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readTile(SurfaceIndex surface, int x, int y);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                    vector<T, N> values);

inline _GENX_ void dilate_image_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                     SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, int globalSizeX,
                                     int globalSizeY, int firstUnitX, int firstUnitY);

// Each channel becomes the brightest of the pixel and its four neighbours.
extern "C" _GENX_MAIN_ void dilate_image(SurfaceIndex src [[type("buffer_t")]],
                                         SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                         int srcWidth, int srcHeight, int srcPitch,
                                         SurfaceIndex dst [[type("buffer_t")]],
                                         SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                         int dstWidth, int dstHeight, int dstPitch, int globalSizeX, int globalSizeY,
                                         int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  int y = (firstUnitY + cm_group_id(1)) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 4 <= globalSizeY && x + 17 <= srcWidth && y + 5 <= srcHeight && x >= 1 &&
                  y >= 1 && x + 16 <= dstWidth && y + 4 <= dstHeight;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = srcRows != 0 && dstRows != 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      dilate_image_edge(row, src, srcWidth, srcHeight, srcPitch, dst, dstWidth, dstHeight, dstPitch, globalSizeX,
                        globalSizeY, firstUnitX, firstUnitY);
    }
    return;
  }
  matrix<uchar, 6, 72> srcBlock = readTile<uchar, 6, 72>(src2d, x * 4 - 4, y - 1);
  matrix<uchar, 4, 64> brightest =
      cm_max<uchar>(srcBlock.select<4, 1, 64, 1>(1, 4), srcBlock.select<4, 1, 64, 1>(1, 0));
  brightest = cm_max<uchar>(brightest, srcBlock.select<4, 1, 64, 1>(1, 8));
  brightest = cm_max<uchar>(brightest, srcBlock.select<4, 1, 64, 1>(0, 4));
  brightest = cm_max<uchar>(brightest, srcBlock.select<4, 1, 64, 1>(2, 4));
  write(dst2d, x * 4, y, brightest);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void dilate_image_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                     SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, int globalSizeX,
                                     int globalSizeY, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = (firstUnitY + cm_group_id(1)) * 4 + row;
  vector<ushort, 16> mask = (xLanes < globalSizeX) & (ushort)(y < globalSizeY);
  if (mask.any()) {
    vector<ushort, 16> mask2 = xLanes < srcWidth;
    bool holds = y < srcHeight;
    vector<ushort, 16> mask3 = mask2 & (ushort)holds;
    int offset = cm_min<int>(y, srcHeight - 1) * srcPitch;
    vector<int, 16> offsets = cm_min<int>(xLanes, srcWidth - 1) * 4;
    vector<uint, 16> srcValue = gather<uint, 16>(src, offset + offsets);
    vector<uchar, 16> t;
    t.merge(srcValue, 0, mask3);
    vector<uchar, 16> t2;
    t2.merge(srcValue >> 8, 0, mask3);
    vector<uchar, 16> t3;
    t3.merge(srcValue >> 16, 0, mask3);
    vector<uchar, 16> t4;
    t4.merge(srcValue >> 24, 0, mask3);
    vector<int, 16> t5 = xLanes - 1;
    vector<ushort, 16> mask4 = (t5 >= 0) & (t5 < srcWidth) & (ushort)holds;
    vector<uint, 16> srcValue2 = gather<uint, 16>(src, offset + cm_min<int>(cm_max<int>(t5, 0), srcWidth - 1) * 4);
    vector<uchar, 16> t6;
    t6.merge(srcValue2, 0, mask4);
    vector<uchar, 16> t7;
    t7.merge(srcValue2 >> 8, 0, mask4);
    vector<uchar, 16> t8;
    t8.merge(srcValue2 >> 16, 0, mask4);
    vector<uchar, 16> t9;
    t9.merge(srcValue2 >> 24, 0, mask4);
    vector<uchar, 16> brightest_x = cm_max<uchar>(t, t6);
    vector<uchar, 16> brightest_y = cm_max<uchar>(t2, t7);
    vector<uchar, 16> brightest_z = cm_max<uchar>(t3, t8);
    vector<uchar, 16> brightest_w = cm_max<uchar>(t4, t9);
    vector<int, 16> t10 = xLanes + 1;
    vector<ushort, 16> mask5 = (t10 < srcWidth) & (ushort)holds;
    vector<uint, 16> srcValue3 = gather<uint, 16>(src, offset + cm_min<int>(t10, srcWidth - 1) * 4);
    vector<uchar, 16> t11;
    t11.merge(srcValue3, 0, mask5);
    vector<uchar, 16> t12;
    t12.merge(srcValue3 >> 8, 0, mask5);
    vector<uchar, 16> t13;
    t13.merge(srcValue3 >> 16, 0, mask5);
    vector<uchar, 16> t14;
    t14.merge(srcValue3 >> 24, 0, mask5);
    brightest_x = cm_max<uchar>(brightest_x, t11);
    brightest_y = cm_max<uchar>(brightest_y, t12);
    brightest_z = cm_max<uchar>(brightest_z, t13);
    brightest_w = cm_max<uchar>(brightest_w, t14);
    vector<ushort, 16> mask6 = mask2 & (ushort)(y - 1 >= 0 && y - 1 < srcHeight);
    vector<uint, 16> srcValue4 =
        gather<uint, 16>(src, cm_min<int>(cm_max<int>(y - 1, 0), srcHeight - 1) * srcPitch + offsets);
    vector<uchar, 16> t15;
    t15.merge(srcValue4, 0, mask6);
    vector<uchar, 16> t16;
    t16.merge(srcValue4 >> 8, 0, mask6);
    vector<uchar, 16> t17;
    t17.merge(srcValue4 >> 16, 0, mask6);
    vector<uchar, 16> t18;
    t18.merge(srcValue4 >> 24, 0, mask6);
    brightest_x = cm_max<uchar>(brightest_x, t15);
    brightest_y = cm_max<uchar>(brightest_y, t16);
    brightest_z = cm_max<uchar>(brightest_z, t17);
    brightest_w = cm_max<uchar>(brightest_w, t18);
    vector<ushort, 16> mask7 = mask2 & (ushort)(y + 1 < srcHeight);
    vector<uint, 16> srcValue5 = gather<uint, 16>(src, cm_min<int>(y + 1, srcHeight - 1) * srcPitch + offsets);
    vector<uchar, 16> t19;
    t19.merge(srcValue5, 0, mask7);
    vector<uchar, 16> t20;
    t20.merge(srcValue5 >> 8, 0, mask7);
    vector<uchar, 16> t21;
    t21.merge(srcValue5 >> 16, 0, mask7);
    vector<uchar, 16> t22;
    t22.merge(srcValue5 >> 24, 0, mask7);
    brightest_x = cm_max<uchar>(brightest_x, t19);
    brightest_y = cm_max<uchar>(brightest_y, t20);
    brightest_z = cm_max<uchar>(brightest_z, t21);
    brightest_w = cm_max<uchar>(brightest_w, t22);
    vector<ushort, 16> mask8 = mask & ((xLanes < dstWidth) & (ushort)(y < dstHeight));
    if (mask8.any()) {
      vector<uchar, 64> dstValue;
      dstValue.select<16, 4>(0) = brightest_x;
      dstValue.select<16, 4>(1) = brightest_y;
      dstValue.select<16, 4>(2) = brightest_z;
      dstValue.select<16, 4>(3) = brightest_w;
      vector<int, 64> lanes2(kLanes);
      scatterIfInParts<uchar, 64>(mask8.replicate<16, 1, 4, 0>(0), dst, y * dstPitch + x * 4 + lanes2, dstValue);
    }
  }
}

// Reads a tile at byte x of row y, in media blocks of at most 64 bytes a row and 256 in all.
template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readTile(SurfaceIndex surface, int x, int y) {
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

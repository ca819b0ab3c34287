// unsharp: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel unsharp unit=16,4,1 threads=1 slm=0 args=3
//   assume global-offset=none sizes=small
//   assume arg=0 order=4272 type=4306
//   assume arg=1 order=4272 type=4306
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
//   param amount      value arg=2
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N> inline _GENX_ vector<T, N> roundToEven(vector<T, N> a);

inline _GENX_ void unsharpEdge(int column, int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                               SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, float amount,
                               int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY);

// Sharpens a plane by adding back its difference from a 5x5 blur.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void unsharp(
    SurfaceIndex src [[type("buffer_t")]], SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
    int srcWidth, int srcHeight, int srcPitch, SurfaceIndex dst [[type("buffer_t")]],
    SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int dstWidth, int dstHeight, int dstPitch,
    float amount, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int position_0 = unitX * 16;
  bool holds = position_0 + 16 <= globalSizeX;
  int unitY = firstUnitY + cm_group_id(1);
  int position_1 = unitY * 4;
  bool holds2 = position_1 + 4 <= globalSizeY;
  bool interior = holds && holds2 && position_0 >= 2 && position_0 + 18 <= srcWidth && position_1 >= 2 &&
                  position_1 + 6 <= srcHeight && position_0 + 16 <= dstWidth && position_1 + 4 <= dstHeight;
  bool blocksFit = srcRows != 0 && dstRows != 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      unsharpEdge(0, row, src, srcWidth, srcHeight, srcPitch, dst, dstWidth, dstHeight, dstPitch, amount, globalSizeX,
                  globalSizeY, firstUnitX, firstUnitY);
    }
    return;
  }
  matrix<uchar, 8, 20> srcBlock;
  read(src2d, position_0 - 2, position_1 - 2, srcBlock);
  matrix<float, 8, 20> samples = srcBlock * 0.003921569f;
  matrix<float, 4, 16> blurred = samples.select<4, 1, 16, 1>(0, 0) + 0.0f;
  blurred += samples.select<4, 1, 16, 1>(0, 1) * 4.0f;
  blurred += samples.select<4, 1, 16, 1>(0, 2) * 6.0f;
  blurred += samples.select<4, 1, 16, 1>(0, 3) * 4.0f;
  blurred = samples.select<4, 1, 16, 1>(0, 4) + blurred;
  blurred += samples.select<4, 1, 16, 1>(1, 0) * 4.0f;
  blurred += samples.select<4, 1, 16, 1>(1, 1) * 16.0f;
  blurred += samples.select<4, 1, 16, 1>(1, 2) * 24.0f;
  blurred += samples.select<4, 1, 16, 1>(1, 3) * 16.0f;
  blurred += samples.select<4, 1, 16, 1>(1, 4) * 4.0f;
  blurred += samples.select<4, 1, 16, 1>(2, 0) * 6.0f;
  blurred += samples.select<4, 1, 16, 1>(2, 1) * 24.0f;
  matrix<float, 4, 16> centre = samples.select<4, 1, 16, 1>(2, 2);
  blurred += centre * 36.0f;
  blurred += samples.select<4, 1, 16, 1>(2, 3) * 24.0f;
  blurred += samples.select<4, 1, 16, 1>(2, 4) * 6.0f;
  blurred += samples.select<4, 1, 16, 1>(3, 0) * 4.0f;
  blurred += samples.select<4, 1, 16, 1>(3, 1) * 16.0f;
  blurred += samples.select<4, 1, 16, 1>(3, 2) * 24.0f;
  blurred += samples.select<4, 1, 16, 1>(3, 3) * 16.0f;
  blurred += samples.select<4, 1, 16, 1>(3, 4) * 4.0f;
  blurred = samples.select<4, 1, 16, 1>(4, 0) + blurred;
  blurred += samples.select<4, 1, 16, 1>(4, 1) * 4.0f;
  blurred += samples.select<4, 1, 16, 1>(4, 2) * 6.0f;
  blurred += samples.select<4, 1, 16, 1>(4, 3) * 4.0f;
  blurred = samples.select<4, 1, 16, 1>(4, 4) + blurred;
  matrix<float, 4, 16> t = blurred * 0.00390625f;
  matrix<float, 4, 16> sharpened = centre + amount * (centre - t);
  matrix<uchar, 4, 16> dstBlock =
      matrix<int, 4, 16>(roundToEven<float, 64>(cm_min<float>(cm_max<float>(sharpened, 0.0f), 1.0f) * 255.0f));
  write(dst2d, position_0, position_1, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void unsharpEdge(int column, int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                               SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, float amount,
                               int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int position_0 = unitX * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_0_2 = position_0 + lanes;
  int unitY = firstUnitY + cm_group_id(1);
  int position_1 = unitY * 4 + (row & 3);
  vector<ushort, 16> mask = (position_0_2 < globalSizeX) & (ushort)(position_1 < globalSizeY);
  if (mask.any()) {
    vector<int, 16> t = cm_min<int>(cm_max<int>(position_0_2 - 2, 0), srcWidth - 1);
    int t2 = cm_min<int>(cm_max<int>(position_1 - 2, 0), srcHeight - 1) * srcPitch;
    vector<float, 16> t3 = vector<float, 16>(gather<uchar, 16>(src, t2 + t)) * 0.003921569f;
    vector<float, 16> blurred = t3 + 0.0f;
    vector<int, 16> t4 = cm_min<int>(cm_max<int>(position_0_2 - 1, 0), srcWidth - 1);
    blurred += vector<float, 16>(gather<uchar, 16>(src, t2 + t4)) * 0.003921569f * 4.0f;
    vector<int, 16> t5 = cm_min<int>(position_0_2, srcWidth - 1);
    blurred += vector<float, 16>(gather<uchar, 16>(src, t2 + t5)) * 0.003921569f * 6.0f;
    vector<int, 16> t6 = cm_min<int>(position_0_2 + 1, srcWidth - 1);
    blurred += vector<float, 16>(gather<uchar, 16>(src, t2 + t6)) * 0.003921569f * 4.0f;
    vector<int, 16> t7 = cm_min<int>(position_0_2 + 2, srcWidth - 1);
    vector<float, 16> t8 = vector<float, 16>(gather<uchar, 16>(src, t2 + t7)) * 0.003921569f;
    blurred = t8 + blurred;
    int t9 = cm_min<int>(cm_max<int>(position_1 - 1, 0), srcHeight - 1) * srcPitch;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t9 + t)) * 0.003921569f * 4.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t9 + t4)) * 0.003921569f * 16.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t9 + t5)) * 0.003921569f * 24.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t9 + t6)) * 0.003921569f * 16.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t9 + t7)) * 0.003921569f * 4.0f;
    int t10 = cm_min<int>(position_1, srcHeight - 1) * srcPitch;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t10 + t)) * 0.003921569f * 6.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t10 + t4)) * 0.003921569f * 24.0f;
    vector<float, 16> centre = vector<float, 16>(gather<uchar, 16>(src, t10 + t5)) * 0.003921569f;
    blurred += centre * 36.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t10 + t6)) * 0.003921569f * 24.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t10 + t7)) * 0.003921569f * 6.0f;
    int t11 = cm_min<int>(position_1 + 1, srcHeight - 1) * srcPitch;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t11 + t)) * 0.003921569f * 4.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t11 + t4)) * 0.003921569f * 16.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t11 + t5)) * 0.003921569f * 24.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t11 + t6)) * 0.003921569f * 16.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t11 + t7)) * 0.003921569f * 4.0f;
    int t12 = cm_min<int>(position_1 + 2, srcHeight - 1) * srcPitch;
    vector<float, 16> t13 = vector<float, 16>(gather<uchar, 16>(src, t12 + t)) * 0.003921569f;
    blurred = t13 + blurred;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t12 + t4)) * 0.003921569f * 4.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t12 + t5)) * 0.003921569f * 6.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, t12 + t6)) * 0.003921569f * 4.0f;
    vector<float, 16> t14 = vector<float, 16>(gather<uchar, 16>(src, t12 + t7)) * 0.003921569f;
    blurred = t14 + blurred;
    vector<float, 16> t15 = blurred * 0.00390625f;
    vector<float, 16> sharpened = centre + amount * (centre - t15);
    vector<int, 16> t16 = roundToEven<float, 16>(cm_min<float>(cm_max<float>(sharpened, 0.0f), 1.0f) * 255.0f);
    vector<ushort, 16> mask2 = mask & ((position_0_2 < dstWidth) & (ushort)(position_1 < dstHeight));
    if (mask2.any()) {
      scatterIf<uchar, 16>(mask2, dst, position_1 * dstPitch + position_0 + lanes, t16);
    }
  }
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

// OpenCL's rint.
template <typename T, int N> inline _GENX_ vector<T, N> roundToEven(vector<T, N> a) {
#ifdef CMRT_EMU  // Intel's emulator rounds negative ties wrongly
  for (int i = 0; i < N; ++i) a[i] = __builtin_rint(a[i]);
  return a;
#else
  return cm_rnde<T>(a);
#endif
}

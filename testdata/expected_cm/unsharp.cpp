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

inline _GENX_ void unsharp_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch, SurfaceIndex dst,
                                int dstWidth, int dstHeight, int dstPitch, float amount, int globalSizeX,
                                int globalSizeY, int firstUnitX, int firstUnitY);

// Sharpens a plane by adding back its difference from a 5x5 blur.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void unsharp(
    SurfaceIndex src [[type("buffer_t")]], SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
    int srcWidth, int srcHeight, int srcPitch, SurfaceIndex dst [[type("buffer_t")]],
    SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int dstWidth, int dstHeight, int dstPitch,
    float amount, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int position_x = (firstUnitX + cm_group_id(0)) * 16;
  int position_y = (firstUnitY + cm_group_id(1)) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = position_x + 16 <= globalSizeX && position_y + 4 <= globalSizeY && position_x >= 2 &&
                  position_x + 18 <= srcWidth && position_y >= 2 && position_y + 6 <= srcHeight &&
                  position_x + 16 <= dstWidth && position_y + 4 <= dstHeight;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = srcRows != 0 && dstRows != 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      unsharp_edge(row, src, srcWidth, srcHeight, srcPitch, dst, dstWidth, dstHeight, dstPitch, amount, globalSizeX,
                   globalSizeY, firstUnitX, firstUnitY);
    }
    return;
  }
  matrix<uchar, 8, 20> srcBlock;
  read(src2d, position_x - 2, position_y - 2, srcBlock);
  matrix<float, 8, 20> samples = srcBlock * 0.003921569f;
  matrix<float, 4, 16> blurred = samples.select<4, 1, 16, 1>(0, 0);
  blurred += samples.select<4, 1, 16, 1>(0, 1) * 4.0f;
  blurred += samples.select<4, 1, 16, 1>(0, 2) * 6.0f;
  blurred += samples.select<4, 1, 16, 1>(0, 3) * 4.0f;
  blurred += samples.select<4, 1, 16, 1>(0, 4);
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
  blurred += samples.select<4, 1, 16, 1>(4, 0);
  blurred += samples.select<4, 1, 16, 1>(4, 1) * 4.0f;
  blurred += samples.select<4, 1, 16, 1>(4, 2) * 6.0f;
  blurred += samples.select<4, 1, 16, 1>(4, 3) * 4.0f;
  blurred += samples.select<4, 1, 16, 1>(4, 4);
  matrix<float, 4, 16> t = blurred * 0.00390625f;
  matrix<float, 4, 16> sharpened = centre + amount * (centre - t);
  matrix<uchar, 4, 16> dstBlock = cm_rnde<uchar>(sharpened * 255.0f, SAT);
  write(dst2d, position_x, position_y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void unsharp_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch, SurfaceIndex dst,
                                int dstWidth, int dstHeight, int dstPitch, float amount, int globalSizeX,
                                int globalSizeY, int firstUnitX, int firstUnitY) {
  int position_x = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_xLanes = position_x + lanes;
  int position_y = (firstUnitY + cm_group_id(1)) * 4 + row;
  vector<ushort, 16> mask = (position_xLanes < globalSizeX) & (ushort)(position_y < globalSizeY);
  if (mask.any()) {
    vector<int, 16> offsets = cm_min<int>(cm_max<int>(position_xLanes - 2, 0), srcWidth - 1);
    int offset = cm_min<int>(cm_max<int>(position_y - 2, 0), srcHeight - 1) * srcPitch;
    vector<float, 16> blurred = vector<float, 16>(gather<uchar, 16>(src, offset + offsets)) * 0.003921569f;
    vector<int, 16> offsets2 = cm_min<int>(cm_max<int>(position_xLanes - 1, 0), srcWidth - 1);
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset + offsets2)) * 0.003921569f * 4.0f;
    vector<int, 16> offsets3 = cm_min<int>(position_xLanes, srcWidth - 1);
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset + offsets3)) * 0.003921569f * 6.0f;
    vector<int, 16> offsets4 = cm_min<int>(position_xLanes + 1, srcWidth - 1);
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset + offsets4)) * 0.003921569f * 4.0f;
    vector<int, 16> offsets5 = cm_min<int>(position_xLanes + 2, srcWidth - 1);
    vector<float, 16> t = vector<float, 16>(gather<uchar, 16>(src, offset + offsets5)) * 0.003921569f;
    blurred += t;
    int offset2 = cm_min<int>(cm_max<int>(position_y - 1, 0), srcHeight - 1) * srcPitch;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset2 + offsets)) * 0.003921569f * 4.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset2 + offsets2)) * 0.003921569f * 16.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset2 + offsets3)) * 0.003921569f * 24.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset2 + offsets4)) * 0.003921569f * 16.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset2 + offsets5)) * 0.003921569f * 4.0f;
    int offset3 = cm_min<int>(position_y, srcHeight - 1) * srcPitch;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset3 + offsets)) * 0.003921569f * 6.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset3 + offsets2)) * 0.003921569f * 24.0f;
    vector<float, 16> centre = vector<float, 16>(gather<uchar, 16>(src, offset3 + offsets3)) * 0.003921569f;
    blurred += centre * 36.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset3 + offsets4)) * 0.003921569f * 24.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset3 + offsets5)) * 0.003921569f * 6.0f;
    int offset4 = cm_min<int>(position_y + 1, srcHeight - 1) * srcPitch;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset4 + offsets)) * 0.003921569f * 4.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset4 + offsets2)) * 0.003921569f * 16.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset4 + offsets3)) * 0.003921569f * 24.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset4 + offsets4)) * 0.003921569f * 16.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset4 + offsets5)) * 0.003921569f * 4.0f;
    int offset5 = cm_min<int>(position_y + 2, srcHeight - 1) * srcPitch;
    vector<float, 16> t2 = vector<float, 16>(gather<uchar, 16>(src, offset5 + offsets)) * 0.003921569f;
    blurred += t2;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset5 + offsets2)) * 0.003921569f * 4.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset5 + offsets3)) * 0.003921569f * 6.0f;
    blurred += vector<float, 16>(gather<uchar, 16>(src, offset5 + offsets4)) * 0.003921569f * 4.0f;
    vector<float, 16> t3 = vector<float, 16>(gather<uchar, 16>(src, offset5 + offsets5)) * 0.003921569f;
    blurred += t3;
    vector<float, 16> t4 = blurred * 0.00390625f;
    vector<float, 16> sharpened = centre + amount * (centre - t4);
    scatterIf<uchar, 16>(mask & ((position_xLanes < dstWidth) & (ushort)(position_y < dstHeight)), dst,
                         position_y * dstPitch + position_x + lanes, cm_rnde<uchar>(sharpened * 255.0f, SAT));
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

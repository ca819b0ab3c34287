// unsharp: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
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
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void unsharp_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch, SurfaceIndex dst,
                                int dstWidth, int dstHeight, int dstPitch, float amount, int globalSizeX,
                                int globalSizeY);

// Sharpens a plane by adding back its difference from a 5x5 blur.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void unsharp(
    SurfaceIndex src [[type("buffer_t")]], SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
    int srcWidth, int srcHeight, int srcPitch, SurfaceIndex dst [[type("buffer_t")]],
    SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int dstWidth, int dstHeight, int dstPitch,
    float amount, int globalSizeX, int globalSizeY) {
  int position_x = cm_group_id(0) * 16;
  int position_y = cm_group_id(1) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = position_x + 16 <= globalSizeX && position_y + 4 <= globalSizeY && position_x >= 2 &&
                  position_x + 18 <= srcWidth && position_y >= 2 && position_y + 6 <= srcHeight &&
                  position_x + 16 <= dstWidth && position_y + 4 <= dstHeight;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = srcRows != 0 && dstRows != 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      unsharp_edge(row, src, srcWidth, srcHeight, srcPitch, dst, dstWidth, dstHeight, dstPitch, amount, globalSizeX,
                   globalSizeY);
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
  matrix<float, 4, 16> sharpened = centre + amount * (centre - rounded<float, 64>(blurred * 0.00390625f));
  matrix<uchar, 4, 16> dstBlock = cm_rnde<uchar>(sharpened * 255.0f, SAT);
  write(dst2d, position_x, position_y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void unsharp_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch, SurfaceIndex dst,
                                int dstWidth, int dstHeight, int dstPitch, float amount, int globalSizeX,
                                int globalSizeY) {
  int position_x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_xLanes = position_x + lanes;
  int position_y = cm_group_id(1) * 4 + row;
  if (position_y >= globalSizeY) return;
  vector<int, 16> srcOffsets = cm_min<int>(cm_max<int>(position_xLanes - 2, 0), srcWidth - 1);
  uint srcOffset = cm_min<int>(cm_max<int>(position_y - 2, 0), srcHeight - 1) * (uint)srcPitch;
  vector<float, 16> blurred = gather<uchar, 16>(src, srcOffset + srcOffsets) * 0.003921569f;
  vector<int, 16> srcOffsetsForBlurred = cm_min<int>(cm_max<int>(position_xLanes - 1, 0), srcWidth - 1);
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsetsForBlurred) * 0.003921569f * 4.0f;
  vector<int, 16> srcOffsets2 = cm_min<int>(position_xLanes, srcWidth - 1);
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets2) * 0.003921569f * 6.0f;
  vector<int, 16> srcOffsets3 = cm_min<int>(position_xLanes + 1, srcWidth - 1);
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets3) * 0.003921569f * 4.0f;
  vector<int, 16> srcOffsets4 = cm_min<int>(position_xLanes + 2, srcWidth - 1);
  blurred += rounded<float, 16>(gather<uchar, 16>(src, srcOffset + srcOffsets4) * 0.003921569f);
  srcOffset = cm_min<int>(cm_max<int>(position_y - 1, 0), srcHeight - 1) * (uint)srcPitch;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets) * 0.003921569f * 4.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsetsForBlurred) * 0.003921569f * 16.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets2) * 0.003921569f * 24.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets3) * 0.003921569f * 16.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets4) * 0.003921569f * 4.0f;
  srcOffset = cm_min<int>(position_y, srcHeight - 1) * (uint)srcPitch;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets) * 0.003921569f * 6.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsetsForBlurred) * 0.003921569f * 24.0f;
  vector<float, 16> centre = gather<uchar, 16>(src, srcOffset + srcOffsets2) * 0.003921569f;
  blurred += centre * 36.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets3) * 0.003921569f * 24.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets4) * 0.003921569f * 6.0f;
  srcOffset = cm_min<int>(position_y + 1, srcHeight - 1) * (uint)srcPitch;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets) * 0.003921569f * 4.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsetsForBlurred) * 0.003921569f * 16.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets2) * 0.003921569f * 24.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets3) * 0.003921569f * 16.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets4) * 0.003921569f * 4.0f;
  srcOffset = cm_min<int>(position_y + 2, srcHeight - 1) * (uint)srcPitch;
  blurred += rounded<float, 16>(gather<uchar, 16>(src, srcOffset + srcOffsets) * 0.003921569f);
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsetsForBlurred) * 0.003921569f * 4.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets2) * 0.003921569f * 6.0f;
  blurred += gather<uchar, 16>(src, srcOffset + srcOffsets3) * 0.003921569f * 4.0f;
  blurred += rounded<float, 16>(gather<uchar, 16>(src, srcOffset + srcOffsets4) * 0.003921569f);
  vector<float, 16> sharpened = centre + amount * (centre - rounded<float, 16>(blurred * 0.00390625f));
  writeFirst<uchar, 16>(position_y < dstHeight ? cm_min<int>(globalSizeX, dstWidth) - position_x : 0, dst,
                        position_y * (uint)dstPitch + position_x, cm_rnde<uchar>(sharpened * 255.0f, SAT));
}

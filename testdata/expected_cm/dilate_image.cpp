// dilate_image: each thread runs a tile of 16 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel dilate_image unit=16,8,1 threads=1 slm=0 args=2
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
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void dilate_image_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                     SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, int globalSizeX,
                                     int globalSizeY);

// Each channel becomes the brightest of the pixel and its four neighbours.
extern "C" _GENX_MAIN_ void dilate_image(SurfaceIndex src [[type("buffer_t")]],
                                         SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                         int srcWidth, int srcHeight, int srcPitch,
                                         SurfaceIndex dst [[type("buffer_t")]],
                                         SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                         int dstWidth, int dstHeight, int dstPitch, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 8;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 8 <= globalSizeY && x + 17 <= srcWidth && y + 9 <= srcHeight && x >= 1 &&
                  y >= 1 && x + 16 <= dstWidth && y + 8 <= dstHeight;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = srcRows != 0 && dstRows != 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 8; ++row) {
      dilate_image_edge(row, src, srcWidth, srcHeight, srcPitch, dst, dstWidth, dstHeight, dstPitch, globalSizeX,
                        globalSizeY);
    }
    return;
  }
  matrix<uchar, 10, 72> srcBlock = readTile<uchar, 10, 72>(src2d, x * 4u - 4, y - 1);
  matrix<uchar, 8, 64> brightest =
      cm_max<uchar>(srcBlock.select<8, 1, 64, 1>(1, 4), srcBlock.select<8, 1, 64, 1>(1, 0));
  brightest = cm_max<uchar>(brightest, srcBlock.select<8, 1, 64, 1>(1, 8));
  brightest = cm_max<uchar>(brightest, srcBlock.select<8, 1, 64, 1>(0, 4));
  brightest = cm_max<uchar>(brightest, srcBlock.select<8, 1, 64, 1>(2, 4));
  writeTile<uchar, 8, 64>(dst2d, x * 4u, y, brightest);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void dilate_image_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                     SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, int globalSizeX,
                                     int globalSizeY) {
  int originX = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> x = originX + lanes;
  int y = cm_group_id(1) * 8 + row;
  bool yIsBelow = y < globalSizeY;
  if (!yIsBelow) return;
  vector<ushort, 16> xIsBelow = x < srcWidth;
  bool picksBrightest_x = y < srcHeight;
  vector<ushort, 16> active = xIsBelow & (ushort)picksBrightest_x;
  uint srcOffset = cm_min<int>(y, srcHeight - 1) * (uint)srcPitch;
  vector<int, 16> srcOffsets = cm_min<int>(x, srcWidth - 1) * 4;
  vector<uint, 16> srcValue = gather<uint, 16>(src, srcOffset + srcOffsets);
  vector<int, 16> sum = x - 1;
  vector<ushort, 16> taken = (sum >= 0) & (sum < srcWidth) & (ushort)picksBrightest_x;
  vector<uint, 16> srcForBrightest_x =
      gather<uint, 16>(src, srcOffset + cm_min<int>(cm_max<int>(sum, 0), srcWidth - 1) * 4);
  vector<uchar, 16> brightest_x =
      cm_max<uchar>(choose<uchar, 16>(active, srcValue, 0), choose<uchar, 16>(taken, srcForBrightest_x, 0));
  vector<uchar, 16> brightest_y =
      cm_max<uchar>(choose<uchar, 16>(active, srcValue >> 8, 0), choose<uchar, 16>(taken, srcForBrightest_x >> 8, 0));
  vector<uchar, 16> brightest_z =
      cm_max<uchar>(choose<uchar, 16>(active, srcValue >> 16, 0), choose<uchar, 16>(taken, srcForBrightest_x >> 16, 0));
  vector<uchar, 16> brightest_w =
      cm_max<uchar>(choose<uchar, 16>(active, srcValue >> 24, 0), choose<uchar, 16>(taken, srcForBrightest_x >> 24, 0));
  sum = x + 1;
  active = (sum < srcWidth) & (ushort)picksBrightest_x;
  srcValue = gather<uint, 16>(src, srcOffset + cm_min<int>(sum, srcWidth - 1) * 4);
  brightest_x = cm_max<uchar>(brightest_x, choose<uchar, 16>(active, srcValue, 0));
  brightest_y = cm_max<uchar>(brightest_y, choose<uchar, 16>(active, srcValue >> 8, 0));
  brightest_z = cm_max<uchar>(brightest_z, choose<uchar, 16>(active, srcValue >> 16, 0));
  brightest_w = cm_max<uchar>(brightest_w, choose<uchar, 16>(active, srcValue >> 24, 0));
  active = xIsBelow & (ushort)(y - 1 >= 0 && y - 1 < srcHeight);
  srcValue = gather<uint, 16>(src, cm_min<int>(cm_max<int>(y - 1, 0), srcHeight - 1) * (uint)srcPitch + srcOffsets);
  brightest_x = cm_max<uchar>(brightest_x, choose<uchar, 16>(active, srcValue, 0));
  brightest_y = cm_max<uchar>(brightest_y, choose<uchar, 16>(active, srcValue >> 8, 0));
  brightest_z = cm_max<uchar>(brightest_z, choose<uchar, 16>(active, srcValue >> 16, 0));
  brightest_w = cm_max<uchar>(brightest_w, choose<uchar, 16>(active, srcValue >> 24, 0));
  active = xIsBelow & (ushort)(y + 1 < srcHeight);
  srcValue = gather<uint, 16>(src, cm_min<int>(y + 1, srcHeight - 1) * (uint)srcPitch + srcOffsets);
  brightest_x = cm_max<uchar>(brightest_x, choose<uchar, 16>(active, srcValue, 0));
  brightest_y = cm_max<uchar>(brightest_y, choose<uchar, 16>(active, srcValue >> 8, 0));
  brightest_z = cm_max<uchar>(brightest_z, choose<uchar, 16>(active, srcValue >> 16, 0));
  brightest_w = cm_max<uchar>(brightest_w, choose<uchar, 16>(active, srcValue >> 24, 0));
  bool condition = y < dstHeight;
  if (!(originX < dstWidth && condition)) return;
  active = (x < globalSizeX) & (ushort)yIsBelow;
  scatterIf<int, 16>(active & ((x < dstWidth) & (ushort)condition), dst, y * (uint)dstPitch + x * 4,
                     vector<int, 16>(brightest_x) | (brightest_y * 256) | (vector<int, 16>(brightest_z) << 16) |
                     (vector<int, 16>(brightest_w) << 24));
}

// rotate_image: each thread runs a tile of 32 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel rotate_image unit=32,8,1 threads=1 slm=0 args=2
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
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void rotate_image_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                     SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, int globalSizeX,
                                     int globalSizeY);

// Turns a plane a quarter clockwise.
extern "C" _GENX_MAIN_ void rotate_image(SurfaceIndex src [[type("buffer_t")]],
                                         SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                         int srcWidth, int srcHeight, int srcPitch,
                                         SurfaceIndex dst [[type("buffer_t")]],
                                         SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                         int dstWidth, int dstHeight, int dstPitch, int globalSizeX, int globalSizeY) {
  int position_x = cm_group_id(0) * 32;
  int position_y = cm_group_id(1) * 8;
  // No work-item of this thread is idle or meets an edge.
  bool interior = position_x + 32 <= globalSizeX && position_y + 8 <= globalSizeY && position_x + 32 <= dstWidth &&
                  position_y + 8 <= dstHeight && position_y + 8 <= srcWidth && dstWidth <= position_x + srcHeight;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = srcRows != 0 && dstRows != 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 8; ++row) {
      rotate_image_edge(row, src, srcWidth, srcHeight, srcPitch, dst, dstWidth, dstHeight, dstPitch, globalSizeX,
                        globalSizeY);
    }
    return;
  }
  matrix<uchar, 32, 8> srcBlock;
  read(src2d, position_y, dstWidth - 1 - position_x - 31, srcBlock);
  matrix<uchar, 8, 32> dstBlock;
#pragma unroll
  for (int n = 0; n < 16; ++n) dstBlock.format<uchar>()[n] = srcBlock(31 - n, 0);
#pragma unroll
  for (int n = 0; n < 6; ++n) {
    dstBlock.format<uchar>().select<2, 16>(n + 16) = srcBlock.format<uchar>().select<2, 129>(120 - n * 8);
  }
#pragma unroll
  for (int n = 0; n < 2; ++n) {
    dstBlock.format<uchar>().select<3, 21>(n + 22) = srcBlock.format<uchar>().select<3, 89>(72 - n * 8);
  }
#pragma unroll
  for (int n = 0; n < 2; ++n) {
    dstBlock.format<uchar>().select<4, 24>(n + 24) = srcBlock.format<uchar>().select<4, 65>(56 - n * 8);
  }
  dstBlock.format<uchar>().select<5, 26>(26) = srcBlock.format<uchar>().select<5, 49>(40);
  dstBlock.format<uchar>().select<6, 27>(27) = srcBlock.format<uchar>().select<6, 41>(32);
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    dstBlock.format<uchar>().select<8, 28>(n + 28) = srcBlock.format<uchar>().select<8, 33>(24 - n * 8);
  }
#pragma unroll
  for (int n = 0; n < 2; ++n) {
    dstBlock.format<uchar>().select<2, 28>(n + 38) = srcBlock.format<uchar>().select<2, 33>(201 - n * 8);
  }
  dstBlock.format<uchar>().select<3, 29>(40) = srcBlock.format<uchar>().select<3, 25>(185);
  dstBlock.format<uchar>().select<5, 30>(41) = srcBlock.format<uchar>().select<5, 17>(177);
  dstBlock.format<uchar>().select<4, 32>(42) = srcBlock.select<1, 1, 4, 1>(21, 1);
  dstBlock.format<uchar>().select<3, 30>(45) = srcBlock.format<uchar>().select<3, 17>(145);
  dstBlock.format<uchar>().select<2, 22>(46) = srcBlock.format<uchar>().select<2, 81>(137);
  dstBlock.format<uchar>().select<5, 30>(47) = srcBlock.format<uchar>().select<5, 17>(129);
  dstBlock.format<uchar>().select<4, 26>(50) = srcBlock.format<uchar>().select<4, 49>(105);
#pragma unroll
  for (int n = 0; n < 2; ++n) {
    dstBlock.format<uchar>().select<3, 29>(n * 2 + 51) = srcBlock.format<uchar>().select<3, 25>(97 - n * 16);
  }
  dstBlock.format<uchar>().select<3, 24>(55) = srcBlock.format<uchar>().select<3, 65>(65);
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    dstBlock.format<uchar>().select<7, 28>(n + 60) = srcBlock.format<uchar>().select<7, 33>(25 - n * 8);
  }
  dstBlock.format<uchar>().select<2, 29>(70) = srcBlock.format<uchar>().select<2, 25>(202);
  dstBlock.format<uchar>().select<2, 17>(83) = srcBlock.format<uchar>().select<2, 121>(98);
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    dstBlock.format<uchar>().select<6, 28>(n + 92) = srcBlock.format<uchar>().select<6, 33>(26 - n * 8);
  }
  dstBlock.format<uchar>().select<2, 19>(110) = srcBlock.format<uchar>().select<2, 105>(139);
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    dstBlock.format<uchar>().select<5, 28>(n + 124) = srcBlock.format<uchar>().select<5, 33>(27 - n * 8);
  }
#pragma unroll
  for (int n = 0; n < 2; ++n) {
    dstBlock.format<uchar>().select<3, 31>(n + 132) = srcBlock.format<uchar>().select<3, 9>(220 - n * 8);
  }
  dstBlock.format<uchar>().select<2, 26>(134) = srcBlock.format<uchar>().select<2, 49>(204);
  dstBlock.format<uchar>().select<2, 29>(136) = srcBlock.format<uchar>().select<2, 25>(188);
  dstBlock.format<uchar>().select<3, 27>(139) = srcBlock.format<uchar>().select<3, 41>(164);
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    dstBlock.format<uchar>().select<4, 28>(n + 156) = srcBlock.format<uchar>().select<4, 33>(28 - n * 8);
  }
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    dstBlock.format<uchar>().select<3, 28>(n + 188) = srcBlock.format<uchar>().select<3, 33>(29 - n * 8);
  }
  dstBlock(6, 0) = srcBlock(31, 6);
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    dstBlock.format<uchar>().select<2, 28>(n + 220) = srcBlock.format<uchar>().select<2, 33>(30 - n * 8);
  }
#pragma unroll
  for (int n = 0; n < 4; ++n) dstBlock.format<uchar>()[n + 252] = srcBlock(3 - n, 7);
  write(dst2d, position_x, position_y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void rotate_image_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                     SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, int globalSizeX,
                                     int globalSizeY) {
  int position_x = cm_group_id(0) * 32;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> position_xLanes = position_x + lanes;
  int position_y = cm_group_id(1) * 8 + row;
  vector<ushort, 32> active = (position_xLanes < globalSizeX) & (ushort)(position_y < globalSizeY) &
                              (position_xLanes < dstWidth) & (ushort)(dstHeight > position_y);
  if (!active.any()) return;
  int srcOffset = cm_min<int>(position_y, srcWidth - 1);
  vector<int, 32> srcOffsets = cm_max<int>(dstWidth - 1 - position_xLanes, 0);
  scatterIf<uchar, 32>(active & ((position_xLanes < dstWidth) & (ushort)(position_y < dstHeight)), dst,
                       position_y * (uint)dstPitch + position_x + lanes,
                       gather<uchar, 32>(src, cm_min<int>(srcOffsets, srcHeight - 1) * srcPitch + srcOffset));
}

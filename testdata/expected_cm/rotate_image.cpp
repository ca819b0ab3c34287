// rotate_image: each thread runs a tile of 16 x 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel rotate_image unit=16,16,1 threads=1 slm=0 args=2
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
  int position_x = cm_group_id(0) * 16;
  int position_y = cm_group_id(1) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = position_x + 16 <= globalSizeX && position_y + 16 <= globalSizeY && position_x + 16 <= dstWidth &&
                  position_y + 16 <= dstHeight && position_y + 16 <= srcWidth && dstWidth <= position_x + srcHeight;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = srcRows != 0 && dstRows != 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 16; ++row) {
      rotate_image_edge(row, src, srcWidth, srcHeight, srcPitch, dst, dstWidth, dstHeight, dstPitch, globalSizeX,
                        globalSizeY);
    }
    return;
  }
  matrix<uchar, 16, 16> srcBlock;
  read(src2d, position_y, dstWidth - 1 - position_x - 15, srcBlock);
  matrix<uchar, 16, 16> dstBlock;
#pragma unroll
  for (int n = 0; n < 16; ++n) dstBlock.column(n) = srcBlock.row(15 - n);
  write(dst2d, position_x, position_y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void rotate_image_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                     SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, int globalSizeX,
                                     int globalSizeY) {
  int position_x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_xLanes = position_x + lanes;
  int position_y = cm_group_id(1) * 16 + row;
  vector<ushort, 16> active = (position_xLanes < globalSizeX) & (ushort)(position_y < globalSizeY) &
                              (position_xLanes < dstWidth) & (ushort)(dstHeight > position_y);
  if (!active.any()) return;
  int srcOffset = cm_min<int>(position_y, srcWidth - 1);
  vector<int, 16> srcOffsets = cm_max<int>(dstWidth - 1 - position_xLanes, 0);
  scatterIf<uchar, 16>(active & ((position_xLanes < dstWidth) & (ushort)(position_y < dstHeight)), dst,
                       position_y * (uint)dstPitch + position_x + lanes,
                       gather<uchar, 16>(src, cm_min<int>(srcOffsets, srcHeight - 1) * srcPitch + srcOffset));
}

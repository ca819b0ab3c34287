// nv12_to_planar: each thread runs a tile of 32 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel nv12_to_planar unit=32,4,1 threads=1 slm=0 args=7
//   assume global-offset=none sizes=small
//   param nv12        buffer arg=0
//   param nv12_2d     view arg=0 pitch=1*arg6
//   param nv12Rows    view-rows view=nv12_2d
//   param planeY      buffer arg=1
//   param planeY2d    view arg=1 pitch=2*arg4
//   param planeYRows  view-rows view=planeY2d
//   param planeU      buffer arg=2
//   param planeV      buffer arg=3
//   param width       value arg=4
//   param height      value arg=5
//   param pitch       value arg=6
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void nv12_to_planar_edge(int column, int row, SurfaceIndex nv12, SurfaceIndex planeY, SurfaceIndex planeU,
                                       SurfaceIndex planeV, int width, int height, int pitch, int globalSizeX,
                                       int globalSizeY);

// Splits an NV12 frame into Y, U and V planes. A work-item takes one chroma sample and its 2x2 luma samples.
extern "C" _GENX_MAIN_ void nv12_to_planar(SurfaceIndex nv12 [[type("buffer_t")]],
                                           SurfaceIndex nv12_2d [[type("image2d_media_block_t")]], int nv12Rows,
                                           SurfaceIndex planeY [[type("buffer_t")]],
                                           SurfaceIndex planeY2d [[type("image2d_media_block_t")]], int planeYRows,
                                           SurfaceIndex planeU [[type("buffer_t")]],
                                           SurfaceIndex planeV [[type("buffer_t")]], int width, int height, int pitch,
                                           int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 32;
  int y = cm_group_id(1) * 4;
  int row = y * 2;
  uint sum = x * 2 + (uint)width;
  uint ySum = y + (uint)height;
  int ratio = width / 2;
  uint xSum = y * (uint)ratio + x;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 32 <= globalSizeX && y + 4 <= globalSizeY && x * 2 + 63 <= width && row + 7 <= height;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = (int)(x * 2 + 64u) <= pitch && (int)(row + 8u) <= nv12Rows && y + 4 <= planeYRows &&
                   (sum & 3) == 0 && (int)(x * 2 + 64u) <= width && (int)(ySum + 4) <= nv12Rows && (xSum & 15) == 0 &&
                   (ratio & 15) == 0;
  if (!(interior && blocksFit)) {
    for (int row2 = 0; row2 < 4; ++row2) {
      for (int column = 0; column < 32; column += 16) {
        nv12_to_planar_edge(column, row2, nv12, planeY, planeU, planeV, width, height, pitch, globalSizeX, globalSizeY);
      }
    }
    return;
  }
  matrix<uchar, 8, 64> nv12Block = readTile<uchar, 8, 64>(nv12_2d, x * 2, row);
  matrix<uchar, 4, 64> planeYBlock = nv12Block.select<4, 2, 64, 1>(0, 0);
  write(planeY2d, x * 2, y, planeYBlock);
  planeYBlock = nv12Block.select<4, 2, 64, 1>(1, 0);
  write(planeY2d, sum, y, planeYBlock);
  matrix<uchar, 4, 64> nv12ForPlaneU;
  read(nv12_2d, x * 2, ySum, nv12ForPlaneU);
  writeBlock<uchar, 4, 32>(planeU, xSum, ratio, nv12ForPlaneU.select<4, 1, 32, 2>(0, 0));
  writeBlock<uchar, 4, 32>(planeV, xSum, ratio, nv12ForPlaneU.select<4, 1, 32, 2>(0, 1));
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void nv12_to_planar_edge(int column, int row, SurfaceIndex nv12, SurfaceIndex planeY, SurfaceIndex planeU,
                                       SurfaceIndex planeV, int width, int height, int pitch, int globalSizeX,
                                       int globalSizeY) {
  int x = cm_group_id(0) * 32 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1) * 4 + row;
  int row2 = y * 2;
  vector<ushort, 16> active =
      (xLanes < globalSizeX) & (ushort)(y < globalSizeY) & (xLanes * 2 < width) & (ushort)(row2 < height);
  if (!active.any()) return;
  for (int row3 = row2; row3 < (int)(row2 + 2u); ++row3) {
    vector<int, 32> elements(kLanes);
    scatterIf<uchar, 32>(active.replicate<16, 1, 2, 0>(0), planeY, row3 * (uint)width + x * 2 + elements,
                         gather<uchar, 32>(nv12, row3 * (uint)pitch + x * 2 + elements));
  }
  vector<int, 32> elements(kLanes);
  vector<uchar, 32> nv12Value = gather<uchar, 32>(nv12, height * (uint)pitch + (y * (uint)pitch + x * 2) + elements);
  vector<uint, 16> planeUOffsets = (uint)y * (width / 2) + x + lanes;
  scatterIf<uchar, 16>(active, planeU, planeUOffsets, nv12Value.select<16, 2>(0));
  scatterIf<uchar, 16>(active, planeV, planeUOffsets, nv12Value.select<16, 2>(1));
}

// nv12_to_planar: each thread runs a tile of 32 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel nv12_to_planar unit=32,8,1 threads=1 slm=0 args=7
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

inline _GENX_ void nv12_to_planar_edge(int row, SurfaceIndex nv12, SurfaceIndex planeY, SurfaceIndex planeU,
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
  int y = cm_group_id(1) * 8;
  int row = y * 2;
  uint sum = y + (uint)height;
  int ratio = width / 2;
  uint xSum = y * (uint)ratio + x;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 32 <= globalSizeX && y + 8 <= globalSizeY && x * 2 + 63 <= width && row + 15 <= height;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = (int)(x * 2 + 64u) <= pitch && (int)(row + 16u) <= nv12Rows && (int)(sum + 8) <= nv12Rows &&
                   (xSum & 15) == 0 && (ratio & 15) == 0;
  if (!(interior && blocksFit)) {
    for (int row2 = 0; row2 < 8; ++row2) {
      nv12_to_planar_edge(row2, nv12, planeY, planeU, planeV, width, height, pitch, globalSizeX, globalSizeY);
    }
    return;
  }
  matrix<uchar, 16, 64> nv12Block = readTile<uchar, 16, 64>(nv12_2d, x * 2, row);
  bool condition = y + 8 <= planeYRows;
  if (condition) {
    writeTile<uchar, 8, 64>(planeY2d, x * 2, y, nv12Block.select<8, 2, 64, 1>(0, 0));
  } else {
    uint rowSum = row * (uint)width + x * 2;
    if (((rowSum | (width * 2u)) & 15) == 0) {
      writeBlock<uchar, 8, 64>(planeY, rowSum, width * 2u, nv12Block.select<8, 2, 64, 1>(0, 0));
    } else {
      writeUnalignedBlock<uchar, 8, 64>(planeY, rowSum, width * 2u, nv12Block.select<8, 2, 64, 1>(0, 0));
    }
  }
  ++row;
  uint sum2 = x * 2 + (uint)width;
  if ((sum2 & 3) == 0 && (int)(x * 2 + 64u) <= width && condition) {
    writeTile<uchar, 8, 64>(planeY2d, sum2, y, nv12Block.select<8, 2, 64, 1>(1, 0));
  } else {
    uint rowSum = row * (uint)width + x * 2;
    if (((rowSum | (width * 2u)) & 15) == 0) {
      writeBlock<uchar, 8, 64>(planeY, rowSum, width * 2u, nv12Block.select<8, 2, 64, 1>(1, 0));
    } else {
      writeUnalignedBlock<uchar, 8, 64>(planeY, rowSum, width * 2u, nv12Block.select<8, 2, 64, 1>(1, 0));
    }
  }
  matrix<uchar, 8, 64> nv12ForPlaneU = readTile<uchar, 8, 64>(nv12_2d, x * 2, sum);
  writeBlock<uchar, 8, 32>(planeU, xSum, ratio, nv12ForPlaneU.select<8, 1, 32, 2>(0, 0));
  writeBlock<uchar, 8, 32>(planeV, xSum, ratio, nv12ForPlaneU.select<8, 1, 32, 2>(0, 1));
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void nv12_to_planar_edge(int row, SurfaceIndex nv12, SurfaceIndex planeY, SurfaceIndex planeU,
                                       SurfaceIndex planeV, int width, int height, int pitch, int globalSizeX,
                                       int globalSizeY) {
  int x = cm_group_id(0) * 32;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> xLanes = x + lanes;
  int y = cm_group_id(1) * 8 + row;
  vector<int, 32> product = xLanes * 2;
  int rowProduct = y * 2;
  vector<ushort, 32> active =
      (xLanes < globalSizeX) & (ushort)(y < globalSizeY) & (product < width) & (ushort)(rowProduct < height);
  if (!active.any()) return;
  for (int row2 = rowProduct; row2 < (int)(rowProduct + 2u); ++row2) {
    vector<ushort, 32> nv12Value = gather<ushort, 32>(nv12, row2 * (uint)pitch + product);
    scatterIf<short, 32>(active, planeY, row2 * (uint)width + product,
                         vector<short, 32>(vector<uchar, 32>(nv12Value)) | ((vector<int, 32>(nv12Value) >> 8) * 256));
  }
  vector<ushort, 32> nv12Value = gather<ushort, 32>(nv12, height * (uint)pitch + (y * (uint)pitch + product));
  vector<uint, 32> planeUOffsets = (uint)y * (width / 2) + x + lanes;
  scatterIf<uchar, 32>(active, planeU, planeUOffsets, nv12Value);
  scatterIf<uchar, 32>(active, planeV, planeUOffsets, vector<int, 32>(nv12Value) >> 8);
}

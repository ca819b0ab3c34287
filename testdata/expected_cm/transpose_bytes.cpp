// transpose_bytes: each thread runs a tile of 16 x 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel transpose_bytes unit=16,16,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=1*arg3
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void transpose_bytes_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int height,
                                        int globalSizeX, int globalSizeY);

// Swaps the rows and columns of an 8-bit plane.
extern "C" _GENX_MAIN_ void transpose_bytes(SurfaceIndex src [[type("buffer_t")]],
                                            SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                            SurfaceIndex dst [[type("buffer_t")]],
                                            SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                            int width, int height, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 16 <= globalSizeY && x + 16 <= width && y + 16 <= height;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = y + 16 <= srcRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 16; ++row) transpose_bytes_edge(row, src, dst, width, height, globalSizeX, globalSizeY);
    return;
  }
  matrix<uchar, 16, 16> srcBlock;
  read(src2d, x, y, srcBlock);
  matrix<uchar, 16, 16> dstBlock;
#pragma unroll
  for (int n = 0; n < 16; ++n) dstBlock.row(n) = srcBlock.column(n);
  if (x + 16 <= dstRows) {
    write(dst2d, y, x, dstBlock);
  } else {
    writeUnalignedBlock<uchar, 16, 16>(dst, x * (uint)height + y, height, dstBlock);
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void transpose_bytes_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int height,
                                        int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1) * 16 + row;
  bool yIsBelow = y < globalSizeY;
  if (!yIsBelow) return;
  vector<uchar, 16> srcBlock = readUnalignedRow<uchar, 16>(src, y * (uint)width + x);
  scatterIf<uchar, 16>((xLanes < globalSizeX) & (ushort)yIsBelow & (xLanes < width) & (ushort)(y < height), dst,
                       xLanes * height + y, srcBlock);
}

// downsample_2x: each thread runs a tile of 16 x 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel downsample_2x unit=16,16,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=1*arg3
//   param dstRows     view-rows view=dst2d
//   param srcPitch    value arg=2
//   param dstPitch    value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void downsample_2x_edge(int row, SurfaceIndex src, SurfaceIndex dst, int srcPitch, int dstPitch,
                                      int globalSizeX, int globalSizeY);

// Halves a plane by averaging each 2x2 block.
extern "C" _GENX_MAIN_ void downsample_2x(SurfaceIndex src [[type("buffer_t")]],
                                          SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                          SurfaceIndex dst [[type("buffer_t")]],
                                          SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                          int srcPitch, int dstPitch, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 16 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = (int)(x * 2 + 32u) <= srcPitch && (int)(y * 2 + 32u) <= srcRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 16; ++row) downsample_2x_edge(row, src, dst, srcPitch, dstPitch, globalSizeX, globalSizeY);
    return;
  }
  matrix<uchar, 32, 32> srcBlock = readTile<uchar, 32, 32>(src2d, x * 2, y * 2);
  matrix<uchar, 16, 16> dstBlock = (srcBlock.select<16, 2, 16, 2>(0, 0) + srcBlock.select<16, 2, 16, 2>(0, 1) +
                                    srcBlock.select<16, 2, 16, 2>(1, 0) + srcBlock.select<16, 2, 16, 2>(1, 1) + 2) >> 2;
  if (x + 16 <= dstPitch && y + 16 <= dstRows) {
    write(dst2d, x, y, dstBlock);
  } else {
    writeUnalignedBlock<uchar, 16, 16>(dst, y * (uint)dstPitch + x, dstPitch, dstBlock);
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void downsample_2x_edge(int row, SurfaceIndex src, SurfaceIndex dst, int srcPitch, int dstPitch,
                                      int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1) * 16 + row;
  if (y >= globalSizeY) return;
  vector<uint, 16> srcOffsets = y * 2 * (uint)srcPitch + xLanes * 2;
  vector<ushort, 16> srcValue = gather<ushort, 16>(src, srcOffsets);
  vector<uchar, 16> converted = srcValue;
  vector<ushort, 16> srcForDst = gather<ushort, 16>(src, srcOffsets + srcPitch);
  writeFirst<uchar, 16>(globalSizeX - x, dst, y * (uint)dstPitch + x,
                        vector<int, 16>(vector<ushort, 16>(converted + (vector<int, 16>(srcValue) >> 8) +
                                                           vector<uchar, 16>(srcForDst) +
                                                           (vector<int, 16>(srcForDst) >> 8) + 2)) >> 2);
}

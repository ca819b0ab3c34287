// upsample_2x: each thread runs a tile of 32 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel upsample_2x unit=32,8,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=2*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=2*arg3
//   param dstRows     view-rows view=dst2d
//   param srcPitch    value arg=2
//   param dstPitch    value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

const int kPattern[32] = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13,
                          14, 14, 15, 15};

inline _GENX_ void upsample_2x_edge(int row, SurfaceIndex src, SurfaceIndex dst, int srcPitch, int dstPitch,
                                    int globalSizeX, int globalSizeY);

// Doubles a 16-bit plane by repeating each sample.
extern "C" _GENX_MAIN_ void upsample_2x(SurfaceIndex src [[type("buffer_t")]],
                                        SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                        SurfaceIndex dst [[type("buffer_t")]],
                                        SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int srcPitch,
                                        int dstPitch, int globalSizeX, int globalSizeY) {
  int unitX = cm_group_id(0);
  int x = unitX * 32;
  int unitY = cm_group_id(1);
  int y = unitY * 8;
  int originX = unitX * 16;
  int originY = unitY * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 32 <= globalSizeX && y + 8 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = originX + 16 <= srcPitch && originY + 4 <= srcRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 8; ++row) upsample_2x_edge(row, src, dst, srcPitch, dstPitch, globalSizeX, globalSizeY);
    return;
  }
  matrix<ushort, 4, 16> srcBlock;
  read(src2d, originX * 2, originY, srcBlock);
  matrix<ushort, 8, 32> dstBlock;
#pragma unroll
  for (int n = 0; n < 8; ++n) dstBlock.row(n) = srcBlock.replicate<16, 1, 2, 0>(n / 2, 0);
  if (x + 32 <= dstPitch && y + 8 <= dstRows) {
    writeTile<ushort, 8, 32>(dst2d, x * 2, y, dstBlock);
  } else {
    uint sum = y * (uint)dstPitch + x;
    if ((((sum * 2) | (dstPitch * 2u)) & 15) == 0) {
      writeBlock<ushort, 8, 32>(dst, sum * 2, dstPitch * 2u, dstBlock);
    } else {
      writeUnalignedBlock<ushort, 8, 32>(dst, sum * 2, dstPitch * 2u, dstBlock);
    }
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void upsample_2x_edge(int row, SurfaceIndex src, SurfaceIndex dst, int srcPitch, int dstPitch,
                                    int globalSizeX, int globalSizeY) {
  int unitX = cm_group_id(0);
  int x = unitX * 32;
  int y = cm_group_id(1) * 8 + row;
  if (y >= globalSizeY) return;
  int srcOffset = y >> 1;
  vector<int, 32> pattern(kPattern);
  writeFirst<ushort, 32>(globalSizeX - x, dst, (y * (uint)dstPitch + x) * 2,
                         gather<ushort, 32>(src, (srcOffset * (uint)srcPitch + (unitX * 16 + pattern)) * 2));
}

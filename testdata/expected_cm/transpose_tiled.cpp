// transpose_tiled: each thread runs a tile of 16 x 16 work-items. Thread space: one group of 1 per work-group.
// cl2cm contract 2
//   kernel transpose_tiled unit=16,16,1 threads=1 slm=0 args=4
//   assume local-size=16,16,1 global-offset=none sizes=small
//   param src     buffer arg=0
//   param src2d   view arg=0 pitch=4*arg2
//   param srcRows view-rows view=src2d
//   param dst     buffer arg=1
//   param dst2d   view arg=1 pitch=4*arg3
//   param dstRows view-rows view=dst2d
//   param width   value arg=2
//   param height  value arg=3
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Transposes through a tile in local memory, so that both the reads and the writes run along rows.
extern "C" _GENX_MAIN_ void transpose_tiled(SurfaceIndex src [[type("buffer_t")]],
                                            SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                            SurfaceIndex dst [[type("buffer_t")]],
                                            SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                            int width, int height) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 16;
  matrix<float, 16, 16> tile = readWindow<float, 16, 16>(src, src2d, srcRows, width * 4u, x * 4u, y);
  matrix<float, 16, 16> dstBlock;
#pragma unroll
  for (int n = 0; n < 16; ++n) dstBlock.row(n) = tile.column(n);
  writeWindow<float, 16, 16>(cm_max<int>(height, 0) - y, cm_max<int>(width, 0) - x, dst, dst2d, dstRows, height * 4u,
                             y * 4u, x, dstBlock);
}

// Two rounds that each deal the bytes out to four piles turn a tile. The range is the whole plane.
// cl2cm contract 2
//   kernel transpose_bytes unit=16,16,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src view arg=0 pitch=1*arg2
//   param dst view arg=1 pitch=1*arg3
// end of contract

#include <cm/cm.h>

#include "cl2cm_helpers.h"

extern "C" _GENX_MAIN_ void transpose_bytes(SurfaceIndex src [[type("image2d_media_block_t")]],
                                            SurfaceIndex dst [[type("image2d_media_block_t")]]) {
  int x = cm_group_id(0) * 16, y = cm_group_id(1) * 16;
  matrix<uchar, 16, 16> tile, parted;
  read(src, x, y, tile);
#pragma unroll
  for (int round = 0; round < 2; ++round) {
#pragma unroll
    for (int n = 0; n < 4; ++n) parted.format<uchar>().select<64, 1>(64 * n) = tile.format<uchar>().select<64, 4>(n);
    tile = parted;
  }
  write(dst, y, x, tile);
}

// For one channel of bytes, which stay integers. A ninth is never near a tie, so the floats round to the same.
// cl2cm contract 2
//   kernel soften unit=32,8,1 threads=1 slm=0 args=3
//   assume global-offset=none sizes=small
//   assume arg=0 order=4272 type=4306
//   assume arg=2 order=4272 type=4306
//   param dst view arg=0
//   param src view arg=2
// end of contract

#include <cm/cm.h>

#include "cl2cm_helpers.h"

extern "C" _GENX_MAIN_ void soften(SurfaceIndex dst [[type("image2d_media_block_t")]],
                                   SurfaceIndex src [[type("image2d_media_block_t")]]) {
  int x = cm_group_id(0) * 32, y = cm_group_id(1) * 8;
  matrix<uchar, 10, 64> in = readTile<uchar, 10, 64>(src, x - 1, y - 1);
  matrix<ushort, 10, 32> rows =
      in.select<10, 1, 32, 1>(0, 0) + in.select<10, 1, 32, 1>(0, 1) + in.select<10, 1, 32, 1>(0, 2);
  matrix<ushort, 8, 32> sum =
      rows.select<8, 1, 32, 1>(0, 0) + rows.select<8, 1, 32, 1>(1, 0) + rows.select<8, 1, 32, 1>(2, 0) + 4;
  write(dst, x, y, matrix<uchar, 8, 32>((sum * 7282) >> 16));
}

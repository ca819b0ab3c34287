// For one channel of bytes. Beside a maximum, a repeated edge is as good as a black one.
// cl2cm contract 2
//   kernel dilate_image unit=32,8,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   assume arg=0 order=4272 type=4314
//   assume arg=1 order=4272 type=4314
//   param src view arg=0
//   param dst view arg=1
// end of contract

#include <cm/cm.h>

#include "cl2cm_helpers.h"

extern "C" _GENX_MAIN_ void dilate_image(SurfaceIndex src [[type("image2d_media_block_t")]],
                                         SurfaceIndex dst [[type("image2d_media_block_t")]]) {
  int x = cm_group_id(0) * 32, y = cm_group_id(1) * 8;
  matrix<uchar, 10, 64> in = readTile<uchar, 10, 64>(src, x - 1, y - 1);
  matrix<ushort, 8, 32> brightest = cm_max<ushort>(in.select<8, 1, 32, 1>(1, 0), in.select<8, 1, 32, 1>(1, 2));
  brightest = cm_max<ushort>(brightest, in.select<8, 1, 32, 1>(0, 1));
  brightest = cm_max<ushort>(brightest, in.select<8, 1, 32, 1>(1, 1));
  write(dst, x, y, matrix<uchar, 8, 32>(cm_max<ushort>(brightest, in.select<8, 1, 32, 1>(2, 1))));
}

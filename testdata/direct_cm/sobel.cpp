// The range is the whole plane, whose sides are multiples of the tile's.
// cl2cm contract 2
//   kernel sobel unit=32,8,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src    view arg=0 pitch=1*arg2
//   param dst    view arg=1 pitch=1*arg2
//   param width  value arg=2
//   param height value arg=3
// end of contract

#include <cm/cm.h>

#include "cl2cm_helpers.h"

extern "C" _GENX_MAIN_ void sobel(SurfaceIndex src [[type("image2d_media_block_t")]],
                                  SurfaceIndex dst [[type("image2d_media_block_t")]], int width, int height) {
  int x = cm_group_id(0) * 32, y = cm_group_id(1) * 8;
  matrix<uchar, 10, 64> in = readTile<uchar, 10, 64>(src, x - 1, y - 1);
  matrix<short, 10, 32> across = in.select<10, 1, 32, 1>(0, 2) - in.select<10, 1, 32, 1>(0, 0);
  matrix<short, 10, 32> smooth =
      in.select<10, 1, 32, 1>(0, 0) + in.select<10, 1, 32, 1>(0, 1) * 2 + in.select<10, 1, 32, 1>(0, 2);
  matrix<short, 8, 32> gx =
      across.select<8, 1, 32, 1>(0, 0) + across.select<8, 1, 32, 1>(1, 0) * 2 + across.select<8, 1, 32, 1>(2, 0);
  matrix<short, 8, 32> gy = smooth.select<8, 1, 32, 1>(2, 0) - smooth.select<8, 1, 32, 1>(0, 0);
  matrix<uchar, 8, 32> out(cm_abs<ushort>(gx) + cm_abs<ushort>(gy), SAT);
  if (x == 0) out.column(0) = 0;
  if (x + 32 == width) out.column(31) = 0;
  if (y == 0) out.row(0) = 0;
  if (y + 8 == height) out.row(7) = 0;
  write(dst, x, y, out);
}

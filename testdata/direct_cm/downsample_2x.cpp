// The range is the whole of dst.
// cl2cm contract 2
//   kernel downsample_2x unit=32,8,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src view arg=0 pitch=1*arg2
//   param dst view arg=1 pitch=1*arg3
// end of contract

#include <cm/cm.h>

#include "cl2cm_helpers.h"

extern "C" _GENX_MAIN_ void downsample_2x(SurfaceIndex src [[type("image2d_media_block_t")]],
                                          SurfaceIndex dst [[type("image2d_media_block_t")]]) {
  int x = cm_group_id(0) * 32, y = cm_group_id(1) * 8;
  matrix<uchar, 16, 64> in = readTile<uchar, 16, 64>(src, 2 * x, 2 * y);
  matrix<ushort, 8, 32> sum = in.select<8, 2, 32, 2>(0, 0) + in.select<8, 2, 32, 2>(0, 1) +
                              in.select<8, 2, 32, 2>(1, 0) + in.select<8, 2, 32, 2>(1, 1) + 2;
  write(dst, x, y, matrix<uchar, 8, 32>(sum >> 2));
}

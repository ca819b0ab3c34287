// upsample_2x: each thread runs a tile of 32 x 32 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel upsample_2x unit=32,32,1 threads=1 slm=0 args=4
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

// Doubles a 16-bit plane by repeating each sample.
extern "C" _GENX_MAIN_ void upsample_2x(SurfaceIndex src [[type("buffer_t")]],
                                        SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                        SurfaceIndex dst [[type("buffer_t")]],
                                        SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int srcPitch,
                                        int dstPitch, int globalSizeX, int globalSizeY) {
  int unitX = cm_group_id(0);
  int x = unitX * 32;
  int unitY = cm_group_id(1);
  int y = unitY * 32;
  matrix<ushort, 16, 16> srcBlock =
      readWindow<ushort, 16, 16>(src, src2d, srcRows, srcPitch * 2u, unitX * 16 * 2, unitY * 16);
  matrix<ushort, 32, 32> dstBlock;
#pragma unroll
  for (int n = 0; n < 32; ++n) dstBlock.row(n) = srcBlock.replicate<16, 1, 2, 0>(n / 2, 0);
  writeWindow<ushort, 32, 32>(globalSizeX - x, globalSizeY - y, dst, dst2d, dstRows, dstPitch * 2u, x * 2, y, dstBlock);
}

// Each row of three is sorted once. Media blocks repeat the edge, and the range is the whole plane.
// cl2cm contract 2
//   kernel median_3x3 unit=32,4,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src view arg=0 pitch=1*arg2
//   param dst view arg=1 pitch=1*arg2
// end of contract

#include <cm/cm.h>

#include "cl2cm_helpers.h"

inline _GENX_ vector<ushort, 32> middleOf(vector<ushort, 32> a, vector<ushort, 32> b, vector<ushort, 32> c) {
  return cm_max<ushort>(cm_min<ushort>(a, b), cm_min<ushort>(cm_max<ushort>(a, b), c));
}

extern "C" _GENX_MAIN_ void median_3x3(SurfaceIndex src [[type("image2d_media_block_t")]],
                                       SurfaceIndex dst [[type("image2d_media_block_t")]]) {
  int x = cm_group_id(0) * 32, y = cm_group_id(1) * 4;
  matrix<uchar, 6, 64> in = readTile<uchar, 6, 64>(src, x - 1, y - 1);
  matrix<ushort, 6, 32> smaller = cm_min<ushort>(in.select<6, 1, 32, 1>(0, 0), in.select<6, 1, 32, 1>(0, 1));
  matrix<ushort, 6, 32> larger = cm_max<ushort>(in.select<6, 1, 32, 1>(0, 0), in.select<6, 1, 32, 1>(0, 1));
  matrix<ushort, 6, 32> lows = cm_min<ushort>(smaller, in.select<6, 1, 32, 1>(0, 2));
  matrix<ushort, 6, 32> highs = cm_max<ushort>(larger, in.select<6, 1, 32, 1>(0, 2));
  matrix<ushort, 6, 32> middles = cm_max<ushort>(smaller, cm_min<ushort>(larger, in.select<6, 1, 32, 1>(0, 2)));
  matrix<uchar, 4, 32> out;
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    vector<ushort, 32> low =
        cm_max<ushort>(cm_max<ushort>(lows.row(r | 1), lows.row((r | 1) + 1)), lows.row(r + 2 * (r & 1)));
    vector<ushort, 32> high =
        cm_min<ushort>(cm_min<ushort>(highs.row(r | 1), highs.row((r | 1) + 1)), highs.row(r + 2 * (r & 1)));
    out.row(r) =
        middleOf(low, high, middleOf(middles.row(r | 1), middles.row((r | 1) + 1), middles.row(r + 2 * (r & 1))));
  }
  write(dst, x, y, out);
}

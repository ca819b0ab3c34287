// rgb_to_grey: each thread runs a row of 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel rgb_to_grey unit=64,1,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   param rgb         buffer arg=0
//   param grey        buffer arg=1
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void rgb_to_grey_edge(int column, SurfaceIndex rgb, SurfaceIndex grey, int globalSizeX);

// Luma from packed RGB bytes.
extern "C" _GENX_MAIN_ void rgb_to_grey(SurfaceIndex rgb [[type("buffer_t")]], SurfaceIndex grey [[type("buffer_t")]],
                                        int globalSizeX) {
  int originX = cm_group_id(0) * 64;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 64 <= globalSizeX;
  if (!interior) {
    for (int column = 0; column < 64; column += 16) rgb_to_grey_edge(column, rgb, grey, globalSizeX);
    return;
  }
  matrix<uchar, 3, 64> rgbPlanes = readPlanes<uchar, 3, 1, 64>(rgb, originX * 3u, 0);
  vector<uchar, 64> red = rgbPlanes.row(0);
  vector<uchar, 64> green = rgbPlanes.row(1);
  vector<uchar, 64> blue = rgbPlanes.row(2);
  vector<uchar, 64> greyBlock = (red * 77 + green * 150 + blue * 29 + 128) >> 8;
  write(grey, originX, greyBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void rgb_to_grey_edge(int column, SurfaceIndex rgb, SurfaceIndex grey, int globalSizeX) {
  int sum = cm_group_id(0) * 64 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> sum2 = sum + lanes;
  vector<ushort, 16> chosen = sum2 < globalSizeX;
  if (chosen.any()) {
    vector<int, 48> lanes2(kLanes);
    vector<uchar, 48> rgbValue = gather<uchar, 48>(rgb, sum * 3u + lanes2);
    vector<uchar, 16> red = rgbValue.select<16, 3>(0);
    vector<uchar, 16> green = rgbValue.select<16, 3>(1);
    vector<uchar, 16> blue = rgbValue.select<16, 3>(2);
    scatterIf<uchar, 16>(chosen, grey, sum2, (red * 77 + green * 150 + blue * 29 + 128) >> 8);
  }
}

// rgb_to_grey: each thread runs a row of 128 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel rgb_to_grey unit=128,1,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   param rgb         buffer arg=0
//   param grey        buffer arg=1
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Luma from packed RGB bytes.
extern "C" _GENX_MAIN_ void rgb_to_grey(SurfaceIndex rgb [[type("buffer_t")]], SurfaceIndex grey [[type("buffer_t")]],
                                        int globalSizeX) {
  int originX = cm_group_id(0) * 128;
  matrix<uchar, 3, 128> rgbPlanes = readPlanes<uchar, 3, 1, 128>(rgb, originX * 3u, 0);
  vector<uchar, 128> red = rgbPlanes.row(0);
  vector<uchar, 128> green = rgbPlanes.row(1);
  vector<uchar, 128> blue = rgbPlanes.row(2);
  writeFirst<uchar, 128>(globalSizeX - originX, grey, originX, (red * 77 + green * 150 + blue * 29 + 128) >> 8);
}

// lookup_table: each thread runs a row of 128 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel lookup_table unit=128,1,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   param pixels      buffer arg=0
//   param curve       buffer arg=1
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Applies a tone curve.
extern "C" _GENX_MAIN_ void lookup_table(SurfaceIndex pixels [[type("buffer_t")]],
                                         SurfaceIndex curve [[type("buffer_t")]], int globalSizeX) {
  int originX = cm_group_id(0) * 128;
  vector<uchar, 128> pixelsBlock;
  read(pixels, originX, pixelsBlock);
  writeFirst<uchar, 128>(globalSizeX - originX, pixels, originX, gather<uchar, 128>(curve, pixelsBlock));
}

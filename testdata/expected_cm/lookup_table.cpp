// lookup_table: each thread runs a row of 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel lookup_table unit=64,1,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   param pixels      buffer arg=0
//   param curve       buffer arg=1
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void lookup_table_edge(int column, SurfaceIndex pixels, SurfaceIndex curve, int globalSizeX);

// Applies a tone curve.
extern "C" _GENX_MAIN_ void lookup_table(SurfaceIndex pixels [[type("buffer_t")]],
                                         SurfaceIndex curve [[type("buffer_t")]], int globalSizeX) {
  int originX = cm_group_id(0) * 64;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 64 <= globalSizeX;
  if (!interior) {
    for (int column = 0; column < 64; column += 16) lookup_table_edge(column, pixels, curve, globalSizeX);
    return;
  }
  vector<uchar, 64> pixelsBlock;
  read(pixels, originX, pixelsBlock);
  vector<uchar, 64> curveValue = gather<uchar, 64>(curve, pixelsBlock);
  write(pixels, originX, curveValue);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void lookup_table_edge(int column, SurfaceIndex pixels, SurfaceIndex curve, int globalSizeX) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> sum = cm_group_id(0) * 64 + column + lanes;
  scatterIf<uchar, 16>(sum < globalSizeX, pixels, sum, gather<uchar, 16>(curve, gather<uchar, 16>(pixels, sum)));
}

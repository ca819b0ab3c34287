// sparse_rows: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel sparse_rows unit=16,1,1 threads=1 slm=0 args=5
//   assume global-offset=none sizes=small
//   param rowStarts   buffer arg=0
//   param columns     buffer arg=1
//   param values      buffer arg=2
//   param x           buffer arg=3
//   param y           buffer arg=4
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// y = A * x, for a matrix in compressed sparse rows.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void sparse_rows(
    SurfaceIndex rowStarts [[type("buffer_t")]], SurfaceIndex columns [[type("buffer_t")]],
    SurfaceIndex values [[type("buffer_t")]], SurfaceIndex x [[type("buffer_t")]], SurfaceIndex y [[type("buffer_t")]],
    int globalSizeX) {
  int row = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> rowLanes = row + lanes;
  vector<int, 16> i;
  read(rowStarts, row * 4u, i);
  vector<int, 16> rowStartsBlock;
  read(DWALIGNED(rowStarts), (row + 1) * 4u, rowStartsBlock);
  vector<float, 16> sum = 0.0f;
  int i_step = 0;
  vector<ushort, 16> running = rowLanes < globalSizeX;
  for (;;) {
    vector<int, 16> iSum = i + i_step;
    running &= iSum < rowStartsBlock;
    if (!running.any()) break;
    vector<int, 16> valuesOffsets = iSum * 4;
    vector<float, 16> valuesValue = gather<float, 16>(values, valuesOffsets);
    vector<float, 16> sumSum = sum + valuesValue * gather<float, 16>(x, gather<int, 16>(columns, valuesOffsets) * 4);
    sum.merge(sumSum, running);
    i_step += 1u;
  }
  writeFirst<float, 16>(globalSizeX - row, y, row * 4u, sum);
}

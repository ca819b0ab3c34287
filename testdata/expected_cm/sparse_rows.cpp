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

inline _GENX_ void sparse_rows_edge(SurfaceIndex rowStarts, SurfaceIndex columns, SurfaceIndex values, SurfaceIndex x,
                                    SurfaceIndex y, int globalSizeX);

// y = A * x, for a matrix in compressed sparse rows.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void sparse_rows(
    SurfaceIndex rowStarts [[type("buffer_t")]], SurfaceIndex columns [[type("buffer_t")]],
    SurfaceIndex values [[type("buffer_t")]], SurfaceIndex x [[type("buffer_t")]], SurfaceIndex y [[type("buffer_t")]],
    int globalSizeX) {
  int row = cm_group_id(0) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = row + 16 <= globalSizeX;
  if (!interior) {
    sparse_rows_edge(rowStarts, columns, values, x, y, globalSizeX);
    return;
  }
  vector<int, 16> i;
  read(rowStarts, row * 4u, i);
  vector<float, 16> sum = 0.0f;
  int i_step = 0;
  vector<float, 16> sum2 = 0.0f;
  vector<ushort, 16> running = 1;
  for (;;) {
    vector<int, 16> i2 = i + i_step;
    vector<int, 16> rowStartsBlock = readPartialRow<int, 16>(rowStarts, (row + 1) * 4u);
    sum2.merge(sum, running);
    running &= i2 < rowStartsBlock;
    if (!running.any()) break;
    vector<int, 16> valuesOffsets = i2 * 4;
    vector<float, 16> valuesValue = gather<float, 16>(values, valuesOffsets);
    sum += valuesValue * gather<float, 16>(x, gather<int, 16>(columns, valuesOffsets) * 4);
    i_step += 1u;
  }
  write(y, row * 4u, sum2);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void sparse_rows_edge(SurfaceIndex rowStarts, SurfaceIndex columns, SurfaceIndex values, SurfaceIndex x,
                                    SurfaceIndex y, int globalSizeX) {
  int row = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> rowLanes = row + lanes;
  vector<ushort, 16> rowIsLow = rowLanes < globalSizeX;
  if (rowIsLow.any()) {
    vector<uint, 16> rowStartsOffsets = row * 4u + lanes * 4;
    vector<int, 16> i = gather<int, 16>(rowStarts, rowStartsOffsets);
    vector<float, 16> sum = 0.0f;
    int i_step = 0;
    vector<float, 16> sum2 = 0.0f;
    vector<ushort, 16> running = rowIsLow;
    for (;;) {
      vector<int, 16> i2 = i + i_step;
      sum2.merge(sum, running);
      running &= i2 < gather<int, 16>(rowStarts, (row + 1) * 4u + lanes * 4);
      if (!running.any()) break;
      vector<int, 16> valuesOffsets = i2 * 4;
      vector<float, 16> valuesValue = gather<float, 16>(values, valuesOffsets);
      sum += valuesValue * gather<float, 16>(x, gather<int, 16>(columns, valuesOffsets) * 4);
      i_step += 1u;
    }
    scatterIf<float, 16>(rowIsLow, y, rowStartsOffsets, sum2);
  }
}

// nearest_three: each thread runs a row of 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel nearest_three unit=64,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param queries     buffer arg=0
//   param points      buffer arg=1
//   param count       value arg=2
//   param nearest     buffer arg=3
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// The indices of the three points nearest to each query, by insertion into a short sorted list.
extern "C" _GENX_MAIN_ void nearest_three(SurfaceIndex queries [[type("buffer_t")]],
                                          SurfaceIndex points [[type("buffer_t")]], int count,
                                          SurfaceIndex nearest [[type("buffer_t")]], int globalSizeX) {
  int id = cm_group_id(0) * 64;
  vector<int, 64> lanes(kLanes);
  vector<int, 64> idLanes = id + lanes;
  if (id >= globalSizeX) return;
  vector<ushort, 64> idIsBelow = idLanes < globalSizeX;
  matrix<int, 3, 64> distances;
  distances.row(0).merge(0x7fffffff, idIsBelow);
  distances.row(1).merge(0x7fffffff, idIsBelow);
  distances.row(2).merge(0x7fffffff, idIsBelow);
  matrix<int, 3, 64> indices;
  indices.row(0).merge(-1, idIsBelow);
  indices.row(1).merge(-1, idIsBelow);
  indices.row(2).merge(-1, idIsBelow);
  for (int i = 0; i < count; ++i) {
    vector<int, 4> pointsBlock;
    read(DWALIGNED(points), i * 8u, pointsBlock);
    vector<int, 128> queriesBlock = readRow<int, 128>(queries, id * 8u);
    vector<int, 64> delta_x = pointsBlock[0] - queriesBlock.select<64, 2>(0);
    vector<int, 64> delta_y = pointsBlock[1] - queriesBlock.select<64, 2>(1);
    vector<int, 64> squared = delta_x * delta_x + delta_y * delta_y;
    vector<ushort, 64> active = idIsBelow & (squared < distances.row(2));
    if (active.any()) {
      int slot = 2;
      vector<int, 64> slotLanes = 0;
      vector<ushort, 64> running = active;
      for (;;) {
        vector<ushort, 64> taken;
        if (slot > 0) {
          taken = squared < distances.row(cm_min<uint>(slot - 1u, 2));
        } else {
          taken = 0;
        }
        slotLanes.merge(slot, running);
        running &= taken;
        if (!running.any()) break;
        uint slotForDistances = slot - 1u;
        int distancesOffset = cm_min<uint>(slotForDistances, 2);
        vector<int, 64> distancesBlock = distances.row(distancesOffset);
        int distancesOffset2 = cm_min<uint>((uint)slot, 2);
        distances.row(distancesOffset2).merge(distancesBlock, running);
        vector<int, 64> indicesBlock = indices.row(distancesOffset);
        indices.row(distancesOffset2).merge(indicesBlock, running);
        slot = slotForDistances;
      }
      vector<uint, 64> distancesOffsets = cm_min<uint>(vector<uint, 64>(slotLanes * 64 + lanes), 191);
      assignIndexed<int, 192, 64>(active, distances.format<int>(), distancesOffsets, squared);
      assignIndexed<int, 192, 64>(active, indices.format<int>(), distancesOffsets, i);
    }
  }
  vector<int, 192> nearestBlock;
  nearestBlock.select<64, 3>(0) = indices.row(0);
  nearestBlock.select<64, 3>(1) = indices.row(1);
  nearestBlock.select<64, 3>(2) = indices.row(2);
  writeFirst<int, 64, 3>(globalSizeX - id, nearest, id * 12u, nearestBlock);
}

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
  vector<int, 64> lanes(kLanes);
  vector<int, 64> id = cm_group_id(0) * 64 + lanes;
  vector<ushort, 64> inRangeX = id < globalSizeX;
  matrix<int, 3, 64> distances;
  distances.row(0).merge(0x7fffffff, inRangeX);
  distances.row(1).merge(0x7fffffff, inRangeX);
  distances.row(2).merge(0x7fffffff, inRangeX);
  matrix<int, 3, 64> indices;
  indices.row(0).merge(-1, inRangeX);
  indices.row(1).merge(-1, inRangeX);
  indices.row(2).merge(-1, inRangeX);
  for (int i = 0; i < count; ++i) {
    vector<int, 4> pointsBlock;
    read(DWALIGNED(points), i * 8u, pointsBlock);
    matrix<int, 2, 64> queriesFields = gatherFields<int, 2, 64>(queries, id * 8);
    vector<int, 64> delta_x = pointsBlock[0] - queriesFields.row(0);
    vector<int, 64> delta_y = pointsBlock[1] - queriesFields.row(1);
    vector<int, 64> squared = delta_x * delta_x + delta_y * delta_y;
    vector<ushort, 64> active = inRangeX & (squared < distances.row(2));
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
        int distancesOffset = cm_min<uint>(slot - 1u, 2);
        vector<int, 64> distancesBlock = distances.row(distancesOffset);
        int slotOffset = cm_min<uint>((uint)slot, 2);
        distances.row(slotOffset).merge(distancesBlock, running);
        vector<int, 64> indicesBlock = indices.row(distancesOffset);
        indices.row(slotOffset).merge(indicesBlock, running);
        slot -= 1u;
      }
      vector<int, 64> product = slotLanes * 256;
      vector<ushort, 64> taken = active & (product == 0);
      distances.row(0).merge(squared, taken);
      vector<ushort, 64> reachesDistances = active & (product == 256);
      distances.row(1).merge(squared, reachesDistances);
      active &= product == 512;
      distances.row(2).merge(squared, active);
      indices.row(0).merge(i, taken);
      indices.row(1).merge(i, reachesDistances);
      indices.row(2).merge(i, active);
    }
  }
  matrix<int, 3, 64> nearestFields;
  nearestFields.row(0) = indices.row(0);
  nearestFields.row(1) = indices.row(1);
  nearestFields.row(2) = indices.row(2);
  scatterFields<int, 3, 64>(inRangeX, nearest, id * 12, nearestFields);
}

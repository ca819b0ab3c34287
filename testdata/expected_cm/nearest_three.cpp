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

inline _GENX_ void nearest_three_edge(int column, SurfaceIndex queries, SurfaceIndex points, int count,
                                      SurfaceIndex nearest, int globalSizeX);

// The indices of the three points nearest to each query, by insertion into a short sorted list.
extern "C" _GENX_MAIN_ void nearest_three(SurfaceIndex queries [[type("buffer_t")]],
                                          SurfaceIndex points [[type("buffer_t")]], int count,
                                          SurfaceIndex nearest [[type("buffer_t")]], int globalSizeX) {
  int id = cm_group_id(0) * 64;
  // No work-item of this thread is idle or meets an edge.
  bool interior = id + 64 <= globalSizeX;
  if (!interior) {
    for (int column = 0; column < 64; column += 32) {
      nearest_three_edge(column, queries, points, count, nearest, globalSizeX);
    }
    return;
  }
  matrix<int, 3, 64> distances;
  distances.row(0) = 0x7fffffff;
  distances.row(1) = 0x7fffffff;
  distances.row(2) = 0x7fffffff;
  matrix<int, 3, 64> indices;
  indices.row(0) = -1;
  indices.row(1) = -1;
  indices.row(2) = -1;
  for (int i = 0; i < count; ++i) {
    vector<int, 4> pointsBlock;
    read(DWALIGNED(points), i * 8u, pointsBlock);
    vector<int, 128> queriesBlock = readRow<int, 128>(queries, id * 8u);
    vector<int, 64> delta_x = pointsBlock[0] - queriesBlock.select<64, 2>(0);
    vector<int, 64> delta_y = pointsBlock[1] - queriesBlock.select<64, 2>(1);
    vector<int, 64> squared = delta_x * delta_x + delta_y * delta_y;
    vector<ushort, 64> squaredIsBelow = squared < distances.row(2);
    if (squaredIsBelow.any()) {
      int slot = 2;
      vector<int, 64> slotLanes = 0;
      vector<ushort, 64> running = squaredIsBelow;
      for (;;) {
        vector<ushort, 64> active;
        if (slot > 0) {
          active = squared < distances.row(cm_min<uint>(slot - 1u, 2));
        } else {
          active = 0;
        }
        slotLanes.merge(slot, running);
        running &= active;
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
      vector<ushort, 64> active = squaredIsBelow & (product == 0);
      distances.row(0).merge(squared, active);
      vector<ushort, 64> taken = squaredIsBelow & (product == 256);
      distances.row(1).merge(squared, taken);
      vector<ushort, 64> reachesDistances = squaredIsBelow & (product == 512);
      distances.row(2).merge(squared, reachesDistances);
      indices.row(0).merge(i, active);
      indices.row(1).merge(i, taken);
      indices.row(2).merge(i, reachesDistances);
    }
  }
  matrix<int, 3, 64> nearestFields;
  nearestFields.row(0) = indices.row(0);
  nearestFields.row(1) = indices.row(1);
  nearestFields.row(2) = indices.row(2);
  vector<int, 64> lanes(kLanes);
  scatterFields<int, 3, 64>(1, nearest, id * 12u + lanes * 12, nearestFields);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void nearest_three_edge(int column, SurfaceIndex queries, SurfaceIndex points, int count,
                                      SurfaceIndex nearest, int globalSizeX) {
  int sum = cm_group_id(0) * 64 + column;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> id = sum + lanes;
  if (sum >= globalSizeX) return;
  vector<ushort, 32> inRangeX = id < globalSizeX;
  matrix<int, 3, 32> distances;
  distances.row(0).merge(0x7fffffff, inRangeX);
  distances.row(1).merge(0x7fffffff, inRangeX);
  distances.row(2).merge(0x7fffffff, inRangeX);
  matrix<int, 3, 32> indices;
  indices.row(0).merge(-1, inRangeX);
  indices.row(1).merge(-1, inRangeX);
  indices.row(2).merge(-1, inRangeX);
  for (int i = 0; i < count; ++i) {
    matrix<int, 2, 32> queriesFields = gatherFields<int, 2, 32>(queries, id * 8);
    vector<int, 32> delta_x = readScalar<int>(points, i * 8u) - queriesFields.row(0);
    vector<int, 32> delta_y = readScalar<int>(points, i * 8u + 4) - queriesFields.row(1);
    vector<int, 32> squared = delta_x * delta_x + delta_y * delta_y;
    vector<ushort, 32> active = inRangeX & (squared < distances.row(2));
    if (active.any()) {
      int slot = 2;
      vector<int, 32> slotLanes = 0;
      vector<ushort, 32> running = active;
      for (;;) {
        vector<ushort, 32> taken;
        if (slot > 0) {
          taken = squared < distances.row(cm_min<uint>(slot - 1u, 2));
        } else {
          taken = 0;
        }
        slotLanes.merge(slot, running);
        running &= taken;
        if (!running.any()) break;
        int distancesOffset = cm_min<uint>(slot - 1u, 2);
        vector<int, 32> distancesBlock = distances.row(distancesOffset);
        int slotOffset = cm_min<uint>((uint)slot, 2);
        distances.row(slotOffset).merge(distancesBlock, running);
        vector<int, 32> indicesBlock = indices.row(distancesOffset);
        indices.row(slotOffset).merge(indicesBlock, running);
        slot -= 1u;
      }
      vector<int, 32> product = slotLanes * 128;
      vector<ushort, 32> taken = active & (product == 0);
      distances.row(0).merge(squared, taken);
      vector<ushort, 32> reachesDistances = active & (product == 128);
      distances.row(1).merge(squared, reachesDistances);
      active &= product == 256;
      distances.row(2).merge(squared, active);
      indices.row(0).merge(i, taken);
      indices.row(1).merge(i, reachesDistances);
      indices.row(2).merge(i, active);
    }
  }
  matrix<int, 3, 32> nearestFields;
  nearestFields.row(0) = indices.row(0);
  nearestFields.row(1) = indices.row(1);
  nearestFields.row(2) = indices.row(2);
  scatterFields<int, 3, 32>(inRangeX, nearest, id * 12, nearestFields);
}

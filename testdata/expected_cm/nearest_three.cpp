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
    for (int column = 0; column < 64; column += 16) {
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
    vector<ushort, 64> squaredIsLow = squared < distances.row(2);
    if (squaredIsLow.any()) {
      int slot = 2;
      vector<int, 64> slotLanes = 0;
      vector<ushort, 64> running = squaredIsLow;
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
        uint slotForDistances = slot - 1u;
        int distancesOffset = cm_min<uint>(slotForDistances, 2);
        vector<int, 64> distancesBlock = distances.row(distancesOffset);
        int distancesOffset2 = cm_min<uint>((uint)slot, 2);
        distances.row(distancesOffset2).merge(distancesBlock, running);
        vector<int, 64> indicesBlock = indices.row(distancesOffset);
        indices.row(distancesOffset2).merge(indicesBlock, running);
        slot = slotForDistances;
      }
      vector<int, 64> lanes(kLanes);
      vector<uint, 64> distancesOffsets = cm_min<uint>(vector<uint, 64>(slotLanes * 64 + lanes), 191);
      assignIndexed<int, 192, 64>(squaredIsLow, distances.format<int>(), distancesOffsets, squared);
      assignIndexed<int, 192, 64>(squaredIsLow, indices.format<int>(), distancesOffsets, i);
    }
  }
  matrix<int, 3, 64> nearestPlanes;
  nearestPlanes.row(0) = indices.row(0);
  nearestPlanes.row(1) = indices.row(1);
  nearestPlanes.row(2) = indices.row(2);
  writePlanes<int, 3, 1, 64>(nearest, id * 12u, 0, nearestPlanes);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void nearest_three_edge(int column, SurfaceIndex queries, SurfaceIndex points, int count,
                                      SurfaceIndex nearest, int globalSizeX) {
  int id = cm_group_id(0) * 64 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> idLanes = id + lanes;
  vector<ushort, 16> idIsLow = idLanes < globalSizeX;
  if (idIsLow.any()) {
    matrix<int, 3, 16> distances;
    distances.row(0).merge(0x7fffffff, idIsLow);
    distances.row(1).merge(0x7fffffff, idIsLow);
    distances.row(2).merge(0x7fffffff, idIsLow);
    matrix<int, 3, 16> indices;
    indices.row(0).merge(-1, idIsLow);
    indices.row(1).merge(-1, idIsLow);
    indices.row(2).merge(-1, idIsLow);
    for (int i = 0; i < count; ++i) {
      vector<int, 32> lanes2(kLanes);
      vector<int, 32> queriesValue = gather<int, 32>(queries, id * 8u + lanes2 * 4);
      vector<int, 16> delta_x = readScalar<int>(points, i * 8u) - queriesValue.select<16, 2>(0);
      vector<int, 16> delta_y = readScalar<int>(points, i * 8u + 4) - queriesValue.select<16, 2>(1);
      vector<int, 16> squared = delta_x * delta_x + delta_y * delta_y;
      vector<ushort, 16> active = idIsLow & (squared < distances.row(2));
      if (active.any()) {
        int slot = 2;
        vector<int, 16> slotLanes = 0;
        vector<ushort, 16> running = active;
        for (;;) {
          vector<ushort, 16> taken;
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
          vector<int, 16> distancesBlock = distances.row(distancesOffset);
          int distancesOffset2 = cm_min<uint>((uint)slot, 2);
          distances.row(distancesOffset2).merge(distancesBlock, running);
          vector<int, 16> indicesBlock = indices.row(distancesOffset);
          indices.row(distancesOffset2).merge(indicesBlock, running);
          slot = slotForDistances;
        }
        vector<uint, 16> distancesOffsets = cm_min<uint>(vector<uint, 16>(slotLanes * 16 + lanes), 47);
        assignIndexed<int, 48, 16>(active, distances.format<int>(), distancesOffsets, squared);
        assignIndexed<int, 48, 16>(active, indices.format<int>(), distancesOffsets, i);
      }
    }
    vector<int, 48> nearestValue;
    nearestValue.select<16, 3>(0) = indices.row(0);
    nearestValue.select<16, 3>(1) = indices.row(1);
    nearestValue.select<16, 3>(2) = indices.row(2);
    vector<int, 48> lanes2(kLanes);
    scatterIf<int, 48>(idIsLow.replicate<16, 1, 3, 0>(0), nearest, id * 12u + lanes2 * 4, nearestValue);
  }
}

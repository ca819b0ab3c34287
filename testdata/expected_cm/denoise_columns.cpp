// denoise_columns: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel denoise_columns unit=16,1,1 threads=1 slm=0 args=7
//   assume global-offset=none sizes=small
//   param filtered    buffer arg=0
//   param history     buffer arg=1
//   param dst         buffer arg=2
//   param spatial     buffer arg=3
//   param temporal    buffer arg=4
//   param width       value arg=5
//   param height      value arg=6
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void denoise_columns_edge(SurfaceIndex filtered, SurfaceIndex history, SurfaceIndex dst,
                                        SurfaceIndex spatial, SurfaceIndex temporal, int width, int height,
                                        int globalSizeX);

// One work-item per column. Dimension 1 is the plane.
extern "C" _GENX_MAIN_ void denoise_columns(SurfaceIndex filtered [[type("buffer_t")]],
                                            SurfaceIndex history [[type("buffer_t")]],
                                            SurfaceIndex dst [[type("buffer_t")]],
                                            SurfaceIndex spatial [[type("buffer_t")]],
                                            SurfaceIndex temporal [[type("buffer_t")]], int width, int height,
                                            int globalSizeX) {
  int x = cm_group_id(0) * 16;
  int index = cm_group_id(1);
  int plane_width = (int)(width + 1u) / 2;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && x + 16 <= (index > 0 ? plane_width : width);
  if (!interior) {
    denoise_columns_edge(filtered, history, dst, spatial, temporal, width, height, globalSizeX);
    return;
  }
  int plane_height;
  int plane_offset;
  if (index > 0) {
    plane_height = (int)(height + 1u) / 2;
    plane_offset = width * (uint)height + (index - 1) * (uint)plane_width * plane_height;
  } else {
    plane_offset = 0;
    plane_width = width;
    plane_height = height;
  }
  int plane_table = index > 0 ? 8192 : 0;
  vector<ushort, 16> above = readUnalignedRow<ushort, 16>(filtered, (plane_offset + (uint)x) * 2);
  vector<int, 16> aboveForSpatial = above;
  for (int y = 0; y < plane_height; ++y) {
    uint i = plane_offset + y * (uint)plane_width + x;
    vector<ushort, 16> value = readUnalignedRow<ushort, 16>(filtered, i * 2);
    vector<int, 16> result = cm_min<int>(cm_max<int>(
        value + gather<short, 16>(spatial, plane_table * 2 + (((aboveForSpatial - value) >> 4) + 4096) * 2), 0),
                                         65280);
    vector<ushort, 16> neighbour = readUnalignedRow<ushort, 16>(history, i * 2);
    vector<int, 16> resultForHistory = cm_min<int>(cm_max<int>(
        result + gather<short, 16>(temporal, plane_table * 2 + (((neighbour - result) >> 4) + 4096) * 2), 0),
                                                   65280);
    vector<ushort, 16> historyBlock = resultForHistory;
    if (((i * 2) & 15) == 0) {
      write(history, i * 2, historyBlock);
    } else {
      writeUnalignedRow<ushort, 16>(history, i * 2, historyBlock);
    }
    vector<uchar, 16> dstBlock = (resultForHistory + 128) >> 8;
    if ((i & 15) == 0) {
      write(dst, i, dstBlock);
    } else {
      writeUnalignedRow<uchar, 16>(dst, i, dstBlock);
    }
    aboveForSpatial = result;
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void denoise_columns_edge(SurfaceIndex filtered, SurfaceIndex history, SurfaceIndex dst,
                                        SurfaceIndex spatial, SurfaceIndex temporal, int width, int height,
                                        int globalSizeX) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  vector<ushort, 16> xIsLow = xLanes < globalSizeX;
  if (xIsLow.any()) {
    int index = cm_group_id(1);
    int plane_height;
    int plane_width;
    int plane_offset;
    if (index > 0) {
      plane_width = (int)(width + 1u) / 2;
      plane_height = (int)(height + 1u) / 2;
      plane_offset = width * (uint)height + (index - 1) * (uint)plane_width * plane_height;
    } else {
      plane_offset = 0;
      plane_width = width;
      plane_height = height;
    }
    int plane_table = index > 0 ? 8192 : 0;
    vector<ushort, 16> active = xIsLow & (xLanes < plane_width);
    if (active.any()) {
      vector<ushort, 16> above = gather<ushort, 16>(filtered, (plane_offset + (uint)x) * 2 + lanes * 2);
      vector<int, 16> aboveForSpatial = above;
      for (int y = 0; y < plane_height; ++y) {
        uint i = plane_offset + y * (uint)plane_width + x;
        vector<uint, 16> filteredOffsets = i * 2 + lanes * 2;
        vector<ushort, 16> value = gather<ushort, 16>(filtered, filteredOffsets);
        vector<int, 16> result = cm_min<int>(cm_max<int>(
            value + gather<short, 16>(spatial, plane_table * 2 + (((aboveForSpatial - value) >> 4) + 4096) * 2), 0),
                                             65280);
        vector<ushort, 16> neighbour = gather<ushort, 16>(history, filteredOffsets);
        vector<int, 16> resultForHistory = cm_min<int>(cm_max<int>(
            result + gather<short, 16>(temporal, plane_table * 2 + (((neighbour - result) >> 4) + 4096) * 2), 0),
                                                       65280);
        scatterIf<short, 16>(active, history, filteredOffsets, resultForHistory);
        scatterIf<uchar, 16>(active, dst, i + lanes, (resultForHistory + 128) >> 8);
        aboveForSpatial = result;
      }
    }
  }
}

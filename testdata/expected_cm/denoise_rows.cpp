// denoise_rows: each thread runs a row of 32 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel denoise_rows unit=32,1,1 threads=1 slm=0 args=5
//   assume global-offset=none sizes=small
//   param frame       buffer arg=0
//   param filtered    buffer arg=1
//   param spatial     buffer arg=2
//   param width       value arg=3
//   param height      value arg=4
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// From the source. Sizes, and what was computed from these, do not follow a change.
#define TABLE_SIZE 8192

inline _GENX_ void findPlane(bool condition, int index, int plane_height, int width, int height,
                             vector_ref<int, 1> plane_offsetOut, vector_ref<int, 1> plane_widthOut,
                             vector_ref<int, 1> plane_tableOut) {
  int plane_width;
  int plane_offset;
  if (condition) {
    // One work-item per row. Dimension 1 is the plane.
    plane_width = (int)(width + 1u) / 2;
    plane_offset = width * (uint)height + (index - 1) * (uint)plane_width * plane_height;
  } else {
    plane_offset = 0;
    plane_width = width;
  }
  plane_offsetOut[0] = plane_offset;
  plane_widthOut[0] = plane_width;
  plane_tableOut[0] = condition ? TABLE_SIZE : 0;
}

inline _GENX_ vector<int, 32> lowPass(vector<int, 32> result, vector<int, 32> value, int spatialOffset,
                                      SurfaceIndex spatial) {
  return cm_min<int>(
      cm_max<int>(value + gather<short, 32>(spatial, spatialOffset + (((result - value) >> 4) + 4096) * 2), 0), 65280);
}

inline _GENX_ void findPlane_2(int index, int width, int height, vector_ref<int, 1> plane_offsetOut,
                               vector_ref<int, 1> plane_widthOut, vector_ref<int, 1> plane_heightOut,
                               vector_ref<int, 1> plane_tableOut) {
  int plane_height;
  int plane_width;
  int plane_offset;
  if (index > 0) {
    // One work-item per row. Dimension 1 is the plane.
    plane_width = (int)(width + 1u) / 2;
    plane_height = (int)(height + 1u) / 2;
    plane_offset = width * (uint)height + (index - 1) * (uint)plane_width * plane_height;
  } else {
    plane_offset = 0;
    plane_width = width;
    plane_height = height;
  }
  plane_offsetOut[0] = plane_offset;
  plane_widthOut[0] = plane_width;
  plane_heightOut[0] = plane_height;
  plane_tableOut[0] = index > 0 ? TABLE_SIZE : 0;
}

inline _GENX_ vector<int, 32> lowPass_2(vector<int, 32> left, vector<int, 32> value, int spatialOffset,
                                        SurfaceIndex spatial) {
  return cm_min<int>(
      cm_max<int>(value + gather<short, 32>(spatial, spatialOffset + (((left - value) >> 4) + 4096) * 2), 0), 65280);
}

inline _GENX_ void denoise_rows_edge(SurfaceIndex frame, SurfaceIndex filtered, SurfaceIndex spatial, int width,
                                     int height, int globalSizeX);

// One work-item per row. Dimension 1 is the plane.
extern "C" _GENX_MAIN_ void denoise_rows(SurfaceIndex frame [[type("buffer_t")]],
                                         SurfaceIndex filtered [[type("buffer_t")]],
                                         SurfaceIndex spatial [[type("buffer_t")]], int width, int height,
                                         int globalSizeX) {
  int y = cm_group_id(0) * 32;
  int index = cm_group_id(1);
  int plane_height = (int)(height + 1u) / 2;
  // No work-item of this thread is idle or meets an edge.
  bool interior = y + 32 <= globalSizeX && y + 32 <= (index > 0 ? plane_height : height);
  if (!interior) {
    denoise_rows_edge(frame, filtered, spatial, width, height, globalSizeX);
    return;
  }
  vector<int, 32> lanes(kLanes);
  vector<int, 32> yLanes = y + lanes;
  vector<int, 1> result;
  vector<int, 1> result2;
  vector<int, 1> result3;
  findPlane(index > 0, index, plane_height, width, height, result, result2, result3);
  int plane_offset = result[0];
  int plane_width = result2[0];
  int plane_table = result3[0];
  vector<int, 32> startLanes = plane_offset + yLanes * plane_width;
  vector<ushort, 32> left = gather<uchar, 32>(frame, startLanes) * 256;
  vector<int, 32> left2 = left;
  int x = 0;
  for (; x < plane_width && plane_width - (uint)x > 15; x += 16) {
    matrix<ushort, 32, 16> filteredBlock;
    uint start = plane_offset + y * (uint)plane_width;
    uint frameOffset = start + x;
    matrix<uchar, 32, 16> frameBlock = readUnalignedBlock<uchar, 32, 16>(frame, frameOffset, plane_width);
    vector<ushort, 32> value = frameBlock.column(0) * 256;
    vector<int, 32> resultForFiltered = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, plane_table * 2 + (((left2 - value) >> 4) + 4096) * 2), 0),
        65280);
    filteredBlock.column(0) = resultForFiltered;
#pragma unroll
    for (int n = 1; n < 16; ++n) {
      value = frameBlock.column(n) * 256;
      resultForFiltered = lowPass(resultForFiltered, value, plane_table * 2, spatial);
      filteredBlock.column(n) = resultForFiltered;
    }
    if ((((frameOffset * 2) | (plane_width * 2u)) & 15) == 0) {
      writeBlock<ushort, 32, 16>(filtered, frameOffset * 2, plane_width * 2u, filteredBlock);
    } else {
      writeUnalignedBlock<ushort, 32, 16>(filtered, frameOffset * 2, plane_width * 2u, filteredBlock);
    }
    left2 = resultForFiltered;
  }
  for (; x < plane_width; ++x) {
    vector<int, 32> frameOffsets = startLanes + x;
    vector<ushort, 32> value = gather<uchar, 32>(frame, frameOffsets) * 256;
    vector<int, 32> resultForFiltered = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, plane_table * 2 + (((left2 - value) >> 4) + 4096) * 2), 0),
        65280);
    scatter<short, 32>(filtered, frameOffsets * 2, resultForFiltered);
    left2 = resultForFiltered;
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void denoise_rows_edge(SurfaceIndex frame, SurfaceIndex filtered, SurfaceIndex spatial, int width,
                                     int height, int globalSizeX) {
  int originX = cm_group_id(0) * 32;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> y = originX + lanes;
  int index = cm_group_id(1);
  vector<int, 1> result;
  vector<int, 1> result2;
  vector<int, 1> result3;
  vector<int, 1> result4;
  findPlane_2(index, width, height, result, result2, result3, result4);
  int plane_offset = result[0];
  int plane_width = result2[0];
  int plane_height = result3[0];
  int plane_table = result4[0];
  if (originX >= plane_height) return;
  vector<ushort, 32> active = (y < globalSizeX) & (y < plane_height);
  vector<int, 32> start = plane_offset + y * plane_width;
  vector<ushort, 32> left = gather<uchar, 32>(frame, start) * 256;
  vector<int, 32> leftForResult = left;
  for (int x = 0; x < plane_width; ++x) {
    vector<int, 32> frameOffsets = start + x;
    vector<ushort, 32> value = gather<uchar, 32>(frame, frameOffsets) * 256;
    vector<int, 32> resultForFiltered = lowPass_2(leftForResult, value, plane_table * 2, spatial);
    scatterIf<short, 32>(active, filtered, frameOffsets * 2, resultForFiltered);
    leftForResult = resultForFiltered;
  }
}

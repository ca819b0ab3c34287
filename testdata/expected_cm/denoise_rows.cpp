// denoise_rows: each thread runs a tile of 16 x 2 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel denoise_rows unit=16,2,1 threads=1 slm=0 args=5
//   assume global-offset=none sizes=small
//   param frame       buffer arg=0
//   param filtered    buffer arg=1
//   param spatial     buffer arg=2
//   param width       value arg=3
//   param height      value arg=4
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void denoise_rows_edge(int row, SurfaceIndex frame, SurfaceIndex filtered, SurfaceIndex spatial,
                                     int width, int height, int globalSizeX, int globalSizeY);

// One work-item per row. Dimension 1 is the plane.
extern "C" _GENX_MAIN_ void denoise_rows(SurfaceIndex frame [[type("buffer_t")]],
                                         SurfaceIndex filtered [[type("buffer_t")]],
                                         SurfaceIndex spatial [[type("buffer_t")]], int width, int height,
                                         int globalSizeX, int globalSizeY) {
  int originX = cm_group_id(0) * 16;
  int originY = cm_group_id(1) * 2;
  int plane_height = (int)(height + 1u) / 2;
  // No work-item of this thread is idle or meets an edge.
  bool interior =
      originX + 16 <= globalSizeX && originY + 2 <= globalSizeY && originY >= 1 && originX + 16 <= plane_height;
  if (!interior) {
    for (int row = 0; row < 2; ++row) {
      denoise_rows_edge(row, frame, filtered, spatial, width, height, globalSizeX, globalSizeY);
    }
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> y = originX + lanes;
  vector<int, 2> rows(kLanes);
  vector<int, 2> index = originY + rows;
  int plane_width = (int)(width + 1u) / 2;
  vector<uint, 2> plane_offset = width * (uint)height + (index - 1) * plane_width * plane_height;
  vector<int, 16> product = y * plane_width;
  matrix<uint, 2, 16> start = plane_offset.replicate<2, 1, 16, 0>(0) + product.replicate<2>();
  matrix<ushort, 2, 16> left = gather<uchar, 32>(frame, start) * 256;
  matrix<int, 2, 16> left2 = left;
  int x = 0;
  for (; x < plane_width && plane_width - (uint)x > 15; x += 16) {
    matrix<uint, 2, 16> frameValue = gather<uint, 32>(frame, start + x);
    matrix<ushort, 2, 16> value = matrix<uchar, 2, 16>(frameValue) * 256;
    matrix<int, 2, 16> result = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((left2 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    int xForFiltered = x + 1;
    value = matrix<uchar, 2, 16>(frameValue >> 8) * 256;
    matrix<int, 2, 16> resultForFiltered = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    scatter<int, 32>(filtered, (start + xForFiltered) * 2 - 2, result | (resultForFiltered << 16));
    value = matrix<uchar, 2, 16>(frameValue >> 16) * 256;
    resultForFiltered = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((resultForFiltered - value) >> 4) + 4096) * 2 + 16384), 0),
        65280);
    xForFiltered = x + 3;
    value = (frameValue >> 24) * 256;
    matrix<int, 2, 16> result2 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((resultForFiltered - value) >> 4) + 4096) * 2 + 16384), 0),
        65280);
    scatter<int, 32>(filtered, (start + xForFiltered) * 2 - 2, resultForFiltered | (result2 << 16));
    xForFiltered = x + 4;
    matrix<uint, 2, 16> frameForValue = gather<uint, 32>(frame, start + xForFiltered);
    value = matrix<uchar, 2, 16>(frameForValue) * 256;
    result2 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result2 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    xForFiltered = x + 5;
    value = matrix<uchar, 2, 16>(frameForValue >> 8) * 256;
    matrix<int, 2, 16> result3 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result2 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    scatter<int, 32>(filtered, (start + xForFiltered) * 2 - 2, result2 | (result3 << 16));
    value = matrix<uchar, 2, 16>(frameForValue >> 16) * 256;
    result3 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result3 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    xForFiltered = x + 7;
    value = (frameForValue >> 24) * 256;
    matrix<int, 2, 16> result4 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result3 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    scatter<int, 32>(filtered, (start + xForFiltered) * 2 - 2, result3 | (result4 << 16));
    xForFiltered = x + 8;
    matrix<uint, 2, 16> frameValue2 = gather<uint, 32>(frame, start + xForFiltered);
    value = matrix<uchar, 2, 16>(frameValue2) * 256;
    result4 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result4 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    xForFiltered = x + 9;
    value = matrix<uchar, 2, 16>(frameValue2 >> 8) * 256;
    matrix<int, 2, 16> result5 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result4 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    scatter<int, 32>(filtered, (start + xForFiltered) * 2 - 2, result4 | (result5 << 16));
    value = matrix<uchar, 2, 16>(frameValue2 >> 16) * 256;
    result5 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result5 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    xForFiltered = x + 11;
    value = (frameValue2 >> 24) * 256;
    matrix<int, 2, 16> result6 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result5 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    scatter<int, 32>(filtered, (start + xForFiltered) * 2 - 2, result5 | (result6 << 16));
    xForFiltered = x + 12;
    matrix<uint, 2, 16> frameValue3 = gather<uint, 32>(frame, start + xForFiltered);
    value = matrix<uchar, 2, 16>(frameValue3) * 256;
    result6 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result6 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    xForFiltered = x + 13;
    value = matrix<uchar, 2, 16>(frameValue3 >> 8) * 256;
    matrix<int, 2, 16> result7 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result6 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    scatter<int, 32>(filtered, (start + xForFiltered) * 2 - 2, result6 | (result7 << 16));
    value = matrix<uchar, 2, 16>(frameValue3 >> 16) * 256;
    result7 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result7 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    xForFiltered = x + 15;
    value = (frameValue3 >> 24) * 256;
    matrix<int, 2, 16> result8 = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((result7 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    scatter<int, 32>(filtered, (start + xForFiltered) * 2 - 2, result7 | (result8 << 16));
    left2 = result8;
  }
  for (; x < plane_width; ++x) {
    matrix<uint, 2, 16> frameOffsets = start + x;
    matrix<ushort, 2, 16> value = gather<uchar, 32>(frame, frameOffsets) * 256;
    matrix<int, 2, 16> result = cm_min<int>(
        cm_max<int>(value + gather<short, 32>(spatial, (((left2 - value) >> 4) + 4096) * 2 + 16384), 0), 65280);
    scatter<short, 32>(filtered, frameOffsets * 2, result);
    left2 = result;
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void denoise_rows_edge(int row, SurfaceIndex frame, SurfaceIndex filtered, SurfaceIndex spatial,
                                     int width, int height, int globalSizeX, int globalSizeY) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> y = cm_group_id(0) * 16 + lanes;
  int index = cm_group_id(1) * 2 + row;
  vector<ushort, 16> active = (y < globalSizeX) & (ushort)(index < globalSizeY);
  if (active.any()) {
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
    vector<ushort, 16> taken = active & (y < plane_height);
    if (taken.any()) {
      vector<int, 16> start = plane_offset + y * plane_width;
      vector<ushort, 16> left = gather<uchar, 16>(frame, start) * 256;
      vector<int, 16> leftForSpatial = left;
      for (int x = 0; x < plane_width; ++x) {
        vector<int, 16> frameOffsets = start + x;
        vector<ushort, 16> value = gather<uchar, 16>(frame, frameOffsets) * 256;
        vector<int, 16> result = cm_min<int>(cm_max<int>(
            value + gather<short, 16>(spatial, plane_table * 2 + (((leftForSpatial - value) >> 4) + 4096) * 2), 0),
                                             65280);
        scatterIf<short, 16>(taken, filtered, frameOffsets * 2, result);
        leftForSpatial = result;
      }
    }
  }
}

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

// One work-item per row. Dimension 1 is the plane.
extern "C" _GENX_MAIN_ void denoise_rows(SurfaceIndex frame [[type("buffer_t")]],
                                         SurfaceIndex filtered [[type("buffer_t")]],
                                         SurfaceIndex spatial [[type("buffer_t")]], int width, int height,
                                         int globalSizeX, int globalSizeY) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> y = cm_group_id(0) * 16 + lanes;
  vector<ushort, 16> yIsBelow = y < globalSizeX;
  vector<int, 2> rows(kLanes);
  vector<int, 2> index = cm_group_id(1) * 2 + rows;
  vector<ushort, 2> indexIsBelow = index < globalSizeY;
  vector<ushort, 2> belowIndex = index > 0;
  int plane_width = (int)(width + 1u) / 2;
  int plane_height = (int)(height + 1u) / 2;
  vector<uint, 2> plane_offset =
      choose<uint, 2>(belowIndex, width * (uint)height + (index - 1) * plane_width * plane_height, 0);
  vector<int, 2> plane_widthLanes = choose<int, 2>(belowIndex, plane_width, width);
  vector<int, 2> plane_heightLanes = choose<int, 2>(belowIndex, plane_height, height);
  vector<int, 2> plane_table = choose<int, 2>(belowIndex, 8192, 0);
  matrix<ushort, 2, 16> active = yIsBelow.replicate<2>() & indexIsBelow.replicate<2, 1, 16, 0>(0) &
                                 (y.replicate<2>() < plane_heightLanes.replicate<2, 1, 16, 0>(0));
  if (!active.any()) return;
  matrix<uint, 2, 16> start =
      plane_offset.replicate<2, 1, 16, 0>(0) + y.replicate<2>() * plane_widthLanes.replicate<2, 1, 16, 0>(0);
  matrix<ushort, 2, 16> left = gather<uchar, 32>(frame, start) * 256;
  matrix<int, 2, 16> left2 = left;
  int x = 0;
  for (;;) {
    vector<ushort, 2> taken = ((plane_widthLanes > x) & (vector<uint, 2>(plane_widthLanes - x) > 15)) == 0;
    if ((active & taken.replicate<2, 1, 16, 0>(0)).any()) break;
    matrix<uint, 2, 16> frameValue = gather<uint, 32>(frame, start + x);
    matrix<ushort, 2, 16> value = matrix<uchar, 2, 16>(frameValue) * 256;
    vector<int, 2> spatialOffsets = plane_table * 2;
    matrix<int, 2, 16> result = cm_min<int>(cm_max<int>(value +
                                                        gather<short, 32>(
                                                            spatial,
                                                            spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                            (((left2 - value) >> 4) + 4096) * 2),
                                                        0),
                                            65280);
    int xForFiltered = x + 1;
    value = matrix<uchar, 2, 16>(frameValue >> 8) * 256;
    matrix<int, 2, 16> resultForFiltered = cm_min<int>(cm_max<int>(
        value +
        gather<short, 32>(spatial, spatialOffsets.replicate<2, 1, 16, 0>(0) + (((result - value) >> 4) + 4096) * 2),
        0),
                                                       65280);
    scatterIf<int, 32>(active, filtered, (start + xForFiltered) * 2 - 2, result | (resultForFiltered << 16));
    value = matrix<uchar, 2, 16>(frameValue >> 16) * 256;
    resultForFiltered = cm_min<int>(cm_max<int>(value +
                                                gather<short, 32>(
                                                    spatial,
                                                    spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                    (((resultForFiltered - value) >> 4) + 4096) * 2),
                                                0),
                                    65280);
    xForFiltered = x + 3;
    value = (frameValue >> 24) * 256;
    matrix<int, 2, 16> result2 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 32>(
                                                             spatial,
                                                             spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                             (((resultForFiltered - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 32>(active, filtered, (start + xForFiltered) * 2 - 2, resultForFiltered | (result2 << 16));
    xForFiltered = x + 4;
    frameValue = gather<uint, 32>(frame, start + xForFiltered);
    value = matrix<uchar, 2, 16>(frameValue) * 256;
    result2 = cm_min<int>(cm_max<int>(value +
                                      gather<short, 32>(spatial,
                                                        spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                        (((result2 - value) >> 4) + 4096) * 2),
                                      0),
                          65280);
    xForFiltered = x + 5;
    value = matrix<uchar, 2, 16>(frameValue >> 8) * 256;
    matrix<int, 2, 16> result3 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 32>(
                                                             spatial,
                                                             spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                             (((result2 - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 32>(active, filtered, (start + xForFiltered) * 2 - 2, result2 | (result3 << 16));
    value = matrix<uchar, 2, 16>(frameValue >> 16) * 256;
    result3 = cm_min<int>(cm_max<int>(value +
                                      gather<short, 32>(spatial,
                                                        spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                        (((result3 - value) >> 4) + 4096) * 2),
                                      0),
                          65280);
    xForFiltered = x + 7;
    value = (frameValue >> 24) * 256;
    matrix<int, 2, 16> result4 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 32>(
                                                             spatial,
                                                             spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                             (((result3 - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 32>(active, filtered, (start + xForFiltered) * 2 - 2, result3 | (result4 << 16));
    xForFiltered = x + 8;
    frameValue = gather<uint, 32>(frame, start + xForFiltered);
    value = matrix<uchar, 2, 16>(frameValue) * 256;
    result4 = cm_min<int>(cm_max<int>(value +
                                      gather<short, 32>(spatial,
                                                        spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                        (((result4 - value) >> 4) + 4096) * 2),
                                      0),
                          65280);
    xForFiltered = x + 9;
    value = matrix<uchar, 2, 16>(frameValue >> 8) * 256;
    matrix<int, 2, 16> result5 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 32>(
                                                             spatial,
                                                             spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                             (((result4 - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 32>(active, filtered, (start + xForFiltered) * 2 - 2, result4 | (result5 << 16));
    value = matrix<uchar, 2, 16>(frameValue >> 16) * 256;
    result5 = cm_min<int>(cm_max<int>(value +
                                      gather<short, 32>(spatial,
                                                        spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                        (((result5 - value) >> 4) + 4096) * 2),
                                      0),
                          65280);
    xForFiltered = x + 11;
    value = (frameValue >> 24) * 256;
    matrix<int, 2, 16> result6 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 32>(
                                                             spatial,
                                                             spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                             (((result5 - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 32>(active, filtered, (start + xForFiltered) * 2 - 2, result5 | (result6 << 16));
    xForFiltered = x + 12;
    frameValue = gather<uint, 32>(frame, start + xForFiltered);
    value = matrix<uchar, 2, 16>(frameValue) * 256;
    result6 = cm_min<int>(cm_max<int>(value +
                                      gather<short, 32>(spatial,
                                                        spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                        (((result6 - value) >> 4) + 4096) * 2),
                                      0),
                          65280);
    xForFiltered = x + 13;
    value = matrix<uchar, 2, 16>(frameValue >> 8) * 256;
    matrix<int, 2, 16> result7 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 32>(
                                                             spatial,
                                                             spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                             (((result6 - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 32>(active, filtered, (start + xForFiltered) * 2 - 2, result6 | (result7 << 16));
    value = matrix<uchar, 2, 16>(frameValue >> 16) * 256;
    result7 = cm_min<int>(cm_max<int>(value +
                                      gather<short, 32>(spatial,
                                                        spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                        (((result7 - value) >> 4) + 4096) * 2),
                                      0),
                          65280);
    xForFiltered = x + 15;
    value = (frameValue >> 24) * 256;
    matrix<int, 2, 16> result8 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 32>(
                                                             spatial,
                                                             spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                             (((result7 - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 32>(active, filtered, (start + xForFiltered) * 2 - 2, result7 | (result8 << 16));
    left2 = result8;
    x += 16;
  }
  vector<ushort, 2> running = 1;
  for (;;) {
    running &= plane_widthLanes > x;
    matrix<ushort, 2, 16> taken = active & running.replicate<2, 1, 16, 0>(0);
    if (!taken.any()) break;
    matrix<uint, 2, 16> frameOffsets = start + x;
    matrix<ushort, 2, 16> value = gather<uchar, 32>(frame, frameOffsets) * 256;
    vector<int, 2> spatialOffsets = plane_table * 2;
    matrix<int, 2, 16> result = cm_min<int>(cm_max<int>(value +
                                                        gather<short, 32>(
                                                            spatial,
                                                            spatialOffsets.replicate<2, 1, 16, 0>(0) +
                                                            (((left2 - value) >> 4) + 4096) * 2),
                                                        0),
                                            65280);
    scatterIf<short, 32>(taken, filtered, frameOffsets * 2, result);
    left2 = result;
    ++x;
  }
}

// denoise_rows: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel denoise_rows unit=16,4,1 threads=1 slm=0 args=5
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
  vector<int, 4> rows(kLanes);
  vector<int, 4> index = cm_group_id(1) * 4 + rows;
  vector<ushort, 4> indexIsBelow = index < globalSizeY;
  vector<ushort, 4> belowIndex = index > 0;
  int plane_width = (int)(width + 1u) / 2;
  int plane_height = (int)(height + 1u) / 2;
  vector<uint, 4> plane_offset =
      choose<uint, 4>(belowIndex, width * (uint)height + (index - 1) * plane_width * plane_height, 0);
  vector<int, 4> plane_widthLanes = choose<int, 4>(belowIndex, plane_width, width);
  vector<int, 4> plane_heightLanes = choose<int, 4>(belowIndex, plane_height, height);
  vector<int, 4> plane_table = choose<int, 4>(belowIndex, 8192, 0);
  matrix<ushort, 4, 16> active = yIsBelow.replicate<4>() & indexIsBelow.replicate<4, 1, 16, 0>(0) &
                                 (y.replicate<4>() < plane_heightLanes.replicate<4, 1, 16, 0>(0));
  if (!active.any()) return;
  matrix<uint, 4, 16> start =
      plane_offset.replicate<4, 1, 16, 0>(0) + y.replicate<4>() * plane_widthLanes.replicate<4, 1, 16, 0>(0);
  matrix<ushort, 4, 16> left = gather<uchar, 64>(frame, start) * 256;
  matrix<int, 4, 16> left2 = left;
  int x = 0;
  for (;;) {
    vector<ushort, 4> taken = ((plane_widthLanes > x) & (vector<uint, 4>(plane_widthLanes - x) > 15)) == 0;
    if ((active & taken.replicate<4, 1, 16, 0>(0)).any()) break;
    matrix<uint, 4, 16> frameValue = gather<uint, 64>(frame, start + x);
    matrix<ushort, 4, 16> value = matrix<uchar, 4, 16>(frameValue) * 256;
    vector<int, 4> spatialOffsets = plane_table * 2;
    matrix<int, 4, 16> result = cm_min<int>(cm_max<int>(value +
                                                        gather<short, 64>(
                                                            spatial,
                                                            spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                            (((left2 - value) >> 4) + 4096) * 2),
                                                        0),
                                            65280);
    int xForFiltered = x + 1;
    value = matrix<uchar, 4, 16>(frameValue >> 8) * 256;
    matrix<int, 4, 16> resultForFiltered = cm_min<int>(cm_max<int>(
        value +
        gather<short, 64>(spatial, spatialOffsets.replicate<4, 1, 16, 0>(0) + (((result - value) >> 4) + 4096) * 2),
        0),
                                                       65280);
    scatterIf<int, 64>(active, filtered, (start + xForFiltered) * 2 - 2, result | (resultForFiltered << 16));
    value = matrix<uchar, 4, 16>(frameValue >> 16) * 256;
    resultForFiltered = cm_min<int>(cm_max<int>(value +
                                                gather<short, 64>(
                                                    spatial,
                                                    spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                    (((resultForFiltered - value) >> 4) + 4096) * 2),
                                                0),
                                    65280);
    xForFiltered = x + 3;
    value = (frameValue >> 24) * 256;
    matrix<int, 4, 16> result2 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 64>(
                                                             spatial,
                                                             spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                             (((resultForFiltered - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 64>(active, filtered, (start + xForFiltered) * 2 - 2, resultForFiltered | (result2 << 16));
    xForFiltered = x + 4;
    frameValue = gather<uint, 64>(frame, start + xForFiltered);
    value = matrix<uchar, 4, 16>(frameValue) * 256;
    result2 = cm_min<int>(cm_max<int>(value +
                                      gather<short, 64>(spatial,
                                                        spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                        (((result2 - value) >> 4) + 4096) * 2),
                                      0),
                          65280);
    xForFiltered = x + 5;
    value = matrix<uchar, 4, 16>(frameValue >> 8) * 256;
    matrix<int, 4, 16> result3 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 64>(
                                                             spatial,
                                                             spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                             (((result2 - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 64>(active, filtered, (start + xForFiltered) * 2 - 2, result2 | (result3 << 16));
    value = matrix<uchar, 4, 16>(frameValue >> 16) * 256;
    result3 = cm_min<int>(cm_max<int>(value +
                                      gather<short, 64>(spatial,
                                                        spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                        (((result3 - value) >> 4) + 4096) * 2),
                                      0),
                          65280);
    xForFiltered = x + 7;
    value = (frameValue >> 24) * 256;
    matrix<int, 4, 16> result4 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 64>(
                                                             spatial,
                                                             spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                             (((result3 - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 64>(active, filtered, (start + xForFiltered) * 2 - 2, result3 | (result4 << 16));
    xForFiltered = x + 8;
    frameValue = gather<uint, 64>(frame, start + xForFiltered);
    value = matrix<uchar, 4, 16>(frameValue) * 256;
    result4 = cm_min<int>(cm_max<int>(value +
                                      gather<short, 64>(spatial,
                                                        spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                        (((result4 - value) >> 4) + 4096) * 2),
                                      0),
                          65280);
    xForFiltered = x + 9;
    value = matrix<uchar, 4, 16>(frameValue >> 8) * 256;
    matrix<int, 4, 16> result5 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 64>(
                                                             spatial,
                                                             spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                             (((result4 - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 64>(active, filtered, (start + xForFiltered) * 2 - 2, result4 | (result5 << 16));
    value = matrix<uchar, 4, 16>(frameValue >> 16) * 256;
    result5 = cm_min<int>(cm_max<int>(value +
                                      gather<short, 64>(spatial,
                                                        spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                        (((result5 - value) >> 4) + 4096) * 2),
                                      0),
                          65280);
    xForFiltered = x + 11;
    value = (frameValue >> 24) * 256;
    matrix<int, 4, 16> result6 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 64>(
                                                             spatial,
                                                             spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                             (((result5 - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 64>(active, filtered, (start + xForFiltered) * 2 - 2, result5 | (result6 << 16));
    xForFiltered = x + 12;
    frameValue = gather<uint, 64>(frame, start + xForFiltered);
    value = matrix<uchar, 4, 16>(frameValue) * 256;
    result6 = cm_min<int>(cm_max<int>(value +
                                      gather<short, 64>(spatial,
                                                        spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                        (((result6 - value) >> 4) + 4096) * 2),
                                      0),
                          65280);
    xForFiltered = x + 13;
    value = matrix<uchar, 4, 16>(frameValue >> 8) * 256;
    matrix<int, 4, 16> result7 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 64>(
                                                             spatial,
                                                             spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                             (((result6 - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 64>(active, filtered, (start + xForFiltered) * 2 - 2, result6 | (result7 << 16));
    value = matrix<uchar, 4, 16>(frameValue >> 16) * 256;
    result7 = cm_min<int>(cm_max<int>(value +
                                      gather<short, 64>(spatial,
                                                        spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                        (((result7 - value) >> 4) + 4096) * 2),
                                      0),
                          65280);
    xForFiltered = x + 15;
    value = (frameValue >> 24) * 256;
    matrix<int, 4, 16> result8 = cm_min<int>(cm_max<int>(value +
                                                         gather<short, 64>(
                                                             spatial,
                                                             spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                             (((result7 - value) >> 4) + 4096) * 2),
                                                         0),
                                             65280);
    scatterIf<int, 64>(active, filtered, (start + xForFiltered) * 2 - 2, result7 | (result8 << 16));
    left2 = result8;
    x += 16;
  }
  vector<ushort, 4> running = 1;
  for (;;) {
    running &= plane_widthLanes > x;
    matrix<ushort, 4, 16> taken = active & running.replicate<4, 1, 16, 0>(0);
    if (!taken.any()) break;
    matrix<uint, 4, 16> frameOffsets = start + x;
    matrix<ushort, 4, 16> value = gather<uchar, 64>(frame, frameOffsets) * 256;
    vector<int, 4> spatialOffsets = plane_table * 2;
    matrix<int, 4, 16> result = cm_min<int>(cm_max<int>(value +
                                                        gather<short, 64>(
                                                            spatial,
                                                            spatialOffsets.replicate<4, 1, 16, 0>(0) +
                                                            (((left2 - value) >> 4) + 4096) * 2),
                                                        0),
                                            65280);
    scatterIf<short, 64>(taken, filtered, frameOffsets * 2, result);
    left2 = result;
    ++x;
  }
}

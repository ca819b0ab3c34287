// median_3x3: each thread runs a tile of 16 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel median_3x3 unit=16,8,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=1*arg2
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void median_3x3_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int height, int globalSizeX,
                                   int globalSizeY);

// Removes speckles. Five rounds of bubble sort are enough to settle the middle of nine values.
extern "C" _GENX_MAIN_ void median_3x3(SurfaceIndex src [[type("buffer_t")]],
                                       SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                       SurfaceIndex dst [[type("buffer_t")]],
                                       SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                       int height, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 8;
  // No work-item of this thread is idle or meets an edge.
  bool interior =
      x + 16 <= globalSizeX && y + 8 <= globalSizeY && y >= 1 && y + 9 <= height && x >= 1 && x + 17 <= width;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = y + 9 <= srcRows && y + 8 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 8; ++row) median_3x3_edge(row, src, dst, width, height, globalSizeX, globalSizeY);
    return;
  }
  matrix<uchar, 10, 32> srcBlock = readTile<uchar, 10, 32>(src2d, x - 1, y - 1);
  matrix<uchar, 10, 16> smaller =
      cm_min<uchar>(srcBlock.select<10, 1, 16, 1>(0, 0), srcBlock.select<10, 1, 16, 1>(0, 1));
  matrix<uchar, 10, 16> larger =
      cm_max<uchar>(srcBlock.select<10, 1, 16, 1>(0, 0), srcBlock.select<10, 1, 16, 1>(0, 1));
  matrix<uchar, 10, 16> lows = cm_min<uchar>(smaller, srcBlock.select<10, 1, 16, 1>(0, 2));
  matrix<uchar, 10, 16> highs = cm_max<uchar>(larger, srcBlock.select<10, 1, 16, 1>(0, 2));
  matrix<uchar, 10, 16> middles = cm_max<uchar>(smaller, cm_min<uchar>(larger, srcBlock.select<10, 1, 16, 1>(0, 2)));
  matrix<uchar, 8, 16> largestLow = cm_max<uchar>(
      cm_max<uchar>(lows.select<8, 1, 16, 1>(0, 0), lows.select<8, 1, 16, 1>(1, 0)), lows.select<8, 1, 16, 1>(2, 0));
  matrix<uchar, 8, 16> smallestHigh = cm_min<uchar>(
      cm_min<uchar>(highs.select<8, 1, 16, 1>(0, 0), highs.select<8, 1, 16, 1>(1, 0)), highs.select<8, 1, 16, 1>(2, 0));
  matrix<uchar, 8, 16> middle = cm_max<uchar>(cm_min<uchar>(middles.select<8, 1, 16, 1>(0, 0),
                                                            middles.select<8, 1, 16, 1>(1, 0)),
                                              cm_min<uchar>(cm_max<uchar>(
                                                  middles.select<8, 1, 16, 1>(0, 0), middles.select<8, 1, 16, 1>(1, 0)),
                                                            middles.select<8, 1, 16, 1>(2, 0)));
  matrix<uchar, 8, 16> window_4 = cm_max<uchar>(cm_min<uchar>(largestLow, smallestHigh),
                                                cm_min<uchar>(cm_max<uchar>(largestLow, smallestHigh), middle));
  write(dst2d, x, y, window_4);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void median_3x3_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int height, int globalSizeX,
                                   int globalSizeY) {
  int x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1) * 8 + row;
  if (y >= globalSizeY) return;
  uint srcOffset = cm_min<int>(cm_max<int>(y - 1, 0), (int)(height - 1u)) * (uint)width;
  vector<int, 16> srcOffsets = cm_min<int>(cm_max<int>(xLanes - 1, 0), (int)(width - 1u));
  vector<uchar, 16> window_0 = gather<uchar, 16>(src, srcOffset + srcOffsets);
  vector<int, 16> srcOffsetsForSmaller = cm_min<int>(xLanes, (int)(width - 1u));
  vector<uchar, 16> window_1 = gather<uchar, 16>(src, srcOffset + srcOffsetsForSmaller);
  vector<int, 16> srcOffsets2 = cm_min<int>(xLanes + 1, (int)(width - 1u));
  vector<uchar, 16> window_2 = gather<uchar, 16>(src, srcOffset + srcOffsets2);
  srcOffset = cm_min<int>(y, (int)(height - 1u)) * (uint)width;
  vector<uchar, 16> window_3 = gather<uchar, 16>(src, srcOffset + srcOffsets);
  vector<uchar, 16> window_4 = gather<uchar, 16>(src, srcOffset + srcOffsetsForSmaller);
  vector<uchar, 16> window_5 = gather<uchar, 16>(src, srcOffset + srcOffsets2);
  srcOffset = cm_min<int>(y + 1, (int)(height - 1u)) * (uint)width;
  vector<uchar, 16> window_6 = gather<uchar, 16>(src, srcOffset + srcOffsets);
  vector<uchar, 16> window_7 = gather<uchar, 16>(src, srcOffset + srcOffsetsForSmaller);
  vector<uchar, 16> window_8 = gather<uchar, 16>(src, srcOffset + srcOffsets2);
  vector<uchar, 16> smaller = cm_min<uchar>(window_0, window_1);
  window_1 = cm_max<uchar>(window_0, window_1);
  vector<uchar, 16> smaller2 = cm_min<uchar>(window_1, window_2);
  window_2 = cm_max<uchar>(window_1, window_2);
  vector<uchar, 16> smaller3 = cm_min<uchar>(window_2, window_3);
  window_3 = cm_max<uchar>(window_2, window_3);
  vector<uchar, 16> smaller4 = cm_min<uchar>(window_3, window_4);
  window_4 = cm_max<uchar>(window_3, window_4);
  vector<uchar, 16> smaller5 = cm_min<uchar>(window_4, window_5);
  window_5 = cm_max<uchar>(window_4, window_5);
  vector<uchar, 16> smaller6 = cm_min<uchar>(window_5, window_6);
  window_6 = cm_max<uchar>(window_5, window_6);
  vector<uchar, 16> smaller7 = cm_min<uchar>(window_6, window_7);
  window_7 = cm_max<uchar>(window_6, window_7);
  vector<uchar, 16> smaller8 = cm_min<uchar>(window_7, window_8);
  vector<uchar, 16> smaller9 = cm_min<uchar>(smaller, smaller2);
  window_1 = cm_max<uchar>(smaller, smaller2);
  vector<uchar, 16> smaller10 = cm_min<uchar>(window_1, smaller3);
  window_2 = cm_max<uchar>(window_1, smaller3);
  vector<uchar, 16> smaller11 = cm_min<uchar>(window_2, smaller4);
  window_3 = cm_max<uchar>(window_2, smaller4);
  vector<uchar, 16> smaller12 = cm_min<uchar>(window_3, smaller5);
  window_4 = cm_max<uchar>(window_3, smaller5);
  vector<uchar, 16> smaller13 = cm_min<uchar>(window_4, smaller6);
  window_5 = cm_max<uchar>(window_4, smaller6);
  vector<uchar, 16> smaller14 = cm_min<uchar>(window_5, smaller7);
  window_6 = cm_max<uchar>(window_5, smaller7);
  vector<uchar, 16> smaller15 = cm_min<uchar>(window_6, smaller8);
  vector<uchar, 16> smaller16 = cm_min<uchar>(smaller9, smaller10);
  window_1 = cm_max<uchar>(smaller9, smaller10);
  vector<uchar, 16> smaller17 = cm_min<uchar>(window_1, smaller11);
  window_2 = cm_max<uchar>(window_1, smaller11);
  vector<uchar, 16> smaller18 = cm_min<uchar>(window_2, smaller12);
  window_3 = cm_max<uchar>(window_2, smaller12);
  vector<uchar, 16> smaller19 = cm_min<uchar>(window_3, smaller13);
  window_4 = cm_max<uchar>(window_3, smaller13);
  vector<uchar, 16> smaller20 = cm_min<uchar>(window_4, smaller14);
  window_5 = cm_max<uchar>(window_4, smaller14);
  vector<uchar, 16> smaller21 = cm_min<uchar>(window_5, smaller15);
  vector<uchar, 16> smallerForWindow_1 = cm_min<uchar>(smaller16, smaller17);
  window_1 = cm_max<uchar>(smaller16, smaller17);
  vector<uchar, 16> smaller22 = cm_min<uchar>(window_1, smaller18);
  window_2 = cm_max<uchar>(window_1, smaller18);
  vector<uchar, 16> smallerForWindow_2 = cm_min<uchar>(window_2, smaller19);
  window_3 = cm_max<uchar>(window_2, smaller19);
  vector<uchar, 16> smallerForWindow_3 = cm_min<uchar>(window_3, smaller20);
  window_4 = cm_max<uchar>(window_3, smaller20);
  vector<uchar, 16> smallerForWindow_4 = cm_min<uchar>(window_4, smaller21);
  window_1 = cm_max<uchar>(smallerForWindow_1, smaller22);
  window_2 = cm_max<uchar>(window_1, smallerForWindow_2);
  window_3 = cm_max<uchar>(window_2, smallerForWindow_3);
  window_4 = cm_max<uchar>(window_3, smallerForWindow_4);
  writeFirst<uchar, 16>(globalSizeX - x, dst, y * (uint)width + x, window_4);
}

// deinterlace: each thread runs a tile of 64 x 2 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel deinterlace unit=64,2,1 threads=1 slm=0 args=7
//   assume global-offset=none sizes=small
//   param current      buffer arg=0
//   param current2d    view arg=0 pitch=1*arg3
//   param currentRows  view-rows view=current2d
//   param previous     buffer arg=1
//   param previous2d   view arg=1 pitch=1*arg3
//   param previousRows view-rows view=previous2d
//   param dst          buffer arg=2
//   param dst2d        view arg=2 pitch=1*arg3
//   param dstRows      view-rows view=dst2d
//   param width        value arg=3
//   param height       value arg=4
//   param keptField    value arg=5
//   param threshold    value arg=6
//   param globalSizeX  global-size dim=0
//   param globalSizeY  global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// A row is combed where it sticks out from the rows above and below, in the same direction.
template <int N> inline _GENX_ vector<uchar, N> isCombed(vector<int, N> above, vector<int, N> centre,
                                                         vector<int, N> below, int threshold) {
  vector<int, N> up = centre - above;
  vector<int, N> down = centre - below;
  int difference = -((uint)threshold);
  vector<ushort, N> result = ((up > threshold) & (down > threshold)) | ((up < difference) & (down < difference));
  return result;
}

inline _GENX_ void deinterlace_edge(int column, int row, SurfaceIndex current, SurfaceIndex previous, SurfaceIndex dst,
                                    int width, int height, int keptField, int threshold, int globalSizeX,
                                    int globalSizeY);

// Keeps one field, and rebuilds pixels of the other only where they both moved and comb.
extern "C" _GENX_MAIN_ void deinterlace(SurfaceIndex current [[type("buffer_t")]],
                                        SurfaceIndex current2d [[type("image2d_media_block_t")]], int currentRows,
                                        SurfaceIndex previous [[type("buffer_t")]],
                                        SurfaceIndex previous2d [[type("image2d_media_block_t")]], int previousRows,
                                        SurfaceIndex dst [[type("buffer_t")]],
                                        SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width,
                                        int height, int keptField, int threshold, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 64;
  int y = cm_group_id(1) * 2;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 64 <= globalSizeX && y + 2 <= globalSizeY && x + 64 <= width && y + 3 <= height && y >= 1;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = y + 3 <= currentRows && y + 2 <= previousRows && y + 2 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 2; ++row) {
      for (int column = 0; column < 64; column += 32) {
        deinterlace_edge(column, row, current, previous, dst, width, height, keptField, threshold, globalSizeX,
                         globalSizeY);
      }
    }
    return;
  }
  matrix<uchar, 2, 64> value;
  read(current2d, x, y, value);
  vector<int, 2> rows(kLanes);
  vector<ushort, 2> keptFieldTest = keptField != rows;
  matrix<int, 2, 64> valueForDst;
  if (keptFieldTest.any()) {
    matrix<uchar, 2, 64> above;
    read(current2d, x, y - 1, above);
    matrix<uchar, 2, 64> below;
    read(current2d, x, y + 1, below);
    matrix<uchar, 2, 64> previousBlock;
    read(previous2d, x, y, previousBlock);
    matrix<ushort, 2, 64> moved = cm_abs<ushort>(value - previousBlock) > threshold;
    matrix<ushort, 2, 64> active;
    if ((keptFieldTest.replicate<2, 1, 64, 0>(0) & moved).any()) {
      active = moved & (isCombed<128>(above, value, below, threshold) != 0);
    } else {
      active = 0;
    }
    matrix<ushort, 2, 64> value2 = choose<ushort, 128>(active, (above + below + 1) >> 1, value);
    valueForDst.merge(value2, value, keptFieldTest.replicate<2, 1, 64, 0>(0));
  } else {
    valueForDst = value;
  }
  matrix<uchar, 2, 64> dstBlock = valueForDst;
  write(dst2d, x, y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void deinterlace_edge(int column, int row, SurfaceIndex current, SurfaceIndex previous, SurfaceIndex dst,
                                    int width, int height, int keptField, int threshold, int globalSizeX,
                                    int globalSizeY) {
  int x = cm_group_id(0) * 64 + column;
  vector<int, 32> lanes(kLanes);
  vector<int, 32> xLanes = x + lanes;
  int y = cm_group_id(1) * 2 + row;
  vector<ushort, 32> active =
      (xLanes < globalSizeX) & (ushort)(y < globalSizeY) & (xLanes < width) & (ushort)(y < height);
  if (!active.any()) return;
  uint i = y * (uint)width + x;
  vector<uint, 32> currentOffsets = i + lanes;
  vector<uchar, 32> value = gather<uchar, 32>(current, currentOffsets);
  vector<int, 32> valueForDst;
  if ((y & 1) != keptField && y > 0 && y < (int)(height - 1u)) {
    vector<uchar, 32> above = gather<uchar, 32>(current, i - width + lanes);
    vector<uchar, 32> below = gather<uchar, 32>(current, i + width + lanes);
    vector<ushort, 32> moved = cm_abs<ushort>(value - gather<uchar, 32>(previous, currentOffsets)) > threshold;
    vector<ushort, 32> taken;
    if ((active & moved).any()) {
      taken = moved & (isCombed<32>(above, value, below, threshold) != 0);
    } else {
      taken = 0;
    }
    vector<ushort, 32> value2 = choose<ushort, 32>(taken, (above + below + 1) >> 1, value);
    valueForDst = value2;
  } else {
    valueForDst = value;
  }
  scatterIf<uchar, 32>(active, dst, currentOffsets, valueForDst);
}

// deinterlace: each thread runs a row of 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel deinterlace unit=64,1,1 threads=1 slm=0 args=7
//   assume global-offset=none sizes=small
//   param current     buffer arg=0
//   param previous    buffer arg=1
//   param dst         buffer arg=2
//   param width       value arg=3
//   param height      value arg=4
//   param keptField   value arg=5
//   param threshold   value arg=6
//   param globalSizeX global-size dim=0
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

inline _GENX_ void deinterlace_edge(int column, SurfaceIndex current, SurfaceIndex previous, SurfaceIndex dst,
                                    int width, int height, int keptField, int threshold, int globalSizeX);

// Keeps one field, and rebuilds pixels of the other only where they both moved and comb.
extern "C" _GENX_MAIN_ void deinterlace(SurfaceIndex current [[type("buffer_t")]],
                                        SurfaceIndex previous [[type("buffer_t")]],
                                        SurfaceIndex dst [[type("buffer_t")]], int width, int height, int keptField,
                                        int threshold, int globalSizeX) {
  int x = cm_group_id(0) * 64;
  int y = cm_group_id(1);
  uint i = y * (uint)width + x;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 64 <= globalSizeX && x + 64 <= width && y + 2 <= height && y >= 1;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = (i & 15) == 0;
  if (!(interior && blocksFit)) {
    for (int column = 0; column < 64; column += 16) {
      deinterlace_edge(column, current, previous, dst, width, height, keptField, threshold, globalSizeX);
    }
    return;
  }
  vector<uchar, 64> value = readUnalignedRow<uchar, 64>(current, i);
  vector<int, 64> valueForDst;
  if ((y & 1) != keptField) {
    matrix<uchar, 2, 64> currentBlock = readUnalignedBlock<uchar, 2, 64>(current, i - width, width * 2u);
    vector<uchar, 64> above = currentBlock.row(0);
    vector<uchar, 64> below = currentBlock.row(1);
    vector<uchar, 64> previousBlock = readUnalignedRow<uchar, 64>(previous, i);
    vector<ushort, 64> moved = cm_abs<ushort>(value - previousBlock) > threshold;
    vector<ushort, 64> active;
    if (moved.any()) {
      active = moved & (isCombed<64>(above, value, below, threshold) != 0);
    } else {
      active = 0;
    }
    vector<ushort, 64> value2 = choose<ushort, 64>(active, (above + below + 1) >> 1, value);
    valueForDst = value2;
  } else {
    valueForDst = value;
  }
  vector<uchar, 64> dstBlock = valueForDst;
  write(dst, i, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void deinterlace_edge(int column, SurfaceIndex current, SurfaceIndex previous, SurfaceIndex dst,
                                    int width, int height, int keptField, int threshold, int globalSizeX) {
  int x = cm_group_id(0) * 64 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = cm_group_id(1);
  vector<ushort, 16> active = (xLanes < globalSizeX) & ((xLanes < width) & (ushort)(y < height));
  if (!active.any()) return;
  uint i = y * (uint)width + x;
  vector<uint, 16> currentOffsets = i + lanes;
  vector<uchar, 16> value = gather<uchar, 16>(current, currentOffsets);
  vector<int, 16> valueForDst;
  if ((y & 1) != keptField && y > 0 && y < (int)(height - 1u)) {
    vector<uchar, 16> above = gather<uchar, 16>(current, i - width + lanes);
    vector<uchar, 16> below = gather<uchar, 16>(current, i + width + lanes);
    vector<ushort, 16> moved = cm_abs<ushort>(value - gather<uchar, 16>(previous, currentOffsets)) > threshold;
    vector<ushort, 16> taken;
    if ((active & moved).any()) {
      taken = moved & (isCombed<16>(above, value, below, threshold) != 0);
    } else {
      taken = 0;
    }
    vector<ushort, 16> value2 = choose<ushort, 16>(taken, (above + below + 1) >> 1, value);
    valueForDst = value2;
  } else {
    valueForDst = value;
  }
  scatterIf<uchar, 16>(active, dst, currentOffsets, valueForDst);
}

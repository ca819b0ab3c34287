// box_filter_rgb_padded: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel box_filter_rgb_padded unit=16,4,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param src2d       view arg=0 pitch=1*arg2
//   param srcRows     view-rows view=src2d
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=1*arg3
//   param dstRows     view-rows view=dst2d
//   param srcPitch    value arg=2
//   param dstPitch    value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void box_filter_rgb_padded_edge(int row, SurfaceIndex src, SurfaceIndex dst, int srcPitch, int dstPitch,
                                              int globalSizeX, int globalSizeY);

// A 3x3 box filter on packed RGB bytes, for a source that the host has padded by one pixel on each side.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void box_filter_rgb_padded(
    SurfaceIndex src [[type("buffer_t")]], SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
    SurfaceIndex dst [[type("buffer_t")]], SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
    int srcPitch, int dstPitch, int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 4 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = (int)(x * 3u + 54) <= srcPitch && y + 6 <= srcRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      box_filter_rgb_padded_edge(row, src, dst, srcPitch, dstPitch, globalSizeX, globalSizeY);
    }
    return;
  }
  matrix<uchar, 6, 64> srcBlock = readTile<uchar, 6, 64>(src2d, x * 3u, y);
  matrix<float, 4, 48> sum = srcBlock.select<4, 1, 48, 1>(0, 0);
  sum += srcBlock.select<4, 1, 48, 1>(0, 3);
  sum += srcBlock.select<4, 1, 48, 1>(0, 6);
  sum += srcBlock.select<4, 1, 48, 1>(1, 0);
  sum += srcBlock.select<4, 1, 48, 1>(1, 3);
  sum += srcBlock.select<4, 1, 48, 1>(1, 6);
  sum += srcBlock.select<4, 1, 48, 1>(2, 0);
  sum += srcBlock.select<4, 1, 48, 1>(2, 3);
  sum += srcBlock.select<4, 1, 48, 1>(2, 6);
  matrix<uchar, 4, 48> dstBlock = matrix<int, 4, 48>(sum * 0.1111f);
  if ((int)(x * 3u + 48) <= dstPitch && y + 4 <= dstRows) {
    write(dst2d, x * 3u, y, dstBlock);
  } else {
    uint partialSum = y * (uint)dstPitch + x * 3u;
    if (((partialSum | dstPitch) & 15) == 0) {
      writeBlock<uchar, 4, 48>(dst, partialSum, dstPitch, dstBlock);
    } else {
      writeUnalignedBlock<uchar, 4, 48>(dst, partialSum, dstPitch, dstBlock);
    }
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void box_filter_rgb_padded_edge(int row, SurfaceIndex src, SurfaceIndex dst, int srcPitch, int dstPitch,
                                              int globalSizeX, int globalSizeY) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> x = cm_group_id(0) * 16 + lanes;
  int y = cm_group_id(1) * 4 + row;
  bool yIsBelow = y < globalSizeY;
  if (!yIsBelow) return;
  vector<ushort, 16> active = (x < globalSizeX) & (ushort)yIsBelow;
  vector<float, 16> sum_x = 0.0f;
  vector<float, 16> sum_y = 0.0f;
  vector<float, 16> sum_z = 0.0f;
  for (int dy = 0; dy < 3; ++dy) {
    for (int dx = 0; dx < 3; ++dx) {
      vector<uint, 16> srcOffsets = (y + dy) * (uint)srcPitch + (x + dx) * 3;
      vector<ushort, 16> srcValue = gather<ushort, 16>(src, srcOffsets);
      vector<uchar, 16> converted = srcValue;
      vector<ushort, 16> bits = srcValue >> 8;
      sum_x += converted;
      sum_y += bits;
      sum_z += gather<uchar, 16>(src, srcOffsets + 2);
    }
  }
  vector<uint, 16> dstOffsets = y * (uint)dstPitch + x * 3;
  scatterIf<short, 16>(active, dst, dstOffsets,
                       vector<short, 16>(vector<uchar, 16>(vector<int, 16>(sum_x * 0.1111f))) |
                       (vector<uchar, 16>(vector<int, 16>(sum_y * 0.1111f)) * 256));
  scatterIf<uchar, 16>(active, dst, dstOffsets + 2, vector<int, 16>(sum_z * 0.1111f));
}

// box_filter_rgb_padded: each thread runs a tile of 16 x 2 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel box_filter_rgb_padded unit=16,2,1 threads=1 slm=0 args=4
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
  int y = cm_group_id(1) * 2;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && y + 2 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit =
      (int)(x * 3u + 54) <= srcPitch && y + 4 <= srcRows && (int)(x * 3u + 48) <= dstPitch && y + 2 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 2; ++row) {
      box_filter_rgb_padded_edge(row, src, dst, srcPitch, dstPitch, globalSizeX, globalSizeY);
    }
    return;
  }
  matrix<uchar, 4, 54> srcBlock;
  read(src2d, x * 3u, y, srcBlock);
  matrix<float, 4, 54> samples = srcBlock;
  matrix<float, 2, 48> sum = samples.select<2, 1, 48, 1>(0, 0);
  sum += samples.select<2, 1, 48, 1>(0, 3);
  sum += samples.select<2, 1, 48, 1>(0, 6);
  sum += samples.select<2, 1, 48, 1>(1, 0);
  sum += samples.select<2, 1, 48, 1>(1, 3);
  sum += samples.select<2, 1, 48, 1>(1, 6);
  sum += samples.select<2, 1, 48, 1>(2, 0);
  sum += samples.select<2, 1, 48, 1>(2, 3);
  sum += samples.select<2, 1, 48, 1>(2, 6);
  matrix<uchar, 2, 48> dstBlock = matrix<int, 2, 48>(sum * 0.1111f);
  write(dst2d, x * 3u, y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void box_filter_rgb_padded_edge(int row, SurfaceIndex src, SurfaceIndex dst, int srcPitch, int dstPitch,
                                              int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int y = cm_group_id(1) * 2 + row;
  if (x >= globalSizeX || y >= globalSizeY) return;
  vector<float, 48> sum = 0.0f;
  for (int dy = 0; dy < 3; ++dy) {
    for (int dx = 0; dx < 3; ++dx) {
      vector<uchar, 48> srcBlock = readUnalignedRow<uchar, 48>(src, (y + dy) * (uint)srcPitch + (x + dx) * 3u);
      sum += srcBlock;
    }
  }
  writeFirst<uchar, 16, 3>(globalSizeX - x, dst, y * (uint)dstPitch + x * 3u, vector<int, 48>(sum * 0.1111f));
}

// soften: each thread runs a tile of 16 x 8 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel soften unit=16,8,1 threads=1 slm=0 args=3
//   assume global-offset=none sizes=small
//   assume arg=0 order=4272 type=4306
//   assume arg=2 order=4272 type=4306
//   param dst         buffer arg=0
//   param dst2d       view arg=0
//   param dstRows     view-rows view=dst2d
//   param dstWidth    image arg=0 field=width
//   param dstHeight   image arg=0 field=height
//   param dstPitch    image arg=0 field=row-pitch
//   param src         buffer arg=2
//   param src2d       view arg=2
//   param srcRows     view-rows view=src2d
//   param srcWidth    image arg=2 field=width
//   param srcHeight   image arg=2 field=height
//   param srcPitch    image arg=2 field=row-pitch
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void soften_edge(int row, SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, SurfaceIndex src,
                               int srcWidth, int srcHeight, int srcPitch, int globalSizeX, int globalSizeY);

// A 3x3 mean, with the arguments of FFmpeg's program_opencl filter.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void soften(
    SurfaceIndex dst [[type("buffer_t")]], SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
    int dstWidth, int dstHeight, int dstPitch, SurfaceIndex src [[type("buffer_t")]],
    SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows, int srcWidth, int srcHeight, int srcPitch,
    int globalSizeX, int globalSizeY) {
  int position_x = cm_group_id(0) * 16;
  int position_y = cm_group_id(1) * 8;
  // No work-item of this thread is idle or meets an edge.
  bool interior = position_x + 16 <= globalSizeX && position_y + 8 <= globalSizeY && position_x >= 1 &&
                  position_x + 17 <= srcWidth && position_y >= 1 && position_y + 9 <= srcHeight &&
                  position_x + 16 <= dstWidth && position_y + 8 <= dstHeight;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = srcRows != 0 && dstRows != 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 8; ++row) {
      soften_edge(row, dst, dstWidth, dstHeight, dstPitch, src, srcWidth, srcHeight, srcPitch, globalSizeX,
                  globalSizeY);
    }
    return;
  }
  matrix<uchar, 10, 18> srcBlock = readTile<uchar, 10, 18>(src2d, position_x - 1, position_y - 1);
  matrix<float, 10, 18> samples = srcBlock * 0.003921569f;
  matrix<float, 8, 16> sum_x = samples.select<8, 1, 16, 1>(0, 0);
  sum_x += samples.select<8, 1, 16, 1>(0, 1);
  sum_x += samples.select<8, 1, 16, 1>(0, 2);
  sum_x += samples.select<8, 1, 16, 1>(1, 0);
  sum_x += samples.select<8, 1, 16, 1>(1, 1);
  sum_x += samples.select<8, 1, 16, 1>(1, 2);
  sum_x += samples.select<8, 1, 16, 1>(2, 0);
  sum_x += samples.select<8, 1, 16, 1>(2, 1);
  sum_x += samples.select<8, 1, 16, 1>(2, 2);
  matrix<uchar, 8, 16> dstBlock = cm_rnde<uchar>(sum_x * 0.11111111f * 255.0f, SAT);
  write(dst2d, position_x, position_y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void soften_edge(int row, SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, SurfaceIndex src,
                               int srcWidth, int srcHeight, int srcPitch, int globalSizeX, int globalSizeY) {
  int position_x = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position_xLanes = position_x + lanes;
  int position_y = cm_group_id(1) * 8 + row;
  if (position_y >= globalSizeY) return;
  vector<float, 16> sum_x = 0.0f;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      int srcOffset = position_y + dy;
      vector<int, 16> srcOffsets = cm_min<int>(cm_max<int>(position_xLanes + dx, 0), srcWidth - 1);
      sum_x += rounded<float, 16>(gather<uchar, 16>(
          src, cm_min<int>(cm_max<int>(srcOffset, 0), srcHeight - 1) * (uint)srcPitch + srcOffsets) * 0.003921569f);
    }
  }
  writeFirst<uchar, 16>(position_y < dstHeight ? cm_min<int>(globalSizeX, dstWidth) - position_x : 0, dst,
                        position_y * (uint)dstPitch + position_x, cm_rnde<uchar>(sum_x * 0.11111111f * 255.0f, SAT));
}

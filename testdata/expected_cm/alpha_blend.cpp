// alpha_blend: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel alpha_blend unit=16,4,1 threads=1 slm=0 args=3
//   assume global-offset=none sizes=small
//   param overlay     buffer arg=0
//   param overlay2d   view arg=0 pitch=4*global0
//   param overlayRows view-rows view=overlay2d
//   param canvas      buffer arg=1
//   param canvas2d    view arg=1 pitch=4*global0
//   param canvasRows  view-rows view=canvas2d
//   param opacity     value arg=2
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void alpha_blend_edge(int row, SurfaceIndex overlay, SurfaceIndex canvas, float opacity, int globalSizeX,
                                    int globalSizeY);

// Lays a picture with straight alpha over an opaque one.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void alpha_blend(
    SurfaceIndex overlay [[type("buffer_t")]], SurfaceIndex overlay2d [[type("image2d_media_block_t")]],
    int overlayRows, SurfaceIndex canvas [[type("buffer_t")]], SurfaceIndex canvas2d [[type("image2d_media_block_t")]],
    int canvasRows, float opacity, int globalSizeX, int globalSizeY) {
  int originX = cm_group_id(0) * 16;
  int originY = cm_group_id(1) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX && originY + 4 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = originY + 4 <= overlayRows && originY + 4 <= canvasRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) alpha_blend_edge(row, overlay, canvas, opacity, globalSizeX, globalSizeY);
    return;
  }
  matrix<uchar, 4, 64> overlayBlock;
  read(overlay2d, originX * 4u, originY, overlayBlock);
  matrix<float, 4, 16> top_x = overlayBlock.select<4, 1, 16, 4>(0, 0);
  matrix<float, 4, 16> top_y = overlayBlock.select<4, 1, 16, 4>(0, 1);
  matrix<float, 4, 16> top_z = overlayBlock.select<4, 1, 16, 4>(0, 2);
  matrix<float, 4, 16> top_w = overlayBlock.select<4, 1, 16, 4>(0, 3);
  matrix<uchar, 4, 64> canvasBlock;
  read(canvas2d, originX * 4u, originY, canvasBlock);
  matrix<float, 4, 16> result_x = canvasBlock.select<4, 1, 16, 4>(0, 0);
  matrix<float, 4, 16> result_y = canvasBlock.select<4, 1, 16, 4>(0, 1);
  matrix<float, 4, 16> result_z = canvasBlock.select<4, 1, 16, 4>(0, 2);
  matrix<float, 4, 16> result_w = canvasBlock.select<4, 1, 16, 4>(0, 3);
  matrix<float, 4, 16> ratio = opacity * top_w / 255.0f;
  result_x += (top_x - result_x) * ratio;
  result_y += (top_y - result_y) * ratio;
  result_z += (top_z - result_z) * ratio;
  matrix<uchar, 4, 64> canvasBlock2;
  canvasBlock2.select<4, 1, 16, 4>(0, 0) = cm_rnde<uchar>(result_x, SAT);
  canvasBlock2.select<4, 1, 16, 4>(0, 1) = cm_rnde<uchar>(result_y, SAT);
  canvasBlock2.select<4, 1, 16, 4>(0, 2) = cm_rnde<uchar>(result_z, SAT);
  canvasBlock2.select<4, 1, 16, 4>(0, 3) = matrix<uchar, 4, 16>(result_w, SAT);
  write(canvas2d, originX * 4u, originY, canvasBlock2);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void alpha_blend_edge(int row, SurfaceIndex overlay, SurfaceIndex canvas, float opacity, int globalSizeX,
                                    int globalSizeY) {
  int unitX = cm_group_id(0);
  int sum = cm_group_id(1) * 4 + row;
  bool condition = sum < globalSizeY;
  if (!condition) return;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> position = unitX * 16 + lanes;
  vector<uint, 16> overlayOffsets = (sum * (uint)globalSizeX + position) * 4;
  vector<uint, 16> overlayValue = gather<uint, 16>(overlay, overlayOffsets);
  vector<float, 16> top_x = vector<uchar, 16>(overlayValue);
  vector<float, 16> top_y = vector<uchar, 16>(overlayValue >> 8);
  vector<float, 16> top_z = vector<uchar, 16>(overlayValue >> 16);
  vector<float, 16> top_w = overlayValue >> 24;
  vector<uint, 16> canvasValue = gather<uint, 16>(canvas, overlayOffsets);
  vector<float, 16> result_x = vector<uchar, 16>(canvasValue);
  vector<float, 16> result_y = vector<uchar, 16>(canvasValue >> 8);
  vector<float, 16> result_z = vector<uchar, 16>(canvasValue >> 16);
  vector<float, 16> result_w = canvasValue >> 24;
  vector<float, 16> ratio = opacity * top_w / 255.0f;
  result_x += (top_x - result_x) * ratio;
  result_y += (top_y - result_y) * ratio;
  result_z += (top_z - result_z) * ratio;
  scatterIf<int, 16>((position < globalSizeX) & (ushort)condition, canvas, overlayOffsets,
                     vector<int, 16>(cm_rnde<uchar>(result_x, SAT)) | (cm_rnde<uchar>(result_y, SAT) * 256) |
                     (vector<int, 16>(cm_rnde<uchar>(result_z, SAT)) << 16) |
                     (vector<int, 16>(vector<uchar, 16>(result_w, SAT)) << 24));
}

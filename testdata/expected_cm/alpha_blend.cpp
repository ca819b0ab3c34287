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

// Lays a picture with straight alpha over an opaque one.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void alpha_blend(
    SurfaceIndex overlay [[type("buffer_t")]], SurfaceIndex overlay2d [[type("image2d_media_block_t")]],
    int overlayRows, SurfaceIndex canvas [[type("buffer_t")]], SurfaceIndex canvas2d [[type("image2d_media_block_t")]],
    int canvasRows, float opacity, int globalSizeX, int globalSizeY) {
  int originX = cm_group_id(0) * 16;
  int originY = cm_group_id(1) * 4;
  matrix<uchar, 4, 64> overlayBlock =
      readWindow<uchar, 4, 64>(overlay, overlay2d, overlayRows, globalSizeX * 4u, originX * 4u, originY);
  matrix<float, 4, 16> top_x = overlayBlock.select<4, 1, 16, 4>(0, 0);
  matrix<float, 4, 16> top_y = overlayBlock.select<4, 1, 16, 4>(0, 1);
  matrix<float, 4, 16> top_z = overlayBlock.select<4, 1, 16, 4>(0, 2);
  matrix<float, 4, 16> top_w = overlayBlock.select<4, 1, 16, 4>(0, 3);
  matrix<uchar, 4, 64> canvasBlock =
      readWindow<uchar, 4, 64>(canvas, canvas2d, canvasRows, globalSizeX * 4u, originX * 4u, originY);
  matrix<uchar, 4, 64> canvasBlock2;
  canvasBlock2.select<4, 1, 16, 4>(0, 3) = canvasBlock.select<4, 1, 16, 4>(0, 3);
  matrix<float, 4, 16> result_x = canvasBlock.select<4, 1, 16, 4>(0, 0);
  matrix<float, 4, 16> result_y = canvasBlock.select<4, 1, 16, 4>(0, 1);
  matrix<float, 4, 16> result_z = canvasBlock.select<4, 1, 16, 4>(0, 2);
  matrix<float, 4, 16> ratio = opacity * top_w / 255.0f;
  result_x += (top_x - result_x) * ratio;
  result_y += (top_y - result_y) * ratio;
  result_z += (top_z - result_z) * ratio;
  canvasBlock2.select<4, 1, 16, 4>(0, 0) = cm_rnde<uchar>(result_x, SAT);
  canvasBlock2.select<4, 1, 16, 4>(0, 1) = cm_rnde<uchar>(result_y, SAT);
  canvasBlock2.select<4, 1, 16, 4>(0, 2) = cm_rnde<uchar>(result_z, SAT);
  writeWindow<uchar, 4, 16, 4>(globalSizeX - originX, globalSizeY - originY, canvas, canvas2d, canvasRows,
                               globalSizeX * 4u, originX * 4u, originY, canvasBlock2);
}

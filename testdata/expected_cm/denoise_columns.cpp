// denoise_columns: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel denoise_columns unit=16,4,1 threads=1 slm=0 args=7
//   assume global-offset=none sizes=small
//   param filtered    buffer arg=0
//   param history     buffer arg=1
//   param dst         buffer arg=2
//   param spatial     buffer arg=3
//   param temporal    buffer arg=4
//   param width       value arg=5
//   param height      value arg=6
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void denoise_columns_edge(int row, SurfaceIndex filtered, SurfaceIndex history, SurfaceIndex dst,
                                        SurfaceIndex spatial, SurfaceIndex temporal, int width, int height,
                                        int globalSizeX, int globalSizeY);

// One work-item per column. Dimension 1 is the plane.
extern "C" _GENX_MAIN_ void denoise_columns(SurfaceIndex filtered [[type("buffer_t")]],
                                            SurfaceIndex history [[type("buffer_t")]],
                                            SurfaceIndex dst [[type("buffer_t")]],
                                            SurfaceIndex spatial [[type("buffer_t")]],
                                            SurfaceIndex temporal [[type("buffer_t")]], int width, int height,
                                            int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int index = cm_group_id(1) * 4;
  int plane_width = (int)(width + 1u) / 2;
  int plane_height = (int)(height + 1u) / 2;
  uint plane_offset = width * (uint)height + (index - 1) * (uint)plane_width * plane_height;
  uint product = plane_width * (uint)plane_height;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 16 <= globalSizeX && index + 4 <= globalSizeY && index >= 1 && x + 16 <= plane_width;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = (plane_offset & 7) == 0 && (plane_width & 7) == 0 && ((product * 2) & 15) == 0 &&
                   (plane_offset & 15) == 0 && (plane_width & 15) == 0 && (product & 15) == 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      denoise_columns_edge(row, filtered, history, dst, spatial, temporal, width, height, globalSizeX, globalSizeY);
    }
    return;
  }
  matrix<ushort, 4, 16> above = readUnalignedBlock<ushort, 4, 16>(filtered, (plane_offset + x) * 2, product * 2);
  matrix<int, 4, 16> aboveForSpatial = above;
  for (int y = 0; y < plane_height; ++y) {
    uint i = plane_offset + y * (uint)plane_width + x;
    matrix<ushort, 4, 16> value = readUnalignedBlock<ushort, 4, 16>(filtered, i * 2, product * 2);
    matrix<int, 4, 16> result = cm_min<int>(
        cm_max<int>(value + gather<short, 64>(spatial, (((aboveForSpatial - value) >> 4) + 4096) * 2 + 16384), 0),
        65280);
    matrix<ushort, 4, 16> neighbour = readUnalignedBlock<ushort, 4, 16>(history, i * 2, product * 2);
    matrix<int, 4, 16> resultForHistory = cm_min<int>(
        cm_max<int>(result + gather<short, 64>(temporal, (((neighbour - result) >> 4) + 4096) * 2 + 16384), 0), 65280);
    writeBlock<short, 4, 16>(history, i * 2, product * 2, resultForHistory);
    writeUnalignedBlock<uchar, 4, 16>(dst, i, product, (resultForHistory + 128) >> 8);
    aboveForSpatial = result;
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void denoise_columns_edge(int row, SurfaceIndex filtered, SurfaceIndex history, SurfaceIndex dst,
                                        SurfaceIndex spatial, SurfaceIndex temporal, int width, int height,
                                        int globalSizeX, int globalSizeY) {
  int x = cm_group_id(0) * 16;
  int index = cm_group_id(1) * 4 + row;
  if (x >= globalSizeX || index >= globalSizeY) return;
  int plane_height;
  int plane_width;
  int plane_offset;
  if (index > 0) {
    plane_width = (int)(width + 1u) / 2;
    plane_height = (int)(height + 1u) / 2;
    plane_offset = width * (uint)height + (index - 1) * (uint)plane_width * plane_height;
  } else {
    plane_offset = 0;
    plane_width = width;
    plane_height = height;
  }
  int plane_table = index > 0 ? 8192 : 0;
  if (x >= plane_width) return;
  vector<ushort, 16> above = readUnalignedRow<ushort, 16>(filtered, (plane_offset + (uint)x) * 2);
  vector<int, 16> aboveForSpatial = above;
  for (int y = 0; y < plane_height; ++y) {
    uint i = plane_offset + y * (uint)plane_width + x;
    vector<ushort, 16> value = readUnalignedRow<ushort, 16>(filtered, i * 2);
    vector<int, 16> result = cm_min<int>(cm_max<int>(
        value + gather<short, 16>(spatial, plane_table * 2 + (((aboveForSpatial - value) >> 4) + 4096) * 2), 0),
                                         65280);
    vector<ushort, 16> neighbour = readUnalignedRow<ushort, 16>(history, i * 2);
    vector<int, 16> resultForHistory = cm_min<int>(cm_max<int>(
        result + gather<short, 16>(temporal, plane_table * 2 + (((neighbour - result) >> 4) + 4096) * 2), 0),
                                                   65280);
    int difference = cm_max<int>(cm_min<int>(globalSizeX, plane_width), 0) - x;
    writeFirst<short, 16>(difference, history, i * 2, resultForHistory);
    writeFirst<uchar, 16>(difference, dst, i, (resultForHistory + 128) >> 8);
    aboveForSpatial = result;
  }
}

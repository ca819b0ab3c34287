// denoise_columns: each thread runs a row of 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel denoise_columns unit=64,1,1 threads=1 slm=0 args=7
//   assume global-offset=none sizes=small
//   param filtered    buffer arg=0
//   param history     buffer arg=1
//   param dst         buffer arg=2
//   param spatial     buffer arg=3
//   param temporal    buffer arg=4
//   param width       value arg=5
//   param height      value arg=6
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// From the source. Sizes, and what was computed from these, do not follow a change.
#define TABLE_SIZE 8192

inline _GENX_ void findPlane(int index, int width, int height, vector_ref<int, 1> plane_offsetOut,
                             vector_ref<int, 1> plane_widthOut, vector_ref<int, 1> plane_heightOut,
                             vector_ref<int, 1> plane_tableOut) {
  int plane_height;
  int plane_width;
  int plane_offset;
  if (index > 0) {
    // One work-item per column. Dimension 1 is the plane.
    plane_width = (int)(width + 1u) / 2;
    plane_height = (int)(height + 1u) / 2;
    plane_offset = width * (uint)height + (index - 1) * (uint)plane_width * plane_height;
  } else {
    plane_offset = 0;
    plane_width = width;
    plane_height = height;
  }
  plane_offsetOut[0] = plane_offset;
  plane_widthOut[0] = plane_width;
  plane_heightOut[0] = plane_height;
  plane_tableOut[0] = index > 0 ? TABLE_SIZE : 0;
}

// One work-item per column. Dimension 1 is the plane.
extern "C" _GENX_MAIN_ void denoise_columns(SurfaceIndex filtered [[type("buffer_t")]],
                                            SurfaceIndex history [[type("buffer_t")]],
                                            SurfaceIndex dst [[type("buffer_t")]],
                                            SurfaceIndex spatial [[type("buffer_t")]],
                                            SurfaceIndex temporal [[type("buffer_t")]], int width, int height,
                                            int globalSizeX) {
  int x = cm_group_id(0) * 64;
  int index = cm_group_id(1);
  vector<int, 1> result;
  vector<int, 1> result2;
  vector<int, 1> result3;
  vector<int, 1> result4;
  findPlane(index, width, height, result, result2, result3, result4);
  int plane_offset = result[0];
  int plane_width = result2[0];
  int plane_height = result3[0];
  int plane_table = result4[0];
  if (x >= plane_width) return;
  vector<ushort, 64> above = readUnalignedRow<ushort, 64>(filtered, (plane_offset + (uint)x) * 2);
  vector<int, 64> aboveForSpatial = above;
  for (int y = 0; y < plane_height; ++y) {
    uint i = plane_offset + y * (uint)plane_width + x;
    vector<ushort, 64> value = readUnalignedRow<ushort, 64>(filtered, i * 2);
    vector<int, 64> resultForTemporal = cm_min<int>(cm_max<int>(
        value + gather<short, 64>(spatial, plane_table * 2 + (((aboveForSpatial - value) >> 4) + 4096) * 2), 0),
                                                    65280);
    vector<ushort, 64> neighbour = readUnalignedRow<ushort, 64>(history, i * 2);
    vector<int, 64> resultForHistory = cm_min<int>(cm_max<int>(
        resultForTemporal +
        gather<short, 64>(temporal, plane_table * 2 + (((neighbour - resultForTemporal) >> 4) + 4096) * 2),
        0),
                                                   65280);
    int difference = cm_max<int>(cm_min<int>(globalSizeX, plane_width), 0) - x;
    writeFirst<short, 64>(difference, history, i * 2, resultForHistory);
    writeFirst<uchar, 64>(difference, dst, i, (resultForHistory + 128) >> 8);
    aboveForSpatial = resultForTemporal;
  }
}

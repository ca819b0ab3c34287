// denoise_columns: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel denoise_columns unit=16,1,1 threads=1 slm=0 args=7
//   assume global-offset=none sizes=small
//   param filtered    buffer arg=0
//   param history     buffer arg=1
//   param dst         buffer arg=2
//   param spatial     buffer arg=3
//   param temporal    buffer arg=4
//   param width       value arg=5
//   param height      value arg=6
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void denoise_columnsEdge(SurfaceIndex filtered, SurfaceIndex history, SurfaceIndex dst,
                                       SurfaceIndex spatial, SurfaceIndex temporal, int width, int height,
                                       int globalSizeX, int firstUnitX, int firstUnitY);

// One work-item per column. Dimension 1 is the plane.
extern "C" _GENX_MAIN_ void denoise_columns(SurfaceIndex filtered [[type("buffer_t")]],
                                            SurfaceIndex history [[type("buffer_t")]],
                                            SurfaceIndex dst [[type("buffer_t")]],
                                            SurfaceIndex spatial [[type("buffer_t")]],
                                            SurfaceIndex temporal [[type("buffer_t")]], int width, int height,
                                            int globalSizeX, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int x = unitX * 16;
  bool interior = x + 16 <= globalSizeX;
  if (!interior) {
    denoise_columnsEdge(filtered, history, dst, spatial, temporal, width, height, globalSizeX, firstUnitX, firstUnitY);
    return;
  }
  vector<int, 16> lanes(kLanes);
  vector<int, 16> x2 = x + lanes;
  int index = firstUnitY + cm_group_id(1);
  bool holds = index > 0;
  int plane_2;
  int plane_1;
  int plane_0;
  if (holds) {
    plane_1 = (width + 1) / 2;
    plane_2 = (height + 1) / 2;
    plane_0 = width * height + (index - 1) * plane_1 * plane_2;
  } else {
    plane_0 = 0;
    plane_1 = width;
    plane_2 = height;
  }
  int plane_3 = holds ? 8192 : 0;
  vector<ushort, 16> mask = x2 < plane_1;
  if (mask.any()) {
    vector<ushort, 16> above = gather<ushort, 16>(filtered, (plane_0 + x) * 2 + lanes * 2);
    vector<int, 16> above2 = above;
    for (int y = 0; y < plane_2; ++y) {
      int i = plane_0 + y * plane_1 + x;
      vector<int, 16> offsets = i * 2 + lanes * 2;
      vector<ushort, 16> value = gather<ushort, 16>(filtered, offsets);
      vector<int, 16> result = cm_min<int>(
          cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((above2 - value) >> 4) + 4096) * 2), 0),
          65280);
      vector<ushort, 16> neighbour = gather<ushort, 16>(history, offsets);
      vector<int, 16> result2 = cm_min<int>(
          cm_max<int>(result + gather<short, 16>(temporal, plane_3 * 2 + (((neighbour - result) >> 4) + 4096) * 2), 0),
          65280);
      scatterIf<short, 16>(mask, history, offsets, result2);
      scatterIf<uchar, 16>(mask, dst, i + lanes, vector<uint, 16>(result2 + 128) >> 8);
      above2 = result;
    }
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void denoise_columnsEdge(SurfaceIndex filtered, SurfaceIndex history, SurfaceIndex dst,
                                       SurfaceIndex spatial, SurfaceIndex temporal, int width, int height,
                                       int globalSizeX, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int x = unitX * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> x2 = x + lanes;
  vector<ushort, 16> mask = x2 < globalSizeX;
  if (mask.any()) {
    int index = firstUnitY + cm_group_id(1);
    bool holds = index > 0;
    int plane_2;
    int plane_1;
    int plane_0;
    if (holds) {
      plane_1 = (width + 1) / 2;
      plane_2 = (height + 1) / 2;
      plane_0 = width * height + (index - 1) * plane_1 * plane_2;
    } else {
      plane_0 = 0;
      plane_1 = width;
      plane_2 = height;
    }
    int plane_3 = holds ? 8192 : 0;
    vector<ushort, 16> mask2 = mask & (x2 < plane_1);
    if (mask2.any()) {
      vector<ushort, 16> above = gather<ushort, 16>(filtered, (plane_0 + x) * 2 + lanes * 2);
      vector<int, 16> above2 = above;
      for (int y = 0; y < plane_2; ++y) {
        int i = plane_0 + y * plane_1 + x;
        vector<int, 16> offsets = i * 2 + lanes * 2;
        vector<ushort, 16> value = gather<ushort, 16>(filtered, offsets);
        vector<int, 16> result = cm_min<int>(
            cm_max<int>(value + gather<short, 16>(spatial, plane_3 * 2 + (((above2 - value) >> 4) + 4096) * 2), 0),
            65280);
        vector<ushort, 16> neighbour = gather<ushort, 16>(history, offsets);
        vector<int, 16> result2 = cm_min<int>(
            cm_max<int>(result + gather<short, 16>(temporal, plane_3 * 2 + (((neighbour - result) >> 4) + 4096) * 2),
                        0),
            65280);
        scatterIf<short, 16>(mask2, history, offsets, result2);
        scatterIf<uchar, 16>(mask2, dst, i + lanes, vector<uint, 16>(result2 + 128) >> 8);
        above2 = result;
      }
    }
  }
}

// Reads an element at each byte offset. Reading outside a buffer is harmless, so no mask is needed.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets) {
  vector<T, N> values;
  read_scaled(buffer, 0, offsets, values);
  return values;
}

// Writes an element at each byte offset whose lane is active.
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values) {
  SIMD_IF_BEGIN(active != 0) {
    write_scaled(buffer, 0, offsets, values);
  }
  SIMD_IF_END;
}

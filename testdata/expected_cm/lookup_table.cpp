// lookup_table: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel lookup_table unit=16,1,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   param pixels      buffer arg=0
//   param curve       buffer arg=1
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void lookup_table_edge(SurfaceIndex pixels, SurfaceIndex curve, int globalSizeX, int firstUnitX);

// Applies a tone curve.
extern "C" _GENX_MAIN_ void lookup_table(SurfaceIndex pixels [[type("buffer_t")]],
                                         SurfaceIndex curve [[type("buffer_t")]], int globalSizeX, int firstUnitX) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX;
  if (!interior) {
    lookup_table_edge(pixels, curve, globalSizeX, firstUnitX);
    return;
  }
  vector<uchar, 16> pixelsBlock;
  read(pixels, originX, pixelsBlock);
  vector<uchar, 16> curveValue = gather<uchar, 16>(curve, pixelsBlock);
  write(pixels, originX, curveValue);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void lookup_table_edge(SurfaceIndex pixels, SurfaceIndex curve, int globalSizeX, int firstUnitX) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> t = (firstUnitX + cm_group_id(0)) * 16 + lanes;
  scatterIf<uchar, 16>(t < globalSizeX, pixels, t, gather<uchar, 16>(curve, gather<uchar, 16>(pixels, t)));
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

// bounding_box: each thread runs a tile of 32 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel bounding_box unit=32,4,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param pixels      buffer arg=0
//   param pixels2d    view arg=0 pitch=1*arg1
//   param pixelsRows  view-rows view=pixels2d
//   param width       value arg=1
//   param threshold   value arg=2 bytes=1
//   param box         buffer arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// Defined at the end of the file.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> atomicUpdate(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                        vector<T, N> values);

inline _GENX_ void bounding_box_edge(int column, int row, SurfaceIndex pixels, int width, uchar threshold,
                                     SurfaceIndex box, int globalSizeX, int globalSizeY, int firstUnitX,
                                     int firstUnitY);

// Finds the extent and the number of the pixels above a threshold. `box` holds left, top, right, bottom and count.
extern "C" _GENX_MAIN_ void bounding_box(SurfaceIndex pixels [[type("buffer_t")]],
                                         SurfaceIndex pixels2d [[type("image2d_media_block_t")]], int pixelsRows,
                                         int width, uchar threshold, SurfaceIndex box [[type("buffer_t")]],
                                         int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 32;
  int y = (firstUnitY + cm_group_id(1)) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = x + 32 <= globalSizeX && y + 4 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = x + 32 <= width && y + 4 <= pixelsRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      for (int column = 0; column < 32; column += 16) {
        bounding_box_edge(column, row, pixels, width, threshold, box, globalSizeX, globalSizeY, firstUnitX, firstUnitY);
      }
    }
    return;
  }
  vector<int, 32> lanes(kLanes);
  vector<int, 32> xLanes = x + lanes;
  vector<int, 4> rows(kLanes);
  vector<int, 4> yLanes = y + rows;
  matrix<uchar, 4, 32> pixelsBlock;
  read(pixels2d, x, y, pixelsBlock);
  matrix<ushort, 4, 32> mask = pixelsBlock > threshold;
  if (mask.any()) {
    matrix<int, 4, 32> t;
    t.merge(xLanes.replicate<4>(), 0x7fffffff, mask);
    atomicUpdate<ATOMIC_MINSINT, int, 1>(1, box, 0, cm_reduced_min<int>(t));
    matrix<int, 4, 32> t2;
    t2.merge(yLanes.replicate<4, 1, 32, 0>(0), 0x7fffffff, mask);
    atomicUpdate<ATOMIC_MINSINT, int, 1>(1, box, 4, cm_reduced_min<int>(t2));
    matrix<int, 4, 32> t3;
    t3.merge(xLanes.replicate<4>(), 0x80000000u, mask);
    atomicUpdate<ATOMIC_MAXSINT, int, 1>(1, box, 8, cm_reduced_max<int>(t3));
    matrix<int, 4, 32> t4;
    t4.merge(yLanes.replicate<4, 1, 32, 0>(0), 0x80000000u, mask);
    atomicUpdate<ATOMIC_MAXSINT, int, 1>(1, box, 12, cm_reduced_max<int>(t4));
    matrix<int, 4, 32> t5;
    t5.merge(1, 0, mask);
    atomicUpdate<ATOMIC_ADD, uint, 1>(1, box, 16, cm_sum<int>(t5));
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void bounding_box_edge(int column, int row, SurfaceIndex pixels, int width, uchar threshold,
                                     SurfaceIndex box, int globalSizeX, int globalSizeY, int firstUnitX,
                                     int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 32 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = (firstUnitY + cm_group_id(1)) * 4 + row;
  vector<ushort, 16> mask = (xLanes < globalSizeX) & (ushort)(y < globalSizeY);
  if (mask.any()) {
    vector<ushort, 16> mask2 = mask & (gather<uchar, 16>(pixels, y * width + x + lanes) > threshold);
    if (mask2.any()) {
      vector<int, 16> t;
      t.merge(xLanes, 0x7fffffff, mask2);
      atomicUpdate<ATOMIC_MINSINT, int, 1>(1, box, 0, cm_reduced_min<int>(t));
      vector<int, 16> t2;
      t2.merge(y, 0x7fffffff, mask2);
      atomicUpdate<ATOMIC_MINSINT, int, 1>(1, box, 4, cm_reduced_min<int>(t2));
      xLanes.merge(0x80000000u, mask2 == 0);
      atomicUpdate<ATOMIC_MAXSINT, int, 1>(1, box, 8, cm_reduced_max<int>(xLanes));
      vector<int, 16> t3;
      t3.merge(y, 0x80000000u, mask2);
      atomicUpdate<ATOMIC_MAXSINT, int, 1>(1, box, 12, cm_reduced_max<int>(t3));
      vector<int, 16> t4;
      t4.merge(1, 0, mask2);
      atomicUpdate<ATOMIC_ADD, uint, 1>(1, box, 16, cm_sum<int>(t4));
    }
  }
}

// Fills the last message of N lanes with copies of the last lane.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes) {
  vector<T, Padded> padded = lanes[N - 1];
  padded.template select<N, 1>(0) = lanes;
  return padded;
}

// Reads an element at each byte offset. Reading outside a buffer is harmless, so no mask is needed.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets) {
  vector<T, N> values;
  read_scaled(buffer, 0, offsets, values);
  return values;
}

// Updates the dword at each active lane's byte offset, and gives its old value.
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> atomicUpdate(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                        vector<T, N> values) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets / 4);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
  vector<T, kPadded> old = 0;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    write_atomic<Op, T, kLanes>(mask.template select<kLanes, 1>(i), buffer, at.template select<kLanes, 1>(i),
                                data.template select<kLanes, 1>(i), old.template select<kLanes, 1>(i));
  }
  return old.template select<N, 1>(0);
}

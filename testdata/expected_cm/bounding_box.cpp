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

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const int kLanes2[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                         16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
const int kRows[4] = {0, 1, 2, 3};

// Defined at the end of the file.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <CmAtomicOpType Op, typename T, int N>
inline _GENX_ vector<T, N> atomicUpdate(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                        vector<T, N> values);

inline _GENX_ void bounding_boxEdge(int column, int row, SurfaceIndex pixels, int width, uchar threshold,
                                    SurfaceIndex box, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY);

// Finds the extent and the number of the pixels above a threshold. `box` holds left, top, right, bottom and count.
extern "C" _GENX_MAIN_ void bounding_box(SurfaceIndex pixels [[type("buffer_t")]],
                                         SurfaceIndex pixels2d [[type("image2d_media_block_t")]], int pixelsRows,
                                         int width, uchar threshold, SurfaceIndex box [[type("buffer_t")]],
                                         int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int x = unitX * 32;
  int unitY = firstUnitY + cm_group_id(1);
  int y = unitY * 4;
  bool interior = x + 32 <= globalSizeX && y + 4 <= globalSizeY;
  bool blocksFit = x + 32 <= width && y + 4 <= pixelsRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      for (int column = 0; column < 32; column += 16) {
        bounding_boxEdge(column, row, pixels, width, threshold, box, globalSizeX, globalSizeY, firstUnitX, firstUnitY);
      }
    }
    return;
  }
  vector<int, 32> lanes(kLanes2);
  vector<int, 32> x2 = x + lanes;
  vector<int, 4> rows(kRows);
  vector<int, 4> y2 = y + rows;
  matrix<uchar, 4, 32> pixelsBlock;
  read(pixels2d, x, y, pixelsBlock);
  matrix<ushort, 4, 32> mask = pixelsBlock > threshold;
  if (mask.any()) {
    atomicUpdate<ATOMIC_MINSINT, int, 128>(mask, box, 0, x2.replicate<4>());
    atomicUpdate<ATOMIC_MINSINT, int, 128>(mask, box, 4, y2.replicate<4, 1, 32, 0>(0));
    atomicUpdate<ATOMIC_MAXSINT, int, 128>(mask, box, 8, x2.replicate<4>());
    atomicUpdate<ATOMIC_MAXSINT, int, 128>(mask, box, 12, y2.replicate<4, 1, 32, 0>(0));
    matrix<int, 4, 32> t;
    t.merge(1, 0, mask);
    int t2 = cm_sum<int>(t);
    atomicUpdate<ATOMIC_ADD, uint, 1>(1, box, 16, t2);
  }
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void bounding_boxEdge(int column, int row, SurfaceIndex pixels, int width, uchar threshold,
                                    SurfaceIndex box, int globalSizeX, int globalSizeY, int firstUnitX,
                                    int firstUnitY) {
  int unitX = firstUnitX + cm_group_id(0);
  int x = unitX * 32 + (column & 16);
  vector<int, 16> lanes(kLanes);
  vector<int, 16> x2 = x + lanes;
  int unitY = firstUnitY + cm_group_id(1);
  int y = unitY * 4 + (row & 3);
  vector<ushort, 16> mask = (x2 < globalSizeX) & (ushort)(y < globalSizeY);
  if (mask.any()) {
    vector<ushort, 16> mask2 = mask & (gather<uchar, 16>(pixels, y * width + x + lanes) > threshold);
    if (mask2.any()) {
      atomicUpdate<ATOMIC_MINSINT, int, 16>(mask2, box, 0, x2);
      atomicUpdate<ATOMIC_MINSINT, int, 16>(mask2, box, 4, y);
      atomicUpdate<ATOMIC_MAXSINT, int, 16>(mask2, box, 8, x2);
      atomicUpdate<ATOMIC_MAXSINT, int, 16>(mask2, box, 12, y);
      vector<int, 16> t;
      t.merge(1, 0, mask2);
      int t2 = cm_sum<int>(t);
      atomicUpdate<ATOMIC_ADD, uint, 1>(1, box, 16, t2);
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

// heat_3d: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel heat_3d unit=16,4,1 threads=1 slm=0 args=5
//   assume global-offset=none sizes=small
//   param before      buffer arg=0
//   param before2d    view arg=0 pitch=4*arg2
//   param beforeRows  view-rows view=before2d
//   param after       buffer arg=1
//   param after2d     view arg=1 pitch=4*arg2
//   param afterRows   view-rows view=after2d
//   param nx          value arg=2
//   param ny          value arg=3
//   param rate        value arg=4
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
//   param firstUnitZ  unit-base dim=2
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readBlock(SurfaceIndex buffer, int offset, int pitch);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void heat_3dEdge(int column, int row, SurfaceIndex before, SurfaceIndex after, int nx, int ny, float rate,
                               int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY, int firstUnitZ);

// One explicit step of heat diffusion. The host launches over the inner cells with a global offset of one.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void heat_3d(
    SurfaceIndex before [[type("buffer_t")]], SurfaceIndex before2d [[type("image2d_media_block_t")]], int beforeRows,
    SurfaceIndex after [[type("buffer_t")]], SurfaceIndex after2d [[type("image2d_media_block_t")]], int afterRows,
    int nx, int ny, float rate, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY, int firstUnitZ) {
  int unitX = firstUnitX + cm_group_id(0);
  int unitY = firstUnitY + cm_group_id(1);
  bool interior = unitX * 16 + 16 <= globalSizeX && unitY * 4 + 4 <= globalSizeY;
  int unitZ = firstUnitZ + cm_group_id(2);
  int t = unitZ * ny + unitY * 4;
  int t2 = t + ny * -1;
  int t3 = t + ny;
  bool blocksFit = unitX * 16 * 4 + 64 <= nx * 4 && t2 + 4 <= beforeRows && t3 + 4 <= beforeRows && t + 4 <= afterRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      heat_3dEdge(0, row, before, after, nx, ny, rate, globalSizeX, globalSizeY, firstUnitX, firstUnitY, firstUnitZ);
    }
    return;
  }
  matrix<float, 6, 18> beforeBlock = readBlock<float, 6, 18>(before, (t * nx + unitX * 16 - 1) * 4 - nx * 4, nx * 4);
  matrix<float, 4, 16> beforeBlock2;
  read(before2d, unitX * 16 * 4, t2, beforeBlock2);
  matrix<float, 4, 16> beforeBlock3;
  read(before2d, unitX * 16 * 4, t3, beforeBlock3);
  matrix<float, 4, 16> neighbours = beforeBlock.select<4, 1, 16, 1>(1, 0) + beforeBlock.select<4, 1, 16, 1>(1, 2) +
                                    beforeBlock.select<4, 1, 16, 1>(0, 1) + beforeBlock.select<4, 1, 16, 1>(2, 1) +
                                    beforeBlock2 + beforeBlock3;
  matrix<float, 4, 16> afterBlock =
      beforeBlock.select<4, 1, 16, 1>(1, 1) + rate * (neighbours + beforeBlock.select<4, 1, 16, 1>(1, 1) * -6.0f);
  write(after2d, unitX * 16 * 4, t, afterBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void heat_3dEdge(int column, int row, SurfaceIndex before, SurfaceIndex after, int nx, int ny, float rate,
                               int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY, int firstUnitZ) {
  int unitX = firstUnitX + cm_group_id(0);
  int unitY = firstUnitY + cm_group_id(1);
  int t = unitY * 4 + (row & 3);
  vector<int, 16> lanes(kLanes);
  vector<ushort, 16> mask = (unitX * 16 + lanes < globalSizeX) & (ushort)(t < globalSizeY);
  if (mask.any()) {
    int unitZ = firstUnitZ + cm_group_id(2);
    int t2 = (unitZ * ny + t) * nx + unitX * 16;
    vector<float, 16> t3 =
        gather<float, 16>(before, (t2 - 1) * 4 + lanes * 4) + gather<float, 16>(before, (t2 + 1) * 4 + lanes * 4);
    int t4 = t2 - nx;
    vector<float, 16> t5 =
        t3 + gather<float, 16>(before, t4 * 4 + lanes * 4) + gather<float, 16>(before, (t2 + nx) * 4 + lanes * 4);
    int t6 = nx * ny;
    int t7 = t2 - t6;
    vector<float, 16> neighbours =
        t5 + gather<float, 16>(before, t7 * 4 + lanes * 4) + gather<float, 16>(before, (t2 + t6) * 4 + lanes * 4);
    vector<int, 16> offsets = t2 * 4 + lanes * 4;
    vector<float, 16> beforeValue = gather<float, 16>(before, offsets);
    scatterIf<float, 16>(mask, after, offsets, beforeValue + rate * (neighbours + beforeValue * -6.0f));
  }
}

// Reads N elements at an offset that is a multiple of 4.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset) {
  constexpr int kBytes = N * sizeof(T);
  constexpr int kMessage = kBytes <= 16 ? 16 : kBytes <= 32 ? 32 : kBytes <= 64 ? 64 : 128;
  constexpr int kPadded = (kBytes + kMessage - 1) / kMessage * kMessage;
  vector<uchar, kPadded> bytes;
#pragma unroll
  for (int i = 0; i < kPadded; i += kMessage)
    read(DWALIGNED(buffer), offset + i, bytes.template select<kMessage, 1>(i));
  return bytes.template format<T>().template select<N, 1>(0);
}

// Reads R rows of C elements. The offset and the pitch are multiples of 4.
template <typename T, int R, int C>
inline _GENX_ matrix<T, R, C> readBlock(SurfaceIndex buffer, int offset, int pitch) {
  matrix<T, R, C> block;
#pragma unroll
  for (int r = 0; r < R; ++r) block.row(r) = readRow<T, C>(buffer, offset + r * pitch);
  return block;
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

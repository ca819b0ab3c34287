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

inline _GENX_ void heat_3d_edge(int row, SurfaceIndex before, SurfaceIndex after, int nx, int ny, float rate,
                                int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY, int firstUnitZ);

// One explicit step of heat diffusion. The host launches over the inner cells with a global offset of one.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void heat_3d(
    SurfaceIndex before [[type("buffer_t")]], SurfaceIndex before2d [[type("image2d_media_block_t")]], int beforeRows,
    SurfaceIndex after [[type("buffer_t")]], SurfaceIndex after2d [[type("image2d_media_block_t")]], int afterRows,
    int nx, int ny, float rate, int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY, int firstUnitZ) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  int originY = (firstUnitY + cm_group_id(1)) * 4;
  int unitZ = firstUnitZ + cm_group_id(2);
  int originZ = unitZ * ny;
  int t = originZ + originY;
  int t2 = t - ny;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX && originY + 4 <= globalSizeY;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = originX + 16 <= nx && t + 3 <= beforeRows && t2 + 4 <= beforeRows &&
                   ny + originZ + originY + 4 <= beforeRows && t + 4 <= afterRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      heat_3d_edge(row, before, after, nx, ny, rate, globalSizeX, globalSizeY, firstUnitX, firstUnitY, firstUnitZ);
    }
    return;
  }
  matrix<float, 5, 18> beforeBlock = readBlock<float, 5, 18>(before, (t * nx + originX - 1) * 4, nx * 4);
  matrix<float, 4, 16> beforeBlock2;
  read(before2d, originX * 4, t - 1, beforeBlock2);
  matrix<float, 4, 16> beforeBlock3;
  read(before2d, originX * 4, t2, beforeBlock3);
  matrix<float, 4, 16> beforeBlock4;
  read(before2d, originX * 4, ny + t, beforeBlock4);
  matrix<float, 4, 16> neighbours = beforeBlock.select<4, 1, 16, 1>(0, 0) + beforeBlock.select<4, 1, 16, 1>(0, 2) +
                                    beforeBlock2 + beforeBlock.select<4, 1, 16, 1>(1, 1) + beforeBlock3 + beforeBlock4;
  matrix<float, 4, 16> afterBlock =
      beforeBlock.select<4, 1, 16, 1>(0, 1) + rate * (neighbours + beforeBlock.select<4, 1, 16, 1>(0, 1) * -6.0f);
  write(after2d, originX * 4, t, afterBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void heat_3d_edge(int row, SurfaceIndex before, SurfaceIndex after, int nx, int ny, float rate,
                                int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY, int firstUnitZ) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  int t = (firstUnitY + cm_group_id(1)) * 4 + row;
  vector<int, 16> lanes(kLanes);
  vector<ushort, 16> mask = (originX + lanes < globalSizeX) & (ushort)(t < globalSizeY);
  if (mask.any()) {
    int unitZ = firstUnitZ + cm_group_id(2);
    int t2 = (unitZ * ny + t) * nx + originX;
    vector<float, 16> t3 =
        gather<float, 16>(before, (t2 - 1) * 4 + lanes * 4) + gather<float, 16>(before, (t2 + 1) * 4 + lanes * 4);
    int offset = t2 - nx;
    vector<float, 16> t4 =
        t3 + gather<float, 16>(before, offset * 4 + lanes * 4) + gather<float, 16>(before, (t2 + nx) * 4 + lanes * 4);
    int t5 = nx * ny;
    int offset2 = t2 - t5;
    vector<float, 16> neighbours =
        t4 + gather<float, 16>(before, offset2 * 4 + lanes * 4) + gather<float, 16>(before, (t2 + t5) * 4 + lanes * 4);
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

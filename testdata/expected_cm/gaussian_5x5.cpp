// gaussian_5x5: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel gaussian_5x5 unit=16,4,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param src         buffer arg=0
//   param dst         buffer arg=1
//   param dst2d       view arg=1 pitch=4*arg2
//   param dstRows     view-rows view=dst2d
//   param width       value arg=2
//   param height      value arg=3
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const float kWeights[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readBlock(SurfaceIndex buffer, int offset, int pitch);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void gaussian_5x5_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int height,
                                     int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY);

// A Gaussian blur that treats everything beyond the plane as zero.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void gaussian_5x5(
    SurfaceIndex src [[type("buffer_t")]], SurfaceIndex dst [[type("buffer_t")]],
    SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows, int width, int height, int globalSizeX,
    int globalSizeY, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  int y = (firstUnitY + cm_group_id(1)) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior =
      x + 16 <= globalSizeX && y + 4 <= globalSizeY && x + 18 <= width && y + 6 <= height && x >= 2 && y >= 2;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = y + 4 <= dstRows;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      gaussian_5x5_edge(row, src, dst, width, height, globalSizeX, globalSizeY, firstUnitX, firstUnitY);
    }
    return;
  }
  int row = y - 2;
  int column = x - 2;
  matrix<float, 8, 20> srcBlock = readBlock<float, 8, 20>(src, (row * width + column) * 4, width * 4);
  matrix<float, 4, 16> sum = srcBlock.select<4, 1, 16, 1>(0, 0) * 0.00390625f + 0.0f;
  sum += srcBlock.select<4, 1, 16, 1>(0, 1) * 0.015625f;
  sum += srcBlock.select<4, 1, 16, 1>(0, 2) * 0.0234375f;
  sum += srcBlock.select<4, 1, 16, 1>(0, 3) * 0.015625f;
  sum += srcBlock.select<4, 1, 16, 1>(0, 4) * 0.00390625f;
  sum += srcBlock.select<4, 1, 16, 1>(1, 0) * 0.015625f;
  sum += srcBlock.select<4, 1, 16, 1>(1, 1) * 0.0625f;
  sum += srcBlock.select<4, 1, 16, 1>(1, 2) * 0.09375f;
  sum += srcBlock.select<4, 1, 16, 1>(1, 3) * 0.0625f;
  sum += srcBlock.select<4, 1, 16, 1>(1, 4) * 0.015625f;
  sum += srcBlock.select<4, 1, 16, 1>(2, 0) * 0.0234375f;
  sum += srcBlock.select<4, 1, 16, 1>(2, 1) * 0.09375f;
  sum += srcBlock.select<4, 1, 16, 1>(2, 2) * 0.140625f;
  sum += srcBlock.select<4, 1, 16, 1>(2, 3) * 0.09375f;
  sum += srcBlock.select<4, 1, 16, 1>(2, 4) * 0.0234375f;
  sum += srcBlock.select<4, 1, 16, 1>(3, 0) * 0.015625f;
  sum += srcBlock.select<4, 1, 16, 1>(3, 1) * 0.0625f;
  sum += srcBlock.select<4, 1, 16, 1>(3, 2) * 0.09375f;
  sum += srcBlock.select<4, 1, 16, 1>(3, 3) * 0.0625f;
  sum += srcBlock.select<4, 1, 16, 1>(3, 4) * 0.015625f;
  sum += srcBlock.select<4, 1, 16, 1>(4, 0) * 0.00390625f;
  sum += srcBlock.select<4, 1, 16, 1>(4, 1) * 0.015625f;
  sum += srcBlock.select<4, 1, 16, 1>(4, 2) * 0.0234375f;
  sum += srcBlock.select<4, 1, 16, 1>(4, 3) * 0.015625f;
  sum += srcBlock.select<4, 1, 16, 1>(4, 4) * 0.00390625f;
  write(dst2d, x * 4, y, sum);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void gaussian_5x5_edge(int row, SurfaceIndex src, SurfaceIndex dst, int width, int height,
                                     int globalSizeX, int globalSizeY, int firstUnitX, int firstUnitY) {
  vector<float, 5> weights(kWeights);
  int x = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = (firstUnitY + cm_group_id(1)) * 4 + row;
  vector<ushort, 16> mask =
      (xLanes < globalSizeX) & (ushort)(y < globalSizeY) & (xLanes < width) & (ushort)(y < height);
  if (mask.any()) {
    vector<float, 16> sum = 0.0f;
    for (int dy = -2; dy <= 2; ++dy) {
      for (int dx = -2; dx <= 2; ++dx) {
        vector<int, 16> columnLanes = xLanes + dx;
        int row2 = y + dy;
        vector<ushort, 16> mask2 =
            (columnLanes >= 0) & (columnLanes < width) & (ushort)(row2 >= 0) & (ushort)(row2 < height);
        if ((mask & mask2).any()) {
          float weightsValue = weights[dy + 2];
          int column = x + dx;
          vector<float, 16> sum2 =
              sum + weightsValue * weights[dx + 2] * gather<float, 16>(src, (row2 * width + column) * 4 + lanes * 4);
          sum.merge(sum2, mask2);
        }
      }
    }
    scatterIf<float, 16>(mask, dst, (y * width + x) * 4 + lanes * 4, sum);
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

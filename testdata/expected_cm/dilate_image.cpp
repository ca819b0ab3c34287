// dilate_image: each thread runs a tile of 16 x 4 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel dilate_image unit=16,4,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   assume arg=0 order=4277 type=4314
//   assume arg=1 order=4277 type=4314
//   param src         buffer arg=0
//   param src2d       view arg=0
//   param srcRows     view-rows view=src2d
//   param srcWidth    image arg=0 field=width
//   param srcHeight   image arg=0 field=height
//   param srcPitch    image arg=0 field=row-pitch
//   param dst         buffer arg=1
//   param dst2d       view arg=1
//   param dstRows     view-rows view=dst2d
//   param dstWidth    image arg=1 field=width
//   param dstHeight   image arg=1 field=height
//   param dstPitch    image arg=1 field=row-pitch
//   param globalSizeX global-size dim=0
//   param globalSizeY global-size dim=1
//   param firstUnitX  unit-base dim=0
//   param firstUnitY  unit-base dim=1
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readTile(SurfaceIndex surface, int x, int y);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void dilate_image_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                     SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, int globalSizeX,
                                     int globalSizeY, int firstUnitX, int firstUnitY);

// Each channel becomes the brightest of the pixel and its four neighbours.
extern "C" _GENX_MAIN_ void dilate_image(SurfaceIndex src [[type("buffer_t")]],
                                         SurfaceIndex src2d [[type("image2d_media_block_t")]], int srcRows,
                                         int srcWidth, int srcHeight, int srcPitch,
                                         SurfaceIndex dst [[type("buffer_t")]],
                                         SurfaceIndex dst2d [[type("image2d_media_block_t")]], int dstRows,
                                         int dstWidth, int dstHeight, int dstPitch, int globalSizeX, int globalSizeY,
                                         int firstUnitX, int firstUnitY) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  int y = (firstUnitY + cm_group_id(1)) * 4;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX && y + 4 <= globalSizeY && originX + 17 <= srcWidth &&
                  y + 5 <= srcHeight && originX >= 1 && y >= 1 && originX + 16 <= dstWidth && y + 4 <= dstHeight;
  // The blocks are aligned, or lie inside their 2-D surfaces.
  bool blocksFit = srcRows != 0 && dstRows != 0;
  if (!(interior && blocksFit)) {
    for (int row = 0; row < 4; ++row) {
      dilate_image_edge(row, src, srcWidth, srcHeight, srcPitch, dst, dstWidth, dstHeight, dstPitch, globalSizeX,
                        globalSizeY, firstUnitX, firstUnitY);
    }
    return;
  }
  matrix<uint, 6, 18> srcBlock = readTile<uint, 6, 18>(src2d, originX * 4 - 4, y - 1);
  matrix<int, 4, 16> brightest_x = srcBlock.select<4, 1, 16, 1>(1, 1) & 255;
  matrix<int, 4, 16> brightest_y = (srcBlock.select<4, 1, 16, 1>(1, 1) >> 8) & 255;
  matrix<int, 4, 16> brightest_z = (srcBlock.select<4, 1, 16, 1>(1, 1) >> 16) & 255;
  matrix<int, 4, 16> brightest_w = srcBlock.select<4, 1, 16, 1>(1, 1) >> 24;
  brightest_x = cm_max<int>(brightest_x, matrix<int, 4, 16>(srcBlock.select<4, 1, 16, 1>(1, 0) & 255));
  brightest_y = cm_max<int>(brightest_y, matrix<int, 4, 16>((srcBlock.select<4, 1, 16, 1>(1, 0) >> 8) & 255));
  brightest_z = cm_max<int>(brightest_z, matrix<int, 4, 16>((srcBlock.select<4, 1, 16, 1>(1, 0) >> 16) & 255));
  brightest_w = cm_max<int>(brightest_w, matrix<int, 4, 16>(srcBlock.select<4, 1, 16, 1>(1, 0) >> 24));
  brightest_x = cm_max<int>(brightest_x, matrix<int, 4, 16>(srcBlock.select<4, 1, 16, 1>(1, 2) & 255));
  brightest_y = cm_max<int>(brightest_y, matrix<int, 4, 16>((srcBlock.select<4, 1, 16, 1>(1, 2) >> 8) & 255));
  brightest_z = cm_max<int>(brightest_z, matrix<int, 4, 16>((srcBlock.select<4, 1, 16, 1>(1, 2) >> 16) & 255));
  brightest_w = cm_max<int>(brightest_w, matrix<int, 4, 16>(srcBlock.select<4, 1, 16, 1>(1, 2) >> 24));
  brightest_x = cm_max<int>(brightest_x, matrix<int, 4, 16>(srcBlock.select<4, 1, 16, 1>(0, 1) & 255));
  brightest_y = cm_max<int>(brightest_y, matrix<int, 4, 16>((srcBlock.select<4, 1, 16, 1>(0, 1) >> 8) & 255));
  brightest_z = cm_max<int>(brightest_z, matrix<int, 4, 16>((srcBlock.select<4, 1, 16, 1>(0, 1) >> 16) & 255));
  brightest_w = cm_max<int>(brightest_w, matrix<int, 4, 16>(srcBlock.select<4, 1, 16, 1>(0, 1) >> 24));
  brightest_x = cm_max<int>(brightest_x, matrix<int, 4, 16>(srcBlock.select<4, 1, 16, 1>(2, 1) & 255));
  brightest_y = cm_max<int>(brightest_y, matrix<int, 4, 16>((srcBlock.select<4, 1, 16, 1>(2, 1) >> 8) & 255));
  brightest_z = cm_max<int>(brightest_z, matrix<int, 4, 16>((srcBlock.select<4, 1, 16, 1>(2, 1) >> 16) & 255));
  brightest_w = cm_max<int>(brightest_w, matrix<int, 4, 16>(srcBlock.select<4, 1, 16, 1>(2, 1) >> 24));
  matrix<int, 4, 16> dstBlock = brightest_x | (brightest_y * 256) | (brightest_z << 16) | (brightest_w << 24);
  write(dst2d, originX * 4, y, dstBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void dilate_image_edge(int row, SurfaceIndex src, int srcWidth, int srcHeight, int srcPitch,
                                     SurfaceIndex dst, int dstWidth, int dstHeight, int dstPitch, int globalSizeX,
                                     int globalSizeY, int firstUnitX, int firstUnitY) {
  int x = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> xLanes = x + lanes;
  int y = (firstUnitY + cm_group_id(1)) * 4 + row;
  vector<ushort, 16> mask = (xLanes < globalSizeX) & (ushort)(y < globalSizeY);
  if (mask.any()) {
    vector<ushort, 16> mask2 = xLanes < srcWidth;
    bool holds = y < srcHeight;
    int offset = cm_min<int>(y, srcHeight - 1) * srcPitch;
    vector<int, 16> offsets = cm_min<int>(xLanes, srcWidth - 1) * 4;
    vector<uint, 16> t;
    t.merge(gather<uint, 16>(src, offset + offsets), 0, mask2 & (ushort)holds);
    vector<int, 16> brightest_x = t & 255;
    vector<int, 16> brightest_y = (t >> 8) & 255;
    vector<int, 16> brightest_z = (t >> 16) & 255;
    vector<int, 16> brightest_w = t >> 24;
    vector<int, 16> t2 = xLanes - 1;
    vector<uint, 16> t3;
    t3.merge(gather<uint, 16>(src, offset + cm_min<int>(cm_max<int>(t2, 0), srcWidth - 1) * 4), 0,
             (t2 >= 0) & (t2 < srcWidth) & (ushort)holds);
    brightest_x = cm_max<int>(brightest_x, vector<int, 16>(t3 & 255));
    brightest_y = cm_max<int>(brightest_y, vector<int, 16>((t3 >> 8) & 255));
    brightest_z = cm_max<int>(brightest_z, vector<int, 16>((t3 >> 16) & 255));
    brightest_w = cm_max<int>(brightest_w, vector<int, 16>(t3 >> 24));
    vector<int, 16> t4 = xLanes + 1;
    vector<uint, 16> t5;
    t5.merge(gather<uint, 16>(src, offset + cm_min<int>(t4, srcWidth - 1) * 4), 0, (t4 < srcWidth) & (ushort)holds);
    brightest_x = cm_max<int>(brightest_x, vector<int, 16>(t5 & 255));
    brightest_y = cm_max<int>(brightest_y, vector<int, 16>((t5 >> 8) & 255));
    brightest_z = cm_max<int>(brightest_z, vector<int, 16>((t5 >> 16) & 255));
    brightest_w = cm_max<int>(brightest_w, vector<int, 16>(t5 >> 24));
    vector<uint, 16> t6;
    t6.merge(gather<uint, 16>(src, cm_min<int>(cm_max<int>(y - 1, 0), srcHeight - 1) * srcPitch + offsets), 0,
             mask2 & (ushort)(y - 1 >= 0 && y - 1 < srcHeight));
    brightest_x = cm_max<int>(brightest_x, vector<int, 16>(t6 & 255));
    brightest_y = cm_max<int>(brightest_y, vector<int, 16>((t6 >> 8) & 255));
    brightest_z = cm_max<int>(brightest_z, vector<int, 16>((t6 >> 16) & 255));
    brightest_w = cm_max<int>(brightest_w, vector<int, 16>(t6 >> 24));
    vector<uint, 16> t7;
    t7.merge(gather<uint, 16>(src, cm_min<int>(y + 1, srcHeight - 1) * srcPitch + offsets), 0,
             mask2 & (ushort)(y + 1 < srcHeight));
    brightest_x = cm_max<int>(brightest_x, vector<int, 16>(t7 & 255));
    brightest_y = cm_max<int>(brightest_y, vector<int, 16>((t7 >> 8) & 255));
    brightest_z = cm_max<int>(brightest_z, vector<int, 16>((t7 >> 16) & 255));
    brightest_w = cm_max<int>(brightest_w, vector<int, 16>(t7 >> 24));
    vector<ushort, 16> mask3 = mask & ((xLanes < dstWidth) & (ushort)(y < dstHeight));
    if (mask3.any()) {
      scatterIf<int, 16>(mask3, dst, y * dstPitch + x * 4 + lanes * 4,
                         brightest_x | (brightest_y * 256) | (brightest_z << 16) | (brightest_w << 24));
    }
  }
}

// Reads a tile at byte x of row y, in media blocks of at most 64 bytes a row and 256 in all.
template <typename T, int R, int C> inline _GENX_ matrix<T, R, C> readTile(SurfaceIndex surface, int x, int y) {
  constexpr int kBytes = C * sizeof(T);
  constexpr int kWidth = kBytes <= 8 ? 8 : kBytes <= 16 ? 16 : kBytes <= 32 ? 32 : 64;
  constexpr int kHeight = R < 256 / kWidth ? R : 256 / kWidth;
  constexpr int kKept = kBytes < kWidth ? kBytes : kWidth;
  matrix<uchar, R, kBytes> bytes;
#pragma unroll
  for (int r = 0; r < R; r += kHeight) {
#pragma unroll
    for (int c = 0; c < kBytes; c += kKept) {
      // The last block of a row or column overlaps the one before it.
      const int top = r + kHeight <= R ? r : R - kHeight;
      const int left = c + kKept <= kBytes ? c : kBytes - kKept;
      matrix<uchar, kHeight, kWidth> block;
      read(surface, x + left, y + top, block);
      bytes.template select<kHeight, 1, kKept, 1>(top, left) = block.template select<kHeight, 1, kKept, 1>(0, 0);
    }
  }
  return bytes.template format<T, R, C>();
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

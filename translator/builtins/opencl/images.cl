// Image reads, writes and queries.
#include "prelude.h"

#include "image/addressing.h"
#include "image/pixels.h"

// As ir::ImageField.
enum {
  FIELD_WIDTH,
  FIELD_HEIGHT,
  FIELD_DEPTH,
  FIELD_ROW_PITCH,
  FIELD_SLICE_PITCH,
  FIELD_DATA,
  FIELD_CHANNEL_ORDER,
  FIELD_CHANNEL_TYPE,
};

BUILTIN int __sampler_bits(sampler_t sampler);

#define IMAGE image1d_t
#define AXES 1
#define LAYERED 0
#define COORD(T) T
#define TO_XYZ(T, c) (T##3)(c, 0, 0)
#include "image/access.h"

#define IMAGE image1d_buffer_t
#define AXES 1
#define LAYERED 0
#define COORD(T) T
#define TO_XYZ(T, c) (T##3)(c, 0, 0)
#include "image/access.h"

#define IMAGE image1d_array_t
#define AXES 1
#define LAYERED 1
#define COORD(T) T##2
#define TO_XYZ(T, c) (T##3)(c.x, 0, c.y)
#include "image/access.h"

#define IMAGE image2d_t
#define AXES 2
#define LAYERED 0
#define COORD(T) T##2
#define TO_XYZ(T, c) (T##3)(c, 0)
#include "image/access.h"

#define IMAGE image2d_array_t
#define AXES 2
#define LAYERED 1
#define COORD(T) T##4
#define TO_XYZ(T, c) c.xyz
#include "image/access.h"

#define IMAGE image3d_t
#define AXES 3
#define LAYERED 0
#define COORD(T) T##4
#define TO_XYZ(T, c) c.xyz
#include "image/access.h"

// Intel's block functions take rows as raw bytes. A read beyond an edge repeats the last four, and a write is dropped.
HELPER int rowBytes(image2d_t image) { return WIDTH * channelCount(ORDER) * channelBytes(TYPE); }

#define DEFINE_BLOCK_ACCESS(T)                                                                           \
  BUILTIN T __block_read_##T(image2d_t image, int x, int y) {                                            \
    const int last = rowBytes(image) - (int)sizeof(T);                                                   \
    const int inside = x < 0 ? x & 3 : x > last ? rowBytes(image) - 4 + (x & 3) : x;                     \
    return *(global T*)pixelAddress(image, max(min(inside, last), 0), clampIndex(y, HEIGHT), 0, 1);      \
  }                                                                                                      \
  BUILTIN void __block_write_##T(image2d_t image, int x, int y, T value) {                               \
    if ((x >= 0) & (x <= rowBytes(image) - (int)sizeof(T)) & isInside(y, HEIGHT))                        \
      *(global T*)pixelAddress(image, x, y, 0, 1) = value;                                               \
  }

DEFINE_BLOCK_ACCESS(uchar)
DEFINE_BLOCK_ACCESS(ushort)
DEFINE_BLOCK_ACCESS(uint)

BUILTIN ulong __block_read_ulong(image2d_t image, int x, int y) {
  return as_ulong((uint2)(__block_read_uint(image, x, y), __block_read_uint(image, x + 4, y)));
}

BUILTIN void __block_write_ulong(image2d_t image, int x, int y, ulong value) {
  __block_write_uint(image, x, y, (uint)value);
  __block_write_uint(image, x + 4, y, (uint)(value >> 32));
}

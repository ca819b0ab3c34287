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

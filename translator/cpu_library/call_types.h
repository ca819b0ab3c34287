#ifndef CL2CM_CALL_TYPES_1
#define CL2CM_CALL_TYPES_1

/* Results. They have the values of the OpenCL errors that mean the same. */
enum {
  CL2CM_SUCCESS = 0,
  CL2CM_UNSUPPORTED_CPU = -2, /* the library has no code for this processor */
  CL2CM_OUT_OF_MEMORY = -6,
  CL2CM_NO_VARIANT = -52, /* it was not compiled for this local size, image format, sampler or local argument */
  CL2CM_INVALID_RANGE = -63
};

typedef struct cl2cm_range {
  size_t global[3]; /* zeros for unused dimensions */
  size_t local[3];  /* zeros take a size that the kernel was compiled for */
  size_t offset[3];
  unsigned threads; /* zero chooses by the size of the range */
  /* Set this if arguments overlap without starting at the same address, or if one has 1 GiB or more. */
  int general;
} cl2cm_range;

/* Array layers count as depth, and unused extents are 1. Pitches are in bytes. */
typedef struct cl2cm_image {
  void* data;
  int32_t width, height, depth;
  int32_t row_pitch;
  int64_t slice_pitch;
  uint32_t channel_order, channel_type; /* CL_RGBA, CL_UNORM_INT8 and so on */
} cl2cm_image;

#endif

// Random kernels in the idioms of image processing: interleaved channels, resampling, flips and transposition, every
// kind of edge rule, narrow arithmetic and lookup tables, on buffers and images. All their results are exact.
#pragma once

#include <CL/cl.h>

#include <optional>
#include <string>

#include "tests/support/random.h"

namespace cl2cm::test {

struct Picture {
  std::string type;  // of a channel
  int bytes = 1;
  int channels = 1;
  std::optional<cl_image_format> format;  // a buffer has none
};

// kernel void k(SRC src, DST dst, global const int* table, int sw, int sh, int spitch, int w, int h, int dpitch, int r)
// One work-item for each of w x h positions writes scale x scale pixels. Pitches count channels.
struct PictureKernel {
  Picture src;
  Picture dst;
  int scale = 1;
  bool transposes = false;  // the output's rows run along y
  bool isFlat = false;      // the range has one dimension
  bool guardsRange = true;  // the range may be larger than w x h
  int stretch = 1;          // the source should be about this many times as large as the range
  std::string source;
};

inline constexpr int kTableWords = 512;

PictureKernel generatePictureKernel(Random& random);

}  // namespace cl2cm::test

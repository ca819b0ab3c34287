// Five of the benchmark's kernels as an expert would write them for the CPU. They give the same results, edges too.
#pragma once

#include <cstdint>

namespace cl2cm::bench {

// The part of the work that one thread does.
struct Share {
  int index;
  int count;
  int begin(int total) const { return total * index / count; }
  int end(int total) const { return total * (index + 1) / count; }
};

void boxBytes(Share share, const uint8_t* src, uint8_t* dst, int width, int height);
void sobel(Share share, const uint8_t* src, uint8_t* dst, int width, int height);
void convolveFloats(Share share, const float* src, float* dst, const float* weights, int width, int height);
void transposeBytes(Share share, const uint8_t* src, uint8_t* dst, int width, int height);
// n is a multiple of 16, up to 512.
void gemm(Share share, const float* a, const float* b, float* c, int n);

}  // namespace cl2cm::bench

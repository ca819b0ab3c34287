#include "bench/native/hand_vectorised.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

namespace cl2cm::bench {
namespace {

using Bytes = uint8_t __attribute__((ext_vector_type(32)));
using Bytes16 = uint8_t __attribute__((ext_vector_type(16)));
using Shorts = int16_t __attribute__((ext_vector_type(32)));
using Words = uint32_t __attribute__((ext_vector_type(32)));
using Floats = float __attribute__((ext_vector_type(16)));

template <typename Vector>
Vector load(const void* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <typename Vector>
void store(void* to, Vector vector) {
  std::memcpy(to, &vector, sizeof vector);
}

Shorts widened(const uint8_t* from) { return __builtin_convertvector(load<Bytes>(from), Shorts); }

// Covers [begin, end) in steps, the last of which overlaps its neighbour.
template <typename Body>
void cover(int begin, int end, int step, Body body) {
  for (int i = begin; i < end; i += step) body(ptrdiff_t{std::min(i, end - step)});
}

}  // namespace

void boxBytes(Share share, const uint8_t* src, uint8_t* dst, int width, int height) {
  for (ptrdiff_t y = 1 + share.begin(height - 2); y < 1 + share.end(height - 2); ++y) {
    cover(1, width - 1, 32, [&](ptrdiff_t x) {
      Shorts sum = 0;
      for (ptrdiff_t row = y - 1; row <= y + 1; ++row) {
        const uint8_t* centre = src + row * width + x;
        sum += widened(centre - 1) + widened(centre) + widened(centre + 1);
      }
      using Unsigned = uint16_t __attribute__((ext_vector_type(32)));
      const Words ninth = __builtin_convertvector(__builtin_bit_cast(Unsigned, sum), Words) * 7282 >> 16;
      store(dst + y * width + x, __builtin_convertvector(ninth, Bytes));
    });
  }
}

void sobel(Share share, const uint8_t* src, uint8_t* dst, int width, int height) {
  for (ptrdiff_t y = share.begin(height); y < share.end(height); ++y) {
    uint8_t* row = dst + y * width;
    if (y == 0 || y == height - 1) {
      std::memset(row, 0, width);
      continue;
    }
    row[0] = row[width - 1] = 0;
    cover(1, width - 1, 32, [&](ptrdiff_t x) {
      const uint8_t* p = src + y * width + x;
      const Shorts falling = widened(p + width + 1) - widened(p - width - 1);
      const Shorts rising = widened(p - width + 1) - widened(p + width - 1);
      const Shorts gx = falling + rising + (widened(p + 1) - widened(p - 1)) * 2;
      const Shorts gy = falling - rising + (widened(p + width) - widened(p - width)) * 2;
      const Shorts size = __builtin_elementwise_abs(gx) + __builtin_elementwise_abs(gy);
      store(row + x, __builtin_convertvector(__builtin_elementwise_min(size, Shorts(255)), Bytes));
    });
  }
}

void convolveFloats(Share share, const float* src, float* dst, const float* weights, int width, int height) {
  for (int y = share.begin(height); y < share.end(height); ++y) {
    std::array<const float*, 5> rows{};
    for (int i = 0; i < 5; ++i) rows[i] = src + ptrdiff_t{std::clamp(y + i - 2, 0, height - 1)} * width;
    float* out = dst + ptrdiff_t{y} * width;
    for (const int x : {0, 1, width - 2, width - 1}) {
      float sum = 0;
      for (int i = 0; i < 25; ++i) sum += rows[i / 5][std::clamp(x + i % 5 - 2, 0, width - 1)] * weights[i];
      out[x] = sum;
    }
    cover(2, width - 2, 64, [&](ptrdiff_t x) {
      std::array<Floats, 4> sums{};
#pragma unroll
      for (int i = 0; i < 25; ++i) {
        for (ptrdiff_t v = 0; v < 4; ++v) sums[v] += load<Floats>(rows[i / 5] + x + i % 5 - 2 + 16 * v) * weights[i];
      }
      store(out + x, sums);
    });
  }
}

void transposeBytes(Share share, const uint8_t* src, uint8_t* dst, int width, int height) {
  cover(share.begin(width), share.end(width), 64, [&](ptrdiff_t strip) {
    cover(0, height, 16, [&](ptrdiff_t y) {
      for (ptrdiff_t x = strip; x < strip + 64; x += 16) {
        std::array<Bytes16, 16> rows;
        for (int i = 0; i < 16; ++i) rows[i] = load<Bytes16>(src + (y + i) * width + x);
#pragma unroll
        for (int step = 0; step < 4; ++step) {
          const auto old = rows;
          for (size_t i = 0; i < 8; ++i) {
            const Bytes16 a = old[i];
            const Bytes16 b = old[i + 8];
            rows[2 * i] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            rows[2 * i + 1] =
                __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
          }
        }
        for (int i = 0; i < 16; ++i) store(dst + (x + i) * height + y, rows[i]);
      }
    });
  });
}

void gemm(Share share, const float* a, const float* b, float* c, int n) {
  constexpr int kRows = 6;
  constexpr int kDepth = 512;
  std::array<Floats, kDepth> panel;  // sixteen columns of b, packed to stay in the first-level cache
  for (ptrdiff_t column = ptrdiff_t{16} * share.begin(n / 16); column < ptrdiff_t{16} * share.end(n / 16);
       column += 16) {
    for (ptrdiff_t k = 0; k < n; ++k) panel.at(k) = load<Floats>(b + k * n + column);
    cover(0, n, kRows, [&](ptrdiff_t row) {
      std::array<Floats, kRows> sums{};
      for (int k = 0; k < n; ++k) {
        for (int i = 0; i < kRows; ++i) sums[i] += a[(row + i) * n + k] * panel[k];
      }
      for (int i = 0; i < kRows; ++i) store(c + (row + i) * n + column, sums[i]);
    });
  }
}

}  // namespace cl2cm::bench

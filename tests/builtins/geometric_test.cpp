#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/device.h"

namespace cl2cm::test {
namespace {

// Each row is a vector, then its length and direction. Squares of most of them overflow or underflow.
TEST(Geometry, LengthAndDirectionHoldAtEveryScale) {
  const float inf = INFINITY;
  const std::vector<std::vector<float>> rows = {{2, -3, 6, 7, 2 / 7.f, -3 / 7.f, 6 / 7.f},
                                                {3e30f, 0, 4e30f, 5e30f, 0.6f, 0, 0.8f},
                                                {3e-30f, 4e-30f, 0, 5e-30f, 0.6f, 0.8f, 0},
                                                {0, 0x3p-149f, 0x4p-149f, 0x5p-149f, 0, 0.6f, 0.8f},
                                                {0x1p70f, 0x1.234568p-50f, 0, 0x1p70f, 1, 0x1.234568p-120f, 0},
                                                {0, 0, 0, 0, 0, 0, 0},
                                                {5, -inf, 1e38f, inf, 0, -1, 0}};
  std::vector<float> inputs;
  for (const auto& row : rows) inputs.insert(inputs.end(), row.begin(), row.begin() + 3);
  const Device device(Driver::Cl2cm);
  const Memory out = device.buffer(std::vector<float>(4 * rows.size()));
  const Program program = device.build(R"(
    kernel void test(global float* in, global float4* out) {
      float3 v = vload3(get_global_id(0), in);
      out[get_global_id(0)] = (float4)(length(v), normalize(v));
    })");
  device.run(program, "test", {rows.size()}, {}, {device.buffer(inputs), out});
  const auto results = device.read<float>(out);
  for (size_t i = 0; i < results.size(); ++i) EXPECT_FLOAT_EQ(results[i], rows[i / 4][3 + i % 4]) << i;
}

}  // namespace
}  // namespace cl2cm::test

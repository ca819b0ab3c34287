// Kernels that gave wrong machine code, or none, although their CM was right.
#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

#include "tests/support/device.h"

namespace cl2cm::test {
namespace {

// One work-item to an element.
template <typename T>
std::vector<T> transformed(const std::string& type, const std::string& statements, const std::vector<T>& values) {
  setenv("CL2CM_BACKEND", "sim", 1);
  const Device device(Driver::Cl2cm);
  const Memory out = device.buffer(values);
  device.run(device.build("typedef " + type + " T; kernel void k(global const T* in, global T* out) {" +
                          "int i = get_global_id(0); T x = in[i], y = in[i ^ 1];" + statements + "}"),
             "k", {values.size()}, {}, {device.buffer(values), out});
  return device.read<T>(out);
}

TEST(Lowering, ANegationWrapsBeforeItIsUsed) {
  std::vector<uint32_t> values(64);
  std::iota(values.begin(), values.end(), 0);
  values[2] = values[5] = 0x80000000;
  const std::vector<uint32_t> out = transformed(
      "uint",
      "out[i] = (-x < y) + 2 * ((int)-x < 0) + 4 * (-x >> 28) + 64 * (min(-x, y) & 63) + 4096 * ((int)-x >> 20);",
      values);
  for (size_t i = 0; i < values.size(); ++i) {
    const uint32_t x = -values[i];
    const uint32_t y = values[i ^ 1];
    const auto asSigned = static_cast<int32_t>(x);
    EXPECT_EQ(out[i],
              (x < y) + 2 * (asSigned < 0) + 4 * (x >> 28) + 64 * (std::min(x, y) & 63) + 4096u * (asSigned >> 20))
        << i;
  }
}

TEST(Lowering, AChoiceByComparisonKeepsNansAndZeros) {
  std::vector<float> values{NAN, 1, 0.0f, -0.0f, 2, 3};
  values.resize(64);
  const std::vector<float> smaller = transformed("float", "out[i] = x < y ? x : y;", values);
  EXPECT_EQ(smaller[0], 1);
  EXPECT_TRUE(std::isnan(smaller[1]));
  EXPECT_TRUE(std::signbit(smaller[2]));
  EXPECT_FALSE(std::signbit(smaller[3]));
  EXPECT_EQ(smaller[5], 2);
  EXPECT_EQ(transformed("float", "out[i] = fmax(fmin(x, 1.0f), 0.0f);", values)[0], 1);
}

TEST(Lowering, LongsMayBeRepeatedAcrossLanes) {
  std::vector<uint64_t> values(128);
  std::iota(values.begin(), values.end(), uint64_t{7} << 32);
  const std::vector<uint64_t> out = transformed("ulong", "out[i] = in[i / 2] + x;", values);
  for (size_t i = 0; i < values.size(); ++i) EXPECT_EQ(out[i], values[i / 2] + values[i]) << i;
}

}  // namespace
}  // namespace cl2cm::test

// Divisions and roots over the whole range. On the simulator this is the machine code of a GPU that has only a
// reciprocal.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "tests/support/device.h"

namespace cl2cm::test {
namespace {

constexpr const char* kSource = R"(
#ifndef DIVIDE
#define DIVIDE(a, b) a / b
#endif
kernel void k(global const float* a, global const float* b, global float* out) {
  int i = get_global_id(0), count = get_global_size(0);
  out[i] = DIVIDE(a[i], b[i]);
  out[count + i] = a[i] / b[i / 64 * 64];
  out[2 * count + i] = sqrt(a[i]);
})";

class Division : public testing::Test {
 protected:
  Division() {
    constexpr float kCorners[] = {0.0F,      -0.0F,           1,       -3,       1e-40F,   0x1p-149F, 0x3p-149F, 2,
                                  0x1p-126F, 0x1.fffffep127F, 1.5e38F, 0x1p127F, INFINITY, NAN,       -1e-39F,   9};
    for (const float dividend : kCorners) {
      for (const float divisor : kCorners) add(dividend, divisor);
    }
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    const auto any = [&](uint32_t mask) { return std::bit_cast<float>(static_cast<uint32_t>(random()) & mask); };
    for (int i = 0; i < 1024; ++i) {
      add(any(~0U), any(~0U));
      add(any(0x00ffffff), any(0x00ffffff));
      add(any(0x03ffffff), 1 + any(0x3fffffff));
      add(0x1p127F * (1 + any(0x3f7fffff)), 0x1p126F * (1 + any(0x3fffffff)));
    }
  }

  void add(float dividend, float divisor) {
    a_.push_back(dividend);
    b_.push_back(divisor);
  }

  void expectWithin(double ulps, const std::string& options) const {
    const Device device(Driver::Cl2cm);
    const size_t count = a_.size();
    const Memory out = device.buffer(std::vector<float>(3 * count));
    device.run(device.build(kSource, options), "k", {count}, {}, {device.buffer(a_), device.buffer(b_), out});
    const std::vector<float> results = device.read<float>(out);
    for (size_t i = 0; i < results.size(); ++i) {
      const double a = a_[i % count];
      const double b = b_[i < count ? i : i % count / 64 * 64];
      const double exact = i < 2 * count ? a / b : std::sqrt(a);
      const auto rounded = static_cast<float>(exact);
      const double ulp = std::ldexp(1.0, std::max(std::ilogb(rounded), -126) - 23);
      const bool isSame = std::bit_cast<uint32_t>(results[i]) == std::bit_cast<uint32_t>(rounded);
      ASSERT_TRUE(std::isnan(exact) ? std::isnan(results[i]) : isSame || std::abs(results[i] - exact) < ulps * ulp)
          << std::hexfloat << "result " << i << " of " << a << " and " << b << " is " << results[i] << ", not "
          << exact;
    }
  }

  std::vector<float> a_;
  std::vector<float> b_;
};

TEST_F(Division, OfDoublesIsCorrectlyRoundedWhereverTheOperandsLie) {
  const Device device(Driver::Cl2cm);
  cl_device_fp_config doubles = 0;
  clGetDeviceInfo(device.id(), CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, nullptr);
  if (doubles == 0) GTEST_SKIP() << "this GPU has no doubles";
  constexpr size_t kItems = 256;
  std::vector<double> in(2 * kItems);
  for (size_t i = 0; i < in.size(); ++i) in[i] = 1.1 * static_cast<double>(i + 1);
  const Memory out = device.buffer(std::vector<double>(6 * kItems));
  device.run(device.build(R"(
    kernel void k(global const double* in, global double2* out) {
      int i = get_global_id(0), count = get_global_size(0);
      out[i] = vload2(i, in) / in[i];
      out[count + i] = sqrt((double2)(in[2 * i + 1], in[i]));
      out[2 * count + i] = vload2(i, in) / 3;
    })"),
             "k", {kItems}, {}, {device.buffer(in), out});
  std::vector<double> expected(6 * kItems);
  for (size_t i = 0; i < 2 * kItems; ++i) {
    expected[i] = in[i] / in[i / 2];
    expected[2 * kItems + i] = std::sqrt(in[i % 2 == 0 ? i + 1 : i / 2]);
    expected[4 * kItems + i] = in[i] / 3;
  }
  EXPECT_EQ(device.read<double>(out), expected);
}

TEST_F(Division, IsAccurateOverTheWholeRange) { expectWithin(2.5, ""); }

TEST_F(Division, InHalfPrecisionIsAccurateOverTheWholeRange) { expectWithin(8192, "-DDIVIDE=half_divide"); }

TEST_F(Division, IsCorrectlyRoundedOnRequest) {
  expectWithin(0, "-cl-fp32-correctly-rounded-divide-sqrt");
  cl_device_fp_config config = 0;
  check(clGetDeviceInfo(Device(Driver::Cl2cm).id(), CL_DEVICE_SINGLE_FP_CONFIG, sizeof config, &config, nullptr),
        "info");
  EXPECT_NE(config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 0);
}

}  // namespace
}  // namespace cl2cm::test

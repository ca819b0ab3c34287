#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

#include "tests/builtins/math_reference.h"
#include "tests/support/device.h"

namespace cl2cm::test {
namespace {

// CL2CM_TEST_SAMPLES asks for a longer run, which also prints each function's worst error.
const char* const kRequestedSamples = std::getenv("CL2CM_TEST_SAMPLES");

template <typename Real>
void checkAccuracy(const Device& device, const std::string& type) {
  std::string source = "typedef " + type + " real;\n";
  std::vector<MathCase> cases;
  for (const MathCase& function : mathCases()) {
    if (function.floatOnly && type != "float") continue;
    cases.push_back(function);
    source += std::string("kernel void test_") + function.name +
              "(global real* xs, global real* ys, global int* ns, global real* out) {\n"
              "  size_t i = get_global_id(0);\n"
              "  real x = xs[i], y = ys[i], other;\n"
              "  int n = ns[i], number;\n"
              "  out[i] = " +
              function.expression + ";\n}\n";
  }
  const Program program = device.build(source);
  const MathInputs<Real> inputs(kRequestedSamples != nullptr ? std::stoul(kRequestedSamples) : 10000);
  const Memory x = device.buffer(inputs.x);
  const Memory y = device.buffer(inputs.y);
  const Memory n = device.buffer(inputs.n);
  for (const MathCase& function : cases) {
    const Memory out = device.buffer(std::vector<Real>(inputs.x.size()));
    device.run(program, std::string("test_") + function.name, {inputs.x.size()}, {}, {x, y, n, out});
    const WorstError worst = worstError(function, inputs, device.read<Real>(out));
    EXPECT_LE(worst.ulps, function.maxUlps) << function.name << ": " << worst.where;
    if (kRequestedSamples != nullptr) std::printf("%s %s %.2f\n", type.c_str(), function.name, worst.ulps);
  }
}

TEST(Math, FloatFunctionsKeepTheirBounds) { checkAccuracy<float>(Device(Driver::Cl2cm), "float"); }

TEST(Math, DoubleFunctionsKeepTheirBounds) { checkAccuracy<double>(Device(Driver::Cl2cm), "double"); }

// The bounds would allow otherwise, but programs count on these.
TEST(Math, SimpleValuesAreExact) {
  const Device device(Driver::Cl2cm);
  const std::string source = R"(
    kernel void peaks(global real* zeros) {
      real zero = zeros[0], one = zero + 1, most = 0;
      for (int i = -2000; i < 2000; ++i) most = fmax(most, fmax(cos(i * (real)1e-7f), sinpi(0.5f + i * (real)3e-8f)));
      real errors[] = {most - 1, cos(zero) - 1, sin(one * (real)M_PI_2) - 1, cospi(zero) - 1, exp(zero) - 1,
                       cosh(zero) - 1, exp2(one * 10) - 1024, log2(one * 8) - 3, pow(one * 2, one * 5) - 32,
                       cbrt(one * 27) - 3, acospi(-one) - 1, atanpi(one) - 0.25f, tanh(one * 50) - 1,
                       erfc(zero) - 1, tgamma(one * 5) - 24, hypot(one * 3, one * 4) - 5};
      for (int i = 0; i < 16; ++i) zeros[i] = errors[i];
    })";
  const auto check = [&]<typename Real>(std::vector<Real> zeros, const std::string& type) {
    const Memory errors = device.buffer(zeros);
    device.run(device.build(source, "-Dreal=" + type), "peaks", {1}, {}, {errors});
    EXPECT_EQ(device.read<Real>(errors), zeros) << type;
  };
  check(std::vector<float>(16), "float");
  check(std::vector<double>(16), "double");
}

}  // namespace
}  // namespace cl2cm::test

// Signed arithmetic wraps wherever a result can be seen. The right values are worked out with unsigned integers.
#include <gtest/gtest.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "tests/support/device.h"

namespace cl2cm::test {
namespace {

constexpr int kWorkItems = 200;
constexpr int kMostTrips = 24;

int32_t wrapped(int64_t number) { return static_cast<int32_t>(number); }

class Wrapping : public testing::Test {
 protected:
  Wrapping() : device_((loadDrivers({Driver::Cl2cm}), Driver::Cl2cm)) {}

  Program build(const std::string& body) const {
    return device_.build("kernel void k(global int* out, int a, int b) {\nint x = get_global_id(0), v = out[x];\n" +
                         body + "\nout[x] = v;\n}");
  }

  // `v` starts as the work-item's id too, but comes from memory.
  void expectValues(const Program& program, int a, int b, const std::function<int(int)>& expectedAt) const {
    std::vector<int> ids(kWorkItems);
    std::vector<int> expected(kWorkItems);
    for (int x = 0; x < kWorkItems; ++x) expected[x] = expectedAt(ids[x] = x);
    const Memory out = device_.buffer(ids);
    device_.run(program, "k", {kWorkItems}, {}, {out, a, b});
    EXPECT_EQ(device_.read<int>(out), expected) << "a = " << a << ", b = " << b;
  }

  Device device_;
};

TEST_F(Wrapping, ProductsAndSumsChangeSign) {
  const std::pair<const char*, std::function<bool(int64_t)>> truths[] = {
      {"(uchar)v * 40000003 + 11 < 0", [](int64_t x) { return wrapped(x * 40000003 + 11) < 0; }},
      {"mul24((ushort)(v + 500), 7000003) < 0", [](int64_t x) { return wrapped((x + 500) * 7000003) < 0; }},
      {"mad24(x, 8000001, 0x7000000f) < 0", [](int64_t x) { return wrapped(x * 8000001 + 0x7000000f) < 0; }},
      {"x + a > x", [](int64_t x) { return wrapped(x + INT_MAX - 99) > x; }},
      {"(long)(x + a) == (long)x + a", [](int64_t x) { return x < 100; }},
      {"x * 0x1000000 * 4 >> 2 == x * 0x1000000", [](int64_t x) { return wrapped(x << 26) >> 2 == wrapped(x << 24); }},
      {"(x * 0x2000000) / 8 < 0", [](int64_t x) { return wrapped(x << 25) < 0; }},
      {"-(b + (v & 1)) < 0", [](int64_t x) { return x % 2 == 0; }},
      {"(long)(uchar)v * 0x123456789abcdef1L < 0",
       [](int64_t x) { return static_cast<int64_t>(x * 0x123456789abcdef1ULL) < 0; }},
      {"((int2)(x) * 30000001).y < 0", [](int64_t x) { return wrapped(x * 30000001) < 0; }},
  };
  std::string body = "int bits = 0;\n";
  for (const auto& truth : truths) body += std::string("bits = bits << 1 | (") + truth.first + ");\n";
  expectValues(build(body + "v = bits;"), INT_MAX - 99, INT_MIN, [&](int x) {
    int bits = 0;
    for (const auto& truth : truths) bits = bits << 1 | (truth.second(x) ? 1 : 0);
    return bits;
  });
}

// A sum of the id, the arguments and a constant.
struct Sum {
  int x, a, b, constant;

  int at(int64_t id, int64_t first, int64_t second) const {
    return wrapped(x * id + a * first + b * second + constant);
  }
  std::string text() const {
    return "(" + std::to_string(x) + " * x + " + std::to_string(a) + " * a + " + std::to_string(b) + " * b + " +
           std::to_string(constant) + ")";
  }
};

// A counted loop around a clamp and a guard, which the interior version would like to drop.
struct CountedLoop {
  Sum start, bound, shift;
  int step;
  bool inclusive;
  bool capped;  // by a second exit

  std::string text() const {
    return "v = 0; int n = 0; for (int i = " + start.text() + "; i " + (step > 0 ? "<" : ">") +
           (inclusive ? "= " : " ") + bound.text() + "; i += " + std::to_string(step) +
           ") {\n  v = v * 31 + clamp(i + " + shift.text() + ", 0, 150) + (i < 0) + (i < x) * 2;\n" +
           (capped ? "  if (++n == " + std::to_string(kMostTrips) + ") break;\n}" : "}");
  }

  // Nothing if it runs too long.
  std::optional<int> at(int x, int a, int b) const {
    int v = 0;
    int trips = 0;
    const int64_t end = bound.at(x, a, b) + (inclusive ? step > 0 ? int64_t{1} : -1 : 0);
    for (int i = start.at(x, a, b); step > 0 ? i < end : i > end; i = wrapped(int64_t{i} + step)) {
      const int clamped = std::clamp(wrapped(int64_t{i} + shift.at(x, a, b)), 0, 150);
      v = wrapped(int64_t{v} * 31 + clamped + (i < 0 ? 1 : 0) + (i < x ? 2 : 0));
      if (++trips == kMostTrips) return capped ? std::optional(v) : std::nullopt;
    }
    return v;
  }
};

TEST_F(Wrapping, CountersAndBoundsOverflow) {
  constexpr int kArguments[] = {0, 3, -3, INT_MAX, INT_MAX - 100, INT_MIN, INT_MIN + 100, 1 << 30};
  constexpr int kSteps[] = {1, 1, 2, 3, 1 << 28, 3 << 28};
  const unsigned loops = backendName() == "cpu" ? 60 : 4;
  int launches = 0;
  for (unsigned seed = 0; seed < loops; ++seed) {
    std::mt19937 random(seed);
    const auto between = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
    const int direction = between(0, 3) == 0 ? -1 : 1;
    const int x = between(0, 1);
    const int b = between(0, 1);
    const CountedLoop loop{.start = {x, -direction * between(0, 1), b, between(-2, 2)},
                           .bound = {x, direction * between(0, 1), b, direction * between(0, 4)},
                           .shift = {1 - x, 0, between(-1, 1), 0},
                           .step = direction * kSteps[between(0, std::size(kSteps) - 1)],
                           .inclusive = between(0, 1) == 0,
                           .capped = between(0, 1) == 0};
    SCOPED_TRACE(loop.text());
    const Program program = build(loop.text());
    for (const int first : kArguments) {
      for (const int second : kArguments) {
        bool ends = true;
        for (int id = 0; id < kWorkItems; ++id) ends = ends && loop.at(id, first, second);
        if (!ends) continue;
        ++launches;
        expectValues(program, first, second, [&](int id) { return *loop.at(id, first, second); });
      }
    }
  }
  EXPECT_GT(launches, loops * 10);
}

TEST_F(Wrapping, ADeepTreeOfCallsIsCompiledOnce) {
  std::string source = "int f0(int v) { return v * v ^ 9; }\n";
  constexpr int kLevels = 21;
  for (int i = 1; i <= kLevels; ++i) {
    const std::string below = "f" + std::to_string(i - 1);
    source += "int f" + std::to_string(i) + "(int v) { return " + below + "(" + below + "(v) + 6); }\n";
  }
  const std::function<int(int, int64_t)> call = [&](int level, int64_t v) {
    return level == 0 ? wrapped(v * v) ^ 9 : call(level - 1, wrapped(call(level - 1, v) + int64_t{6}));
  };
  const Memory value = device_.buffer(std::vector{12345});
  source += "kernel void k(global int* v) { *v = f" + std::to_string(kLevels) + "(*v); }";
  device_.run(device_.build(source), "k", {1}, {}, {value});
  EXPECT_EQ(device_.read<int>(value)[0], call(kLevels, 12345));
}

}  // namespace
}  // namespace cl2cm::test

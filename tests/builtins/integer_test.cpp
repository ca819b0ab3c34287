#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <random>

#include "tests/support/device.h"

namespace cl2cm::test {
namespace {

constexpr const char* kSource = R"(
  kernel void test(global T* values, int count, global T* out) {
    int i = get_global_id(0);
    T x = values[i % count], y = values[i / count % count], z = values[i / count / count];
    T results[] = {abs_diff(x, y), add_sat(x, y),    sub_sat(x, y),    hadd(x, y),  rhadd(x, y),
                   mul_hi(x, y),   mad_hi(x, y, z), mad_sat(x, y, z), rotate(x, y)};
    for (int k = 0; k < 9; ++k) out[i * 9 + k] = results[k];
  })";

template <typename T>
std::vector<T> expectedResults(T x, T y, T z) {
  using Limits = std::numeric_limits<T>;
  using Product = std::conditional_t<Limits::is_signed, __int128, unsigned __int128>;
  constexpr int kBits = 8 * sizeof(T);
  const auto saturated = [](auto value) {
    return static_cast<T>(std::clamp<decltype(value)>(value, Limits::min(), Limits::max()));
  };
  const __int128 wide = x;
  const Product product = static_cast<Product>(x) * y;
  return {static_cast<T>(x > y ? wide - y : y - wide),
          saturated(wide + y),
          saturated(wide - y),
          static_cast<T>((wide + y) >> 1),
          static_cast<T>((wide + y + 1) >> 1),
          static_cast<T>(product >> kBits),
          static_cast<T>((product >> kBits) + z),
          saturated(product + z),
          static_cast<T>(std::rotl(static_cast<std::make_unsigned_t<T>>(x), static_cast<int>(y & (kBits - 1))))};
}

template <typename T>
void checkIntegers(const std::string& type) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = {0, 1, 2, static_cast<T>(-1), Limits::min(), Limits::min() + 1, Limits::max()};
  std::mt19937_64 random(1);
  for (size_t shift = 0; shift < 8; ++shift) values.push_back(static_cast<T>(random()) >> shift * sizeof(T));
  std::vector<T> expected;
  for (const T z : values) {
    for (const T y : values) {
      for (const T x : values) std::ranges::copy(expectedResults(x, y, z), std::back_inserter(expected));
    }
  }
  const Device device(Driver::Cl2cm);
  const Memory out = device.buffer(std::vector<T>(expected.size()));
  const size_t count = values.size();
  device.run(device.build(kSource, "-DT=" + type), "test", {count * count * count}, {},
             {device.buffer(values), static_cast<int>(count), out});
  const auto results = device.read<T>(out);
  for (size_t i = 0; i < expected.size(); ++i) ASSERT_EQ(results[i], expected[i]) << type << " function " << i % 9;
}

template <typename To>
int64_t saturatedTo(int64_t value) {
  return std::clamp<int64_t>(value, std::numeric_limits<To>::min(), std::numeric_limits<To>::max());
}

// Each has a kernel of its own, since a value with a second user is not fused.
template <typename T>
void checkExpression(const std::string& type, const std::string& expression,
                     int64_t (*evaluate)(int64_t, int64_t, int64_t)) {
  constexpr size_t kCount = 256;
  std::mt19937_64 random(2);
  std::vector<T> operands(3 * kCount);
  for (T& operand : operands) operand = static_cast<T>(random() % 4 == 0 ? random() % 9 : random());
  const Device device(Driver::Cl2cm);
  const Memory out = device.buffer(std::vector<T>(kCount));
  const std::string source = R"(
    kernel void test(global const T* in, global T* out) {
      const int i = get_global_id(0);
      const T x = in[i], y = in[i + 256], z = in[i + 512];
      out[i] = )" + expression +
                             ";}";
  device.run(device.build(source, "-DT=" + type), "test", {kCount}, {}, {device.buffer(operands), out});
  const auto results = device.read<T>(out);
  for (size_t i = 0; i < kCount; ++i) {
    ASSERT_EQ(results[i], static_cast<T>(evaluate(operands[i], operands[i + kCount], operands[i + 2 * kCount])))
        << type << " " << expression;
  }
}

template <typename T>
void checkClampedDifferences(const std::string& type) {
  const auto difference = [](int64_t x, int64_t y, int64_t) { return std::max<int64_t>(x - y, 0); };
  for (const char* expression : {"sub_sat(x, y)", "x - min(x, y)", "x > y ? x - y : 0", "(x < y ? y : x) - y"})
    checkExpression<T>(type, expression, difference);
  checkExpression<T>(type, "min(x, y) - x", [](int64_t x, int64_t y, int64_t) { return std::min(x, y) - x; });
  for (const char* expression : {"sub_sat(x, (T)-99)", "x > (T)-99 ? x - (T)-99 : 0"}) {
    checkExpression<T>(type, expression,
                       [](int64_t x, int64_t, int64_t) { return std::max<int64_t>(x - static_cast<T>(-99), 0); });
  }
}

TEST(Integers, ClampedDifferencesStayUnsigned) {
  checkClampedDifferences<uint8_t>("uchar");
  checkClampedDifferences<uint16_t>("ushort");
  checkClampedDifferences<uint32_t>("uint");
}

TEST(Integers, WideSumsAndDifferencesSaturate) {
  const auto sum = [](int64_t x, int64_t y, int64_t) {
    uint64_t result = 0;
    return __builtin_add_overflow(static_cast<uint64_t>(x), static_cast<uint64_t>(y), &result)
               ? -1
               : static_cast<int64_t>(result);
  };
  const auto difference = [](int64_t x, int64_t y, int64_t) {
    return static_cast<int64_t>(std::max<uint64_t>(x, y) - static_cast<uint64_t>(y));
  };
  for (const char* expression : {"add_sat(x, y)", "x + y < x ? ~0UL : x + y"})
    checkExpression<uint64_t>("ulong", expression, sum);
  for (const char* expression : {"sub_sat(x, y)", "x > y ? x - y : 0"})
    checkExpression<uint64_t>("ulong", expression, difference);
}

TEST(Integers, WidenedNegativesCountAsUnsigned) {
  for (const char* expression : {"(float)(ulong)x > 40000", "(float)(uint)x > 40000"})
    checkExpression<int16_t>("short", expression, [](int64_t x, int64_t, int64_t) -> int64_t { return x < 0; });
  checkExpression<int16_t>("short", "min(max((uint)x, 1u), 2u)",
                           [](int64_t x, int64_t, int64_t) -> int64_t { return x == 0 || x == 1 ? 1 : 2; });
  checkExpression<int32_t>("int", "(ushort)(char)x",
                           [](int64_t x, int64_t, int64_t) -> int64_t { return (x & 255) | (x & 128 ? 0xff00 : 0); });
}

TEST(Integers, NarrowOperandsKeepTheSignOfTheirOperation) {
  checkExpression<int32_t>("int", "mul_hi(x, -2)", [](int64_t x, int64_t, int64_t) { return x * -2 >> 32; });
  checkExpression<int32_t>("int", "(short)x / (uchar)(y | 1)",
                           [](int64_t x, int64_t y, int64_t) { return static_cast<int16_t>(x) / ((y | 1) & 255); });
}

TEST(Integers, SaturatedSumsKeepTheWholeProduct) {
  for (const char* expression : {"mad_sat(x, y, z)", "clamp(x * y + z, -32768, 32767)"}) {
    checkExpression<int16_t>("short", expression,
                             [](int64_t x, int64_t y, int64_t z) { return saturatedTo<int16_t>(x * y + z); });
  }
  checkExpression<int16_t>("short", "convert_short_sat(z - x * y)",
                           [](int64_t x, int64_t y, int64_t z) { return saturatedTo<int16_t>(z - x * y); });
  checkExpression<int16_t>("short", "convert_short_sat(x * 8 + z)",
                           [](int64_t x, int64_t, int64_t z) { return saturatedTo<int16_t>(x * 8 + z); });
  for (const char* expression : {"convert_uchar_sat(x * y + z)", "clamp(x * y + z, 0, 255)"}) {
    checkExpression<int16_t>("short", expression,
                             [](int64_t x, int64_t y, int64_t z) { return saturatedTo<uint8_t>(x * y + z); });
  }
  checkExpression<uint8_t>("uchar", "convert_uchar_sat(x * 300 - z)",
                           [](int64_t x, int64_t, int64_t z) { return saturatedTo<uint8_t>(x * 300 - z); });
  checkExpression<uint16_t>("ushort", "mad_sat(x, y, z)",
                            [](int64_t x, int64_t y, int64_t z) { return saturatedTo<uint16_t>(x * y + z); });
}

TEST(Integers, SignedFunctionsMatchWideArithmetic) {
  checkIntegers<int8_t>("char");
  checkIntegers<int16_t>("short");
  checkIntegers<int32_t>("int");
  checkIntegers<int64_t>("long");
}

TEST(Integers, UnsignedFunctionsMatchWideArithmetic) {
  checkIntegers<uint8_t>("uchar");
  checkIntegers<uint16_t>("ushort");
  checkIntegers<uint32_t>("uint");
  checkIntegers<uint64_t>("ulong");
}

}  // namespace
}  // namespace cl2cm::test

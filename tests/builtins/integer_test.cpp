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

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "tests/support/device.h"

namespace cl2cm::test {
namespace {

using Wide = long double;  // holds every value of every OpenCL scalar

struct Format {
  std::string name;
  Wide least;
  Wide most;
  int digits;       // 0 for an integer
  int minExponent;  // of the last place
};

template <typename T>
Format formatOf(const char* name) {
  using Limits = std::numeric_limits<T>;
  return {name, static_cast<Wide>(Limits::lowest()), static_cast<Wide>(Limits::max()),
          Limits::is_integer ? 0 : Limits::digits, Limits::min_exponent - Limits::digits};
}

const Format kFormats[] = {formatOf<int8_t>("char"),     formatOf<uint8_t>("uchar"),      formatOf<int16_t>("short"),
                           formatOf<uint16_t>("ushort"), formatOf<int32_t>("int"),        formatOf<uint32_t>("uint"),
                           formatOf<int64_t>("long"),    formatOf<uint64_t>("ulong"),     formatOf<float>("float"),
                           formatOf<double>("double"),   {"half", -65504, 65504, 11, -24}};
const std::string kModes[] = {"rte", "rtz", "rtp", "rtn"};

Wide roundedBy(const std::string& mode, Wide x) {
  return mode == "rte" ? rintl(x) : mode == "rtz" ? truncl(x) : mode == "rtp" ? ceill(x) : floorl(x);
}

Wide converted(const Format& to, const std::string& mode, Wide x) {
  if (to.digits == 0) return std::isnan(x) ? 0 : std::clamp(roundedBy(mode, x), to.least, to.most);
  if (!std::isnormal(x)) return x;
  const int place = std::max(ilogbl(x) + 1 - to.digits, to.minExponent);
  const Wide rounded = ldexpl(roundedBy(mode, ldexpl(x, -place)), place);
  if (fabsl(rounded) <= to.most) return rounded;
  const bool inward = mode == "rtz" || mode == (x > 0 ? "rtn" : "rtp");
  return copysignl(inward ? to.most : INFINITY, x);
}

// The neighbours of powers of two, where ranges end and ties lie, and random values of every size.
template <typename T>
std::vector<T> samples() {
  std::vector<Wide> magnitudes = {0, 1e-320L, 1e-42L, 1e300L, INFINITY, NAN, 65504, 65520};
  std::mt19937_64 random(1);
  for (int exponent = -27; exponent <= 64; ++exponent) {
    const Wide power = ldexpl(1, exponent);
    for (const Wide offset : {0.0L, 0.5L, 1.0L, power * 0x1p-11L, power * 0x1p-24L, power * 0x1p-53L})
      magnitudes.insert(magnitudes.end(), {power - offset, power + offset, power + 3 * offset});
    for (int i = 0; i < 4; ++i) magnitudes.push_back(ldexpl(random(), exponent - 64));
  }
  const Format format = formatOf<T>("");
  std::vector<T> values;
  for (const Wide magnitude : magnitudes) {
    for (const Wide x : {magnitude, -magnitude})
      values.push_back(static_cast<T>(format.digits == 0 ? converted(format, "rtz", x) : x));
  }
  return values;
}

struct Conversion {
  const Format* to;
  std::string mode;
};

// Each result is widened to a 64-bit type of its kind, which is exact.
std::string expressionOf(const Conversion& conversion) {
  const std::string& name = conversion.to->name;
  if (name == "half") return "(vstore_half_" + conversion.mode + "(x, 0, slot), as_ulong((double)vload_half(0, slot)))";
  if (conversion.to->digits == 0) return "convert_" + name + "_sat_" + conversion.mode + "(x)";
  return "as_ulong((double)convert_" + name + "_" + conversion.mode + "(x))";
}

Wide valueOf(const Format& format, uint64_t bits) {
  if (format.digits != 0) return std::bit_cast<double>(bits);
  return format.least < 0 ? static_cast<Wide>(static_cast<int64_t>(bits)) : static_cast<Wide>(bits);
}

template <typename T>
void checkConversionsFrom(const std::string& from) {
  std::vector<Conversion> conversions;
  std::string source = "kernel void test(global " + from + "* in, global ulong* out) {\n" + from +
                       " x = in[get_global_id(0)]; out += get_global_id(0); global half* slot;\n";
  for (const Format& to : kFormats) {
    if (to.name == "half" && std::is_integral_v<T>) continue;
    for (const std::string& mode : kModes) {
      conversions.push_back({&to, mode});
      source +=
          "slot = (global half*)out; *out = " + expressionOf(conversions.back()) + "; out += get_global_size(0);\n";
    }
  }
  const Device device(Driver::Cl2cm);
  const std::vector<T> inputs = samples<T>();
  const Memory out = device.buffer(std::vector<uint64_t>(inputs.size() * conversions.size()));
  device.run(device.build(source + "}"), "test", {inputs.size()}, {}, {device.buffer(inputs), out});
  const auto results = device.read<uint64_t>(out);
  auto result = results.begin();
  for (const Conversion& conversion : conversions) {
    for (const T x : inputs) {
      const Wide expected = converted(*conversion.to, conversion.mode, x);
      const Wide actual = valueOf(*conversion.to, *result++);
      ASSERT_TRUE(actual == expected || (std::isnan(actual) && std::isnan(expected)))
          << expressionOf(conversion) << " of " << from << " " << +x << " gives " << actual << " for " << expected;
    }
  }
}

TEST(Conversions, FromIntegers) {
  checkConversionsFrom<int8_t>("char");
  checkConversionsFrom<uint16_t>("ushort");
  checkConversionsFrom<int32_t>("int");
  checkConversionsFrom<uint32_t>("uint");
  checkConversionsFrom<int64_t>("long");
  checkConversionsFrom<uint64_t>("ulong");
}

TEST(Conversions, FromFloatingPoint) {
  checkConversionsFrom<float>("float");
  checkConversionsFrom<double>("double");
}

}  // namespace
}  // namespace cl2cm::test

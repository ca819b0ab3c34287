#include "tests/support/compare.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <stdexcept>

namespace cl2cm::test {
namespace {

using Kind = ElementType::Kind;

template <typename T>
long double loadAs(const uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// A long double holds every 64-bit integer exactly.
long double load(const uint8_t* bytes, ElementType type) {
  if (type.kind == Kind::Float) return type.bytes == 4 ? loadAs<float>(bytes) : loadAs<double>(bytes);
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, type.bytes);
  if (type.kind == Kind::Unsigned) return bits;
  const unsigned unused = 64 - 8 * type.bytes;
  return static_cast<int64_t>(bits << unused) >> unused;
}

bool agree(long double actual, long double expected, ElementType type, double tolerance) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return true;
  const long double scale = type.kind == Kind::Float ? std::max(1.0L, std::fabs(expected)) : 1;
  return std::isfinite(expected) && std::fabs(actual - expected) <= tolerance * scale;
}

}  // namespace

ElementType parseElementType(std::string_view name) {
  if (name == "float") return {Kind::Float, 4};
  if (name == "double") return {Kind::Float, 8};
  const bool isUnsigned = name.starts_with('u');
  unsigned bytes = 1;
  for (std::string_view integer : {"char", "short", "int", "long"}) {
    if (name.substr(isUnsigned) == integer) return {isUnsigned ? Kind::Unsigned : Kind::Signed, bytes};
    bytes *= 2;
  }
  throw std::runtime_error("not a scalar type: " + std::string(name));
}

std::string describeDifference(std::span<const uint8_t> actual, std::span<const uint8_t> expected, ElementType type,
                               double tolerance) {
  if (actual.size() != expected.size()) {
    return std::to_string(actual.size()) + " bytes, expected " + std::to_string(expected.size());
  }
  char first[128] = {};
  size_t differing = 0;
  const size_t count = actual.size() / type.bytes;
  for (size_t i = 0; i < count; ++i) {
    const long double got = load(&actual[i * type.bytes], type);
    const long double wanted = load(&expected[i * type.bytes], type);
    if (agree(got, wanted, type, tolerance) || differing++) continue;
    std::snprintf(first, sizeof first, "element %zu is %.20Lg, expected %.20Lg", i, got, wanted);
  }
  if (!differing) return {};
  return first + ("; " + std::to_string(differing)) + " of " + std::to_string(count) + " differ";
}

}  // namespace cl2cm::test

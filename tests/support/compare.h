#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace cl2cm::test {

struct ElementType {
  enum class Kind : uint8_t { Signed, Unsigned, Float };
  Kind kind;
  unsigned bytes;
};

// From an OpenCL C scalar's name, such as "uchar". Throws for any other word.
ElementType parseElementType(std::string_view name);

// Empty if the arrays agree; otherwise the first differing element and their count. Integers may differ by
// `tolerance`, and floats by `tolerance` times the larger of 1 and the expected magnitude. NaNs equal each other.
std::string describeDifference(std::span<const uint8_t> actual, std::span<const uint8_t> expected, ElementType type,
                               double tolerance = 0);

}  // namespace cl2cm::test

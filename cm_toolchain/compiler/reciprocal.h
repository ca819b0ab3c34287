// Division by a constant as a multiplication. Intel's back end would use its divider, which takes eight lanes at a time
// and tens of cycles.
#pragma once

#include <cstdint>
#include <optional>

namespace cl2cm::toolchain {

// x / divisor is (x * factor) >> shift, plus one if x is negative.
struct Reciprocal {
  uint32_t factor;
  uint32_t shift;
};

// For |x| up to `largest`, which is below 2^16. The factor fits a word, so the product takes one instruction.
inline std::optional<Reciprocal> findReciprocal(uint32_t divisor, uint32_t largest) {
  if (divisor < 3 || (divisor & (divisor - 1)) == 0) return std::nullopt;
  for (uint32_t shift = 16; shift < 32; ++shift) {
    const uint64_t one = uint64_t{1} << shift;
    const uint64_t factor = one / divisor + 1;
    if (factor <= UINT16_MAX && (factor * divisor - one) * largest < one) {
      return Reciprocal{static_cast<uint32_t>(factor), shift};
    }
  }
  return std::nullopt;
}

}  // namespace cl2cm::toolchain

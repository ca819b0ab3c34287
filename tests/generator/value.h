#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>

namespace cl2cm::generator {

// Wide enough for the exact sum or difference of any two integers, and for the product of signed ones.
using Wide = __int128;

struct Type {
  enum class Kind : uint8_t { Signed, Unsigned, Float };

  Kind kind = Kind::Signed;
  uint8_t bytes = 4;
  uint8_t lanes = 1;

  bool operator==(const Type&) const = default;
  bool isSigned() const { return kind == Kind::Signed; }
  bool isFloat() const { return kind == Kind::Float; }
  unsigned bits() const { return 8 * bytes; }
  Type withKind(Kind other) const { return {other, bytes, lanes}; }
  Type withLanes(unsigned count) const { return {kind, bytes, static_cast<uint8_t>(count)}; }
  Wide lowest() const { return isSigned() ? -(Wide{1} << (bits() - 1)) : 0; }
  Wide highest() const { return (Wide{1} << (bits() - isSigned())) - 1; }

  Wide wrap(Wide value) const {
    const unsigned unused = 64 - bits();
    const uint64_t top = static_cast<uint64_t>(value) << unused;
    return isSigned() ? Wide{static_cast<int64_t>(top) >> unused} : Wide{top >> unused};
  }

  std::string name() const {
    static constexpr const char* kIntegers[] = {"char", "short", "int", "long"};
    const std::string scalar = isFloat() ? "float" : kIntegers[std::countr_zero(bytes)];
    return (kind == Kind::Unsigned ? "u" : "") + scalar + (lanes > 1 ? std::to_string(lanes) : "");
  }
};

inline constexpr Type kUchar{Type::Kind::Unsigned, 1};
inline constexpr Type kShort{Type::Kind::Signed, 2};
inline constexpr Type kUshort{Type::Kind::Unsigned, 2};
inline constexpr Type kInt{Type::Kind::Signed, 4};
inline constexpr Type kUint{Type::Kind::Unsigned, 4};
inline constexpr Type kLong{Type::Kind::Signed, 8};
inline constexpr Type kUlong{Type::Kind::Unsigned, 8};
inline constexpr Type kFloat{Type::Kind::Float, 4};

// Each lane holds an integer's value or a float's bits.
using Value = std::array<Wide, 4>;

inline float asFloat(Wide bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
inline Wide floatBits(float value) { return std::bit_cast<uint32_t>(value); }

}  // namespace cl2cm::generator

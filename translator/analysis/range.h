// What is known of every element of an integer, wherever it is used.
#pragma once

#include <cstdint>

#include "translator/ir/attributes.h"

namespace cl2cm::analysis {

// The lowest `count` bits are those of `value`.
struct LowBits {
  unsigned count = 0;
  uint64_t value = 0;

  static LowBits of(uint64_t number, unsigned count = 64);
  unsigned zeros() const;
  LowBits either(LowBits other) const;
  LowBits plus(LowBits other) const;
  LowBits times(LowBits other) const;
  bool operator==(const LowBits&) const = default;
};

// The bounds are those of the signed reading; a Bool is 0 or 1.
struct Range {
  int64_t lo = 0;
  int64_t hi = 0;
  LowBits low;

  static Range full(ir::Scalar type);
  static Range exactly(int64_t number) { return {number, number, LowBits::of(number)}; }
  Range either(Range other) const;

  bool within(int64_t least, int64_t most) const { return lo >= least && hi <= most; }
  bool fits(ir::Scalar type) const { return within(full(type).lo, full(type).hi); }
  bool fitsUnsigned(ir::Scalar type) const { return lo >= 0 && static_cast<uint64_t>(hi) <= ir::maskOf(type); }
  bool isNonNegative() const { return lo >= 0; }
  // The largest power of two, up to a limit, that divides the value.
  unsigned alignment(unsigned limit) const;
};

// What an operation on two integers of one type gives.
Range rangeOfBinary(ir::Op op, ir::Scalar type, Range a, Range b, bool noSignedWrap);
Range rangeOfResize(ir::Op op, ir::Scalar from, ir::Scalar to, Range a);
// Whether these bounds keep an add, sub, mul or shl from signed overflow.
bool cannotWrap(ir::Op op, ir::Scalar type, Range a, Range b);

}  // namespace cl2cm::analysis

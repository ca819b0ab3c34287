// Bounds and alignment of integers, over every element of a value and wherever it is used.
#pragma once

#include <unordered_map>

#include "translator/ir/ir.h"

namespace cl2cm::analysis {

// Of the signed reading; a Bool is 0 or 1.
struct Range {
  int64_t lo = 0;
  int64_t hi = 0;
  unsigned zeroBits = 0;  // low bits that are known to be clear

  static Range full(ir::Scalar type);
  bool within(int64_t low, int64_t high) const { return lo >= low && hi <= high; }
  bool fits(ir::Scalar type) const { return within(full(type).lo, full(type).hi); }
  bool fitsUnsigned(ir::Scalar type) const { return lo >= 0 && static_cast<uint64_t>(hi) <= ir::maskOf(type); }
  bool isNonNegative() const { return lo >= 0; }
};

// Computes on demand and remembers, so it may be asked while a function is being built.
class Ranges {
 public:
  Range of(const ir::Value* value);
  // What an instruction that is not built yet would give.
  Range of(ir::Op op, ir::Scalar type, const ir::Values& operands, uint16_t flags);
  // Whether the operands' bounds keep an add, sub, mul or shl from signed overflow.
  bool cannotWrap(ir::Op op, const ir::Values& operands);

 private:
  Range compute(const ir::Value* value);
  Range ofCounter(const ir::Value* param);

  std::unordered_map<const ir::Value*, Range> known_;
};

}  // namespace cl2cm::analysis

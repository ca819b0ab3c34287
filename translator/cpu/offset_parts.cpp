#include "translator/cpu/offset_parts.h"

#include <llvm/ADT/SmallPtrSet.h>

#include <algorithm>

namespace cl2cm::cpu {
namespace {

using ir::Op;
using llvm::Value;

// Valid 32-bit offsets are below 2^30, so taking away parts below this cannot make the rest wrap.
constexpr int64_t kSmall = int64_t{1} << 28;
constexpr int64_t kUnbounded = int64_t{1} << 31;
constexpr int64_t kMaxFactor = int64_t{1} << 16;
constexpr unsigned kMaxDepth = 6;

bool isSmall(int64_t number) { return number > -kSmall && number < kSmall; }

// What a multiplication or shift by a constant multiplies by, or 0.
int64_t factorOf(const ir::Value* value) {
  if (!(value->isOp(Op::Mul) || value->isOp(Op::Shl)) || !value->operand(1)->isSplat()) return 0;
  const int64_t number = value->operand(1)->asSigned();
  if (value->isOp(Op::Shl)) return number >= 0 && number < 16 ? int64_t{1} << number : 0;
  return number > -kMaxFactor && number < kMaxFactor ? number : 0;
}

bool isEvenWithin(const ir::Value* value, unsigned depth) {
  if (value->isConstant()) return llvm::all_of(value->bits, [](uint64_t bits) { return bits % 2 == 0; });
  if (depth > 0 && (value->isOp(Op::Add) || value->isOp(Op::Sub) || value->isOp(Op::Broadcast)))
    return llvm::all_of(value->def->operands, [&](const ir::Value* term) { return isEvenWithin(term, depth - 1); });
  return factorOf(value) != 0 && factorOf(value) % 2 == 0;
}

class Splitter {
 public:
  Splitter(RowBuilder& builder, RowSource rowsOf, analysis::Scalars& ranges)
      : b_(builder), rowsOf_(rowsOf), ranges_(ranges) {}

  OffsetParts split(const ir::Value* value, unsigned depth = 0) {
    if (value->isSplat() && isSmall(value->asSigned())) return {.constant = value->asSigned()};
    if (depth == kMaxDepth) return whole(value);
    OffsetParts parts;
    if (value->isOp(Op::Add) || value->isOp(Op::Sub)) {
      parts = split(value->operand(0), depth + 1);
      add(parts, split(value->operand(1), depth + 1), value->isOp(Op::Sub));
    } else if (const int64_t factor = factorOf(value); factor != 0) {
      parts = split(value->operand(0), depth + 1);
      scale(parts, factor);
    } else if (value->isOp(Op::Broadcast) && value->operand(0)->type.isScalar()) {
      return split(value->operand(0), depth + 1);
    } else {
      return whole(value);
    }
    const bool gains = parts.constant != 0 || (parts.uniform != nullptr && !value->type.isScalar());
    return gains && isSmall(parts.constant) ? parts : whole(value);
  }

 private:
  OffsetParts whole(const ir::Value* value) {
    if (value->type.isScalar()) return {.uniform = rowsOf_(value)[0]};
    const analysis::Range range = ranges_.range(value);
    OffsetParts parts{.varying = rowsOf_(value)};
    bound(parts, range.lo, range.hi);
    return parts;
  }

  static void bound(OffsetParts& parts, int64_t one, int64_t other) {
    const bool isKnown = isSmall(one) && isSmall(other);
    parts.lowest = isKnown ? std::min(one, other) : -kUnbounded;
    parts.highest = isKnown ? std::max(one, other) : kUnbounded;
  }

  Value* combine(Value* left, Value* right, bool subtracts) {
    if (right == nullptr) return left;
    if (left == nullptr) return subtracts ? b_.CreateNeg(right) : right;
    return subtracts ? b_.CreateSub(left, right) : b_.CreateAdd(left, right);
  }

  void add(OffsetParts& sum, const OffsetParts& term, bool subtracts) {
    sum.constant += subtracts ? -term.constant : term.constant;
    sum.uniform = combine(sum.uniform, term.uniform, subtracts);
    bound(sum, sum.lowest + (subtracts ? -term.highest : term.lowest),
          sum.highest + (subtracts ? -term.lowest : term.highest));
    sum.varying.resize(std::max(sum.varying.size(), term.varying.size()), rowAt(sum.varying, 0));
    for (size_t row = 0; row < sum.varying.size(); ++row) {
      sum.varying[row] = combine(sum.varying[row], rowAt(term.varying, row), subtracts);
    }
  }

  void scale(OffsetParts& parts, int64_t factor) {
    const auto times = [&](Value* value) { return b_.CreateMul(value, RowBuilder::constantLike(value, factor)); };
    parts.constant *= factor;
    if (parts.uniform != nullptr) parts.uniform = times(parts.uniform);
    for (Value*& row : parts.varying) row = times(row);
    bound(parts, parts.lowest * factor, parts.highest * factor);
  }

  RowBuilder& b_;
  RowSource rowsOf_;
  analysis::Scalars& ranges_;
};

}  // namespace

OffsetParts splitOffset(RowBuilder& builder, const ir::Value* offset, RowSource rowsOf, analysis::Scalars& ranges) {
  OffsetParts parts = Splitter(builder, rowsOf, ranges).split(offset);
  if (parts.uniform == nullptr || isSmall(parts.highest) || offset->type.scalar == ir::Scalar::I64) return parts;
  // The two may be large and cancel, so they must be added before they are extended.
  Value* uniform = builder.splat(std::exchange(parts.uniform, nullptr), offset->type.cols);
  for (Value*& row : parts.varying) row = builder.CreateAdd(row, uniform);
  return parts;
}

bool isEven(const ir::Value* offset) { return isEvenWithin(offset, kMaxDepth); }

bool looksCoherent(const ir::Value* offset) {
  constexpr int64_t kNearBytes = 4;
  llvm::SmallPtrSet<const ir::Value*, 16> seen;
  for (llvm::SmallVector<const ir::Value*> pending{offset}; !pending.empty();) {
    const ir::Value* value = pending.pop_back_val();
    if (value->type.cols == 1 || value->isOp(Op::Broadcast) || value->isSplat() || !seen.insert(value).second) continue;
    if (value->isConstant()) {
      const uint64_t step = value->element(1) - value->element(0);
      if (ir::isInteger(value->type.scalar) && step > 2 * kNearBytes) return false;
      continue;
    }
    if (value->def == nullptr || !ir::hasTrait(value->def->op, ir::kElementwise)) return false;
    const int64_t factor = factorOf(value);
    // A step of several bytes or rows; a later division may scale it down again, but that is rare.
    if ((value->isOp(Op::Mul) || value->isOp(Op::Shl)) && (factor <= 0 || factor > kNearBytes)) return false;
    llvm::append_range(pending, llvm::drop_begin(value->def->operands, value->isOp(Op::Select) ? 1 : 0));
  }
  return true;
}

}  // namespace cl2cm::cpu

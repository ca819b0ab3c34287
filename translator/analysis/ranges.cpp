#include "translator/analysis/ranges.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace cl2cm::analysis {

using namespace ir;

namespace {

__extension__ using Wide = __int128;

struct ExactRange {
  Wide lo;
  Wide hi;
  unsigned zeroBits;
};

Range exactly(int64_t number) { return {number, number, static_cast<unsigned>(std::countr_zero(uint64_t(number)))}; }

Range either(Range a, Range b) {
  return {std::min(a.lo, b.lo), std::max(a.hi, b.hi), std::min(a.zeroBits, b.zeroBits)};
}

std::optional<int> shiftCount(Range count, Scalar type) {
  if (count.lo != count.hi || !count.within(0, bitsOf(type) - 1)) return std::nullopt;
  return static_cast<int>(count.lo);
}

// The result of an operation that may wrap, as if integers had no bounds.
std::optional<ExactRange> unbounded(Op op, Scalar type, Range a, Range b) {
  const unsigned commonZeros = std::min(a.zeroBits, b.zeroBits);
  if (op == Op::Add) return ExactRange{Wide{a.lo} + b.lo, Wide{a.hi} + b.hi, commonZeros};
  if (op == Op::Sub) return ExactRange{Wide{a.lo} - b.hi, Wide{a.hi} - b.lo, commonZeros};
  if (op == Op::Mul) {
    const auto [lo, hi] = std::minmax({Wide{a.lo} * b.lo, Wide{a.lo} * b.hi, Wide{a.hi} * b.lo, Wide{a.hi} * b.hi});
    return ExactRange{lo, hi, std::min(64U, a.zeroBits + b.zeroBits)};
  }
  const auto count = shiftCount(b, type);
  if (op != Op::Shl || !count) return std::nullopt;
  return ExactRange{a.lo * (Wide{1} << *count), a.hi * (Wide{1} << *count), std::min(64U, a.zeroBits + *count)};
}

bool fitsType(const ExactRange& range, Scalar type) {
  return range.lo >= Range::full(type).lo && range.hi <= Range::full(type).hi;
}

Range wrapping(Op op, Scalar type, Range a, Range b, uint16_t flags) {
  const Range full = Range::full(type);
  const auto exact = unbounded(op, type, a, b);
  if (!exact) return full;
  if (!fitsType(*exact, type) && (flags & kNoSignedWrap) == 0) return {full.lo, full.hi, exact->zeroBits};
  const auto clamp = [&](Wide bound) { return static_cast<int64_t>(std::clamp<Wide>(bound, full.lo, full.hi)); };
  return {clamp(exact->lo), clamp(exact->hi), exact->zeroBits};
}

Range shiftedRight(Op op, Scalar type, Range a, Range b) {
  const auto count = shiftCount(b, type);
  const bool keepsSign = op == Op::AShr || a.isNonNegative();
  if (!count) {
    const bool defined = b.within(0, bitsOf(type) - 1);
    return keepsSign && defined ? Range{std::min<int64_t>(a.lo, 0), std::max<int64_t>(a.hi, 0)} : Range::full(type);
  }
  const unsigned zeroBits = a.zeroBits - std::min<unsigned>(a.zeroBits, *count);
  if (keepsSign || *count == 0) return {a.lo >> *count, a.hi >> *count, zeroBits};
  return {0, static_cast<int64_t>(maskOf(type) >> *count), zeroBits};
}

Range divided(Op op, Scalar type, Range a, Range b) {
  const bool isSigned = op == Op::SDiv || op == Op::SRem;
  if (b.lo <= 0) return Range::full(type);
  if (op == Op::SRem || op == Op::URem) {
    if (a.isNonNegative()) return {0, std::min(a.hi, b.hi - 1)};
    return {isSigned ? 1 - b.hi : 0, b.hi - 1};
  }
  if (isSigned || a.isNonNegative()) return {std::min(a.lo / b.lo, a.lo / b.hi), std::max(a.hi / b.lo, a.hi / b.hi)};
  return b.lo > 1 ? Range{0, static_cast<int64_t>(maskOf(type) / b.lo)} : Range::full(type);
}

Range bitwise(Op op, Scalar type, Range a, Range b) {
  Range result = Range::full(type);
  if (op == Op::And) {
    if (a.isNonNegative() || b.isNonNegative()) {
      result = {0, std::min(a.isNonNegative() ? a.hi : result.hi, b.isNonNegative() ? b.hi : result.hi)};
    }
    result.zeroBits = std::max(a.zeroBits, b.zeroBits);
    return result;
  }
  if (a.isNonNegative() && b.isNonNegative()) {
    result = {0, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::max(a.hi, b.hi)) + 1) - 1)};
  }
  result.zeroBits = std::min(a.zeroBits, b.zeroBits);
  return result;
}

Range extreme(Op op, Scalar type, Range a, Range b) {
  const unsigned zeroBits = std::min(a.zeroBits, b.zeroBits);
  const bool bothNonNegative = a.isNonNegative() && b.isNonNegative();
  if (op == Op::SMin || (op == Op::UMin && bothNonNegative))
    return {std::min(a.lo, b.lo), std::min(a.hi, b.hi), zeroBits};
  if (op == Op::SMax || bothNonNegative) return {std::max(a.lo, b.lo), std::max(a.hi, b.hi), zeroBits};
  if (op == Op::UMin && (a.isNonNegative() || b.isNonNegative())) return {0, a.isNonNegative() ? a.hi : b.hi, zeroBits};
  return Range::full(type);
}

Range converted(Op op, Scalar from, Scalar to, Range a) {
  if (from == Scalar::Bool) return op == Op::ZExt ? Range{0, 1} : Range{-1, 0};
  if (op == Op::ZExt && !a.isNonNegative()) return {0, static_cast<int64_t>(maskOf(from)), a.zeroBits};
  if (op == Op::Trunc && a.zeroBits >= bitsOf(to)) return exactly(0);
  if (op == Op::Trunc && !a.fits(to)) return {Range::full(to).lo, Range::full(to).hi, a.zeroBits};
  return a;
}

bool isComplete(const Block& block) { return !block.instructions.empty() && block.yield().op == Op::Yield; }

}  // namespace

Range Range::full(Scalar type) {
  if (type == Scalar::Bool) return {0, 1};
  const auto hi = static_cast<int64_t>(maskOf(type) >> 1);
  return {-hi - 1, hi};
}

Range Ranges::of(const Value* value) {
  if (!isInteger(value->type.scalar)) return Range::full(value->type.scalar);
  if (value->isSplat()) return exactly(value->asSigned());
  // The first entry answers for the value while a cycle through a loop is being followed.
  const auto [entry, isNew] = known_.try_emplace(value, Range::full(value->type.scalar));
  if (!isNew) return entry->second;
  const Range range = compute(value);
  return known_[value] = range;
}

bool Ranges::cannotWrap(Op op, const Values& operands) {
  const Scalar type = operands[0]->type.scalar;
  const auto exact = unbounded(op, type, of(operands[0]), of(operands[1]));
  return exact && fitsType(*exact, type);
}

Range Ranges::of(Op op, Scalar type, const Values& operands, uint16_t flags) {
  const auto input = [&](size_t i) { return of(operands[i]); };
  switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Shl: return wrapping(op, type, input(0), input(1), flags);
    case Op::LShr:
    case Op::AShr: return shiftedRight(op, type, input(0), input(1));
    case Op::SDiv:
    case Op::UDiv:
    case Op::SRem:
    case Op::URem: return divided(op, type, input(0), input(1));
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise(op, type, input(0), input(1));
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax: return extreme(op, type, input(0), input(1));
    case Op::ZExt:
    case Op::SExt:
    case Op::Trunc: return converted(op, operands[0]->type.scalar, type, input(0));
    case Op::Clz:
    case Op::Popcount: return {0, bitsOf(type)};
    case Op::Select: return either(input(1), input(2));
    case Op::Broadcast: return input(0);
    case Op::Abs: {
      const Range a = input(0);
      return a.lo == Range::full(type).lo ? Range::full(type) : Range{0, std::max(-a.lo, a.hi), a.zeroBits};
    }
    default: return Range::full(type);
  }
}

Range Ranges::compute(const Value* value) {
  const Scalar type = value->type.scalar;
  if (value->isConstant()) {
    Range range = exactly(value->asSigned());
    for (const uint64_t bits : value->bits) range = either(range, exactly(signExtend(bits, type)));
    return range;
  }
  if (value->def == nullptr) return ofCounter(value);
  const Instruction& def = *value->def;
  switch (def.op) {
    case Op::Query: return {0, def.attrs.pattern.empty() ? Range::full(type).hi : def.attrs.pattern[0]};
    case Op::ImageInfo:
      if (def.attrs.index <= static_cast<int64_t>(ImageField::Depth)) return {1, (1 << 30) - 1};
      return Range::full(type);
    case Op::If:
      return either(of(def.blocks[0]->yield().operands[value->position]),
                    of(def.blocks[1]->yield().operands[value->position]));
    default: return of(def.op, type, def.operands, def.attrs.flags);
  }
}

// A counter that cannot wrap stays on one side of where it started.
Range Ranges::ofCounter(const Value* param) {
  const Range full = Range::full(param->type.scalar);
  const Block& body = *param->block;
  if (body.owner == nullptr || !isComplete(body)) return full;
  const Value* next = body.yield().operands[param->position];
  if (!next->isOp(Op::Add) || next->operand(0) != param || !next->operand(1)->isSplat()) return full;
  const Range start = of(body.owner->operands[param->position]);
  const Range step = of(next->operand(1));
  const unsigned zeroBits = std::min(start.zeroBits, step.zeroBits);
  if (!next->def->has(kNoSignedWrap)) return {full.lo, full.hi, zeroBits};
  return step.lo > 0 ? Range{start.lo, full.hi, zeroBits} : Range{full.lo, start.hi, zeroBits};
}

}  // namespace cl2cm::analysis

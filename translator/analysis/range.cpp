#include "translator/analysis/range.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "translator/ir/ir.h"

namespace cl2cm::analysis {

using namespace ir;

namespace {

__extension__ using Wide = __int128;

struct WideRange {
  Wide lo;
  Wide hi;
};

std::optional<int> shiftCount(Range count, Scalar type) {
  if (count.lo != count.hi || !count.within(0, bitsOf(type) - 1)) return std::nullopt;
  return static_cast<int>(count.lo);
}

// The result of an operation that may wrap, as if integers had no bounds.
std::optional<WideRange> unbounded(Op op, Scalar type, Range a, Range b) {
  if (op == Op::Add) return WideRange{Wide{a.lo} + b.lo, Wide{a.hi} + b.hi};
  if (op == Op::Sub) return WideRange{Wide{a.lo} - b.hi, Wide{a.hi} - b.lo};
  if (op == Op::Mul) {
    const auto [lo, hi] = std::minmax({Wide{a.lo} * b.lo, Wide{a.lo} * b.hi, Wide{a.hi} * b.lo, Wide{a.hi} * b.hi});
    return WideRange{lo, hi};
  }
  const auto count = shiftCount(b, type);
  if (op != Op::Shl || !count) return std::nullopt;
  return WideRange{a.lo * (Wide{1} << *count), a.hi * (Wide{1} << *count)};
}

Range wrapping(Op op, Scalar type, Range a, Range b, bool noSignedWrap) {
  const Range full = Range::full(type);
  const auto exact = unbounded(op, type, a, b);
  if (!exact || (!noSignedWrap && (exact->lo < full.lo || exact->hi > full.hi))) return full;
  const auto clamp = [&](Wide bound) { return static_cast<int64_t>(std::clamp<Wide>(bound, full.lo, full.hi)); };
  return {clamp(exact->lo), clamp(exact->hi)};
}

Range shiftedRight(Op op, Scalar type, Range a, Range b) {
  const auto count = shiftCount(b, type);
  const bool keepsSign = op == Op::AShr || a.isNonNegative();
  if (!count) {
    const bool defined = b.within(0, bitsOf(type) - 1);
    return keepsSign && defined ? Range{std::min<int64_t>(a.lo, 0), std::max<int64_t>(a.hi, 0)} : Range::full(type);
  }
  if (keepsSign || *count == 0) return {a.lo >> *count, a.hi >> *count};
  return {0, static_cast<int64_t>(maskOf(type) >> *count)};
}

Range divided(Op op, Scalar type, Range a, Range b) {
  const bool isSigned = hasTrait(op, kSigned);
  if (b.lo <= 0) return Range::full(type);
  if (op == Op::SRem || op == Op::URem) {
    if (a.isNonNegative()) return {0, std::min(a.hi, b.hi - 1)};
    return {isSigned ? 1 - b.hi : 0, b.hi - 1};
  }
  if (isSigned || a.isNonNegative()) return {std::min(a.lo / b.lo, a.lo / b.hi), std::max(a.hi / b.lo, a.hi / b.hi)};
  return b.lo > 1 ? Range{0, static_cast<int64_t>(maskOf(type) / b.lo)} : Range::full(type);
}

Range bitwise(Op op, Scalar type, Range a, Range b) {
  if (op == Op::And && (a.isNonNegative() || b.isNonNegative()))
    return {0, std::min(a.isNonNegative() ? a.hi : INT64_MAX, b.isNonNegative() ? b.hi : INT64_MAX)};
  if (!a.isNonNegative() || !b.isNonNegative()) return Range::full(type);
  return {0, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::max(a.hi, b.hi)) + 1) - 1)};
}

Range extreme(Op op, Scalar type, Range a, Range b) {
  const bool bothNonNegative = a.isNonNegative() && b.isNonNegative();
  if (op == Op::SMin || (op == Op::UMin && bothNonNegative)) return {std::min(a.lo, b.lo), std::min(a.hi, b.hi)};
  if (op == Op::SMax || bothNonNegative) return {std::max(a.lo, b.lo), std::max(a.hi, b.hi)};
  if (op == Op::UMin && (a.isNonNegative() || b.isNonNegative())) return {0, a.isNonNegative() ? a.hi : b.hi};
  return Range::full(type);
}

LowBits lowBitsOf(Op op, Scalar type, LowBits a, Range second) {
  const LowBits b = second.low;
  const std::optional<int> count = hasTrait(op, kShift) ? shiftCount(second, type) : std::nullopt;
  switch (op) {
    case Op::Add: return a.plus(b);
    case Op::Sub: return a.plus(b.times(LowBits::of(~uint64_t{0})));
    case Op::Mul: return a.times(b);
    case Op::Shl: return count ? a.times(LowBits::of(uint64_t{1} << *count)) : LowBits::of(0, a.zeros());
    case Op::LShr:
    case Op::AShr: {
      const unsigned known = std::min(a.count, bitsOf(type));
      return count ? LowBits::of(a.value >> *count, known - std::min<unsigned>(known, *count)) : LowBits{};
    }
    case Op::And: return LowBits::of(0, std::max(a.zeros(), b.zeros()));
    case Op::Or: return LowBits::of(a.value | b.value, std::min(a.count, b.count));
    case Op::Xor: return LowBits::of(a.value ^ b.value, std::min(a.count, b.count));
    default: return hasTrait(op, kExtreme) ? a.either(b) : LowBits{};
  }
}

}  // namespace

LowBits LowBits::of(uint64_t number, unsigned count) {
  return count >= 64 ? LowBits{64, number} : LowBits{count, number & ((uint64_t{1} << count) - 1)};
}

unsigned LowBits::zeros() const { return std::min<unsigned>(count, std::countr_zero(value)); }

LowBits LowBits::either(LowBits other) const {
  return of(value,
            std::min<unsigned>({count, other.count, static_cast<unsigned>(std::countr_zero(value ^ other.value))}));
}

LowBits LowBits::plus(LowBits other) const { return of(value + other.value, std::min(count, other.count)); }

LowBits LowBits::times(LowBits other) const {
  return of(value * other.value, std::min(count + other.zeros(), other.count + zeros()));
}

Range Range::full(Scalar type) {
  if (type == Scalar::Bool) return {0, 1};
  const auto hi = static_cast<int64_t>(maskOf(type) >> 1);
  return {-hi - 1, hi};
}

Range Range::either(Range other) const {
  return {std::min(lo, other.lo), std::max(hi, other.hi), low.either(other.low)};
}

unsigned Range::alignment(unsigned limit) const {
  return 1U << std::min<unsigned>(low.zeros(), std::countr_zero(limit));
}

bool cannotWrap(Op op, Scalar type, Range a, Range b) {
  const auto exact = unbounded(op, type, a, b);
  return exact && exact->lo >= Range::full(type).lo && exact->hi <= Range::full(type).hi;
}

Range rangeOfBinary(Op op, Scalar type, Range a, Range b, bool noSignedWrap) {
  Range result = hasTrait(op, kModular) || op == Op::Shl ? wrapping(op, type, a, b, noSignedWrap)
                 : hasTrait(op, kShift)                  ? shiftedRight(op, type, a, b)
                 : hasTrait(op, kDivision)               ? divided(op, type, a, b)
                 : hasTrait(op, kBitwise)                ? bitwise(op, type, a, b)
                                                         : extreme(op, type, a, b);
  const LowBits low = lowBitsOf(op, type, a.low, b);
  result.low = LowBits::of(low.value, std::min(low.count, bitsOf(type)));
  return result;
}

Range rangeOfResize(Op op, Scalar from, Scalar to, Range a) {
  if (from == Scalar::Bool) return op == Op::ZExt ? Range{0, 1} : Range{-1, 0};
  if (op == Op::Trunc && a.low.count >= bitsOf(to)) return Range::exactly(signExtend(a.low.value, to));
  const LowBits low = LowBits::of(a.low.value, std::min(a.low.count, bitsOf(from)));
  if (op == Op::ZExt && !a.isNonNegative()) return {0, static_cast<int64_t>(maskOf(from)), low};
  return op == Op::Trunc && !a.fits(to) ? Range{Range::full(to).lo, Range::full(to).hi, low} : a;
}

}  // namespace cl2cm::analysis

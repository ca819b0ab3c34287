// The simplifier's rules for integers.
#include <algorithm>
#include <bit>
#include <optional>

#include "translator/passes/simplifier.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::Range;

namespace {

bool isExtension(const Value* value) { return value->isOp(Op::ZExt) || value->isOp(Op::SExt); }

bool isExtendedBool(const Value* value) { return isExtension(value) && value->operand(0)->type.scalar == Scalar::Bool; }

// The pointer that a number was made from, as a base and an offset, which is null for none.
std::pair<Value*, Value*> addressParts(Value* number) {
  if (!number->isOp(Op::Bitcast) || !isPointer(number->operand(0)->type.scalar)) return {number, nullptr};
  Value* pointer = number->operand(0);
  if (pointer->isOp(Op::PtrAdd)) return {pointer->operand(0), pointer->operand(1)};
  return {pointer, nullptr};
}

bool hasConstant(const Value* value, Op op) { return value->isOp(op) && value->operand(1)->isSplat(); }

// The upper half of a 64-bit sum of shifted terms, whose lower half is zero; or null. Optimisers extend a sign so.
Value* upperHalf(Builder& b, Value* value, int depth = 4) {
  if (value->isSplat())
    return (value->bits[0] & UINT32_MAX) == 0 ? b.integer(Scalar::I32, value->asSigned() >> 32) : nullptr;
  if (hasConstant(value, Op::Shl) && value->operand(1)->bits[0] - 32 < 32)
    return b.binary(Op::Shl, b.resize(value->operand(0), Scalar::I32, true), value->operand(1)->asSigned() - 32);
  if (hasConstant(value, Op::And) && value->operand(1)->is(~int64_t{UINT32_MAX}))
    return b.resize(b.binary(Op::LShr, value->operand(0), 32), Scalar::I32, true);
  if (depth == 0 || !value->hasTrait(kModular)) return nullptr;
  Value* right = upperHalf(b, value->operand(1), depth - 1);
  if (right == nullptr) return nullptr;
  Value* left = value->isOp(Op::Mul) ? b.resize(value->operand(0), Scalar::I32, true)
                                     : upperHalf(b, value->operand(0), depth - 1);
  return left != nullptr ? b.binary(value->def->op, left, right) : nullptr;
}

std::optional<bool> decideByRanges(Op op, Range a, Range b) {
  if (op == Op::Eq || op == Op::Ne) return a.hi < b.lo || b.hi < a.lo ? std::optional(op == Op::Ne) : std::nullopt;
  if (op == Op::ULt && b.within(0, 0)) return false;
  if (op == Op::ULe && a.within(0, 0)) return true;
  if (op == Op::SLt && (a.hi < b.lo || a.lo >= b.hi)) return a.hi < b.lo;
  if (op == Op::SLe && (a.hi <= b.lo || a.lo > b.hi)) return a.hi <= b.lo;
  return std::nullopt;
}

}  // namespace

Value* Simplifier::simplifyInteger(const Expression& e) {
  const Range result = scalars.range(e.op, e.type.scalar, e.operands, e.noSignedWrap());
  if (result.lo == result.hi) return integer(e.type, result.lo);
  if (hasTrait(e.op, kConvert)) return simplifyResize(e);
  Value* a = e.operands[0];
  if (e.operands.size() == 1) return e.op == Op::Abs && range(a).isNonNegative() ? a : nullptr;
  Value* b = e.operands[1];
  if (Value* same = simplifyIdentities(e)) return same;

  if (e.op == Op::PtrAdd) {
    return a->isOp(Op::PtrAdd) ? binary(Op::PtrAdd, a->operand(0), binary(Op::Add, a->operand(1), b)) : nullptr;
  }
  if (e.op == Op::Sub) {
    if (a->isOp(Op::Add) && (a->operand(0) == b || a->operand(1) == b)) return a->operand(a->operand(0) == b ? 1 : 0);
    const auto [baseOfA, offsetOfA] = addressParts(a);
    const auto [baseOfB, offsetOfB] = addressParts(b);
    if (baseOfA == baseOfB && offsetOfA != nullptr)
      return offsetOfB != nullptr ? binary(Op::Sub, offsetOfA, offsetOfB) : offsetOfA;
  }
  if (hasTrait(e.op, kBitwise) && isExtendedBool(a) && isExtendedBool(b) && a->def->op == b->def->op) {
    return convert(a->def->op, binary(e.op, a->operand(0), b->operand(0)), e.type.scalar);
  }
  if (Value* gathered = gatherConstants(e)) return gathered;
  if (b->isSplat()) {
    if (Value* simpler = simplifyWithConstant(e)) return simpler;
  }
  if (Value* simpler = simplifyBySign(e)) return simpler;
  return result.fits(Scalar::I32) ? computeIn32Bits(e) : nullptr;
}

Value* Simplifier::simplifyIdentities(const Expression& e) {
  Value* a = e.operands[0];
  Value* b = e.operands[1];
  switch (e.op) {
    case Op::Add:
    case Op::PtrAdd:
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return b->is(0) ? a : nullptr;
    case Op::Sub:
    case Op::Xor: return a == b ? integer(e.type, 0) : b->is(0) ? a : nullptr;
    case Op::Mul: return b->is(1) ? a : b->is(0) ? b : nullptr;
    case Op::SDiv:
    case Op::UDiv: return b->is(1) ? a : nullptr;
    case Op::And: return a == b || b->is(-1) ? a : b->is(0) ? b : nullptr;
    case Op::Or: return a == b || b->is(0) ? a : b->is(-1) ? b : nullptr;
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax: return a == b ? a : nullptr;
    default: return nullptr;
  }
}

Value* Simplifier::gatherConstants(const Expression& e) {
  Value* a = e.operands[0];
  Value* b = e.operands[1];
  if (e.op == Op::Add && hasConstant(b, Op::Mul) && b->operand(1)->is(-1)) return binary(Op::Sub, a, b->operand(0));
  if (!b->isSplat()) return nullptr;
  if (hasTrait(e.op, kBitwise) && hasConstant(a, e.op))
    return binary(e.op, a->operand(0), binary(e.op, a->operand(1), b));
  if ((e.op == Op::Add || e.op == Op::Mul) && hasConstant(a, e.op) && !analysis::isOrigin(a)) {
    const bool cannotWrap = e.noSignedWrap() && a->def->noSignedWrap() && scalars.cannotWrap(e.op, {a->operand(1), b});
    return binary(e.op, a->operand(0), binary(e.op, a->operand(1), b), WrapAttrs{cannotWrap});
  }
  // (x + c) * k - c * k
  if (e.op != Op::Add || !hasConstant(a, Op::Mul) || !hasConstant(a->operand(0), Op::Add)) return nullptr;
  const Value* shifted = a->operand(0);
  const bool cancels = binary(Op::Add, binary(Op::Mul, shifted->operand(1), a->operand(1)), b)->is(0);
  return cancels ? binary(Op::Mul, shifted->operand(0), a->operand(1)) : nullptr;
}

Value* Simplifier::simplifyWithConstant(const Expression& e) {
  Value* a = e.operands[0];
  Value* b = e.operands[1];
  const uint64_t bits = b->bits[0];
  switch (e.op) {
    case Op::Sub: {
      const bool negatable = b->asSigned() != Range::full(e.type.scalar).lo;
      return binary(Op::Add, a, function().constant(e.type, -bits), WrapAttrs{negatable && e.noSignedWrap()});
    }
    case Op::UDiv: return std::has_single_bit(bits) ? binary(Op::LShr, a, std::countr_zero(bits)) : nullptr;
    case Op::URem: return std::has_single_bit(bits) ? binary(Op::And, a, static_cast<int64_t>(bits - 1)) : nullptr;
    case Op::And: {
      const uint64_t kept = bits | (maskOf(e.type.scalar) & ~(~uint64_t{0} << std::min(range(a).low.zeros(), 63U)));
      if (kept == maskOf(e.type.scalar)) return a;
      if (std::has_single_bit(kept + 1) && range(a).within(0, static_cast<int64_t>(kept))) return a;
      return bits == UINT32_MAX ? convert(Op::ZExt, convert(Op::Trunc, a, Scalar::I32), Scalar::I64) : nullptr;
    }
    case Op::LShr:
    case Op::AShr: {
      if (Value* upper =
              e.type == Scalar::I64 && bits <= 32 && range(a).low.zeros() >= 32 ? upperHalf(*this, a) : nullptr)
        return binary(Op::Mul, resize(upper, Scalar::I64, e.op == Op::AShr), int64_t{1} << (32 - bits));
      if (hasConstant(a, Op::Shl) && a->def->noSignedWrap() && a->operand(1)->bits[0] <= bits &&
          bits < bitsOf(e.type.scalar) && (e.op == Op::AShr || range(a).isNonNegative())) {
        return binary(e.op, a->operand(0), b->asSigned() - a->operand(1)->asSigned());
      }
      // (x * 2^k * c) >> k
      const bool exact = hasConstant(a, Op::Mul) && a->def->noSignedWrap() && bits < bitsOf(e.type.scalar) &&
                         range(a->operand(1)).low.zeros() >= bits;
      if (!exact || (e.op == Op::LShr && !range(a).isNonNegative())) return nullptr;
      return binary(Op::Mul, a->operand(0), a->operand(1)->asSigned() >> bits, kNoSignedWrap);
    }
    default: return nullptr;
  }
}

// Where the sign cannot matter, division is unsigned and ordering is signed: those are the cheap forms.
Value* Simplifier::simplifyBySign(const Expression& e) {
  Value* a = e.operands[0];
  Value* b = e.operands[1];
  const Range ra = range(a);
  const Range rb = range(b);
  if (e.op == Op::SMin || e.op == Op::SMax) {
    if (ra.hi <= rb.lo) return e.op == Op::SMin ? a : b;
    return rb.hi <= ra.lo ? (e.op == Op::SMin ? b : a) : nullptr;
  }
  if (!ra.isNonNegative() || !rb.isNonNegative()) return nullptr;
  switch (e.op) {
    case Op::SDiv: return b->isConstant() ? binary(Op::UDiv, a, b) : nullptr;
    case Op::SRem: return b->isConstant() ? binary(Op::URem, a, b) : nullptr;
    case Op::URem: return ra.hi < rb.lo ? a : nullptr;
    case Op::AShr: return binary(Op::LShr, a, b);
    case Op::UMin: return binary(Op::SMin, a, b);
    case Op::UMax: return binary(Op::SMax, a, b);
    default: return nullptr;
  }
}

// Ids are size_t, but 64-bit lanes are half as fast at best.
Value* Simplifier::computeIn32Bits(const Expression& e) {
  if (e.operands[0]->type.scalar != Scalar::I64) return nullptr;
  const bool readsUnsigned = hasTrait(e.op, kUnsigned) && hasTrait(e.op, kDivision | kShift);
  for (const Value* operand : e.operands) {
    const Range bounds = range(operand);
    const bool alreadyNarrow = operand->isConstant() || isExtension(operand);
    if (!alreadyNarrow || !bounds.fits(Scalar::I32) || (readsUnsigned && !bounds.isNonNegative())) return nullptr;
  }
  if (hasTrait(e.op, kShift) && !range(e.operands[1]).within(0, 31)) return nullptr;
  Value* narrow = binary(e.op, resize(e.operands[0], Scalar::I32, true), resize(e.operands[1], Scalar::I32, true));
  return e.type.scalar == Scalar::Bool ? narrow : convert(Op::SExt, narrow, Scalar::I64);
}

Value* Simplifier::simplifyCompare(const Expression& e) {
  Value* a = e.operands[0];
  Value* b = e.operands[1];
  if (a->type.scalar == Scalar::Bool) {
    Value* differ = binary(Op::Xor, a, b);
    return e.op == Op::Ne ? differ : negate(differ);
  }
  if (a == b) return integer(e.type, e.op == Op::Eq || e.op == Op::SLe || e.op == Op::ULe ? 1 : 0);
  if (const auto truth = decideByRanges(e.op, range(a), range(b))) return integer(e.type, *truth ? 1 : 0);
  const Op signedOp = e.op == Op::ULt ? Op::SLt : e.op == Op::ULe ? Op::SLe : e.op;
  if (signedOp != e.op && range(a).isNonNegative() && range(b).isNonNegative()) return binary(signedOp, a, b);

  // A value that is one of two constants compares as its condition does.
  for (const size_t side : {0, 1}) {
    Value* choice = e.operands[side];
    if (!e.operands[1 - side]->isConstant()) continue;
    const auto compare = [&](Value* x) { return side == 0 ? binary(e.op, x, b) : binary(e.op, a, x); };
    if (isExtendedBool(choice)) {
      Value* whenTrue = compare(integer(choice->type, choice->isOp(Op::ZExt) ? 1 : -1));
      return select(choice->operand(0), whenTrue, compare(integer(choice->type, 0)));
    }
    if (choice->isOp(Op::Select) && choice->operand(1)->isConstant() && choice->operand(2)->isConstant()) {
      Value* whenTrue = compare(choice->operand(1));
      return select(choice->operand(0), whenTrue, compare(choice->operand(2)));
    }
  }

  const auto [baseOfA, offsetOfA] = addressParts(a);
  const auto [baseOfB, offsetOfB] = addressParts(b);
  if (baseOfA == baseOfB) {
    Value* zero = integer(a->type, 0);
    return binary(signedOp, offsetOfA != nullptr ? offsetOfA : zero, offsetOfB != nullptr ? offsetOfB : zero);
  }
  return computeIn32Bits(e);
}

Value* Simplifier::simplifyResize(const Expression& e) {
  Value* a = e.operands[0];
  const Scalar to = e.type.scalar;
  if (e.op != Op::Trunc) {
    if (a->isOp(Op::ZExt) || a->isOp(e.op)) return convert(a->def->op, a->operand(0), to);
    if (a->isOp(Op::Trunc) && to != Scalar::I64 && a->operand(0)->type == e.type) {
      const Range before = range(a->operand(0));
      if (e.op == Op::SExt ? before.fits(a->type.scalar) : before.fitsUnsigned(a->type.scalar)) return a->operand(0);
    }
    const bool signIsClear = a->type.scalar == Scalar::I32 && range(a).isNonNegative();
    return e.op == Op::ZExt && signIsClear ? convert(Op::SExt, a, to) : nullptr;
  }
  if (isExtension(a) || a->isOp(Op::Trunc)) return resize(a->operand(0), to, a->isOp(Op::SExt));
  if (a->def == nullptr) return nullptr;
  const auto wasNarrow = [&](const Value* value) {
    return value->isConstant() || (isExtension(value) && value->operand(0)->type.scalar == to);
  };
  if ((a->type.scalar != Scalar::I64 || to != Scalar::I32) && !std::ranges::all_of(a->def->operands, wasNarrow))
    return nullptr;

  // The low half of these depends on low halves alone, which turns every address into 32-bit arithmetic.
  const auto low = [&](size_t i) { return convert(Op::Trunc, a->operand(i), to); };
  const Op op = a->def->op;
  const bool smallShift = op == Op::Shl && range(a->operand(1)).within(0, bitsOf(to) - 1);
  if (hasTrait(op, kModular | kBitwise) || smallShift) {
    Value* left = low(0);
    return binary(op, left, low(1));
  }
  if (op != Op::Select) return nullptr;
  Value* whenTrue = low(1);
  return select(a->operand(0), whenTrue, low(2));
}

}  // namespace cl2cm::passes

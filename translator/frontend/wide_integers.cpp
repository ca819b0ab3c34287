#include "translator/frontend/wide_integers.h"

namespace cl2cm::frontend {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;

constexpr Scalar kHalf = Scalar::I64;
constexpr int64_t kHalfBits = 64;

Values negateIf(Emitter& b, Value* condition, const Values& x) {
  const Values negated = computeWide(b, Op::Sub, {b.zero(kHalf), b.zero(kHalf)}, x);
  return {b.select(condition, negated[0], x[0]), b.select(condition, negated[1], x[1])};
}

Values shift(Emitter& b, Op op, const Values& x, Value* count) {
  const bool isLeft = op == Op::Shl;
  Value* near = b.binary(Op::And, count, kHalfBits - 1);
  Value* isFar = b.isNonZero(b.binary(Op::And, count, kHalfBits));
  // The half that gives bits to the other, and that other one.
  Value* giver = x[isLeft ? 0 : 1];
  Value* taker = x[isLeft ? 1 : 0];
  const Op forward = isLeft ? Op::Shl : Op::LShr;
  const Op back = isLeft ? Op::LShr : Op::Shl;
  Value* given = b.binary(back, b.binary(back, giver, 1), b.binary(Op::Xor, near, kHalfBits - 1));
  Value* moved = b.binary(op, giver, near);
  Value* emptied = op == Op::AShr ? b.binary(Op::AShr, giver, kHalfBits - 1) : b.zero(kHalf);
  Value* first = b.select(isFar, emptied, moved);
  Value* second = b.select(isFar, moved, b.binary(Op::Or, b.binary(forward, taker, near), given));
  return isLeft ? Values{first, second} : Values{second, first};
}

Values divide(Emitter& b, Op op, const Values& x, const Values& y) {
  const bool wantsQuotient = op == Op::SDiv || op == Op::UDiv;
  if (op == Op::SDiv || op == Op::SRem) {
    Value* signs[] = {b.isNegative(x[1]), b.isNegative(y[1])};
    const Values result =
        divide(b, wantsQuotient ? Op::UDiv : Op::URem, negateIf(b, signs[0], x), negateIf(b, signs[1], y));
    return negateIf(b, wantsQuotient ? b.binary(Op::Xor, signs[0], signs[1]) : signs[0], result);
  }
  const auto inFull = [&] {
    const Values both = b.call("__wide_divide.ulong2.ulong2", {x[0], x[1], y[0], y[1]}, {kHalf, kHalf, kHalf, kHalf});
    return wantsQuotient ? Values{both[0], both[1]} : Values{both[2], both[3]};
  };
  return b.choose(isWideNonZero(b, {x[1], y[1]}), inFull,
                  [&] { return Values{b.binary(op, x[0], y[0]), b.zero(kHalf)}; });
}

}  // namespace

Value* isWideNonZero(Emitter& b, const Values& value) { return b.isNonZero(b.binary(Op::Or, value[0], value[1])); }

Values convertWide(Emitter& b, const Values& value, Number from, Number to) {
  if (from.isWide && to.isWide) return value;
  if (from.isFloat()) return b.call("__wide_from." + from.spelling(), value, {kHalf, kHalf});
  if (to.isWide) {
    Value* low = b.cast(value[0], from, {kHalf});
    return {low, from.isSigned ? b.binary(Op::AShr, low, kHalfBits - 1) : b.zero(kHalf)};
  }
  if (!to.isFloat()) return {b.cast(value[0], {kHalf}, to)};
  return b.call("__wide_to_" + to.element().spelling() + (from.isSigned ? ".long2" : ".ulong2"), value, {to.scalar});
}

Values computeWide(Emitter& b, Op op, const Values& x, Values y) {
  if (y.size() == 1) y = {b.resize(y[0], kHalf, false), b.zero(kHalf)};
  const auto low = [&](Op each) { return b.binary(each, x[0], y[0]); };
  const auto high = [&](Op each) { return b.binary(each, x[1], y[1]); };
  switch (op) {
    case Op::Add: {
      Value* sum = low(op);
      return {sum, b.binary(op, high(op), b.fromTruth(b.binary(Op::ULt, sum, x[0]), kHalf))};
    }
    case Op::Sub: return {low(op), b.binary(op, high(op), b.fromTruth(low(Op::ULt), kHalf))};
    case Op::Mul: {
      Value* crossed = b.binary(Op::Add, b.binary(op, x[0], y[1]), b.binary(op, x[1], y[0]));
      return {low(op), b.binary(Op::Add, b.call("mul_hi.ulong.ulong", {x[0], y[0]}, {kHalf})[0], crossed)};
    }
    case Op::And:
    case Op::Or:
    case Op::Xor: return {low(op), high(op)};
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return shift(b, op, x, y[0]);
    case Op::Eq: return {b.binary(Op::And, low(op), high(op))};
    case Op::Ne: return {b.binary(Op::Or, low(op), high(op))};
    case Op::SLt:
    case Op::ULt: return {b.select(high(Op::Eq), low(Op::ULt), high(op))};
    case Op::SLe:
    case Op::ULe: return {b.select(high(Op::Eq), low(Op::ULe), high(op))};
    default: return divide(b, op, x, y);
  }
}

}  // namespace cl2cm::frontend

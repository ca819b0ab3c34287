// The polynomials and linear forms of Scalars.
#include <algorithm>

#include "translator/analysis/scalars.h"
#include "translator/analysis/structure.h"

namespace cl2cm::analysis {

using namespace ir;

namespace {

__extension__ using Wide = __int128;

// Past these a value counts as an atom. The third keeps all arithmetic on factors clear of overflow.
constexpr size_t kMaxTerms = 24;
constexpr size_t kMaxDegree = 4;
constexpr int64_t kMaxFactor = int64_t{1} << 28;
constexpr int kMaxLinearSteps = 96;
constexpr unsigned kMaxResizes = 3;
// A linear form of modest atoms stays below this, so the condition that it fits 64 bits costs no test.
constexpr int64_t kLongLimit = int64_t{1} << 61;

bool isSmall(const Polynomial& polynomial) {
  return polynomial.terms.size() <= kMaxTerms && std::ranges::all_of(polynomial.terms, [](const auto& term) {
           return term.first.size() <= kMaxDegree && std::abs(term.second) <= kMaxFactor;
         });
}

bool isModest(const Polynomial& form) {
  return form.terms.size() <= kMaxLinearTerms && std::ranges::all_of(form.terms, [](const auto& term) {
           return std::abs(term.second) <= (term.first.empty() ? kMaxLinearConstant : kMaxLinearFactor);
         });
}

bool isModestConstant(const Value* value, int64_t limit) {
  return value->isSplat() && value->asSigned() >= -limit && value->asSigned() <= limit;
}

}  // namespace

std::optional<std::pair<Value*, int64_t>> asScaling(const Value* value) {
  if (value->isOp(Op::Mul) && isModestConstant(value->operand(1), kMaxFactor))
    return {{value->operand(0), value->operand(1)->asSigned()}};
  if (!value->isOp(Op::Shl) || !value->operand(1)->isSplat()) return std::nullopt;
  const uint64_t count = value->operand(1)->bits[0];
  if (count >= std::min(28U, bitsOf(value->type.scalar))) return std::nullopt;
  return {{value->operand(0), int64_t{1} << count}};
}

bool isOrigin(const Value* value) {
  return value->isOp(Op::Mul) && value->operand(1)->isSplat() && isQuery(value->operand(0), Query::UnitId);
}

Polynomial Scalars::atom(Value* value) {
  return {{{{Atom{atoms_.try_emplace(value, atoms_.size()).first->second, value}}, 1}}};
}

const Polynomial& Scalars::polynomial(Value* value) {
  if (const auto found = polynomials_.find(value); found != polynomials_.end()) return found->second;
  std::optional<Polynomial> result = expand(value);
  return polynomials_[value] = result && isSmall(*result) ? std::move(*result) : atom(value);
}

std::optional<Polynomial> Scalars::expand(const Value* value) {
  if (isModestConstant(value, kMaxFactor)) return Polynomial::constant(value->asSigned());
  if (const auto scaling = asScaling(value)) return polynomial(scaling->first).times(scaling->second);
  if (!value->hasTrait(kModular)) return std::nullopt;
  const Polynomial& left = polynomial(value->operand(0));
  const Polynomial& right = polynomial(value->operand(1));
  return value->isOp(Op::Mul) ? left.times(right) : left.plus(right, value->isOp(Op::Add) ? 1 : -1);
}

Polynomial Scalars::linear(Value* value, const Opens& opens) {
  Polynomial sum;
  int stepsLeft = kMaxLinearSteps;
  const auto add = [&](const auto& self, Value* term, int64_t factor) -> void {
    if (isModestConstant(term, kMaxLinearConstant)) return sum.add({}, factor * term->asSigned());
    const auto scaling = asScaling(term);
    const bool isSum = term->isOp(Op::Add) || term->isOp(Op::Sub);
    const bool isLinear =
        isSum || (scaling && !isOrigin(term) && std::abs(factor * scaling->second) <= kMaxLinearFactor);
    if (!isLinear || --stepsLeft < 0 || !opens(term)) return sum.add(atom(term).terms.begin()->first, factor);
    if (scaling) return self(self, scaling->first, factor * scaling->second);
    self(self, term->operand(0), factor);
    self(self, term->operand(1), term->isOp(Op::Add) ? factor : -factor);
  };
  add(add, value, 1);
  return isModest(sum) ? sum : atom(value);
}

Polynomial Scalars::linear(const Polynomial& form, const Opens& opens) {
  if (!isModest(form)) return form;
  Polynomial sum = Polynomial::constant(form.constantTerm());
  for (const auto& [value, factor] : form.linearTerms()) sum = sum.plus(linear(value, opens), factor);
  return isModest(sum) ? sum : form;
}

Polynomial Scalars::exact(Value* value, Conditions* conditions) { return exactWithin(value, conditions, 0); }

// Steps that wrap on the way are harmless if the whole sum fits its type.
Polynomial Scalars::exactWithin(Value* value, Conditions* conditions, unsigned depth) {
  bool mayWrap = false;
  const auto admits = [&](bool isProven) {
    mayWrap |= !isProven && conditions != nullptr;
    return isProven || conditions != nullptr;
  };
  Polynomial form = linear(value, [&](const Value* step) {
    return admits(step->def->noSignedWrap() || cannotWrap(step->def->op, step->def->operands));
  });
  if (form.mentions(value)) mayWrap = false;
  for (const auto& [resize, factor] : form.linearTerms()) {
    if (depth == kMaxResizes || (!resize->isOp(Op::SExt) && !resize->isOp(Op::ZExt) && !resize->isOp(Op::Trunc)))
      continue;
    Value* source = resize->operand(0);
    // Bytes and shorts are data rather than positions, and their own range says enough.
    if (resize->isOp(Op::ZExt) ? source->type.scalar != Scalar::I32 || conditions == nullptr
                               : source->type.scalar == Scalar::Bool)
      continue;
    if (resize->isOp(Op::Trunc) && !admits(range(source).fits(resize->type.scalar))) continue;
    const Polynomial inner = exactWithin(source, conditions, depth + 1);
    if (resize->isOp(Op::ZExt)) conditions->push_back(inner);
    form = form.substituted(resize, inner);
    if (!isModest(form)) return atom(value);
  }
  if (mayWrap) {
    const Range limits =
        value->type.scalar == Scalar::I64 ? Range{-kLongLimit, kLongLimit} : Range::full(value->type.scalar);
    conditions->push_back(form.plus(-limits.lo));
    conditions->push_back(form.times(-1).plus(limits.hi));
  }
  return form;
}

std::optional<Polynomial> Scalars::slack(Op ordering, Value* low, Value* high, Conditions* conditions) {
  const Polynomial left = exact(low, conditions);
  const Polynomial right = exact(high, conditions);
  if (hasTrait(ordering, kUnsigned)) {
    if (conditions == nullptr) return std::nullopt;
    conditions->insert(conditions->end(), {left, right});
  }
  return right.plus(left, -1).plus(ordering == Op::SLt || ordering == Op::ULt ? -1 : 0);
}

Range Scalars::bounds(const Polynomial& form, int64_t magnitude) {
  Wide lo = form.constantTerm();
  Wide hi = lo;
  LowBits low = LowBits::of(form.constantTerm());
  for (const auto& [value, factor] : form.linearTerms()) {
    const Range own = range(value);
    const Wide least = Wide{factor} * std::max(own.lo, -magnitude - 1);
    const Wide most = Wide{factor} * std::min(own.hi, magnitude);
    lo += factor > 0 ? least : most;
    hi += factor > 0 ? most : least;
    low = low.plus(own.low.times(LowBits::of(factor)));
  }
  const auto clamp = [](Wide bound) { return static_cast<int64_t>(std::clamp<Wide>(bound, INT64_MIN, INT64_MAX)); };
  return {clamp(lo), clamp(hi), low};
}

bool Scalars::implies(const Polynomial& fact, const Polynomial& goal) {
  return bounds(goal.plus(fact, -1)).isNonNegative() || bounds(goal.reduced().plus(fact.reduced(), -1)).isNonNegative();
}

}  // namespace cl2cm::analysis

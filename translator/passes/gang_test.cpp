#include "translator/passes/gang_test.h"

#include <algorithm>
#include <bit>

#include "translator/analysis/structure.h"
#include "translator/passes/expressions.h"
#include "translator/passes/passes.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::Range;

namespace {

// Together these keep every sum within 64 bits.
constexpr int64_t kMaxMagnitude = int64_t{1} << 40;
constexpr int64_t kMaxFactor = int64_t{1} << 16;
constexpr size_t kMaxTerms = 12;
// Data of a wider range would make the test fail too often.
constexpr int64_t kMaxLateRange = 300;
constexpr size_t kMaxConditions = 64;

bool isModest(const LinearForm& form) {
  return form.terms.size() <= kMaxTerms && std::abs(form.constant) <= kMaxMagnitude &&
         std::ranges::all_of(form.terms, [](const auto& term) { return std::abs(term.second) <= kMaxFactor; });
}

void addOnce(std::vector<LinearForm>& forms, const LinearForm& form) {
  const auto same = std::ranges::find(forms, form.terms, &LinearForm::terms);
  if (same == forms.end()) {
    forms.push_back(form);
  } else {
    same->constant = std::min(same->constant, form.constant);
  }
}

}  // namespace

LinearForm LinearForm::plus(const LinearForm& other, int64_t factor) const {
  LinearForm sum{terms, constant + other.constant * factor};
  for (const auto& [atom, coefficient] : other.terms) {
    if ((sum.terms[atom] += coefficient * factor) == 0) sum.terms.erase(atom);
  }
  return sum;
}

Conditional Conditional::plus(const Conditional& other, int64_t factor) const {
  Conditional sum{form.plus(other.form, factor), conditions};
  for (const LinearForm& condition : other.conditions) addOnce(sum.conditions, condition);
  return sum;
}

unsigned GangTest::traitsOf(const Value* value) const {
  if (value->isConstant()) return 0;
  if (const auto found = traits_.find(value); found != traits_.end()) return found->second;
  const Instruction* def = value->def;
  unsigned traits = analysis::isQuery(value, Query::UnitId) ? kPosition : 0;
  if (value->isOp(Op::If)) {
    traits = traitsOf(def->operands[0]);
    for (const auto& arm : def->blocks) traits |= traitsOf(arm->yield().operands[value->position]);
  } else if (def == nullptr || !def->isPure() || def->op == Op::Call || analysis::isQuery(value, Query::Lane)) {
    traits = kLate;
  } else {
    for (const Value* operand : def->operands) traits |= traitsOf(operand);
  }
  return traits_[value] = traits;
}

unsigned GangTest::stageOf(const LinearForm& form) const {
  unsigned traits = 0;
  for (const auto& [atom, factor] : form.terms) traits |= traitsOf(atoms_[atom]);
  return std::bit_width(traits / kSecondStage);
}

unsigned GangTest::lastStage() const {
  unsigned stage = 0;
  for (const LinearForm& form : required_) stage = std::max(stage, stageOf(form));
  for (const auto& [first, second] : alternatives_) stage = std::max({stage, stageOf(first), stageOf(second)});
  for (const uint32_t atom : moderate_) stage = std::max(stage, stageOf({{{atom, 1}}}));
  return stage;
}

void GangTest::admitLoad(const Value* load) {
  const unsigned stage = kSecondStage << lastStage();
  if (!load->isOp(Op::Load) || !load->def->has(kUnchanging) || stage > kLastStage) return;
  unsigned traits = stage;
  for (const Value* operand : load->def->operands) traits |= traitsOf(operand);
  traits_.emplace(load, traits);
}

bool GangTest::movesWithGang(const LinearForm& form) {
  std::vector<LinearForm> ignored;
  const auto moves = [&](const std::optional<LinearForm>& bound) {
    return bound && std::ranges::any_of(bound->terms, [&](const auto& term) {
             return (traitsOf(atoms_[term.first]) & kPosition) != 0;
           });
  };
  return moves(minimum(form, ignored));
}

bool GangTest::hasCounter(const LinearForm& form) const {
  return std::ranges::any_of(counters_,
                             [&](const CounterBounds& counter) { return form.terms.contains(counter.atom); });
}

Conditional GangTest::atomFor(Value* value) {
  atoms_.push_back(value);
  return {{{{static_cast<uint32_t>(atoms_.size() - 1), 1}}}};
}

std::optional<Conditional> GangTest::exact(Value* value) {
  if (const auto found = exact_.find(value); found != exact_.end()) return found->second;
  std::optional<Conditional> result;
  if (value->isSplat()) {
    if (b.range(value).within(-kMaxMagnitude, kMaxMagnitude)) result = {{{}, value->asSigned()}};
  } else {
    result = decompose(value);
    // What is known at entry can simply be computed, wrapping and all.
    const bool usable = result && isModest(result->form) && result->conditions.size() <= kMaxTerms &&
                        (result->conditions.empty() || !isKnownAtEntry(value));
    if (!usable) result = atomFor(value);
  }
  return exact_[value] = result;
}

std::optional<Conditional> GangTest::decompose(Value* value) {
  if (value->def == nullptr || value->def->operands.empty()) return std::nullopt;
  const Op op = value->def->op;
  const bool isResize = op == Op::SExt || op == Op::ZExt || op == Op::Trunc;
  if ((!isResize && op > Op::Mul && op != Op::Shl) || !isInteger(value->operand(0)->type.scalar)) return std::nullopt;
  if (op == Op::ZExt && value->operand(0)->type.scalar < Scalar::I32) return std::nullopt;
  std::optional<Conditional> result = exact(value->operand(0));
  if (!result) return std::nullopt;

  if (op == Op::ZExt) addOnce(result->conditions, result->form);
  if (op == Op::ZExt || op == Op::SExt) return result;
  if (op == Op::Add || op == Op::Sub) {
    const auto right = exact(value->operand(1));
    if (!right) return std::nullopt;
    result = result->plus(*right, op == Op::Add ? 1 : -1);
  } else if (op != Op::Trunc) {
    const Value* factor = value->operand(1);
    if (!factor->isSplat() || !b.range(factor).within(op == Op::Mul ? -kMaxFactor : 0, op == Op::Mul ? kMaxFactor : 16))
      return std::nullopt;
    result = Conditional().plus(*result, op == Op::Mul ? factor->asSigned() : int64_t{1} << factor->bits[0]);
  }
  if (value->type.scalar == Scalar::I64)
    return isKnownAtEntry(value) && !value->def->has(kNoSignedWrap) ? std::nullopt : result;
  if (!value->def->has(kNoSignedWrap)) {
    const Range limits = Range::full(value->type.scalar);
    addOnce(result->conditions, result->form.plus(-limits.lo));
    addOnce(result->conditions, result->form.negated().plus(limits.hi));
  }
  return result;
}

std::optional<Conditional> GangTest::slack(Op compare, Value* left, Value* right) {
  const auto low = exact(left);
  const auto high = exact(right);
  if (!low || !high) return std::nullopt;
  Conditional result = high->plus(*low, -1);
  if (compare == Op::SLt || compare == Op::ULt) --result.form.constant;
  if (compare == Op::ULt || compare == Op::ULe) {
    addOnce(result.conditions, low->form);
    addOnce(result.conditions, high->form);
  }
  return result;
}

void GangTest::boundCounter(Value* counter, Value* initial, bool rising, const Conditional& remaining) {
  const LinearForm self = exact(counter)->form;
  const uint32_t atom = self.terms.begin()->first;
  const auto start = exact(initial);
  const auto factor = remaining.form.terms.find(atom);
  if (!start || hasCounter(self) || factor == remaining.form.terms.end() || factor->second != (rising ? -1 : 1)) return;
  Conditional end = Conditional{self}.plus(remaining, rising ? 1 : -1);
  counters_.push_back(rising ? CounterBounds{atom, *start, end} : CounterBounds{atom, end, *start});
}

std::optional<LinearForm> GangTest::minimum(LinearForm form, std::vector<LinearForm>& conditions) {
  if (!isModest(form)) return std::nullopt;
  // An inner counter's bounds may name an outer one.
  for (auto counter = counters_.rbegin(); counter != counters_.rend(); ++counter) {
    const auto term = form.terms.extract(counter->atom);
    if (term.empty()) continue;
    form = form.plus((term.mapped() > 0 ? counter->lower : counter->upper).form, term.mapped());
    if (!isModest(form)) return std::nullopt;
    for (const Conditional* bound : {&counter->lower, &counter->upper}) {
      for (const LinearForm& condition : bound->conditions) {
        if (std::ranges::count(conditions, condition) == 0) conditions.push_back(condition);
      }
    }
  }
  for (auto term = form.terms.begin(); term != form.terms.end();) {
    const Value* atom = atoms_[term->first];
    if (isKnownAtEntry(atom)) {
      ++term;
      continue;
    }
    const Range range = b.range(atom);
    if (!range.within(-kMaxLateRange, kMaxLateRange)) return std::nullopt;
    form.constant += term->second * (term->second > 0 ? range.lo : range.hi);
    term = form.terms.erase(term);
  }
  return form;
}

std::pair<double, double> GangTest::staticBounds(const LinearForm& form) {
  auto lo = static_cast<double>(form.constant);
  double hi = lo;
  for (const auto& [atom, factor] : form.terms) {
    const Range range = b.range(atoms_[atom]);
    lo += static_cast<double>(factor) * static_cast<double>(factor > 0 ? range.lo : range.hi);
    hi += static_cast<double>(factor) * static_cast<double>(factor > 0 ? range.hi : range.lo);
  }
  return {lo, hi};
}

void GangTest::requireModerate(const LinearForm& form) {
  for (const auto& [atom, factor] : form.terms) {
    const bool isKnown =
        b.range(atoms_[atom]).within(-kMaxMagnitude, kMaxMagnitude) || std::ranges::count(moderate_, atom) != 0;
    if (!isKnown) moderate_.push_back(atom);
  }
}

bool GangTest::requireAll(std::vector<LinearForm> conditions) {
  std::vector<LinearForm> lowest;
  for (size_t i = 0; i < conditions.size(); ++i) {
    const auto bound = minimum(conditions[i], conditions);
    if (!bound || staticBounds(*bound).second < 0) return false;
    lowest.push_back(*bound);
  }
  if (required_.size() + alternatives_.size() > kMaxConditions) return false;
  for (const LinearForm& bound : lowest) {
    requireModerate(bound);
    if (staticBounds(bound).first < 0) addOnce(required_, bound);
  }
  return true;
}

bool GangTest::requireNonNegative(const Conditional& value) {
  std::vector<LinearForm> conditions = value.conditions;
  conditions.push_back(value.form);
  return requireAll(std::move(conditions));
}

Value* GangTest::requireEither(const Conditional& first, const LinearForm& second) {
  std::vector<LinearForm> conditions = first.conditions;
  const auto firstBound = minimum(first.form, conditions);
  const auto secondBound = minimum(second, conditions);
  if (!firstBound || !secondBound || !requireAll(std::move(conditions))) return nullptr;
  requireModerate(*firstBound);
  requireModerate(*secondBound);
  const std::pair alternative(*firstBound, *secondBound);
  if (std::ranges::count(alternatives_, alternative) == 0) alternatives_.push_back(alternative);
  return emitNonNegative(b, *firstBound);
}

std::optional<std::pair<Value*, Value*>> GangTest::requireOneQuotient(Value* dividend, Value* divisor) {
  const auto numerator = exact(dividend);
  const auto denominator = exact(divisor);
  if (!numerator || !denominator || !isKnownAtEntry(divisor) || hasCounter(numerator->form) ||
      !movesWithGang(numerator->form))
    return std::nullopt;
  std::vector<LinearForm> conditions = numerator->conditions;
  const LinearForm lowest = *minimum(numerator->form, conditions);
  const auto negatedHighest = minimum(numerator->form.negated(), conditions);
  const int64_t span = -negatedHighest->constant - lowest.constant;
  // With a divisor near the gang's own length most gangs would straddle a multiple.
  if (span == 0 || b.range(divisor).hi < 4 * span) return std::nullopt;

  const Scalar type = dividend->type.scalar;
  Value* start = b.resize(b.binary(Op::Sub, emitSum(b, lowest, 1), emitSum(b, lowest, -1)), type, true);
  Value* remainder = b.binary(Op::URem, start, divisor);
  const LinearForm remainderForm = exact(remainder)->form;
  conditions.push_back(lowest);
  if (type != Scalar::I64) conditions.push_back(negatedHighest->plus(Range::full(type).hi));
  conditions.push_back(denominator->form.plus(-1));
  conditions.push_back(denominator->form.plus(remainderForm, -1).plus(-span - 1));
  if (!requireAll(std::move(conditions))) return std::nullopt;
  const LinearForm lanePart = numerator->form.plus(lowest, -1);
  Value* step = b.resize(b.binary(Op::Sub, emitSum(b, lanePart, 1), emitSum(b, lanePart, -1)), type, true);
  return std::pair(b.binary(Op::UDiv, start, divisor), b.binary(Op::Add, remainder, step, kNoSignedWrap));
}

Value* GangTest::emitAtom(Builder& to, uint32_t atom) const {
  Value* value = &to == &b ? atoms_[atom] : rebuild(to, atoms_[atom], [](Value*) { return nullptr; });
  return to.resize(value, Scalar::I64, true);
}

// The terms of one sign, made positive.
Value* GangTest::emitSum(Builder& to, const LinearForm& form, int64_t sign) const {
  Value* sum = to.integer(Scalar::I64, 0);
  for (const auto& [atom, factor] : form.terms) {
    if (factor * sign > 0) sum = to.binary(Op::Add, sum, to.binary(Op::Mul, emitAtom(to, atom), factor * sign));
  }
  return to.binary(Op::Add, sum, std::max<int64_t>(0, form.constant * sign));
}

Value* GangTest::emitNonNegative(Builder& to, const LinearForm& form) const {
  Value* negative = emitSum(to, form, -1);
  return to.binary(Op::SLe, negative, emitSum(to, form, 1));
}

Value* GangTest::emitStages(Builder& to, unsigned stage) const {
  Value* holds = to.boolean(true);
  for (const LinearForm& form : required_) {
    if (stageOf(form) == stage) holds = to.binary(Op::And, holds, emitNonNegative(to, form));
  }
  for (const auto& [first, second] : alternatives_) {
    if (std::max(stageOf(first), stageOf(second)) != stage) continue;
    Value* firstHolds = emitNonNegative(to, first);
    holds = to.binary(Op::And, holds, to.binary(Op::Or, firstHolds, emitNonNegative(to, second)));
  }
  for (const uint32_t atom : moderate_) {
    if (stageOf({{{atom, 1}}}) != stage) continue;
    holds = to.binary(Op::And, holds,
                      to.binary(Op::ULe, to.binary(Op::Add, emitAtom(to, atom), kMaxMagnitude), 2 * kMaxMagnitude));
  }
  if (stage == lastStage()) return holds;
  return to.ifElse(
               holds, [&] { return Values{emitStages(to, stage + 1)}; }, [&] { return Values{to.boolean(false)}; })
      .result();
}

std::unique_ptr<Function> GangTest::build(const Module& module) const {
  auto function = std::make_unique<Function>();
  function->resultTypes = {Scalar::Bool};
  Simplifier to(module, *function);
  to.yield({emitStages(to, 0)});
  removeDeadCode(*function);
  return function;
}

}  // namespace cl2cm::passes

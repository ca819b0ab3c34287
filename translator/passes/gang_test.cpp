#include "translator/passes/gang_test.h"

#include <algorithm>
#include <bit>

#include "translator/analysis/structure.h"
#include "translator/passes/expressions.h"
#include "translator/passes/passes.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::Conditions;
using analysis::kMaxLinearConstant;
using analysis::Polynomial;
using analysis::Range;

namespace {

// Data of a wider range would make the test fail too often.
constexpr int64_t kMaxLateRange = 300;
constexpr size_t kMaxConditions = 64;
// Room for the condition that a sum fits 64 bits, and for one more counter's bounds in it.
constexpr int64_t kMaxConstant = int64_t{1} << 62;

bool staysInRange(const Polynomial& form) {
  return form.terms.size() <= analysis::kMaxLinearTerms && std::ranges::all_of(form.terms, [](const auto& term) {
           return std::abs(term.second) <= (term.first.empty() ? kMaxConstant : analysis::kMaxLinearFactor);
         });
}

unsigned stageOf(unsigned traits, unsigned secondStage) { return std::bit_width(traits / secondStage); }

}  // namespace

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

unsigned GangTest::traitsOf(const Polynomial& form) const {
  unsigned traits = 0;
  for (const auto& [atom, factor] : form.linearTerms()) traits |= traitsOf(atom);
  return traits;
}

unsigned GangTest::lastStage() const {
  unsigned traits = 0;
  for (const Polynomial& form : required_) traits |= traitsOf(form);
  for (const auto& [first, second] : alternatives_) traits |= traitsOf(first) | traitsOf(second);
  for (const Value* atom : moderate_) traits |= traitsOf(atom);
  return stageOf(traits, kSecondStage);
}

void GangTest::admitLoad(const Value* load) {
  const unsigned stage = kSecondStage << lastStage();
  if (!load->isOp(Op::Load) || !load->def->access().unchanging || stage > kLastStage) return;
  unsigned traits = stage;
  for (const Value* operand : load->def->operands) traits |= traitsOf(operand);
  traits_.emplace(load, traits);
}

bool GangTest::movesWithGang(const Polynomial& form) {
  Conditions ignored;
  const std::optional<Polynomial> bound = minimum(form, ignored);
  return bound && (traitsOf(*bound) & kPosition) != 0;
}

bool GangTest::hasCounter(const Polynomial& form) const {
  return std::ranges::any_of(counters_, [&](const CounterBounds& bounds) { return form.mentions(bounds.counter); });
}

Conditional GangTest::slack(Op ordering, Value* low, Value* high) {
  Conditional result;
  result.form = *b.scalars.slack(ordering, low, high, &result.conditions);
  return result;
}

// The exit meets the counter at its start, and from there up to one step past its last value. Conditions are linear, so
// they hold at all those points if they hold at both ends.
std::optional<CounterBounds> GangTest::boundsOf(Value* counter, Value* start, int64_t step, bool stepMayWrap,
                                                const Conditional& remaining) {
  const Polynomial self = b.scalars.atom(counter);
  const int64_t direction = step > 0 ? 1 : -1;
  if (hasCounter(self) || remaining.form.factorOf(counter) != -direction || step < -analysis::kMaxLinearFactor ||
      step > analysis::kMaxLinearFactor)
    return std::nullopt;
  CounterBounds bounds{.counter = counter};
  const Polynomial first = b.scalars.exact(start, &bounds.conditions);
  const Polynomial last = self.plus(remaining.form, direction);
  const Polynomial past = last.plus(step);
  for (const Polynomial& condition : remaining.conditions) {
    bounds.conditions.push_back(condition.substituted(counter, first));
    if (condition.mentions(counter)) bounds.conditions.push_back(condition.substituted(counter, past));
  }
  const Range limits = Range::full(counter->type.scalar);
  if (stepMayWrap && counter->type.scalar != Scalar::I64)
    bounds.conditions.push_back(step > 0 ? past.times(-1).plus(limits.hi) : past.plus(-limits.lo));
  bounds.lower = step > 0 ? first : last;
  bounds.upper = step > 0 ? last : first;
  return bounds;
}

std::optional<Polynomial> GangTest::minimum(Polynomial form, Conditions& conditions) {
  if (!staysInRange(form)) return std::nullopt;
  // An inner counter's bounds may name an outer one.
  for (auto bounds = counters_.rbegin(); bounds != counters_.rend(); ++bounds) {
    const int64_t factor = form.factorOf(bounds->counter);
    if (factor == 0) continue;
    form = form.substituted(bounds->counter, factor > 0 ? bounds->lower : bounds->upper);
    if (!staysInRange(form)) return std::nullopt;
    for (const Polynomial& condition : bounds->conditions) {
      if (std::ranges::count(conditions, condition) == 0) conditions.push_back(condition);
    }
  }
  for (const auto& [atom, factor] : form.linearTerms()) {
    if (atom->isConstant()) return std::nullopt;
    if (isKnownAtEntry(atom)) continue;
    const Range range = b.range(atom);
    if (!range.within(-kMaxLateRange, kMaxLateRange)) return std::nullopt;
    form = form.substituted(atom, Polynomial::constant(factor > 0 ? range.lo : range.hi));
  }
  return form;
}

void GangTest::requireModerate(const Polynomial& form) {
  for (const auto& [atom, factor] : form.linearTerms()) {
    if (!b.range(atom).within(-kMaxLinearConstant, kMaxLinearConstant) && std::ranges::count(moderate_, atom) == 0)
      moderate_.push_back(atom);
  }
}

// A condition of an earlier stage stays, as it may guard a load.
void GangTest::require(const Polynomial& bound) {
  requireModerate(bound);
  if (b.scalars.bounds(bound, kMaxLinearConstant).isNonNegative()) return;
  const auto replaces = [&](const Polynomial& fact, const Polynomial& goal) {
    return stageOf(traitsOf(fact), kSecondStage) <= stageOf(traitsOf(goal), kSecondStage) &&
           b.scalars.implies(fact, goal);
  };
  if (std::ranges::any_of(required_, [&](const Polynomial& known) { return replaces(known, bound); })) return;
  const auto isWeaker = [&](const Polynomial& known) { return replaces(bound, known); };
  const auto place = std::ranges::find_if(required_, isWeaker) - required_.begin();
  std::erase_if(required_, isWeaker);
  required_.insert(required_.begin() + place, bound);
}

// A limit that is cut off at a constant has that value in most groups. If a gang's place in its group then decides the
// test, as with the halo of a tile, every group would run the edge version.
bool GangTest::failsWithinGroups(Polynomial bound) {
  bool isCutOff = false;
  for (const auto& [atom, factor] : bound.linearTerms()) {
    if (analysis::isQuery(atom, Query::GangId)) continue;
    if (!atom->isOp(Op::Select) && !atom->hasTrait(kExtreme)) return false;
    const auto usual = std::ranges::find_if(atom->def->operands, &Value::isSplat);
    if (usual == atom->def->operands.end()) return false;
    bound = bound.substituted(atom, Polynomial::constant((*usual)->asSigned()));
    isCutOff = true;
  }
  return isCutOff && !b.scalars.bounds(bound).isNonNegative();
}

bool GangTest::requireAll(Conditions conditions) {
  Conditions lowest;
  for (size_t i = 0; i < conditions.size(); ++i) {
    if (b.scalars.bounds(conditions[i]).isNonNegative()) continue;
    const auto bound = minimum(conditions[i], conditions);
    if (!bound || b.scalars.bounds(*bound).hi < 0 || failsWithinGroups(*bound)) return false;
    lowest.push_back(*bound);
  }
  if (required_.size() + alternatives_.size() > kMaxConditions) return false;
  for (const Polynomial& bound : lowest) require(bound);
  return true;
}

bool GangTest::requireNonNegative(const Conditional& value) {
  Conditions conditions{value.form};
  conditions.insert(conditions.end(), value.conditions.begin(), value.conditions.end());
  return requireAll(std::move(conditions));
}

Value* GangTest::requireEither(const Conditional& first, const Polynomial& second) {
  Conditions conditions = first.conditions;
  const auto firstBound = minimum(first.form, conditions);
  const auto secondBound = minimum(second, conditions);
  if (!firstBound || !secondBound || !requireAll(std::move(conditions))) return nullptr;
  requireModerate(*firstBound);
  requireModerate(*secondBound);
  const std::pair alternative(*firstBound, *secondBound);
  if (std::ranges::count(alternatives_, alternative) == 0) alternatives_.push_back(alternative);
  return emitNonNegative(b, *firstBound, Scalar::I64);
}

std::optional<std::pair<Value*, Value*>> GangTest::requireOneQuotient(Value* dividend, Value* divisor) {
  Conditions conditions;
  const Polynomial numerator = b.scalars.exact(dividend, &conditions);
  if (!isKnownAtEntry(divisor) || hasCounter(numerator) || !movesWithGang(numerator)) return std::nullopt;
  const Polynomial lowest = *minimum(numerator, conditions);
  const Polynomial negatedHighest = *minimum(numerator.times(-1), conditions);
  const int64_t span = -negatedHighest.constantTerm() - lowest.constantTerm();
  // With a divisor near the gang's own length most gangs would straddle a multiple.
  if (span == 0 || b.range(divisor).hi < 4 * span) return std::nullopt;

  const Scalar type = dividend->type.scalar;
  Value* start = materialize(b, lowest, type);
  Value* remainder = b.binary(Op::URem, start, divisor);
  const Polynomial denominator = b.scalars.exact(divisor);
  conditions.push_back(lowest);
  if (type != Scalar::I64) conditions.push_back(negatedHighest.plus(Range::full(type).hi));
  conditions.push_back(denominator.plus(-1));
  conditions.push_back(denominator.plus(b.scalars.exact(remainder), -1).plus(-span - 1));
  if (!requireAll(std::move(conditions))) return std::nullopt;
  Value* step = materialize(b, numerator.plus(lowest, -1), type);
  return std::pair(b.binary(Op::UDiv, start, divisor), b.binary(Op::Add, remainder, step, kNoSignedWrap));
}

Value* GangTest::emitStages(Builder& to, unsigned stage) const {
  const auto rebuilt = [&](Value* atom) { return rebuild(to, atom, [](Value*) { return nullptr; }); };
  const auto isNow = [&](unsigned traits) { return stageOf(traits, kSecondStage) == stage; };
  Value* holds = to.boolean(true);
  for (const Polynomial& form : required_) {
    if (isNow(traitsOf(form))) holds = to.binary(Op::And, holds, emitNonNegative(to, form, Scalar::I64, rebuilt));
  }
  for (const auto& [first, second] : alternatives_) {
    if (!isNow(traitsOf(first) | traitsOf(second))) continue;
    Value* firstHolds = emitNonNegative(to, first, Scalar::I64, rebuilt);
    holds = to.binary(Op::And, holds, to.binary(Op::Or, firstHolds, emitNonNegative(to, second, Scalar::I64, rebuilt)));
  }
  for (Value* atom : moderate_) {
    if (!isNow(traitsOf(atom))) continue;
    Value* shifted = to.binary(Op::Add, rebuilt(atom), kMaxLinearConstant);
    holds = to.binary(Op::And, holds, to.binary(Op::ULe, shifted, 2 * kMaxLinearConstant));
  }
  if (stage == lastStage()) return holds;
  const auto later = [&] { return Values{emitStages(to, stage + 1)}; };
  return to.ifElse(holds, later, [&] { return Values{to.boolean(false)}; }).result();
}

void GangTest::build(const Module& module, Function& test) const {
  test.resultTypes = {Scalar::Bool};
  Simplifier to(module, test);
  to.yield({emitStages(to, 0)});
  removeDeadCode(test);
}

}  // namespace cl2cm::passes

#include "translator/analysis/loops.h"

#include <algorithm>
#include <unordered_map>

#include "translator/analysis/structure.h"
#include "translator/ir/constant_folding.h"

namespace cl2cm::analysis {

using namespace ir;

namespace {

constexpr int kMaxInvariantSteps = 7;

bool isInvariantWithin(const Value* value, const Block& body, int steps) {
  if (!isDefinedIn(value, body)) return true;
  return steps > 0 && value->def != nullptr && value->def->isPure() && value->def->op != Op::Call &&
         std::ranges::all_of(value->def->operands,
                             [&](const Value* operand) { return isInvariantWithin(operand, body, steps - 1); });
}

// One round of a loop, on constants.
class Round {
 public:
  using Number = std::optional<uint64_t>;

  Round(const Block& body, const std::function<Value*(Value*)>& outer) : body_(body), outer_(outer) {}

  Number evaluate(Value* value) {
    if (!isDefinedIn(value, body_)) {
      const Value* outer = outer_(value);
      return outer->isSplat() ? Number(outer->bits[0]) : std::nullopt;
    }
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    if (!value->hasTrait(kElementwise)) return std::nullopt;
    std::vector<uint64_t> inputs;
    for (Value* operand : value->def->operands) {
      const Number input = evaluate(operand);
      if (!input) return known_[value] = std::nullopt;
      inputs.push_back(*input);
    }
    return known_[value] =
               foldElement(value->def->op, value->type.scalar, value->def->operands.back()->type.scalar, inputs);
  }

  void startWith(const Values& incoming) {
    std::vector<Number> numbers;
    for (Value* value : incoming) numbers.push_back(evaluate(value));
    known_.clear();
    for (const auto& param : body_.params) known_[param.get()] = numbers[param->position];
  }

 private:
  const Block& body_;
  const std::function<Value*(Value*)>& outer_;
  std::unordered_map<const Value*, Number> known_;
};

}  // namespace

std::vector<const Instruction*> exitsOf(const Block& body) {
  std::vector<const Instruction*> exits;
  for (const auto& each : body.instructions) {
    if (each->op == Op::BreakIf) exits.push_back(each.get());
  }
  return exits;
}

std::optional<Counter> counterOf(const Value* param) {
  if (param->block == nullptr || param->block->owner == nullptr) return std::nullopt;
  const Block& body = *param->block;
  Value* next = body.yield().operands[param->position];
  if (!next->isOp(Op::Add) || (next->operand(0) != param && next->operand(1) != param)) return std::nullopt;
  return Counter{body.param(param->position), body.owner->operands[param->position], next,
                 next->operand(next->operand(0) == param ? 1 : 0)};
}

std::vector<Counter> countersOf(const Block& body) {
  std::vector<Counter> counters;
  for (const auto& param : body.params) {
    if (const auto counter = counterOf(param.get())) counters.push_back(*counter);
  }
  return counters;
}

std::optional<Limit> limitOf(const Instruction& exit) {
  const Block& body = *exit.parent;
  const Value* leaves = exit.operands[0];
  if (!leaves->hasTrait(kOrdering)) return std::nullopt;
  for (const size_t side : {0, 1}) {
    Limit limit{.position = leaves->operand(side),
                .bound = leaves->operand(1 - side),
                .isUpper = side == 1,
                .isSigned = leaves->hasTrait(kSigned),
                .staysAtBound = leaves->isOp(Op::SLt) || leaves->isOp(Op::ULt)};
    Value* param = limit.position->isOp(Op::SExt) ? limit.position->operand(0) : limit.position;
    if (param->isOp(Op::Add)) {
      const size_t moving = param->operand(0)->block == &body ? 0 : 1;
      limit.base = param->operand(1 - moving);
      param = param->operand(moving);
    }
    const std::optional<Counter> counter = param->block == &body ? counterOf(param) : std::nullopt;
    if (!counter || !isInvariant(limit.bound, body) || (limit.base != nullptr && !isInvariant(limit.base, body)))
      continue;
    limit.counter = *counter;
    return limit;
  }
  return std::nullopt;
}

bool isInvariant(const Value* value, const Block& body) { return isInvariantWithin(value, body, kMaxInvariantSteps); }

std::optional<Trips> countTrips(const Instruction& loop, unsigned most, const std::function<Value*(Value*)>& outer) {
  const Block& body = *loop.blocks[0];
  const std::vector<const Instruction*> exits = exitsOf(body);
  Round round(body, outer);
  round.startWith(loop.operands);
  for (Trips trips{.starts = 1}; trips.starts <= most + 1; ++trips.starts) {
    bool decidable = false;
    for (const Instruction* exit : exits) {
      const Round::Number leaves = round.evaluate(exit->operands[0]);
      if (leaves == 1U) return trips;
      decidable |= leaves.has_value();
      trips.leavesEarly |= !leaves;
    }
    if (!decidable) break;
    round.startWith(body.yield().operands);
  }
  return std::nullopt;
}

}  // namespace cl2cm::analysis

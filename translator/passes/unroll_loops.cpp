#include <algorithm>

#include "translator/analysis/structure.h"
#include "translator/ir/constant_folding.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

constexpr unsigned kMaxTrips = 256;
// Budgets for the cost of an unrolled loop. Constant indices let a private array live in registers.
constexpr unsigned kPlainBudget = 500;
constexpr unsigned kEagerBudget = 3000;
// Each exit that depends on data nests the rest of the loop one level deeper.
constexpr unsigned kMaxTripsWithEarlyExit = 8;
constexpr unsigned kGrowthBudget = 20000;

// Evaluates a loop's counters on constants.
class TripCounter {
 public:
  using Outer = std::function<Value*(Value*)>;
  TripCounter(const Instruction& loop, Outer outer) : loop_(loop), body_(*loop.blocks[0]), outer_(std::move(outer)) {}

  // How often the body starts, at most.
  std::optional<unsigned> count() {
    std::vector<Number> counters;
    for (Value* initial : loop_.operands) counters.push_back(evaluate(initial));
    for (unsigned trips = 1; trips <= kMaxTrips + 1; ++trips) {
      known_.clear();
      for (const auto& param : body_.params) known_[param.get()] = counters[param->position];
      bool decidable = false;
      for (const auto& exit : body_.instructions) {
        if (exit->op != Op::BreakIf) continue;
        const Number leaves = evaluate(exit->operands[0]);
        if (leaves == 1U) return trips;
        decidable |= leaves.has_value();
        leavesEarly |= !leaves;
      }
      if (!decidable) break;
      for (size_t i = 0; i < counters.size(); ++i) counters[i] = evaluate(body_.yield().operands[i]);
    }
    return std::nullopt;
  }

  bool leavesEarly = false;

 private:
  using Number = std::optional<uint64_t>;

  Number evaluate(Value* value) {
    if (!analysis::isDefinedIn(value, body_)) {
      const Value* outer = outer_(value);
      return outer->isSplat() ? Number(outer->bits[0]) : std::nullopt;
    }
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    if (value->def == nullptr || !hasTrait(value->def->op, kElementwise)) return std::nullopt;
    std::vector<uint64_t> inputs;
    for (Value* operand : value->def->operands) {
      const Number input = evaluate(operand);
      if (!input) return known_[value] = std::nullopt;
      inputs.push_back(*input);
    }
    return known_[value] =
               foldElement(value->def->op, value->type.scalar, value->def->operands.back()->type.scalar, inputs);
  }

  const Instruction& loop_;
  const Block& body_;
  Outer outer_;
  std::unordered_map<const Value*, Number> known_;
};

bool indexesPrivateArray(const Instruction& instruction) {
  return instruction.isAccess() && instruction.attrs.space == Space::Private &&
         !instruction.operands[kOffsetOperand]->isConstant();
}

// Unrolls innermost loops only; an outer loop is judged by its true size in the next round.
class Unroller : public Rewriter {
 public:
  Unroller(const Context& context, Function& function, Unrolling when)
      : Rewriter(context.module, function), target_(context.target), when_(when) {}

  // Asked of the old body, before anything is mapped.
  bool hasWork(const Block& block) {
    return analysis::contains(block,
                              [&](const Instruction& in) { return in.op == Op::Loop && plan(in, std::identity()); });
  }

 private:
  std::optional<unsigned> plan(const Instruction& loop, const TripCounter::Outer& outer) const {
    TripCounter counter(loop, outer);
    const std::optional<unsigned> trips = counter.count();
    if (!trips || *trips == 1) return trips;
    if (loop.has(kNoUnroll) || (counter.leavesEarly && *trips > kMaxTripsWithEarlyExit + 1)) return std::nullopt;
    const Block& body = *loop.blocks[0];
    const bool indexesArray = analysis::contains(body, indexesPrivateArray);
    if (when_ == Unrolling::ForArrays && !indexesArray) return std::nullopt;
    const bool eager = loop.has(kUnroll) || indexesArray;
    const bool hasInner = analysis::contains(body, [&](const Instruction& in) {
      return in.op == Op::Barrier || (in.op == Op::Loop && (!eager || plan(in, std::identity())));
    });
    // Where registers can be indexed, an array does not need constant indices.
    const bool isWorthMore = target_.freeRegions ? loop.has(kUnroll) : eager;
    const unsigned budget = isWorthMore ? kEagerBudget : target_.freeRegions ? 2 * kPlainBudget : kPlainBudget;
    const unsigned cost = (*trips - 1) * analysis::costOf(body);
    return !hasInner && cost <= budget && growth_ + cost <= kGrowthBudget ? trips : std::nullopt;
  }

  void rewrite(const Instruction& old) override {
    const auto trips = old.op == Op::Loop ? plan(old, [&](Value* value) { return map(value); }) : std::nullopt;
    if (!trips) return copy(old);
    growth_ += (*trips - 1) * analysis::costOf(old);
    bind(old.blocks[0]->params, map(old.operands));
    bind(old.results, continueFrom(*old.blocks[0], 0));
  }

  // Emits the rest of the loop's execution and returns its results.
  Values continueFrom(const Block& body, size_t position) {
    for (;; ++position) {
      if (position + 1 == body.instructions.size()) {
        bind(body.params, map(body.yield().operands));
        position = 0;
      }
      const Instruction& old = *body.instructions[position];
      if (old.op != Op::BreakIf) {
        rewriteInstruction(old);
        continue;
      }
      Value* condition = map(old.operands[0]);
      if (condition->is(0)) continue;
      const Values results = map({old.operands.begin() + 1, old.operands.end()});
      if (condition->is(1)) return results;
      const auto rest = [&] {
        b.assume(condition, false);
        return continueFrom(body, position + 1);
      };
      return b.ifElse(b.negate(condition), rest, [&] { return results; }).resultValues();
    }
  }

  const Target& target_;
  Unrolling when_;
  unsigned growth_ = 0;
};

}  // namespace

bool unrollLoops(const Context& context, Function& function, Unrolling when) {
  Unroller unroller(context, function, when);
  if (analysis::costOf(*function.body) > kGrowthBudget || !unroller.hasWork(*function.body)) return false;
  unroller.run();
  return true;
}

}  // namespace cl2cm::passes

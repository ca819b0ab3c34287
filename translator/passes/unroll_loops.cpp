#include <algorithm>

#include "translator/analysis/strides.h"
#include "translator/analysis/structure.h"
#include "translator/devices/cost_model.h"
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

bool indexesPrivateArray(const Instruction& instruction) {
  return instruction.isAccess() && instruction.space() == Space::Private &&
         !instruction.operands[kOffsetOperand]->isConstant();
}

// Unrolls innermost loops only; an outer loop is judged by its true size in the next round.
class Unroller : public Rewriter {
 public:
  Unroller(const PassContext& context, Function& function)
      : Rewriter(context.module, function),
        device_(context.device),
        onlyForArrays_(function.role == Role::Edge && context.kernel.plan.edgeKeepsLoops) {
    if (!context.kernel.options.forReaders && analysis::containsOp(*function.body, Op::Barrier))
      strides_ = {analysis::Strides::alongDimension(function, 0), analysis::Strides::alongDimension(function, 1)};
  }

  // Asked of the old body, before anything is mapped.
  bool hasWork(const Block& block) {
    return analysis::contains(block,
                              [&](const Instruction& in) { return in.op == Op::Loop && plan(in, std::identity()); });
  }

 private:
  // The stages of a network take the work-item's position apart by their counter. With constants the pieces are blocks.
  bool isNetwork(const Block& body) const {
    const auto regroups = [&](const Instruction& in) {
      if (!hasTrait(in.op, kBitwise | kShift | kDivision) || !isInteger(in.result()->type.scalar)) return false;
      return std::ranges::any_of(strides_, [&](const analysis::Strides& strides) {
        const size_t side = hasTrait(in.op, kCommutative) && strides.of(in.operands[0]).isZero() ? 1 : 0;
        const analysis::Stride position = strides.of(in.operands[side]);
        return !position.isZero() && position.isWithin(2) && strides.of(in.operands[1 - side]).isZero() &&
               !analysis::isInvariant(in.operands[1 - side], body);
      });
    };
    return !strides_.empty() && analysis::containsOp(body, Op::Barrier) && analysis::contains(body, regroups);
  }

  std::optional<unsigned> plan(const Instruction& loop, const std::function<Value*(Value*)>& outer) const {
    const std::optional<analysis::Trips> counted = analysis::countTrips(loop, kMaxTrips, outer);
    if (!counted) return std::nullopt;
    const unsigned trips = counted->starts;
    if (trips == 1) return trips;
    const Unrolling hint = loop.as<LoopAttrs>().unrolling;
    if (hint == Unrolling::Never || (counted->leavesEarly && trips > kMaxTripsWithEarlyExit + 1)) return std::nullopt;
    const Block& body = *loop.blocks[0];
    const bool indexesArray = analysis::contains(body, indexesPrivateArray);
    if (onlyForArrays_ && !indexesArray) return std::nullopt;
    const bool hasStages = isNetwork(body);
    const bool eager = hint == Unrolling::Wanted || indexesArray || hasStages;
    const bool hasInner = analysis::contains(body, [&](const Instruction& in) {
      return (in.op == Op::Barrier && !hasStages) || (in.op == Op::Loop && (!eager || plan(in, std::identity())));
    });
    // Where registers can be indexed, an array does not need constant indices.
    const bool isWorthMore = device_.indexesRegisters ? hint == Unrolling::Wanted : eager;
    const bool freesArray = hint == Unrolling::Wanted && indexesArray && !device_.indexesRegisters;
    const unsigned budget = freesArray                 ? 3 * kEagerBudget
                            : isWorthMore              ? kEagerBudget
                            : device_.indexesRegisters ? 2 * kPlainBudget
                                                       : kPlainBudget;
    const unsigned cost = (trips - 1) * devices::sizeOf(body);
    return !hasInner && cost <= budget && growth_ + cost <= kGrowthBudget ? std::optional(trips) : std::nullopt;
  }

  void rewrite(const Instruction& old) override {
    const auto trips = old.op == Op::Loop ? plan(old, [&](Value* value) { return map(value); }) : std::nullopt;
    if (!trips) return copy(old);
    growth_ += (*trips - 1) * devices::sizeOf(old);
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

  const devices::Device& device_;
  bool onlyForArrays_;
  std::vector<analysis::Strides> strides_;  // by dimension
  unsigned growth_ = 0;
};

bool unrollOnce(const PassContext& context, Function& function) {
  Unroller unroller(context, function);
  if (devices::sizeOf(*function.body) > kGrowthBudget || !unroller.hasWork(*function.body)) return false;
  unroller.run();
  removeDeadCode(function);
  return true;
}

}  // namespace

// Unrolling makes array indices constant, and promotion may then reveal further constant bounds.
void unrollLoops(const PassContext& context, Function& function) {
  for (;;) {
    const bool unrolled = unrollOnce(context, function);
    if (!promoteOnce(context.module, function) && !unrolled) return;
    simplify(context, function);
  }
}

}  // namespace cl2cm::passes

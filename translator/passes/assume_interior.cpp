#include <algorithm>
#include <bit>
#include <unordered_set>

#include "translator/analysis/structure.h"
#include "translator/devices/cost_model.h"
#include "translator/passes/expressions.h"
#include "translator/passes/gang_test.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::kUniform;

namespace {

// A position that is compared with a constant this small is tested against the near edge.
constexpr int64_t kNearEdge = 16;
// An arm this many times dearer than the other is taken to be the main path.
constexpr unsigned kMainPathRatio = 3;

// What a condition is expected to be in most gangs. A wrong guess costs speed alone.
enum class Outcome : uint8_t { False, True, Uniform };

Outcome outcomeOf(bool truth) { return truth ? Outcome::True : Outcome::False; }

class Guesses {
 public:
  Guesses(const Function& function, const analysis::LaneShapes& shapes)
      : shapes_(shapes), totalCost_(devices::sizeOf(*function.body)) {
    visit(*function.body);
  }

  // Whether the condition is part of a guard around most of the kernel, so that failing it leaves little to do.
  bool guardsKernel(const Value* condition) const { return kernelGuards_.contains(condition); }

  std::optional<Outcome> of(const Value* condition) const {
    const auto found = outcomes_.find(condition);
    return found == outcomes_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  // Users come before what they use.
  void visit(const Block& block) {
    for (auto each = block.instructions.rbegin(); each != block.instructions.rend(); ++each) {
      const Instruction& in = **each;
      if (in.op == Op::If) {
        expect(in.operands[0], ofBranch(in));
        if (2 * devices::sizeOf(in) > totalCost_) kernelGuards_.insert(in.operands[0]);
        for (const auto& result : in.results) {
          for (const auto& arm : in.blocks) pass(result.get(), arm->yield().operands[result->position]);
        }
      } else if (in.op == Op::Select) {
        expect(in.operands[0], ofSelect(in));
      } else if ((in.op == Op::ZExt || in.op == Op::SExt) && in.operands[0]->type.scalar == Scalar::Bool) {
        expect(in.operands[0], Outcome::Uniform);
      } else if (hasTrait(in.op, kBitwise)) {
        throughLogic(in);
      }
      for (const auto& nested : in.blocks) visit(*nested);
    }
  }

  void expect(const Value* condition, Outcome outcome) {
    const auto [entry, isNew] = outcomes_.emplace(condition, outcome);
    if (isNew || outcome == Outcome::Uniform) return;
    if (entry->second == Outcome::Uniform) entry->second = outcome;
  }

  void pass(const Value* from, const Value* to) {
    if (const auto outcome = of(from)) expect(to, *outcome);
  }

  void throughLogic(const Instruction& in) {
    std::optional<Outcome> outcome = of(in.result());
    if (!outcome) return;
    const bool isNegation = in.op == Op::Xor && in.operands[1]->is(1);
    if (isNegation && outcome != Outcome::Uniform) {
      outcome = outcomeOf(outcome == Outcome::False);
    } else if (in.op == Op::Xor || outcome != outcomeOf(in.op == Op::And)) {
      outcome = Outcome::Uniform;
    }
    for (const Value* operand : in.operands) {
      expect(operand, *outcome);
      if (guardsKernel(in.result())) kernelGuards_.insert(operand);
    }
  }

  static Outcome ofBranch(const Instruction& branch) {
    const unsigned whenTrue = devices::sizeOf(*branch.blocks[0]);
    const unsigned whenFalse = devices::sizeOf(*branch.blocks[1]);
    if (whenTrue > kMainPathRatio * whenFalse) return Outcome::True;
    return whenFalse > kMainPathRatio * whenTrue ? Outcome::False : Outcome::Uniform;
  }

  // A hand-written clamp or mirror mostly lets the position through.
  Outcome ofSelect(const Instruction& select) const {
    const Value* condition = select.operands[0];
    const auto isCompared = [&](const Value* arm) {
      return condition->hasTrait(kCompare) && shapes_.of(arm) != kUniform &&
             (condition->operand(0) == arm || condition->operand(1) == arm);
    };
    if (isCompared(select.operands[1]) != isCompared(select.operands[2]))
      return outcomeOf(isCompared(select.operands[1]));
    const bool trueVaries = shapes_.of(select.operands[1]) != kUniform;
    const bool falseVaries = shapes_.of(select.operands[2]) != kUniform;
    return trueVaries != falseVaries && shapes_.of(condition) != kUniform ? outcomeOf(trueVaries) : Outcome::Uniform;
  }

  const analysis::LaneShapes& shapes_;
  unsigned totalCost_;
  std::unordered_map<const Value*, Outcome> outcomes_;
  std::unordered_set<const Value*> kernelGuards_;
};

class Interior : public Rewriter {
 public:
  Interior(const PassContext& context, Function& function, analysis::GangShape gang)
      : Rewriter(context.module, function), shapes_(function, gang), guesses_(function, shapes_), test(b) {}

 private:
  analysis::LaneShapes shapes_;
  Guesses guesses_;

 public:
  GangTest test;

 private:
  bool varies(const Value* old) const { return shapes_.of(old) != kUniform; }

  void rewrite(const Instruction& old) override {
    if (old.op == Op::BreakIf) {
      for (CounterBounds& bounds : boundsAt(*old.parent, b.negate(map(old.operands[0]))))
        test.boundCounter(std::move(bounds));
    }
    const bool isOnIntegers = hasTrait(old.op, kElementwise) && isInteger(old.operands[0]->type.scalar);
    Value* assumed = isOnIntegers ? assume(old) : nullptr;
    if (assumed != nullptr) return bind(old.result(), assumed);
    copy(old);
    if (old.op == Op::Load && b.block().owner == nullptr) test.admitLoad(map(old.result()));
  }

  Value* assume(const Instruction& old) {
    if (hasTrait(old.op, kCompare)) {
      Value* outcome = assumeOutcome(old);
      return outcome != nullptr ? outcome : assumeNoOverflow(old);
    }
    if (!varies(old.result())) return nullptr;
    switch (old.op) {
      case Op::SMin:
      case Op::SMax:
      case Op::UMin:
      case Op::UMax: return assumeUnclamped(old);
      case Op::Abs:
        return holds(Op::SLe, b.integer(old.result()->type, 0), map(old.operands[0])) ? map(old.operands[0]) : nullptr;
      case Op::SDiv:
      case Op::UDiv:
      case Op::SRem:
      case Op::URem:
      case Op::And:
      case Op::LShr: return assumeOneQuotient(old);
      default: return nullptr;
    }
  }

  bool holds(Op compare, Value* left, Value* right) {
    const Conditional slack = test.slack(compare, left, right);
    return test.movesWithGang(slack.form) && test.requireNonNegative(slack);
  }

  static bool isNearEdge(const Value* value) {
    return value->isSplat() && value->asSigned() >= -kNearEdge && value->asSigned() <= kNearEdge;
  }

  Value* assumeOutcome(const Instruction& old) {
    std::optional<Outcome> outcome = guesses_.of(old.result());
    Value* left = map(old.operands[0]);
    Value* right = map(old.operands[1]);
    const bool isEquality = old.op == Op::Eq || old.op == Op::Ne;
    if (!outcome) return nullptr;
    const Conditional slack = test.slack(isEquality ? Op::SLt : old.op, left, right);
    if (!test.movesWithGang(slack.form)) return nullptr;
    // A scalar branch is cheap, and may well choose between a few planes rather than guard an edge.
    const bool isBoundsGuard = guesses_.guardsKernel(old.result()) && outcome != Outcome::Uniform && !isEquality &&
                               !test.hasCounter(slack.form);
    if (!varies(old.result()) && !isBoundsGuard) return nullptr;

    const Conditional opposite{slack.form.times(-1).plus(isEquality ? -2 : -1), slack.conditions};
    if (isEquality) {
      if (test.hasCounter(slack.form)) return nullptr;
      const bool differs =
          isNearEdge(right) ? test.requireNonNegative(opposite) : test.requireEither(slack, opposite.form) != nullptr;
      return differs ? b.boolean(old.op == Op::Ne) : nullptr;
    }
    if (varies(old.result()) && (isNearEdge(left) || isNearEdge(right))) outcome = outcomeOf(isNearEdge(left));
    if (outcome == Outcome::Uniform) return test.requireEither(slack, opposite.form);
    return test.requireNonNegative(outcome == Outcome::True ? slack : opposite) ? b.boolean(outcome == Outcome::True)
                                                                                : nullptr;
  }

  Value* assumeUnclamped(const Instruction& old) {
    const bool firstVaries = varies(old.operands[0]);
    if (firstVaries && varies(old.operands[1])) return nullptr;
    Value* position = map(old.operands[firstVaries ? 0 : 1]);
    Value* limit = map(old.operands[firstVaries ? 1 : 0]);
    const Op compare = hasTrait(old.op, kSigned) ? Op::SLe : Op::ULe;
    if (old.op == Op::SMax || old.op == Op::UMax) return holds(compare, limit, position) ? position : nullptr;
    return !isNearEdge(limit) && holds(compare, position, limit) ? position : nullptr;
  }

  // A flat index that is taken apart into row and column, or a position that wraps round.
  Value* assumeOneQuotient(const Instruction& old) {
    Value* divisor = map(old.operands[1]);
    if (old.op == Op::And || old.op == Op::LShr) {
      if (!divisor->isSplat() || !b.range(divisor).within(0, old.op == Op::And ? 1 << 30 : 30)) return nullptr;
      const uint64_t number = old.op == Op::And ? divisor->bits[0] + 1 : uint64_t{1} << divisor->bits[0];
      if (!std::has_single_bit(number) || bitsOf(divisor->type.scalar) < 32) return nullptr;
      divisor = b.function().constant(divisor->type, number);
    }
    const auto parts = test.requireOneQuotient(map(old.operands[0]), divisor);
    if (!parts) return nullptr;
    return old.op == Op::SDiv || old.op == Op::UDiv || old.op == Op::LShr ? parts->first : parts->second;
  }

  // Lanes cancel out of `for (i = x - r; i <= x + r; ++i)`, unless one of those sums overflows.
  Value* assumeNoOverflow(const Instruction& old) {
    if (!varies(old.result()) || !hasTrait(old.op, kOrdering)) return nullptr;
    Conditional slack = test.slack(old.op, map(old.operands[0]), map(old.operands[1]));
    const auto isUniform = [&](const auto& term) {
      return b.range(term.first).fits(Scalar::I32) &&
             (test.isKnownAtEntry(term.first) || uniformParams_.contains(term.first));
    };
    if (!std::ranges::all_of(slack.form.linearTerms(), isUniform)) return nullptr;
    const auto isTestedBy = [&](const Instruction* exit) { return exit->operands[0] == old.result(); };
    if (std::ranges::any_of(analysis::exitsOf(*old.parent), isTestedBy)) {
      const Conditional remaining{slack.form.times(-1).plus(-1), slack.conditions};
      const std::vector<CounterBounds> bounds = boundsAt(*old.parent, remaining);
      if (!bounds.empty()) slack.conditions = bounds[0].conditions;
    }
    return test.requireAll(slack.conditions) ? emitNonNegative(b, slack.form, Scalar::I64) : nullptr;
  }

  std::vector<CounterBounds> boundsAt(const Block& body, Value* stays) {
    if (!stays->hasTrait(kOrdering)) return {};
    return boundsAt(body, test.slack(stays->def->op, stays->operand(0), stays->operand(1)));
  }

  std::vector<CounterBounds> boundsAt(const Block& body, const Conditional& remaining) {
    std::vector<CounterBounds> all;
    for (const analysis::Counter& counter : analysis::countersOf(body)) {
      if (counter.constantStep() == 0) continue;
      const auto bounds = test.boundsOf(map(counter.param), map(counter.start), counter.constantStep(),
                                        !before.neverWraps(counter, false), remaining);
      if (bounds) all.push_back(*bounds);
    }
    return all;
  }

  Value* join(const Value* merge, std::span<Value* const> parts) override {
    if (merge->block != nullptr && !varies(merge)) uniformParams_.insert(parts[0]);
    return parts[0];
  }

  std::unordered_set<const Value*> uniformParams_;
};

}  // namespace

void assumeInterior(const PassContext& context, Function& function) {
  Interior interior(context, function, context.gangOf(function));
  interior.run();
  if (interior.test.isEmpty()) return;
  Function& test = context.module.addFunction(function.name + ".test");
  test.role = Role::InteriorTest;
  interior.test.build(context.module, test);
}

}  // namespace cl2cm::passes

#include <algorithm>
#include <cmath>

#include "translator/analysis/profile.h"
#include "translator/analysis/strides.h"
#include "translator/analysis/structure.h"
#include "translator/passes/expressions.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::Strides;

namespace {

constexpr unsigned kMaxUnrolledCost = 1500;

// A loop that runs while `counter` compares with a bound that does not change.
struct Walk {
  const Instruction* exit = nullptr;
  Value* counter = nullptr;
  Value* bound = nullptr;
  int64_t step = 0;
  unsigned factor = 0;
};

class RowWalkUnroller : public Rewriter {
 public:
  RowWalkUnroller(const Context& context, Function& function, analysis::GangShape gang)
      : Rewriter(context.module, function), shapes_(function, gang), lanes_(Strides::alongDimension(function, 0)) {
    walk(*function.body, [&](const Instruction& loop) {
      if (loop.op != Op::Loop || analysis::containsOp(*loop.blocks[0], Op::Loop)) return;
      if (auto found = findWalk(*loop.blocks[0]); found && (found->factor = factorFor(loop)) > 1)
        walks_[&loop] = *found;
    });
  }

  bool hasWork() const { return !walks_.empty(); }

 private:
  std::optional<Walk> findWalk(const Block& body) const {
    const auto isExit = [](const auto& instruction) { return instruction->op == Op::BreakIf; };
    if (std::ranges::count_if(body.instructions, isExit) != 1) return std::nullopt;
    const Instruction& exit = **std::ranges::find_if(body.instructions, isExit);
    const Value* leaves = exit.operands[0];
    if (shapes_.of(leaves) != analysis::kUniform || leaves->def == nullptr || leaves->def->op < Op::SLt ||
        leaves->def->op > Op::ULe)
      return std::nullopt;
    for (const size_t side : {0, 1}) {
      Value* counter = leaves->operand(side);
      if (counter->isOp(Op::SExt)) counter = counter->operand(0);
      if (counter->block != &body || !isInvariant(leaves->operand(1 - side), body)) continue;
      const Value* next = body.yield().operands[counter->position];
      if (!next->isOp(Op::Add) || next->operand(0) != counter || !next->operand(1)->isSplat()) continue;
      const int64_t step = next->operand(1)->asSigned();
      const bool approaches = side == 1 ? step > 0 && step <= 64 : step < 0 && step >= -64;
      if (approaches) return Walk{&exit, counter, leaves->operand(1 - side), step};
    }
    return std::nullopt;
  }

  static bool isInvariant(const Value* value, const Block& body, int depth = 4) {
    if (!analysis::isDefinedIn(value, body)) return true;
    return depth > 0 && value->def != nullptr && value->def->isPure() && value->def->op != Op::Call &&
           std::ranges::all_of(value->def->operands,
                               [&](const Value* operand) { return isInvariant(operand, body, depth - 1); });
  }

  // Enough iterations for each lane to cover a useful stretch of its row.
  unsigned factorFor(const Instruction& loop) const {
    const Strides iterations = Strides::alongLoop(loop);
    unsigned factor = 0;
    for (const auto& access : loop.blocks[0]->instructions) {
      if (access->op != Op::Load && access->op != Op::Store) continue;
      const analysis::Stride step = iterations.ofAddress(*access);
      if (!lanes_.ofAddress(*access).isFar(analysis::kRowBytes) || !step.isWithin(16) || std::abs(step.step) < 1)
        continue;
      factor = std::max(factor, std::abs(step.step) == 1 ? 16U : std::abs(step.step) <= 4 ? 8U : 4U);
    }
    while (factor > 4 && factor * analysis::costOf(loop) > kMaxUnrolledCost) factor /= 2;
    return factor * analysis::costOf(loop) <= kMaxUnrolledCost ? factor : 0;
  }

  void rewrite(const Instruction& old) override {
    const auto found = walks_.find(&old);
    if (found == walks_.end()) return copy(old);
    const Walk& walk = found->second;
    const Block& body = *old.blocks[0];
    Instruction& unrolled = b.loop(map(old.operands), [&](Values params) {
      bind(body.params, params);
      b.breakIf(b.negate(hasRoom(walk, body)), params);
      for (unsigned i = 0; i < walk.factor; ++i) {
        for (const auto& instruction : body.instructions) {
          if (instruction.get() != walk.exit && instruction->op != Op::Yield) rewriteInstruction(*instruction);
        }
        params = map(body.yield().operands);
        bind(body.params, params);
      }
      return params;
    });
    unrolled.attrs.flags = kNoUnroll;
    copyLoop(old, unrolled.resultValues());
  }

  // Whether the original loop would run `factor` more times.
  Value* hasRoom(const Walk& walk, const Block& body) {
    const Instruction& leaves = *walk.exit->operands[0]->def;
    Value* bound =
        rebuild(b, walk.bound, [&](Value* value) { return analysis::isDefinedIn(value, body) ? nullptr : map(value); });
    Value* counter = b.resize(map(walk.counter), bound->type.scalar, true);
    Value* low = walk.step > 0 ? counter : bound;
    Value* high = walk.step > 0 ? bound : counter;
    Value* ordered = b.binary(leaves.op <= Op::SLe ? Op::SLt : Op::ULt, low, high);
    Value* needed = b.integer(bound->type, (walk.factor - 1) * std::abs(walk.step));
    return b.binary(Op::And, ordered, b.binary(Op::ULt, needed, b.binary(Op::Sub, high, low)));
  }

  analysis::LaneShapes shapes_;
  Strides lanes_;
  std::unordered_map<const Instruction*, Walk> walks_;
};

}  // namespace

void unrollRowWalks(const Context& context, Function& function, analysis::GangShape gang) {
  if (gang.cols < 4 || !analysis::containsOp(*function.body, Op::Loop)) return;
  RowWalkUnroller unroller(context, function, gang);
  if (unroller.hasWork()) unroller.run();
}

}  // namespace cl2cm::passes

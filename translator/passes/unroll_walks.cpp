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
// A loop up to this cost spends a good part of its time on masks.
constexpr unsigned kMaxUnmaskedCost = 60;

// A loop with one exit, where a position that moves in fixed steps reaches a bound that does not move.
struct Walk {
  const Instruction* exit = nullptr;

  int64_t step = 0;  // 0 if it is known only at run time
  unsigned factor = 0;
};

class WalkUnroller : public Rewriter {
 public:
  WalkUnroller(const Context& context, Function& function, analysis::GangShape gang)
      : Rewriter(context.module, function), shapes_(function, gang), lanes_(Strides::alongDimension(function, 0)) {
    walk(*function.body, [&](const Instruction& loop) {
      if (loop.op != Op::Loop || analysis::containsOp(*loop.blocks[0], Op::Loop)) return;
      std::optional<Walk> found = findWalk(*loop.blocks[0]);
      if (!found) return;
      if (found->step != 0) found->factor = factorFor(loop);
      if (found->factor == 0 && paysToUnmask(loop)) found->factor = 1;
      if (found->factor != 0) walks_[&loop] = *found;
    });
  }

  bool hasWork() const { return !walks_.empty(); }

 private:
  std::optional<Walk> findWalk(const Block& body) const {
    const auto isExit = [](const auto& instruction) { return instruction->op == Op::BreakIf; };
    if (std::ranges::count_if(body.instructions, isExit) != 1) return std::nullopt;
    const Instruction& exit = **std::ranges::find_if(body.instructions, isExit);
    const Value* leaves = exit.operands[0];
    if (leaves->def == nullptr || leaves->def->op < Op::SLt || leaves->def->op > Op::ULe) return std::nullopt;
    for (const size_t side : {0, 1}) {
      const Value* counter = leaves->operand(side);
      if (counter->isOp(Op::SExt)) counter = counter->operand(0);
      const bool hasStart = counter->isOp(Op::Add) && isInvariant(counter->operand(0), body);
      if (hasStart) counter = counter->operand(1);
      if (counter->block != &body || !isInvariant(leaves->operand(1 - side), body)) continue;
      const Value* next = body.yield().operands[counter->position];
      if (!next->isOp(Op::Add) || next->operand(0) != counter) continue;
      const int64_t step = next->operand(1)->isSplat() ? next->operand(1)->asSigned() : 0;
      const bool approaches = side == 1 ? step > 0 && step <= 64 : step < 0 && step >= -64;
      // An extension would hide a wrap from the test for room.
      const bool mayWrapUnseen = leaves->operand(side)->isOp(Op::SExt) && (!next->def->has(kNoSignedWrap) || hasStart);
      return Walk{&exit, approaches && !mayWrapUnseen ? step : 0};
    }
    return std::nullopt;
  }

  static bool isInvariant(const Value* value, const Block& body, int depth = 4) {
    if (!analysis::isDefinedIn(value, body)) return true;
    return depth > 0 && value->def != nullptr && value->def->isPure() && value->def->op != Op::Call &&
           std::ranges::all_of(value->def->operands,
                               [&](const Value* operand) { return isInvariant(operand, body, depth - 1); });
  }

  // Until the first lane leaves, a loop needs no mask. That is nearly all of a grid-stride loop.
  bool paysToUnmask(const Instruction& loop) const {
    const auto isBlock = [&](const Instruction& in) {
      return in.isAccess() && !lanes_.ofAddress(in).isZero() && lanes_.ofAddress(in).isWithin(16);
    };
    const Block& body = *loop.blocks[0];
    const auto* condition = (*std::ranges::find(body.instructions, Op::BreakIf, &Instruction::op))->operands[0];
    return shapes_.of(condition) != analysis::kUniform && shapes_.controlOf(*loop.parent) == analysis::kUniform &&
           analysis::costOf(body) <= kMaxUnmaskedCost && analysis::contains(body, isBlock) &&
           !analysis::containsOp(body, Op::Barrier);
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
      b.breakIf(b.negate(b.unary(Op::Vote, hasRoom(walk, body))), params);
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
    const auto now = [&](Value* old) {
      return rebuild(b, old, [&](Value* value) {
        return value->def != nullptr && analysis::isDefinedIn(value, body) ? nullptr : map(value);
      });
    };
    if (walk.factor == 1) return b.negate(now(leaves.result()));
    Value* low = now(leaves.operands[1]);
    Value* high = now(leaves.operands[0]);
    Value* ordered = b.binary(leaves.op <= Op::SLe ? Op::SLt : Op::ULt, low, high);
    Value* needed = b.integer(low->type, (walk.factor - 1) * std::abs(walk.step));
    return b.binary(Op::And, ordered, b.binary(Op::ULt, needed, b.binary(Op::Sub, high, low)));
  }

  analysis::LaneShapes shapes_;
  Strides lanes_;
  std::unordered_map<const Instruction*, Walk> walks_;
};

}  // namespace

void unrollWalks(const Context& context, Function& function, analysis::GangShape gang) {
  if (gang.cols < 4 || !analysis::containsOp(*function.body, Op::Loop)) return;
  WalkUnroller unroller(context, function, gang);
  if (unroller.hasWork()) unroller.run();
}

}  // namespace cl2cm::passes

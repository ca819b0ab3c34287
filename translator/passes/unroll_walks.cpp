#include <algorithm>
#include <cmath>

#include "translator/analysis/strides.h"
#include "translator/analysis/structure.h"
#include "translator/devices/cost_model.h"
#include "translator/passes/expressions.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"
#include "translator/passes/schedules.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::isInvariant;
using analysis::Strides;

namespace {

constexpr int64_t kMaxStep = 64;
constexpr unsigned kMaxUnrolledCost = 1500;
// A loop up to this cost spends a good part of its time on masks.
constexpr unsigned kMaxUnmaskedCost = 60;

// A clamp or guard that keeps a position inside its row, and so matters only near the row's ends.
struct EndTest {
  const Instruction* instruction = nullptr;
  size_t position = 0;   // which operand that is
  Op compare = Op::SLe;  // holds between the position and the limit, away from the ends
  bool positionIsLower = false;
  bool outcome = false;  // of a guard, there
};

// A loop with one exit, where a position that moves in fixed steps reaches a bound that does not move.
struct Walk {
  const Instruction* exit = nullptr;
  const Value* counter = nullptr;
  int64_t step = 0;  // 0 if it is known only at run time
  unsigned factor = 0;
  std::vector<EndTest> endTests;
};

class WalkUnroller : public Rewriter {
 public:
  WalkUnroller(const PassContext& context, Function& function, analysis::GangShape gang)
      : Rewriter(context.module, function), shapes_(function, gang), lanes_(Strides::alongDimension(function, 0)) {
    const bool sharesReads = context.device.hasSurfaces;
    walk(*function.body, [&](const Instruction& loop) {
      if (loop.op != Op::Loop || divergenceOf(loop) != Divergence::Masked ||
          analysis::containsOp(*loop.blocks[0], Op::Loop))
        return;
      std::optional<Walk> found = findWalk(*loop.blocks[0]);
      if (!found) return;
      if (found->step != 0) found->factor = factorFor(loop);
      if (found->step != 0 && found->factor == 0 && sharesReads) found->factor = factorToShareReads(loop);
      if (found->factor != 0 && shapes_.exitsOf(loop) == analysis::kUniform) findEndTests(*loop.blocks[0], *found);
      if (found->factor == 0 && paysToUnmask(loop)) found->factor = 1;
      if (found->factor != 0) walks_[&loop] = *found;
    });
  }

  bool hasWork() const { return !walks_.empty(); }

 private:
  static std::optional<Walk> findWalk(const Block& body) {
    const std::vector<const Instruction*> exits = analysis::exitsOf(body);
    const std::optional<analysis::Limit> limit = exits.size() == 1 ? analysis::limitOf(*exits[0]) : std::nullopt;
    if (!limit) return std::nullopt;
    const int64_t step = limit->counter.constantStep();
    // An extension would hide a wrap from the test for room.
    const bool mayWrapUnseen =
        limit->position->isOp(Op::SExt) && (!limit->counter.next->def->noSignedWrap() || limit->base != nullptr);
    const bool hasShortSteps = limit->approaches() && step >= -kMaxStep && step <= kMaxStep;
    return Walk{exits[0], limit->counter.param, hasShortSteps && !mayWrapUnseen ? step : 0};
  }

  // Whether the value is the counter plus something that does not move, away from the row's ends.
  static bool isPosition(const Value* value, const Walk& walk, const Block& body) {
    if (value == walk.counter) return true;
    if (std::ranges::count(walk.endTests, value->def, &EndTest::instruction) != 0) return isInteger(value->type.scalar);
    const auto moves = [&](size_t side) {
      return isInvariant(value->operand(1 - side), body) && isPosition(value->operand(side), walk, body);
    };
    return value->isOp(Op::Add) ? moves(0) || moves(1) : value->isOp(Op::Sub) && moves(0);
  }

  static void findEndTests(const Block& body, Walk& walk) {
    for (const auto& each : body.instructions) {
      const bool isGuard = each->op == Op::If;
      const Instruction* test = isGuard ? each->operands[0]->def : each.get();
      if (test == nullptr || test->parent != &body || test == walk.exit->operands[0]->def) continue;
      if (isGuard ? test->op != Op::SLt && test->op != Op::SLe : test->op != Op::SMin && test->op != Op::SMax) continue;
      const size_t side = isInvariant(test->operands[0], body) ? 1 : 0;
      if (!isInvariant(test->operands[1 - side], body) || !isPosition(test->operands[side], walk, body)) continue;
      if (!isGuard) {
        walk.endTests.push_back({test, side, Op::SLe, test->op == Op::SMin});
        continue;
      }
      const bool outcome = devices::sizeOf(*each->blocks[0]) > devices::sizeOf(*each->blocks[1]);
      walk.endTests.push_back(
          {test, side, outcome == (test->op == Op::SLt) ? Op::SLt : Op::SLe, outcome == (side == 0), outcome});
    }
  }

  // Until the first lane leaves, a loop needs no mask. That is nearly all of a grid-stride loop.
  bool paysToUnmask(const Instruction& loop) const {
    const auto isBlock = [&](const Instruction& in) {
      return in.isAccess() && !lanes_.ofAddress(in).isZero() && lanes_.ofAddress(in).isWithin(16);
    };
    const Block& body = *loop.blocks[0];
    return shapes_.exitsOf(loop) != analysis::kUniform && shapes_.controlOf(*loop.parent) == analysis::kUniform &&
           devices::sizeOf(body) <= kMaxUnmaskedCost && analysis::contains(body, isBlock) &&
           !analysis::containsOp(body, Op::Barrier);
  }

  // Enough iterations for each lane to cover a useful stretch of its row.
  unsigned factorFor(const Instruction& loop) const {
    const Strides iterations = Strides::alongLoop(loop);
    unsigned factor = 0;
    for (const auto& access : loop.blocks[0]->instructions) {
      if (access->op != Op::Load && access->op != Op::Store) continue;
      const analysis::Stride step = iterations.ofAddress(*access);
      if (!lanes_.ofAddress(*access).isFar(analysis::kLineBytes) || !step.isWithin(16) || std::abs(step.step) < 1)
        continue;
      factor = std::max(factor, std::abs(step.step) == 1 ? 16U : std::abs(step.step) <= 4 ? 8U : 4U);
    }
    while (factor > 4 && factor * devices::sizeOf(loop) > kMaxUnrolledCost) factor /= 2;
    return factor * devices::sizeOf(loop) <= kMaxUnrolledCost ? factor : 0;
  }

  // Where a message costs the same for one element as for several, so many rounds share the message of a read that
  // walks.
  unsigned factorToShareReads(const Instruction& loop) const {
    const Strides iterations = Strides::alongLoop(loop);
    const auto walks = [&](const auto& read) {
      if (read->op != Op::Load || read->space() == Space::Private || read->space() == Space::Local) return false;
      const analysis::Stride step = iterations.ofAddress(*read);
      return !step.isZero() && step.isWithin(16) && lanes_.ofAddress(*read).isWithin(16);
    };
    const bool pays = shapes_.exitsOf(loop) == analysis::kUniform && devices::sizeOf(loop) <= kMaxUnmaskedCost &&
                      std::ranges::any_of(loop.blocks[0]->instructions, walks);
    return pays ? 4 : 0;
  }

  void rewrite(const Instruction& old) override {
    const auto found = walks_.find(&old);
    if (found == walks_.end()) return copy(old);
    const Walk& walk = found->second;
    const Block& body = *old.blocks[0];
    if (walk.endTests.empty()) return copyLoop(old, runUnrolled(walk, body, map(old.operands)));
    // Single steps are needed at both ends of the row.
    Instruction& loop = b.loop(map(old.operands), [&](const Values& params) {
      bind(body.params, runUnrolled(walk, body, params));
      return rewriteBlock(body);
    });
    loop.attrs = old.attrs;
    bind(old.results, loop.resultValues());
  }

  Values runUnrolled(const Walk& walk, const Block& body, const Values& initial) {
    Instruction& unrolled = b.loop(initial, [&](Values params) {
      bind(body.params, params);
      Value* fits = hasRoom(walk, body);
      for (const EndTest& test : walk.endTests) fits = b.binary(Op::And, fits, staysClear(test, walk, body));
      b.breakIf(b.negate(b.unary(Op::Vote, fits)), params);
      for (unsigned i = 0; i < walk.factor; ++i) {
        for (const auto& instruction : body.instructions) {
          const auto test = std::ranges::find(walk.endTests, instruction.get(), &EndTest::instruction);
          if (test != walk.endTests.end()) {
            const bool isGuard = hasTrait(instruction->op, kCompare);
            bind(instruction->result(),
                 isGuard ? b.boolean(test->outcome) : map(instruction->operands[test->position]));
          } else if (instruction.get() != walk.exit && instruction->op != Op::Yield) {
            rewriteInstruction(*instruction);
          }
        }
        params = map(body.yield().operands);
        bind(body.params, params);
      }
      return params;
    });
    unrolled.attrs =
        LoopAttrs{.unrolling = Unrolling::Never, .roundsPerPause = body.owner->as<LoopAttrs>().roundsPerPause};
    return unrolled.resultValues();
  }

  // What a value of the loop's body is in the round that starts here.
  Value* now(Value* old, const Block& body) {
    return rebuild(b, old, [&](Value* value) {
      return value->def != nullptr && analysis::isDefinedIn(value, body) ? nullptr : map(value);
    });
  }

  // Whether the test passes at the first and the last of the next steps, with no wrap between them.
  Value* staysClear(const EndTest& test, const Walk& walk, const Block& body) {
    Value* lowest = now(test.instruction->operands[test.position], body);
    Value* highest = b.binary(Op::Add, lowest, (walk.factor - 1) * walk.step);
    if (walk.step < 0) std::swap(lowest, highest);
    Value* limit = now(test.instruction->operands[1 - test.position], body);
    Value* passes =
        test.positionIsLower ? b.binary(test.compare, highest, limit) : b.binary(test.compare, limit, lowest);
    return b.binary(Op::And, passes, b.binary(Op::SLt, lowest, highest));
  }

  // Whether the original loop would run `factor` more times.
  Value* hasRoom(const Walk& walk, const Block& body) {
    const Instruction& leaves = *walk.exit->operands[0]->def;

    if (walk.factor == 1) return b.negate(now(leaves.result(), body));
    Value* low = now(leaves.operands[1], body);
    Value* high = now(leaves.operands[0], body);
    Value* ordered = b.binary(hasTrait(leaves.op, kSigned) ? Op::SLt : Op::ULt, low, high);
    Value* needed = b.integer(low->type, (walk.factor - 1) * std::abs(walk.step));
    return b.binary(Op::And, ordered, b.binary(Op::ULt, needed, b.binary(Op::Sub, high, low)));
  }

  analysis::LaneShapes shapes_;
  Strides lanes_;
  std::unordered_map<const Instruction*, Walk> walks_;
};

}  // namespace

void unrollWalks(const PassContext& context, Function& function) {
  const analysis::GangShape gang = context.gangOf(function);
  if (function.role == Role::Edge || gang.cols < 4 || !analysis::containsOp(*function.body, Op::Loop)) return;
  WalkUnroller unroller(context, function, gang);
  if (unroller.hasWork()) unroller.run();
}

}  // namespace cl2cm::passes

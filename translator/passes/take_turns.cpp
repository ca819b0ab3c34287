#include <algorithm>

#include "translator/analysis/structure.h"
#include "translator/passes/region_rewriter.h"
#include "translator/passes/schedules.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

bool isMarked(const Instruction& in) { return divergenceOf(in) == Divergence::OneAtATime; }

// Within its turn a lane's values are uniform, so the vectoriser leaves the region scalar.
class TurnTaker : public RegionRewriter {
 public:
  using RegionRewriter::RegionRewriter;

 private:
  void rewrite(const Instruction& old) override {
    if (turn_ != nullptr && old.op == Op::Query && analysis::isQuery(old.result(), Query::Lane))
      return bind(old.result(), b.binary(old.as<QueryAttrs>().dimension == 0 ? Op::URem : Op::UDiv, turn_, gang_.cols));
    if (turn_ != nullptr || !isMarked(old) || !diverges(old)) return copy(old);
    Values used = inputsOf(old.blocks);
    used.insert(used.begin(), old.operands.begin(), old.operands.end());
    Values inputs;
    std::vector<Slots> passed;
    for (Value* input : used) {
      if (shapes_.of(input) == analysis::kUniform || std::ranges::count(inputs, input) != 0) continue;
      write(passed.emplace_back(slotsFor(input)), lane(), map(inputs.emplace_back(input)));
    }
    std::vector<Slots> results;
    for (const auto& result : old.results) results.push_back(slotsFor(result.get()));

    b.loop({b.integer(Scalar::I32, 0)}, [&](const Values& turn) {
       b.breakIf(b.negate(b.binary(Op::SLt, turn[0], gang_.lanes())), {});
       onlyIf(b.binary(Op::Eq, lane(), turn[0]), [&] {
         Values own;
         for (const Slots& slots : passed) own.push_back(read(slots, turn[0]));
         turn_ = turn[0];
         withValues(inputs, own, [&] { copy(old); });
         turn_ = nullptr;
         for (size_t i = 0; i < results.size(); ++i) write(results[i], turn[0], map(old.result(i)));
       });
       return Values{b.binary(Op::Add, turn[0], 1, kNoSignedWrap)};
     }).attrs = LoopAttrs{Unrolling::Never};
    for (size_t i = 0; i < results.size(); ++i) bind(old.result(i), read(results[i], lane()));
  }

  Slots slotsFor(const Value* old) {
    Slots slots{nullptr, old->type.scalar};
    slots.address = b.variable(uint64_t{gang_.lanes()} * bytesOf(slots.stored()), bytesOf(slots.stored()));
    slots.address->def->as<VariableAttrs>().laidOut = true;
    return slots;
  }

  Value* turn_ = nullptr;
};

}  // namespace

void takeTurns(const PassContext& context, Function& function) {
  if (analysis::contains(*function.body, isMarked)) TurnTaker(context.module, function, context.gangOf(function)).run();
}

}  // namespace cl2cm::passes

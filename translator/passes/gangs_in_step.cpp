#include "translator/analysis/structure.h"
#include "translator/passes/region_rewriter.h"
#include "translator/passes/schedules.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

bool isMarked(const Instruction& in) { return in.op == Op::Loop && in.as<LoopAttrs>().roundsPerPause != 0; }

// The pause stands in a loop of its own, so that values stay in registers from one pause to the next.
class StepKeeper : public RegionRewriter {
 public:
  using RegionRewriter::RegionRewriter;

 private:
  void rewrite(const Instruction& old) override {
    // The counters of a divergent loop would come out of each stretch as different in each lane.
    if (!isMarked(old) || diverges(old)) return copy(old);
    const auto isTime = [&](Value* rounds) { return b.binary(Op::Eq, rounds, old.as<LoopAttrs>().roundsPerPause); };
    Instruction& loop = b.loop(map(old.operands), [&](const Values& params) {
      const Stretch stretch = runUntil(old, params, isTime);
      b.breakIf(b.negate(stretch.isUnfinished), stretch.results);
      pause();
      return stretch.params;
    });
    loop.attrs = LoopAttrs{Unrolling::Never};
    bind(old.results, loop.resultValues());
  }
};

}  // namespace

void keepGangsInStep(const PassContext& context, Function& function) {
  // A gang is resumed in the entry function alone.
  if (function.role != Role::Edge && analysis::contains(*function.body, isMarked))
    StepKeeper(context.module, function, context.gangOf(function)).run();
}

}  // namespace cl2cm::passes

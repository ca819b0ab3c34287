#include <algorithm>

#include "translator/analysis/structure.h"
#include "translator/devices/cost_model.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

// Below this an arm costs less than the test that would skip it.
constexpr unsigned kSpeculationBudget = 8;

class Simplify : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& old) override {
    const auto isCheap = [](const auto& arm) { return devices::isCheapAndHarmless(*arm, kSpeculationBudget); };
    if (old.op == Op::If && !old.isInteriorTest() && std::ranges::all_of(old.blocks, isCheap)) return flatten(old);
    if (old.op == Op::Loop) {
      findInvariantMerges(old);
      for (const analysis::Counter& counter : analysis::countersOf(*old.blocks[0])) {
        if (before.neverWraps(counter, true)) counter.next->def->attrs = kNoSignedWrap;
      }
    }
    copy(old);
  }

  void flatten(const Instruction& branch) {
    Value* condition = map(branch.operands[0]);
    const Values whenTrue = rewriteBlock(*branch.blocks[0]);
    const Values whenFalse = rewriteBlock(*branch.blocks[1]);
    if (branch.location.line != 0) b.location = branch.location;
    for (size_t i = 0; i < whenTrue.size(); ++i) bind(branch.result(i), b.select(condition, whenTrue[i], whenFalse[i]));
  }

  void findInvariantMerges(const Instruction& loop) {
    const Block& body = *loop.blocks[0];
    for (const auto* merges : {&body.params, &loop.results}) {
      for (const auto& merge : *merges) {
        Values incoming = analysis::incomingValues(merge.get());
        std::erase(incoming, merge.get());
        for (Value*& value : incoming) value = invariant_.contains(value) ? invariant_.at(value) : value;
        const bool single = !incoming.empty() && std::ranges::count(incoming, incoming[0]) == std::ssize(incoming);
        if (single && !analysis::isDefinedIn(incoming[0], body)) invariant_[merge.get()] = incoming[0];
      }
    }
  }

  size_t partCount(const Value* merge) override { return invariant_.contains(merge) ? 0 : 1; }

  Values split(const Value* merge, Value* incoming) override {
    return invariant_.contains(merge) ? Values{} : Values{map(incoming)};
  }

  Value* join(const Value* merge, std::span<Value* const> parts) override {
    return parts.empty() ? map(invariant_.at(merge)) : parts[0];
  }

  std::unordered_map<const Value*, Value*> invariant_;
};

}  // namespace

void simplify(const PassContext& context, Function& function) {
  removeDeadCode(function);
  Simplify(context.module, function).run();
  removeDeadCode(function);
}

}  // namespace cl2cm::passes

#include <algorithm>

#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

// The converted block must leave room in the register file for the rest of the kernel.
constexpr unsigned kMaxConvertedBytes = 1024;

using Instructions = std::vector<const Instruction*>;

class ConversionSharing : public passes::Rewriter {
 public:
  ConversionSharing(const Module& module, Function& function)
      : Rewriter(module, function), users_(analysis::usersIn(function)) {
    walk(*function.body, [&](const Instruction& in) {
      if (in.op == Op::LoadBlock || in.op == Op::LoadWindow) plan(in);
    });
  }

  bool hasWork() const { return !chains_.empty(); }

 private:
  // The one user of each instruction, if they all do the same to it.
  Instructions nextStep(const Instructions& ends) {
    Instructions steps;
    for (const Instruction* end : ends) {
      const Instructions& users = users_[end->result()];
      if (users.size() != 1) return {};
      const Instruction& step = *users[0];
      const Instruction& model = steps.empty() ? step : *steps[0];
      const auto constants = std::span(step.operands).subspan(1);
      const bool isAlike = step.op == model.op && hasTrait(step.op, kElementwise) &&
                           step.result()->type == model.result()->type &&
                           std::ranges::equal(constants, std::span(model.operands).subspan(1));
      if (!isAlike || step.op == Op::Select || !std::ranges::all_of(constants, &Value::isSplat)) return {};
      steps.push_back(&step);
    }
    return steps;
  }

  void plan(const Instruction& block) {
    const Instructions& regions = users_[block.result()];
    const unsigned elements = block.result()->type.count();
    const auto isRegion = [](const Instruction* user) { return user->op == Op::Shuffle && user->operands.size() == 1; };
    if (regions.empty() || !std::ranges::all_of(regions, isRegion) ||
        regions.size() * regions[0]->result()->type.count() < 2 * size_t{elements})
      return;

    Instructions chain;
    Instructions converted;
    size_t length = 0;
    for (Instructions ends = nextStep(regions); !ends.empty(); ends = nextStep(ends)) {
      chain.push_back(ends[0]);
      // An extension by itself costs nothing: any instruction can read narrow operands.
      const bool isFree = ends[0]->op == Op::ZExt || ends[0]->op == Op::SExt;
      if (isFree || elements * bytesOf(ends[0]->result()->type.scalar) > kMaxConvertedBytes) continue;
      converted = ends;
      length = chain.size();
    }
    if (length == 0) return;
    chain.resize(length);
    chains_[&block] = std::move(chain);
    for (size_t i = 0; i < regions.size(); ++i) regionOf_[converted[i]] = regions[i];
  }

  void rewrite(const Instruction& old) override {
    if (const auto region = regionOf_.find(&old); region != regionOf_.end()) {
      const Instruction& shuffle = *region->second;
      return bind(old.result(), b.shuffle({converted_.at(shuffle.operands[0])}, old.result()->type, shuffle.pattern()));
    }
    copy(old);
    const auto chain = chains_.find(&old);
    if (chain == chains_.end()) return;
    Value* value = map(old.result());
    for (const Instruction* step : chain->second) {
      Values operands{value};
      for (const Value* constant : std::span(step->operands).subspan(1))
        operands.push_back(b.function().constant(value->type, constant->bits[0]));
      value = b.emit(step->op, value->type.with(step->result()->type.scalar), std::move(operands), step->attrs);
    }
    value->name = "samples";
    converted_[old.result()] = value;
  }

  analysis::Users users_;
  std::unordered_map<const Instruction*, Instructions> chains_;
  std::unordered_map<const Instruction*, const Instruction*> regionOf_;
  std::unordered_map<const Value*, Value*> converted_;
};

}  // namespace

void shareConversions(const PassContext& context, Function& function) {
  ConversionSharing sharing(context.module, function);
  if (!sharing.hasWork()) return;
  sharing.run();
  passes::removeDeadCode(function);
}

}  // namespace cl2cm::cm

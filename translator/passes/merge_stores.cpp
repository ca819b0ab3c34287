#include <algorithm>

#include "translator/analysis/scalars.h"
#include "translator/analysis/structure.h"
#include "translator/passes/expressions.h"
#include "translator/passes/stencil_passes.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

// The store that is the last thing that an arm does to memory.
Instruction* lastStoreOf(const Block& arm) {
  const auto last = std::find_if(arm.instructions.rbegin() + 1, arm.instructions.rend(),
                                 [](const auto& each) { return !each->isPure(); });
  return last != arm.instructions.rend() && (*last)->op == Op::Store && !(*last)->access().isVolatile ? last->get()
                                                                                                      : nullptr;
}

// Equal offsets depend on nothing that only one arm has, but for terms that cancel.
bool areAlike(const Instruction& a, const Instruction& b, analysis::Scalars& scalars) {
  return a.operands[kBaseOperand] == b.operands[kBaseOperand] && a.dataType() == b.dataType() &&
         a.access() == b.access() && a.space() != Space::Private && !a.isMasked() && !b.isMasked() &&
         a.operands[kOffsetOperand]->type == b.operands[kOffsetOperand]->type &&
         scalars.polynomial(a.operands[kOffsetOperand]) == scalars.polynomial(b.operands[kOffsetOperand]);
}

bool mergeIn(Function& function, Block& block, analysis::Scalars& scalars) {
  bool merged = false;
  auto& list = block.instructions;
  for (ptrdiff_t i = 0; i < std::ssize(list); ++i) {
    Instruction& branch = *list[i];
    for (const auto& nested : branch.blocks) merged |= mergeIn(function, *nested, scalars);
    while (branch.op == Op::If) {
      const std::array stores{lastStoreOf(*branch.blocks[0]), lastStoreOf(*branch.blocks[1])};
      if (stores[0] == nullptr || stores[1] == nullptr || !areAlike(*stores[0], *stores[1], scalars)) break;
      const auto end = std::ssize(list);
      Builder b(function);
      b.enter(block);
      b.location = stores[1]->location;
      Value* offset = rebuild(b, stores[0]->operands[kOffsetOperand], [&](Value* value) -> Value* {
        if (!analysis::isDefinedIn(value, *branch.blocks[0])) return value;
        return value->hasTrait(kElementwise) ? nullptr : b.integer(value->type, 0);
      });
      b.store(branch.addResult(stores[0]->dataType()), stores[0]->operands[kBaseOperand], offset, stores[0]->access());
      std::rotate(list.begin() + i + 1, list.begin() + end, list.end());
      for (Instruction* store : stores) {
        Block& arm = *store->parent;
        arm.yield().operands.push_back(store->operands[kValueOperand]);
        arm.instructions.erase(std::ranges::find(arm.instructions, store, &std::unique_ptr<Instruction>::get));
      }
      merged = true;
    }
  }
  return merged;
}

}  // namespace

void mergeStores(const PassContext& context, Function& function) {
  if (!context.device.hasSurfaces || context.kernel.plan.versioned) return;
  analysis::Scalars scalars;
  if (mergeIn(function, *function.body, scalars)) simplify(context, function);
}

}  // namespace cl2cm::passes

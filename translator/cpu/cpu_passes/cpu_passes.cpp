#include "translator/cpu/cpu_passes/cpu_passes.h"

#include "translator/passes/passes.h"

namespace cl2cm::cpu {

std::span<const passes::Pass> loweringPasses() {
  constexpr ir::Stage kLowered = ir::Stage::Lowered;
  static constexpr passes::Pass kPasses[] = {
      {"reroll-sums", rerollSums},
      {.name = "inline-calls", .run = inlineCalls, .forWholeKernel = true},
      {"mark-compact", markCompact},
      {"combine-atomics", combineAtomics},
      {"expand-divisions", expandDivisions, kLowered},
      {"prefetch-strides", prefetchStrides, kLowered},
      {"split-offsets", splitOffsets, kLowered},
      {"choose-gathers", chooseGathers, kLowered},
      {"reread-indices", rereadIndices, kLowered},
      passes::kRemoveDeadCode,
  };
  return kPasses;
}

void lowerForCpu(passes::SimdKernel& kernel) {
  std::vector<ir::Function*> functions = ir::calledFrom(kernel.module, kernel.entry());
  for (const ir::Role role : {ir::Role::ThreadStart, ir::Role::ThreadEnd}) {
    if (ir::Function* function = kernel.module.findFunction(role)) functions.push_back(function);
  }
  passes::runPasses(loweringPasses(), PassContext(kernel), functions);
}

bool isInEdge(const ir::Instruction& instruction, const ir::Function& function) {
  const ir::Block* block = instruction.parent;
  while (block->owner != nullptr && !block->owner->isInteriorTest()) block = block->owner->parent;
  return block->owner != nullptr ? block == block->owner->blocks[1].get() : function.role == ir::Role::Edge;
}

}  // namespace cl2cm::cpu

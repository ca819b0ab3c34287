#include "translator/cpu/cpu_passes/cpu_passes.h"

namespace cl2cm::cpu {

std::span<const passes::Pass> loweringPasses() {
  static constexpr passes::Pass kPasses[] = {
      {"reroll-sums", rerollSums},
  };
  return kPasses;
}

void lowerForCpu(passes::SimdKernel& kernel) {
  passes::runPasses(loweringPasses(), PassContext(kernel), ir::calledFrom(kernel.module, kernel.entry()));
}

}  // namespace cl2cm::cpu

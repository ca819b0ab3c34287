// The passes that fit SIMD IR to a CPU, one a file.
#pragma once

#include "translator/passes/pass.h"

namespace cl2cm::cpu {

using passes::PassContext;

// All of the following, in order.
std::span<const passes::Pass> loweringPasses();
void lowerForCpu(passes::SimdKernel& kernel);

// Sums interleaved channels side by side, and folds the total once.
void rerollSums(const PassContext& context, ir::Function& function);

}  // namespace cl2cm::cpu

#pragma once

#include <string_view>

#include "translator/cpu/machine.h"
#include "translator/passes/kernel.h"

namespace llvm {
class Module;
}

namespace cl2cm::cpu {

// Adds the kernel's functions to the module, and a CpuKernel of the given name.
void emitKernel(const passes::SimdKernel& kernel, const Machine& machine, std::string_view symbol,
                llvm::Module& module);

}  // namespace cl2cm::cpu

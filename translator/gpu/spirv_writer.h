#pragma once

#include <string>

#include "translator/gpu/cm_dialect.h"

namespace llvm {
class Module;
}

namespace cl2cm::toolchain {

// The kernels of a module that lowerToGenX has left, as SPIR-V with Intel's vector compute extension. Every release
// of Intel's back end reads that, whichever LLVM it was built with. Throws ToolchainError.
std::string writeSpirv(llvm::Module& module, const CmSource& source, const GpuTarget& target);

}  // namespace cl2cm::toolchain

#pragma once

#include <string_view>

#include "translator/gpu/cm_dialect.h"

namespace llvm {
class Module;
}

namespace cl2cm::toolchain {

// Leaves only the contracts' kernels, with all calls inlined, all variables in registers, and the primitives of
// cm/cm_primitives_genx.h turned into GenX intrinsics. The function `emptied`, if any, loses its body first.
// Throws ToolchainError.
void lowerToGenX(llvm::Module& module, const CmSource& source, const GpuTarget& target, std::string_view emptied);

}  // namespace cl2cm::toolchain

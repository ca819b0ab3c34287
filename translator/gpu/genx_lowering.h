#pragma once

#include <string_view>

#include "translator/gpu/cm_dialect.h"

namespace llvm {
class Module;
}

namespace cl2cm::toolchain {

// Leaves only the contracts' kernels, with all calls inlined, all variables in registers, and the primitives of
// cm/cm_primitives_genx.h turned into GenX intrinsics. With `emptied`, only the interior path stays: that function
// loses its body, and every 2-D view is allowed. Throws ToolchainError.
void lowerToGenX(llvm::Module& module, const CmSource& source, const GpuTarget& target, std::string_view emptied);

}  // namespace cl2cm::toolchain

#pragma once

#include <string>
#include <string_view>

#include "translator/gpu/tools.h"

namespace cl2cm::toolchain {

// Takes the LLVM 14 assembly of a CM file in which all calls are inlined. Turns the primitives of
// cm/cm_primitives_genx.h into GenX intrinsics, and marks the contracts' functions as kernels. Throws ToolchainError.
std::string lowerToGenX(std::string_view module, const CmSource& source);

}  // namespace cl2cm::toolchain

#pragma once

#include "common/contract/compiler_protocol.h"
#include "translator/ir/ir.h"

namespace cl2cm::driver {

// What diagnostics call a module that a host gave.
inline constexpr const char* kSpirvUnitName = "program.spv";

// Compiles and links what a host gave the runtime. The IR goes to `program`, and not into the result.
BuildResult buildUnits(const BuildRequest& request, ir::Module& program);

}  // namespace cl2cm::driver

#pragma once

#include "common/contract/compiler_protocol.h"
#include "translator/ir/ir.h"

namespace cl2cm::driver {

// Compiles and links what a host gave the runtime. The IR goes to `program`, and not into the result.
BuildResult buildUnits(const BuildRequest& request, ir::Module& program);

}  // namespace cl2cm::driver

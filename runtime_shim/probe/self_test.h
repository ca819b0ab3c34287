#pragma once

#include <string>

#include "runtime_shim/core/code_store.h"

namespace cl2cm::runtime {

// Runs a few small kernels on both back ends. Empty when they agree; otherwise it says where they do not.
// Throws Error when a kernel cannot be run.
std::string selfTest(CodeStore& code, Backend& device, Backend& cpu);

}  // namespace cl2cm::runtime

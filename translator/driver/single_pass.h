// Runs one pass of any of the three lists on its own, for developers and for the passes' tests.
#pragma once

#include <span>
#include <string>

#include "common/contract/compiler_protocol.h"
#include "translator/ir/ir.h"

namespace cl2cm::driver {

// The module's first function is the kernel. The target's name is a CPU level or "gpu", and its gang is the plan's. A
// local size makes the plan a grouped one. Gives the validated result as text; throws InputError.
std::string runPassAlone(std::string_view name, ir::Module module, const VariantTarget& target,
                         std::span<const uint32_t> localSize);

}  // namespace cl2cm::driver

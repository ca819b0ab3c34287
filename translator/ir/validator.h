#pragma once

#include "translator/ir/ir.h"

namespace cl2cm::ir {

// Checks scopes, block structure and types. Throws std::logic_error naming the first fault.
void validate(const Function& function);
// Also checks calls against those callees that the module defines.
void validate(const Module& module);

}  // namespace cl2cm::ir

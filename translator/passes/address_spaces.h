// The passes that remove accesses through generic pointers.
#pragma once

#include "translator/passes/pass.h"

namespace cl2cm::passes {

// Gives generic pointers their address space where that is evident, and promotes the variables that this frees.
void inferSpaces(const PassContext& context, ir::Function& function);
// The same. Each access through another generic pointer becomes a test of its address, and an access for each space.
void resolveSpaces(const PassContext& context, ir::Function& function);

}  // namespace cl2cm::passes

#pragma once

#include "translator/passes/pass.h"

namespace cl2cm::passes {

// Reads a loop's bound from memory once, before the loop. It then counts as one that does not move.
void hoistLoads(const PassContext& context, ir::Function& function);

}  // namespace cl2cm::passes

#pragma once

#include "translator/ir/ir.h"

namespace cl2cm::cm {

// Rewrites the operations for which CM has no built-in at their element type, mostly those on 64 bits,
// and divisions by constants.
void expandOperations(ir::Function& function);

}  // namespace cl2cm::cm

#pragma once

#include "translator/ir/ir.h"

namespace cl2cm::cm {

// CM has no pointers, so every access must name its memory object. In work-item IR, this turns an access through a
// chosen or loaded pointer into a test of the address against each object that it may point to.
void resolvePointers(ir::Module& module, ir::Function& function);

}  // namespace cl2cm::cm

#pragma once

#include "translator/ir/ir.h"

namespace cl2cm::cm {

// Says in one CM operation what the IR spells out: saturation and absolute differences. Also drops the
// negations and guards that a reader would not expect.
void findIdioms(ir::Function& function);

}  // namespace cl2cm::cm

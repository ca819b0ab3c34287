#pragma once

#include "translator/ir/ir.h"

namespace cl2cm::cm {

// Turns a shuffle of several sources into insertions, each right after its source is computed. The sources then need
// no variables of their own.
void spreadShuffles(ir::Function& function);

}  // namespace cl2cm::cm

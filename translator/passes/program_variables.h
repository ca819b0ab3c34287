#pragma once

#include "common/contract/compiler_protocol.h"
#include "translator/ir/ir.h"

namespace cl2cm::passes {

// Gives a place in one buffer to each variable that outlives a launch and may change, to each that holds addresses, and
// to those that they point into. Throws ir::CompileError.
ProgramVariables layOutVariables(ir::Module& program);

}  // namespace cl2cm::passes

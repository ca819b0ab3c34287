// The passes that carry out what the plan has marked on branches and loops.
#pragma once

#include "translator/passes/pass.h"

namespace cl2cm::passes {

// Of any instruction.
inline ir::Divergence divergenceOf(const ir::Instruction& in) {
  return in.op == ir::Op::If     ? in.as<ir::IfAttrs>().divergence
         : in.op == ir::Op::Loop ? in.as<ir::LoopAttrs>().divergence
                                 : ir::Divergence::Masked;
}

// Runs a region as scalar code, for each lane in turn.
void takeTurns(const PassContext& context, ir::Function& function);

}  // namespace cl2cm::passes

// The passes that carry out what the plan says of branches, loops and vectors.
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

// The work-items that enter a branch's longer arm, or that are still in a loop when half their gang has left, join a
// queue. The unit's gangs pause, and one of them then works through the queue with all its lanes.
void compactLanes(const PassContext& context, ir::Function& function);

// Makes a gang pause after each few rounds of a loop, so that the unit reads memory row by row.
void keepGangsInStep(const PassContext& context, ir::Function& function);

// In scalar code, computes the components of a work-item's own vectors side by side.
void packVectors(const PassContext& context, ir::Function& function);

}  // namespace cl2cm::passes

// What code costs: its size on any device.
#pragma once

#include "translator/ir/ir.h"

namespace cl2cm::devices {

// Roughly the machine instructions that one lane needs, counting loops once.
unsigned sizeOf(const ir::Instruction& instruction);
unsigned sizeOf(const ir::Block& block);

// Whether a block may run for work-items that would skip it, and its size is at most `budget`.
bool isCheapAndHarmless(const ir::Block& block, unsigned budget);

}  // namespace cl2cm::devices

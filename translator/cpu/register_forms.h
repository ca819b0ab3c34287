// LLVM selects instructions one basic block at a time, so the type of a value that crosses blocks decides which
// registers hold it. These functions choose better types than LLVM would.
#pragma once

#include "translator/cpu/machine.h"

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace cl2cm::cpu {

// The element width of the comparison that a vector of i1 comes from, which is the width that it has for free.
unsigned maskBits(const llvm::Value* mask);

// Masks cross blocks at that width, instead of being packed to bytes and unpacked again, and a splat that is wider
// than a register crosses as one register. Run this last, as other passes undo it.
void chooseRegisterForms(llvm::Function& function, const Machine& machine);

}  // namespace cl2cm::cpu

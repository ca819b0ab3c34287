// With barriers, a gang's code is left at each barrier and entered again later, after other gangs have used the
// registers. The emitter makes those jumps, and so leaves values whose definitions no longer dominate their uses.
#pragma once

#include <cstdint>

#include "translator/cpu/machine.h"

namespace llvm {
class Function;
class MDNode;
class Value;
}  // namespace llvm

namespace cl2cm::cpu {

// Recomputes each such value where that is cheap, and keeps the others in the running gang's frame, from `firstByte`
// on. Returns the end of what it used.
uint64_t keepValuesInFrame(llvm::Function& function, llvm::Value* frame, uint64_t firstByte, llvm::MDNode* aliasTag,
                           const Machine& machine);

}  // namespace cl2cm::cpu

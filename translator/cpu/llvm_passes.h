// What LLVM does to the emitted code before it selects instructions.
#pragma once

#include "translator/cpu/machine.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace cl2cm::cpu {

enum class Code : uint8_t { ForGangs, Scalar, ScalarWithVectorLoops };

// The SIMD IR is already optimised. What is left to share and hoist arises from the rows and the loops around a gang.
// Code for one work-item at a time is ordinary scalar code, and gets the treatment that a C compiler would give it.
void optimize(llvm::Module& module, llvm::TargetMachine& targetMachine, const Machine& machine, Code code);

}  // namespace cl2cm::cpu

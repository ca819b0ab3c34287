// Where pairs of threads share an instruction pointer, each block of code costs about ten instructions of its own.
#pragma once

namespace llvm {
class Function;
}

namespace cl2cm::toolchain {

// Asks for the few rounds of a loop around a barrier to be unrolled, which makes a tree's strides constant.
void markShortBarrierLoops(llvm::Function& function);

// Moves the test at a loop's head to its end, so that a round is one block. The loops must be in LCSSA form.
void rotateLoops(llvm::Function& function);

}  // namespace cl2cm::toolchain

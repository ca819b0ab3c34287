// Where pairs of threads share an instruction pointer, each block of code costs about ten instructions of its own.
#pragma once

namespace llvm {
class Function;
}

namespace cl2cm::toolchain {

// Asks for loops with a constant count to be unrolled: the few rounds around a barrier or fence, which makes a tree's
// strides constant, and those that pick registers by their counter.
void markLoopsToUnroll(llvm::Function& function);

// Moves the test at a loop's head to its end, so that a round is one block. The loops must be in LCSSA form.
void rotateLoops(llvm::Function& function);

}  // namespace cl2cm::toolchain

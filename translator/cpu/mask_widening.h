// Without mask registers, a mask is a vector of integers that are all ones or all zeros. Left to itself, LLVM packs
// vectors of i1 into the narrowest such form and unpacks them again at every step.
#pragma once

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace cl2cm::cpu {

// The element width of the comparison that a vector of i1 comes from, which is the width that it has for free.
unsigned maskBits(const llvm::Value* mask);

// Has masks combined, shuffled and passed between blocks at that width. It leaves dead code.
void widenMasks(llvm::Function& function);

}  // namespace cl2cm::cpu

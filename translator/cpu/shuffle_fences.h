#pragma once

namespace llvm {
class Function;
}

namespace cl2cm::cpu {

// LLVM 22 never finishes lowering some shuffles of 64 bytes that cross segments, if their source is the result of
// arithmetic: it splits one form into another and back. So this hides the sources, which also keeps LLVM from merging a
// move of segments into the shuffle that follows it.
void fenceByteShuffles(llvm::Function& function);

}  // namespace cl2cm::cpu

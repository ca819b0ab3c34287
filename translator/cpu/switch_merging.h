#pragma once

namespace llvm {
class Function;
}

namespace cl2cm::cpu {

// A large switch arrives as a tree of comparisons with small switches for leaves, and each level would be a branch to
// mispredict. This puts one switch with all their cases in front of the tree. Run it after SimplifyCFG.
void mergeSwitches(llvm::Function& function);

}  // namespace cl2cm::cpu

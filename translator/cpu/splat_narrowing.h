#pragma once

namespace llvm {
class Function;
}

namespace cl2cm::cpu {

// LLVM selects instructions one block at a time, so a splat that is hoisted out of a loop would take as many registers
// as it is wide. This lets it cross blocks as one register. Run it late, as other passes undo it.
void narrowSplats(llvm::Function& function, unsigned registerBits);

}  // namespace cl2cm::cpu

// The cheapest message that does what CM asks for.
#pragma once

namespace llvm {
class Function;
}

namespace cl2cm::toolchain {

// Undoes the round trip of offsets through dwords, moves aligned dwords by untyped messages rather than as bytes, and
// spares atomics the operands and results that they do not need.
void chooseMessageForms(llvm::Function& function);

}  // namespace cl2cm::toolchain

// CM holds a mask as a vector of words, and the hardware wants it in a flag register.
#pragma once

namespace llvm {
class Function;
}

namespace cl2cm::toolchain {

// Tests words that are only ever 0 or 1 without masking them first, and uses a comparison's own flags where the words
// were only made from those.
void simplifyMasks(llvm::Function& function);

}  // namespace cl2cm::toolchain

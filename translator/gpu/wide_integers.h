// 64-bit integers on the GPUs that lack them.
#pragma once

namespace llvm {
class Function;
}

namespace cl2cm::toolchain {

// Holds each 64-bit integer as two values of 32 bits. The back end would emulate every operation on interleaved
// halves, and compute both even where one is known or unused. It also crashes on a region of them with several rows.
void splitWideIntegers(llvm::Function& function);

}  // namespace cl2cm::toolchain

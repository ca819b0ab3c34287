// The forms of operands that Intel's back end makes the fewest instructions of.
#pragma once

namespace llvm {
class Function;
}

namespace cl2cm::toolchain {

// LLVM does not know the back end's intrinsics. Any region of a repeated scalar is that scalar, repeated, and an
// extreme of constants, as in an index of an unrolled loop, is a constant.
void foldIntrinsics(llvm::Function& function);

// Reads a byte or a word of each dword as a region, shifts unaligned rows into place by dwords, compares bytes as
// words, drops a truncation that loses nothing, and keeps the constants of a mad in scalar registers.
void chooseOperands(llvm::Function& function);

// An instruction reads at most two registers of a source, so a wide stride splits it into many. Where such a region is
// read repeatedly, its dwords are moved together once.
void packSparseRegions(llvm::Function& function);

}  // namespace cl2cm::toolchain

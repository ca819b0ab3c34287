// Keeps a module clear of what Intel's back end is known to compile wrongly or to crash on.
#pragma once

#include "common/contract/gpu_target.h"

namespace llvm {
class Module;
}

namespace cl2cm::toolchain {

// Internal options that turn off what is wrong beyond repair.
inline constexpr const char* kWithoutFaultyPasses =
    // `a < b ? a : b` would become a minimum, which passes over a NaN and orders zeros by sign.
    "-llvm-options=-enable-minmax=false"
    // Equal operations on the parts of a vector would become one, wherever each part was to go.
    " -llvm-options=-enable-Vector-Combiner-pass=false"
    // The copies for a block's phis would be reordered, so that one overwrites what the next is to read.
    " -llvm-options=-genx-coalescing-less-copies=false";

// From Xe2 on, the back end moves a constant from an address into its message, and takes `c - x` for `x - c`.
inline constexpr const char* kKeepAddresses = " -target-features=-feature_has_lsc_offset";

inline constexpr const char* kKeepStridedReads =
    // The finalizer merges a strided move into the writes that fill its source, as if it had no stride.
    " -Xfinalizer -nodefhoist"
    // It joins two sums or products with constants, as if the second read the lanes of the first in order.
    " -Xfinalizer -noreassoc";

// A result would be built in the variable that it is read from. Debian 12's finalizer computes the even bytes of a
// result before the odd ones, and so overwrites what it has yet to read.
inline constexpr const char* kKeepResultsApart = " -vc-disable-non-overlapping-region-opt";

// Takes what lowerToGenX has left.
void avoidBackEndFaults(llvm::Module& module, const GpuTarget& target);

// For a module on which the back end has crashed all the same. It then sees each operation alone, and makes slower
// code.
void hideAllOperands(llvm::Module& module);

}  // namespace cl2cm::toolchain

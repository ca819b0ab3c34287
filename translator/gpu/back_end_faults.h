// Keeps a module clear of what Intel's back end is known to compile wrongly or to crash on.
#pragma once

namespace llvm {
class Module;
}

namespace cl2cm::toolchain {

// Without this internal option, `a < b ? a : b` becomes a minimum, which passes over a NaN and orders zeros by sign.
inline constexpr const char* kKeepSelects = "-llvm-options=-enable-minmax=false";

// Takes what lowerToGenX has left.
void avoidBackEndFaults(llvm::Module& module);

}  // namespace cl2cm::toolchain

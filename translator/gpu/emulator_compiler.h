// Compiles CM text into the shared objects that the two emulators take for LoadProgram. Both functions throw
// ToolchainError.
#pragma once

#include <string>

#include "translator/gpu/cm_dialect.h"

namespace cl2cm::toolchain {

// `target` decides which features the text may use. Optimising takes several times as long.
std::string compileForSoftwareDevice(const CmSource& source, const GpuTarget& target, bool optimize);

// `prefix` is where Intel's emulator is installed.
std::string compileForIntelEmulator(const CmSource& source, const std::string& prefix);

}  // namespace cl2cm::toolchain

// Compiles CM text into the shared objects that the two emulators take for LoadProgram.
#pragma once

#include <string>

#include "translator/gpu/gpu_target.h"
#include "translator/gpu/tools.h"

namespace cl2cm::toolchain {

const Tool& hostCompiler();

// All but the source that decides what these functions give.
std::string hostCompilerIdentity();

// `target` decides which features the text may use. Optimising takes several times as long.
std::string compileForSoftwareDevice(const CmSource& source, const GpuTarget& target, bool optimize);

// `prefix` is where Intel's emulator is installed.
std::string compileForIntelEmulator(const CmSource& source, const std::string& prefix);

}  // namespace cl2cm::toolchain

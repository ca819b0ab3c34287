// All in which the back ends cm, cm-emu and intel-emu differ. Each module links one file of flavors/.
#pragma once

#include <string>

#include "translator/gpu/gpu_target.h"
#include "translator/gpu/tools.h"

class CmDevice;
class CmProgram;

namespace cl2cm::runtime::cm {

struct Flavor {
  const char* backend;
  const char* deviceName;
  std::string library;  // exports CreateCmDevice
  const char* remedy;   // for when the library does not load
  bool isHardware = false;
  bool measuresTime = true;
  // Whether a kernel that has run for long is worth compiling again, with optimisation.
  bool recompilesHotKernels = false;

  // Both throw toolchain::ToolchainError. The identity covers all but the source that decides the code.
  std::string (*compilerIdentity)();
  std::string (*compile)(const toolchain::CmSource& source, const toolchain::GpuTarget& target, bool optimize);
  // `code` outlives the program.
  int (*loadProgram)(CmDevice& device, std::string& code, CmProgram*& program);
};

Flavor flavor();

}  // namespace cl2cm::runtime::cm

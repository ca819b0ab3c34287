// All in which the back ends cm, cm-emu and intel-emu differ. Each module links one file of flavors/.
#pragma once

#include <string>

#include "common/contract/compiler_protocol.h"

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

  TargetKind code;  // what its LoadProgram takes
  std::string emulatorPrefix;
  // `compiled` outlives the program.
  int (*loadProgram)(CmDevice& device, VariantResult& compiled, CmProgram*& program);
};

Flavor flavor();

}  // namespace cl2cm::runtime::cm

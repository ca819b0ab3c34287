// All in which the back ends cm, cm-emu, intel-emu and sim differ. Each module links one file of flavors/.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "common/contract/compiler_protocol.h"
#include "common/contract/gpu_target.h"
#include "runtime_shim/core/backend.h"

class CmDevice;
class CmProgram;

namespace cl2cm::runtime::cm {

struct VariantLoad {
  Backend& backend;
  Services& services;
  const GpuTarget& gpu;
  const BuiltProgram& program;
  const KernelSignature& kernel;
  std::function<std::unique_ptr<Variant>()> loadOurs;
};

struct Flavor {
  const char* backend;
  const char* deviceName;
  std::string library;             // exports CreateCmDevice
  const char* remedy;              // for when the library does not load
  const GpuTarget* gpu = nullptr;  // in place of the one that the device names
  bool isHardware = false;
  bool measuresTime = true;
  // Whether a kernel that has run for long is worth compiling again, with optimisation.
  bool recompilesHotKernels = false;

  TargetKind code;  // what its LoadProgram takes
  std::string emulatorPrefix;
  // `compiled` outlives the program.
  int (*loadProgram)(CmDevice& device, VariantResult& compiled, CmProgram*& program);
  std::unique_ptr<Variant> (*loadVariant)(const VariantLoad& load) = [](const VariantLoad& load) {
    return load.loadOurs();
  };
};

Flavor flavor();

// The loadProgram of the flavors that take a GPU's binary.
int loadContainer(CmDevice& device, VariantResult& compiled, CmProgram*& program);

}  // namespace cl2cm::runtime::cm

#include <cm_rt.h>

#include "runtime_shim/cm_backend/flavor.h"

namespace cl2cm::runtime::cm {
namespace {

// There is no falling back from the JIT, since the code may count on it for spill space.
int loadProgram(CmDevice& device, VariantResult& compiled, CmProgram*& program) {
  return device.LoadProgram(compiled.code.data(), compiled.code.size(), program,
                            compiled.suitsJit ? nullptr : "nojitter");
}

}  // namespace

Flavor flavor() {
  return {.backend = "cm",
          .deviceName = "cl2cm CM on an Intel GPU",
          .library = "libigfxcmrt.so.7",
          .remedy = "install the package libigfxcmrt7",
          .isHardware = true,
          .code = TargetKind::GpuBinary,
          .loadProgram = loadProgram};
}

}  // namespace cl2cm::runtime::cm

#include "common/system/installation.h"
#include "runtime_shim/cm_backend/flavor.h"
#include "runtime_shim/cm_backend/simulation/variants.h"

namespace cl2cm::runtime::cm {

Flavor flavor() {
  // No real CmDevice has a number for a GPU that takes zebins.
  const GpuTarget& gpu = simulatedGpu();
  return {.backend = "sim",
          .deviceName = "cl2cm CM on a simulated GPU",
          .library = support::installedPath("lib/cl2cm/libcl2cm-cmrt-sim.so"),
          .remedy = "install the package cl2cm-runtime again",
          .gpu = gpu.hasCmDevice() ? nullptr : &gpu,
          .code = TargetKind::GpuBinary,
          .loadProgram = loadContainer,
          .loadVariant = loadSimulated};
}

}  // namespace cl2cm::runtime::cm

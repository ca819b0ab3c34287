#include "runtime_shim/cm_backend/flavor.h"

namespace cl2cm::runtime::cm {

Flavor flavor() {
  return {.backend = "cm",
          .deviceName = "cl2cm CM on an Intel GPU",
          .library = "libigfxcmrt.so.7",
          .remedy = "install the package libigfxcmrt7",
          .isHardware = true,
          .code = TargetKind::GpuBinary,
          .loadProgram = loadContainer};
}

}  // namespace cl2cm::runtime::cm

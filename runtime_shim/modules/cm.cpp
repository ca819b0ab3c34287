#include "runtime_shim/cm_backend/device.h"
#include "runtime_shim/gpu_backend/backend.h"

namespace cl2cm::runtime::gpu {

GpuModule openModule() {
  return {openCmDevice({.backend = "cm", .deviceName = "cl2cm CM on an Intel GPU", .isHardware = true},
                       {.path = "libigfxcmrt.so.7", .remedy = "install the package libigfxcmrt7"})};
}

}  // namespace cl2cm::runtime::gpu

#include "runtime_shim/gpu_backend/backend.h"
#include "runtime_shim/level_zero_backend/device.h"

namespace cl2cm::runtime::gpu {

GpuModule openModule() {
  return {openLevelZero({.backend = "level-zero", .deviceName = "cl2cm CM on an Intel GPU", .isHardware = true})};
}

}  // namespace cl2cm::runtime::gpu

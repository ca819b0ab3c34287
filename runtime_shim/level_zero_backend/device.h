// The GPUs behind the Level Zero loader.
#pragma once

#include "runtime_shim/gpu_backend/gpu.h"

namespace cl2cm::runtime::gpu {

// Throws Error, whose message says why there is no usable device.
Gpus openLevelZero(GpuFacts facts);

}  // namespace cl2cm::runtime::gpu

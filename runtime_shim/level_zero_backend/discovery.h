#pragma once

#include <vector>

#include "common/contract/gpu_target.h"
#include "runtime_shim/level_zero_backend/loader.h"

namespace cl2cm::runtime::gpu {

struct FoundGpu {
  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t device = nullptr;
  ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};  // the timer's resolution is in hertz
  const GpuTarget* target = nullptr;
  std::string exactDevice;  // as in GpuTarget
  uint32_t computeQueueGroup = 0;
  size_t maxFillPatternBytes = 0;
  uint64_t maxAllocationBytes = 0;  // above the properties' limit where the driver relaxes that

  bool isIntegrated() const { return (properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) != 0; }
};

// The GPUs that cl2cm compiles for, the discrete ones first. Throws Error if there is none.
std::vector<FoundGpu> findGpus(const LevelZeroLoader& ze);

}  // namespace cl2cm::runtime::gpu

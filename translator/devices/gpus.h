// Each of Intel's GPU families as a device.
#pragma once

#include "common/contract/gpu_target.h"
#include "translator/devices/device.h"

namespace cl2cm::devices {

// Passes plan for the usual register file. The large one is only a remedy for spills.
inline Device deviceOf(const GpuTarget& target) {
  Device device = intelGpu();
  device.registerBytes = target.registerBytes();
  // Level Zero can lay an image over a buffer's memory only through an extension of recent drivers.
  device.hasSampler = target.hasCmDevice();
  device.hasAddresses = target.hasAddresses();
  return device;
}

}  // namespace cl2cm::devices

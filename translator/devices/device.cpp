#include "translator/devices/device.h"

#include "common/contract/cm_contract.h"

namespace cl2cm::devices {

Device intelGpu() {
  return {.registerBytes = 32,
          .registerCount = 128,
          .hasRegions = true,
          .indexesRegisters = true,
          .hasMathUnit = true,
          .hasSurfaces = true,
          .masksAreFree = true,
          .maxGangsPerGroup = kCmMaxThreadsPerGroup};
}

}  // namespace cl2cm::devices

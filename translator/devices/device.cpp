#include "translator/devices/device.h"

#include "common/contract/cm_contract.h"

namespace cl2cm::devices {

Device intelGpu() {
  return {.registerBytes = 32,
          .registerCount = 128,
          .hasRegions = true,
          .indexesRegisters = true,
          .hasMathUnit = true,
          .hasGathers = true,
          .hasFastGathers = true,
          .hasSurfaces = true,
          .masksAreFree = true,
          .maxGangsPerGroup = kCmMaxThreadsPerGroup,
          .switchesThreads = true};
}

}  // namespace cl2cm::devices

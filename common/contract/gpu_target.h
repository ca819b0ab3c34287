// The GPU families that cl2cm compiles for. Those after Gen12LP have no CmDevice, and take zebins.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "common/system/tool.h"

namespace cl2cm {

struct GpuTarget {
  std::string_view name;  // as ocloc and cmc spell it
  std::string_view family;
  unsigned generation;  // CM_GENX
  bool doubles;
  // One product and stepping of the family, as ocloc spells it. Level Zero refuses a zebin that was made for another.
  std::string_view exactDevice = {};

  bool hasCmDevice() const { return generation <= 1200 && exactDevice.empty(); }
  bool hasAddresses() const { return generation > 1200; }
  bool hasWideIntegers() const { return generation < 1100 || generation >= 1290; }
  unsigned registerBytes() const { return generation >= 1290 ? 64 : 32; }
};

inline constexpr GpuTarget kGpuTargets[] = {
    {"skl", "Gen9", 900, true},     {"icllp", "Gen11", 1100, false}, {"tgllp", "Gen12LP", 1200, false},
    {"dg2", "Xe-HPG", 1271, false}, {"mtl", "Xe-LPG", 1272, true},   {"bmg", "Xe2-HPG", 1290, true},
    {"lnl", "Xe2-LPG", 1295, true}, {"ptl", "Xe3-LPG", 1300, true},
};

// The family, where the name is FAMILY or FAMILY:EXACT_DEVICE.
inline const GpuTarget* findGpuTarget(std::string_view name) {
  const GpuTarget* target = std::ranges::find(kGpuTargets, name.substr(0, name.find(':')), &GpuTarget::name);
  return target == std::end(kGpuTargets) ? nullptr : target;
}

std::vector<std::string> gpuTargetNames();

// The one that CL2CM_GPU names. Throws std::runtime_error.
const GpuTarget& simulatedGpu();

support::Tool oclocFor(const GpuTarget& target);
// The zebin that ocloc was told to write there. Throws support::ToolchainError.
std::string readOclocProduct(const std::string& path);

}  // namespace cl2cm

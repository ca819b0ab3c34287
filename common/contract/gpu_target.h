// The GPU families that CmDevice drives.
#pragma once

#include <algorithm>
#include <string_view>

namespace cl2cm {

struct GpuTarget {
  std::string_view name;  // as ocloc and cmc spell it
  std::string_view family;
  unsigned generation;  // CM_GENX
  bool doubles;
};

inline constexpr GpuTarget kGpuTargets[] = {
    {"skl", "Gen9", 900, true},
    {"icllp", "Gen11", 1100, false},
    {"tgllp", "Gen12LP", 1200, false},
};

inline const GpuTarget* findGpuTarget(std::string_view name) {
  const GpuTarget* target = std::ranges::find(kGpuTargets, name, &GpuTarget::name);
  return target == std::end(kGpuTargets) ? nullptr : target;
}

}  // namespace cl2cm

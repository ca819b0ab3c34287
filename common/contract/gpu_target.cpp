#include "common/contract/gpu_target.h"

#include <stdexcept>

#include "common/system/files.h"
#include "common/system/installation.h"
#include "common/system/settings.h"

namespace cl2cm {

std::vector<std::string> gpuTargetNames() {
  std::vector<std::string> names;
  for (const GpuTarget& target : kGpuTargets) names.emplace_back(target.name);
  return names;
}

const GpuTarget& simulatedGpu() {
  const std::string name = support::setting(support::Setting::Gpu);
  if (const GpuTarget* target = findGpuTarget(name.empty() ? "tgllp" : name)) return *target;
  std::string message = support::settingName(support::Setting::Gpu) + (" is '" + name + "', which is none of:");
  for (const std::string& known : gpuTargetNames()) message += " " + known;
  throw std::runtime_error(message);
}

support::Tool oclocFor(const GpuTarget& target) {
  support::Tool tool{{"ocloc"}, "intel-opencl-icd"};
  if (!target.hasCmDevice())
    tool.names.insert(tool.names.begin(), support::installedPath("lib/cl2cm/current-gpu/ocloc"));
  return tool;
}

// Recent releases add a suffix in spite of -output_no_suffix.
std::string readOclocProduct(const std::string& path) {
  return support::readProduct(support::fileExists(path) ? path : path + ".bin");
}

}  // namespace cl2cm

#include "tools/cli/checkup.h"

#include <fmt/core.h>

#include <sstream>

#include "common/system/installation.h"
#include "common/system/process.h"
#include "common/system/text.h"
#include "tools/checkup/kernels.h"
#include "tools/cli/runtime_options.h"

namespace cl2cm::cli {
namespace {

struct Measurement {
  bool hasDevice = true;
  std::string failure;
  std::string device;
  std::string hash;
  uint64_t nanoseconds = 0;
};

// A process for each, as any of them may crash or hang. An empty back end stands for the vendor's driver.
Measurement measure(std::string_view kernel, unsigned side, const std::string& backend) {
  const support::ProcessResult result = support::runProcess(
      {support::installedPath("lib/cl2cm/cl2cm-checkup"), std::string(kernel), std::to_string(side),
       backend.empty() ? "vendor" : "ours"},
      {.timeLimit = std::chrono::minutes(2),
       .environment = backend.empty() ? std::vector<std::string>() : runtimeEnvironment({backend})});
  if (!result.succeeded())
    return {result.exitCode != checkup::kNoCheckupDevice, "it " + result.describe() + "\n" + result.errors};
  Measurement measurement;
  std::istringstream lines(result.output);
  std::getline(lines, measurement.device) >> measurement.hash >> measurement.nanoseconds;
  return measurement;
}

std::string verdictOn(const Measurement& actual, const Measurement& expected) {
  if (!actual.hasDevice) return "-";
  if (!actual.failure.empty()) return "FAILED";
  if (!expected.failure.empty()) return "unchecked";
  return actual.hash == expected.hash ? "right" : "WRONG";
}

std::string timeOf(const Measurement& measurement) {
  return measurement.failure.empty() ? support::formatDuration(measurement.nanoseconds) : "-";
}

}  // namespace

Checkup checkUp(const std::string& backend) {
  const bool isEmulated = backend != "cm" && backend != "level-zero";
  const unsigned side = isEmulated ? 64 : 2048;
  Checkup checkup;
  support::Table table{{"kernel", "result", "time", "vendor's result", "vendor's time", "speed-up"}};
  std::string ourDevice;
  std::string vendorsDevice = "no OpenCL driver has a GPU";
  std::string failures;
  for (const checkup::CheckupKernel& kernel : checkup::kCheckupKernels) {
    const Measurement expected = measure(kernel.name, side, "cpu");
    const Measurement ours = measure(kernel.name, side, backend);
    const Measurement vendors = measure(kernel.name, side, "");
    const bool areTimed = !isEmulated && ours.nanoseconds != 0 && vendors.nanoseconds != 0;
    table.push_back({std::string(kernel.name), verdictOn(ours, expected), timeOf(ours), verdictOn(vendors, expected),
                     timeOf(vendors),
                     areTimed ? fmt::format("{:.2f}x", 1.0 * vendors.nanoseconds / ours.nanoseconds) : "-"});
    checkup.passed &= verdictOn(ours, expected) == "right";
    if (ours.failure.empty()) ourDevice = ours.device;
    if (vendors.hasDevice && (vendors.failure.empty() || table.size() == 2)) vendorsDevice = vendors.device;
    for (const auto& [where, run] :
         {std::pair{"cpu", &expected}, {backend.c_str(), &ours}, {"the vendor's driver", &vendors}}) {
      if (!run->failure.empty() && (run->hasDevice || run != &vendors))
        failures += fmt::format("{} on {}: {}", kernel.name, where, run->failure);
    }
  }
  checkup.text = fmt::format("Kernels of {0} x {0} work-items on {1}{2}\n  ours: {3}\n  vendor's: {4}\n{5}{6}", side,
                             backend, isEmulated ? ", whose times say nothing about a GPU" : "", ourDevice,
                             vendorsDevice, support::formatTable(table), failures);
  return checkup;
}

}  // namespace cl2cm::cli

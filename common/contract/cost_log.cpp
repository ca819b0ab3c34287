#include "common/contract/cost_log.h"

#include <fcntl.h>

#include <algorithm>
#include <sstream>

#include "common/system/files.h"

namespace cl2cm {
namespace {

constexpr uint64_t ExecutedCost::* kCounts[] = {&ExecutedCost::cycles, &ExecutedCost::instructions,
                                                &ExecutedCost::messages, &ExecutedCost::bytes, &ExecutedCost::threads};

}  // namespace

std::string costLogPath(const std::string& sessionDirectory) { return sessionDirectory + "/costs"; }

// One write to a line keeps the lines of several processes apart.
void appendCost(const std::string& logPath, const KernelCost& launch) {
  std::string line = launch.name;
  for (const auto count : kCounts) line += " " + std::to_string(launch.ours.*count);
  for (const auto count : kCounts) line += launch.intel ? " " + std::to_string(*launch.intel.*count) : "";
  const support::Descriptor file(open(logPath.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (file) support::writeAll(file.get(), line + "\n");
}

std::vector<KernelCost> readCosts(const std::string& logPath) {
  std::vector<KernelCost> kernels;
  std::istringstream log(support::readFile(logPath).value_or(""));
  for (std::string line; std::getline(log, line);) {
    std::istringstream words(line);
    std::string name;
    words >> name;
    auto sum = std::ranges::find(kernels, name, &KernelCost::name);
    if (sum == kernels.end()) sum = kernels.insert(sum, {name, 0, {}, ExecutedCost()});
    auto readCost = [&] {
      ExecutedCost cost;
      for (const auto count : kCounts) words >> cost.*count;
      return cost;
    };
    ++sum->launches;
    sum->ours += readCost();
    if (sum->intel) *sum->intel += readCost();
    if (!words) sum->intel.reset();
  }
  return kernels;
}

}  // namespace cl2cm

#include "common/system/tool.h"

#include <sys/stat.h>

#include <system_error>

#include "common/system/files.h"
#include "common/system/settings.h"

namespace cl2cm::support {
namespace {

constexpr uint64_t kDefaultTimeLimitSeconds = 300;
// Intel's back end has loops that allocate without end, and would take the machine's memory long before its time is up.
constexpr uint64_t kMemoryLimitGiB = 4;
constexpr size_t kMaxLogBytes = 16 << 10;

}  // namespace

std::optional<std::string> findTool(const Tool& tool) {
  for (const std::string& name : tool.names) {
    if (std::optional<std::string> path = findProgram(name)) return path;
  }
  return std::nullopt;
}

std::string requireTool(const Tool& tool) {
  if (std::optional<std::string> path = findTool(tool)) return *path;
  throw ToolchainError(tool.names[0] + " is not on PATH; install the package " + tool.package);
}

std::string toolIdentity(const Tool& tool) {
  const std::string path = findTool(tool).value_or("");
  struct stat status{};
  stat(path.c_str(), &status);
  return path + " " + std::to_string(status.st_size) + " " + std::to_string(status.st_mtime);
}

ProcessResult runTool(const std::vector<std::string>& argv, ProcessOptions options) {
  const uint64_t seconds = numericSetting(Setting::CmTimeLimit).value_or(kDefaultTimeLimitSeconds);
  options.timeLimit = std::chrono::seconds(seconds);
  options.memoryLimit = kMemoryLimitGiB << 30;
  // These would reach into the tools from a host that runs under a sanitizer or another driver.
  options.environment.insert(options.environment.end(), {"LD_PRELOAD", "CPATH", "CPLUS_INCLUDE_PATH"});
  // A tool that is killed then leaves its own temporary files where ours are.
  if (!options.workingDirectory.empty()) options.environment.push_back("TMPDIR=.");
  ProcessResult result;
  try {
    result = runProcess(argv, options);
  } catch (const std::system_error& error) {
    throw ToolchainError(error.what());
  }
  if (result.timedOut) {
    throw ToolchainError(argv[0] + " did not finish in " + std::to_string(seconds) + " s; raise " +
                         settingName(Setting::CmTimeLimit) + ", or make the kernel smaller");
  }
  if (result.signal != 0 || result.outOfMemory) {
    const std::string limit = result.outOfMemory ? " of " + std::to_string(kMemoryLimitGiB) + " GiB" : "";
    throw ToolchainError(argv[0] + " crashed: it " + result.describe() + limit +
                         "; try another release of it, or report the kernel\n" +
                         (result.errors + result.output).substr(0, kMaxLogBytes));
  }
  return result;
}

ProcessResult runToolChecked(const std::vector<std::string>& argv, const ProcessOptions& options) {
  ProcessResult result = runTool(argv, options);
  // A host that reaps its children hides the status. A missing product then shows the failure.
  if (result.exitCode > 0 || (result.exitCode < 0 && !result.errors.empty())) {
    throw ToolchainError((result.errors + result.output).substr(0, kMaxLogBytes) + argv[0] + " " + result.describe());
  }
  return result;
}

std::string readProduct(const std::string& path) {
  std::optional<std::string> bytes = readFile(path);
  if (!bytes || bytes->empty()) throw ToolchainError("the compiler reported success but did not write " + path);
  return std::move(*bytes);
}

}  // namespace cl2cm::support

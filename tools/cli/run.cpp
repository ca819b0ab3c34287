#include <unistd.h>

#include <filesystem>

#include "common/contract/gpu_target.h"
#include "common/contract/serialization.h"
#include "common/manifest/manifest.h"
#include "common/system/files.h"
#include "common/system/settings.h"
#include "tools/cli/commands.h"
#include "tools/cli/cost_report.h"
#include "tools/tally/tally.h"
#include "tools/trace/timeline.h"

namespace cl2cm::cli {
namespace {

// A file that is missing or empty is an empty recording.
library::Manifest readRecording(const std::string& path) {
  try {
    const std::string bytes = support::readFile(path).value_or("");
    return bytes.empty() ? library::Manifest() : library::decodeRecording(bytes);
  } catch (const DecodeError& error) {
    throw std::runtime_error("cannot add to " + path + ": " + error.what());
  }
}

void extendRecording(const std::string& path, const std::string& piecesDirectory) {
  library::Manifest recording = readRecording(path);
  for (const auto& piece : std::filesystem::directory_iterator(piecesDirectory)) {
    const bool isHalfWritten = piece.path().has_extension();
    if (!isHalfWritten) recording.merge(readRecording(piece.path()));
  }
  support::writeFileAtomically(path, library::encodeRecording(recording));
}

void publishCosts(const RunOptions& options, const std::string& log) {
  const std::vector<KernelCost> kernels = readCosts(log);
  const std::string gpu = options.runtime.gpu.empty() ? std::string(simulatedGpu().name) : options.runtime.gpu;
  if (!kernels.empty()) support::writeAll(STDERR_FILENO, costsAsTable(kernels, gpu));
  support::writeFileAtomically(options.cost, costsAsJson(kernels, gpu));
}

}  // namespace

Exit run(const RunOptions& options) {
  checkWritable(options.trace);
  checkWritable(options.cost);
  const support::TempDirectory directory;
  const auto tally = session::Tally::create(directory.path());
  const std::string logs = trace::logDirectory(directory.path());
  const bool isTraced = !options.trace.empty() || options.report;
  if (isTraced) support::makeDirectories(logs);
  const std::string pieces = library::recordingDirectory(directory.path());
  if (!options.record.empty()) {
    checkWritable(options.record);
    readRecording(options.record);
    support::makeDirectories(pieces);
  }
  const std::string costLog = costLogPath(directory.path());
  if (!options.cost.empty()) support::writeFileAtomically(costLog, "");

  Exit exit = HostProcess(options.command, runtimeEnvironment(options.runtime, directory.path())).wait();
  try {
    if (isTraced) trace::publishTrace(logs, options.trace, options.report);
    if (!options.record.empty()) extendRecording(options.record, pieces);
    if (!options.cost.empty()) publishCosts(options, costLog);
  } catch (const std::exception& error) {
    support::warn(error.what());
    if (exit.status == 0) exit.status = 1;
  }
  support::warn(tally->summary(exit.signal != 0));
  return exit;
}

}  // namespace cl2cm::cli

// `cl2cm diff` and `cl2cm replay`.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "common/contract/serialization.h"
#include "common/system/settings.h"
#include "tools/cli/comparison_setup.h"
#include "tools/diff/case_file.h"
#include "tools/tally/tally.h"

namespace cl2cm::cli {
namespace {

int compareRun(const ComparisonOptions& options, const std::vector<std::string>& command) {
  std::atomic<bool> interrupted = false;
  diff::DiffOptions diffOptions = options.diff;
  diffOptions.recorder = prepareOutputs(options);
  diffOptions.runsEditedCm = !overrideDirectory(options).empty();
  diffOptions.recorder.interrupted = &interrupted;
  const support::TempDirectory directory;
  const auto tally = session::Tally::create(directory.path());
  const std::vector<std::string> environment = runtimeEnvironment(options.runtime, directory.path());

  diff::Report report{.command = command, .tolerance = options.diff.tolerance.applyTo({})};
  const diff::References references = startReferences(options, report, &interrupted);
  diff::LaunchServer server(directory.path(), references, report, std::move(diffOptions));
  HostProcess host(command, environment);
  host.reportInterruptions(interrupted);
  server.start();
  const Exit exit = host.wait();
  server.stopListening();
  while (!server.isDone()) host.listenBriefly();
  const uint64_t offered = server.finish();

  report.missed += std::max(tally->launches(), offered) - offered;
  report.whyNoLaunch = tally->whyNoLaunch(interrupted || exit.signal != 0);
  if (exit.status != 0) {
    const support::ProcessResult end{.exitCode = exit.status, .signal = exit.signal};
    report.addProblem("the host " + end.describe());
  } else if (interrupted) {
    report.addProblem("a signal interrupted the comparison");
  }
  publish(report, options, STDERR_FILENO, !interrupted);
  return report.exitStatus();
}

diff::SavedCase readCase(const std::string& path) {
  const std::optional<std::string> bytes = support::readFile(path);
  if (!bytes) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  try {
    return diff::decodeCaseFile(*bytes);
  } catch (const DecodeError& error) {
    throw std::runtime_error("cannot replay " + path + ": " + error.what());
  }
}

}  // namespace

Exit diffProgram(const ComparisonOptions& options, const std::vector<std::string>& command) {
  try {
    return {compareRun(options, command)};
  } catch (const std::exception& error) {
    support::warn(error.what());
    return {kCouldNotCompare};
  }
}

Exit replay(const ComparisonOptions& options, const std::string& casePath) {
  const diff::RecorderOptions recorder = prepareOutputs(options);
  diff::SavedCase saved = readCase(casePath);
  saved.tolerance = options.diff.tolerance.applyTo(saved.tolerance);
  RuntimeOptions runtime = options.runtime;
  if (runtime.backend.empty()) {
    const bool needsCm = saved.launch.backend == "cpu" && !overrideDirectory(options).empty();
    runtime.backend = needsCm ? "cm-emu" : saved.launch.backend;
  }
  saved.launch.backend = runtime.backend;
  diff::Report report{.command = {"cl2cm", "replay", casePath}, .tolerance = saved.tolerance};
  diff::References references;
  if (options.references.empty()) {
    report.reference = saved.reference;
  } else {
    references = startReferences(options, report);
  }
  const diff::Outcome actual =
      diff::Worker({.label = "cl2cm", .environment = runtimeEnvironment(runtime), .showErrors = true})
          .run(saved.launch);
  diff::Finding finding =
      references.empty() ? diff::judgeOutcomes(saved, actual) : diff::Judge(references, report).judge(saved, actual);
  diff::Recorder(report, recorder).record(saved, actual, std::move(finding));
  publish(report, options, STDOUT_FILENO);
  return {report.exitStatus() == 0 ? 0 : 1};
}

}  // namespace cl2cm::cli

// `cl2cm diff` and `cl2cm replay`.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <system_error>

#include "common/contract/serialization.h"
#include "common/replay_case/encoding.h"
#include "common/system/settings.h"
#include "tools/cli/commands.h"
#include "tools/tally/tally.h"

namespace cl2cm::cli {
namespace {

using support::Setting;

constexpr int kCouldNotCompare = 2;

diff::Tolerance adjust(diff::Tolerance tolerance, const ComparisonOptions& options) {
  return {options.ulp.value_or(tolerance.ulp), options.absolute ? options.absolute : tolerance.absolute,
          options.levels.value_or(tolerance.levels), options.integer.value_or(tolerance.integer)};
}

std::string findIcd(const std::string& name) {
  const std::string registered = "/etc/OpenCL/vendors/" + name;
  if (name.find('/') == std::string::npos) {
    for (const std::string& path : {registered + ".icd", registered}) {
      if (support::fileExists(path)) return path;
    }
  }
  if (support::fileExists(name)) return support::absolutePath(name);
  if (name.find(".so") != std::string::npos && name.find('/') == std::string::npos) return name;
  throw std::runtime_error("cannot find the reference " + name +
                           (name == "pocl" ? ": install pocl-opencl-icd, or name another with --reference"
                                           : ": it is no back end, no file, and not in /etc/OpenCL/vendors"));
}

diff::Worker startReference(const ComparisonOptions& options) {
  const std::string name = options.reference.empty() ? "pocl" : options.reference;
  std::vector<std::string> environment;
  if (std::ranges::count(kBackends, name)) {
    environment = runtimeEnvironment({.backend = name});
  } else {
    environment = {"OCL_ICD_VENDORS=" + findIcd(name), "OCL_ICD_FILENAMES", "OCL_ICD_DEFAULT_PLATFORM"};
  }
  for (const Setting setting :
       {Setting::Session, Setting::Trace, Setting::Dump, Setting::Override, Setting::Libraries}) {
    environment.emplace_back(support::settingName(setting));
  }
  const std::chrono::milliseconds timeLimit(std::llround(std::ceil(options.timeoutSeconds * 1000)));
  return diff::Worker({"the reference", environment, timeLimit});
}

std::string overrideDirectory(const ComparisonOptions& options) {
  return options.runtime.override.empty() ? support::setting(Setting::Override) : options.runtime.override;
}

void publish(diff::Report& report, const ComparisonOptions& options, int textOutput) {
  support::writeAll(textOutput, diff::formatText(report));
  if (!options.json.empty()) support::writeFileAtomically(options.json, diff::formatJson(report));
  if (options.html.empty()) return;
  diff::addCmText(report, overrideDirectory(options));
  support::writeFileAtomically(options.html, diff::formatHtml(report));
}

int compareRun(const ComparisonOptions& options, diff::JudgeOptions judgeOptions,
               const std::vector<std::string>& command) {
  checkWritable(options.html);
  checkWritable(options.json);
  judgeOptions.recorder.exhibits = !options.html.empty();
  if (!judgeOptions.recorder.saveDirectory.empty()) support::makeDirectories(judgeOptions.recorder.saveDirectory);
  const support::TempDirectory directory;
  const auto tally = session::Tally::create(directory.path());
  const std::vector<std::string> environment = runtimeEnvironment(options.runtime, directory.path());

  diff::Worker reference = startReference(options);
  diff::Report report{.command = command, .reference = reference.name(), .tolerance = adjust({}, options)};
  diff::Judge judge(directory.path(), reference, report, std::move(judgeOptions));
  HostProcess host(command, environment);
  judge.start();
  const Exit exit = host.wait();
  const uint64_t offered = judge.finish();

  report.missed += std::max(tally->launches(), offered) - offered;
  if (exit.status != 0) {
    const support::ProcessResult end{.exitCode = exit.status, .signal = exit.signal};
    report.problems.push_back("the host " + end.describe());
  }
  publish(report, options, STDERR_FILENO);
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

Exit diffProgram(const ComparisonOptions& options, diff::JudgeOptions judge, const std::vector<std::string>& command) {
  try {
    return {compareRun(options, std::move(judge), command)};
  } catch (const std::exception& error) {
    support::warn(error.what());
    return {kCouldNotCompare};
  }
}

Exit replay(const ComparisonOptions& options, const std::string& casePath) {
  checkWritable(options.html);
  checkWritable(options.json);
  diff::SavedCase saved = readCase(casePath);
  saved.tolerance = adjust(saved.tolerance, options);
  if (!options.reference.empty()) {
    diff::Worker reference = startReference(options);
    saved.reference = reference.name();
    saved.expected = reference.run(saved.launch);
  }
  RuntimeOptions runtime = options.runtime;
  if (runtime.backend.empty()) {
    const bool needsCm = saved.launch.backend == "cpu" && !overrideDirectory(options).empty();
    runtime.backend = needsCm ? "cm-emu" : saved.launch.backend;
  }
  saved.launch.backend = runtime.backend;
  const diff::Outcome actual =
      diff::Worker({.label = "cl2cm", .environment = runtimeEnvironment(runtime), .showErrors = true})
          .run(saved.launch);

  diff::Report report{{"cl2cm", "replay", casePath}, runtime.backend, saved.reference, saved.tolerance};
  diff::Recorder(report, {.exhibits = !options.html.empty()}).record(saved, actual, diff::judgeOutcomes(saved, actual));
  publish(report, options, STDOUT_FILENO);
  return {report.exitStatus() == 0 ? 0 : 1};
}

}  // namespace cl2cm::cli

#include "tools/cli/comparison_setup.h"

#include <algorithm>
#include <cmath>

#include "common/system/settings.h"

namespace cl2cm::cli {
namespace {

using support::Setting;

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

diff::WorkerOptions describeReference(const std::string& name, const ComparisonOptions& options) {
  diff::WorkerOptions reference{.choice = name,
                                .label = options.references.size() > 1 ? "the reference " + name : "the reference",
                                .timeLimit{std::llround(std::ceil(options.timeoutSeconds * 1000))},
                                .isOurs = std::ranges::count(kBackends, name) != 0};
  if (reference.isOurs) {
    reference.environment = runtimeEnvironment({.backend = name});
  } else {
    reference.environment = {"OCL_ICD_VENDORS=" + findIcd(name), "OCL_ICD_FILENAMES", "OCL_ICD_DEFAULT_PLATFORM"};
  }
  for (const Setting setting :
       {Setting::Session, Setting::Trace, Setting::Dump, Setting::Override, Setting::Libraries}) {
    reference.environment.emplace_back(support::settingName(setting));
  }
  return reference;
}

}  // namespace

diff::RecorderOptions prepareOutputs(const ComparisonOptions& options) {
  checkWritable(options.html);
  checkWritable(options.json);
  diff::RecorderOptions recorder = options.diff.recorder;
  recorder.exhibits = !options.html.empty();
  if (!recorder.saveDirectory.empty()) support::makeDirectories(recorder.saveDirectory);
  return recorder;
}

diff::References startReferences(const ComparisonOptions& options, diff::Report& report,
                                 const std::atomic<bool>* interrupted) {
  diff::References references;
  for (const std::string& name : options.references.empty() ? std::vector<std::string>{"pocl"} : options.references) {
    if (std::ranges::any_of(references, [&](const auto& other) { return other->options().choice == name; })) continue;
    diff::WorkerOptions reference = describeReference(name, options);
    reference.interrupted = interrupted;
    references.push_back(std::make_unique<diff::Worker>(std::move(reference)));
    report.reference += (references.size() > 1 ? "; " : "") + references.back()->name();
  }
  return references;
}

std::string overrideDirectory(const ComparisonOptions& options) {
  return options.runtime.override.empty() ? support::setting(Setting::Override) : options.runtime.override;
}

void publish(diff::Report& report, const ComparisonOptions& options, int textOutput, bool withCm) {
  support::writeAll(textOutput, diff::formatText(report));
  if (!options.json.empty()) support::writeFileAtomically(options.json, diff::formatJson(report));
  if (options.html.empty()) return;
  if (withCm) diff::addCmText(report, overrideDirectory(options));
  support::writeFileAtomically(options.html, diff::formatHtml(report));
}

}  // namespace cl2cm::cli

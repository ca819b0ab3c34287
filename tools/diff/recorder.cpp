#include "tools/diff/recorder.h"

#include <algorithm>

#include "common/contract/kernel_dump.h"
#include "tools/diff/case_file.h"

namespace cl2cm::diff {

KernelReport& Recorder::kernelOf(const LaunchCase& launch) {
  const auto [entry, isNew] = report_.kernels.try_emplace(keyOf(launch));
  KernelReport& kernel = entry->second;
  if (!isNew) return kernel;
  kernel.name = kernel.label = launch.signature.name;
  kernel.program = launch.program;
  kernel.programNumber = programNumbers_.try_emplace(launch.programId, programNumbers_.size() + 1).first->second;
  for (auto other = report_.kernels.lower_bound({kernel.name, ""});
       other != report_.kernels.end() && other->first.name == kernel.name; ++other) {
    if (other == entry) continue;
    for (KernelReport* each : {&kernel, &other->second}) {
      each->label = each->name + " (program " + std::to_string(each->programNumber) + ")";
    }
  }
  return kernel;
}

void Recorder::record(const SavedCase& saved, const Outcome& actual, Finding finding) {
  report_.backend = saved.launch.backend;
  KernelReport& kernel = kernelOf(saved.launch);
  kernel.tolerance = saved.tolerance;
  // This may still read from the host and fail, so it comes before the launch is counted.
  if (options_.exhibits) exhibit(saved, actual, finding, kernel);
  ++kernel.launches[static_cast<size_t>(finding.verdict)];
  if (finding.verdict != Verdict::NotCompared) {
    kernel.nanoseconds += actual.nanoseconds;
    kernel.referenceNanoseconds += saved.expected.nanoseconds;
  }
  const uint64_t earlier = std::ranges::count(kernel.findings, finding.verdict, &Finding::verdict);
  if ((finding.verdict == Verdict::Agrees && finding.reason.empty()) || earlier >= options_.keep) return;
  // A launch that failed on our side is as worth repeating as one that differs.
  if (!options_.saveDirectory.empty() && saved.expected.failure.empty() &&
      (finding.verdict == Verdict::Differs || finding.verdict == Verdict::NotCompared)) {
    finding.casePath = save(saved);
  }
  const bool repeatsReason = std::ranges::any_of(kernel.findings, [&](const Finding& other) {
    return finding.verdict != Verdict::Differs && other.reason == finding.reason && finding.casePath.empty();
  });
  if (!repeatsReason) kernel.findings.push_back(std::move(finding));
}

std::string Recorder::save(const SavedCase& saved) {
  const std::string path = options_.saveDirectory + "/" + fileNameOf(saved.launch.signature.name) + "-" +
                           std::to_string(saved.number) + ".case";
  try {
    writeCaseFile(path, saved, options_.interrupted);
    return path;
  } catch (const std::exception& error) {
    report_.addProblem(error.what());
    return "";
  }
}

void Recorder::exhibit(const SavedCase& saved, const Outcome& actual, const Finding& finding, KernelReport& kernel) {
  const bool differs = !finding.differences.empty();
  if (kernel.exhibit && (kernel.exhibit->differs || !differs)) return;
  const LaunchCase& launch = saved.launch;
  kernel.exhibit = Exhibit{saved.number, differs, launch.specialization};

  const std::vector<size_t> outputs = outputArguments(launch);
  if (finding.verdict == Verdict::NotCompared || outputs.empty()) return;
  const size_t arg = differs ? finding.differences[0].arg : outputs[0];
  kernel.exhibit->pictures = draw(launch, arg, actual, saved.expected, saved.tolerance);
}

}  // namespace cl2cm::diff

#include "tools/diff/recorder.h"

#include <algorithm>

#include "common/contract/serialization.h"
#include "common/replay_case/encoding.h"
#include "common/system/files.h"
#include "common/system/hash.h"

namespace cl2cm::diff {

void Recorder::record(const SavedCase& saved, const Outcome& actual, Finding finding) {
  report_.backend = saved.launch.backend;
  KernelReport& kernel = report_.kernels[saved.launch.signature.name];
  const uint64_t earlier = kernel.launches[static_cast<size_t>(finding.verdict)]++;
  if (finding.verdict != Verdict::NotCompared) {
    kernel.nanoseconds += actual.nanoseconds;
    kernel.referenceNanoseconds += saved.expected.nanoseconds;
  }
  if (options_.exhibits) exhibit(saved, actual, finding, kernel);
  if (finding.verdict == Verdict::Agrees || earlier >= options_.keep) return;
  // A launch that failed on our side is as worth repeating as one that differs.
  if (!options_.saveDirectory.empty() && finding.verdict != Verdict::ReferenceVaries &&
      saved.expected.failure.empty()) {
    finding.casePath = save(saved);
  }
  const bool repeatsReason = std::ranges::any_of(kernel.findings, [&](const Finding& other) {
    return !finding.reason.empty() && other.reason == finding.reason && finding.casePath.empty();
  });
  if (!repeatsReason) kernel.findings.push_back(std::move(finding));
}

std::string Recorder::save(const SavedCase& saved) {
  const std::string path =
      options_.saveDirectory + "/" + saved.launch.signature.name + "-" + std::to_string(saved.number) + ".case";
  try {
    support::writeFileAtomically(path, encodeCaseFile(saved));
    return path;
  } catch (const std::exception& error) {
    report_.problems.emplace_back(error.what());
    return "";
  }
}

void Recorder::exhibit(const SavedCase& saved, const Outcome& actual, const Finding& finding, KernelReport& kernel) {
  const bool differs = !finding.differences.empty();
  if (kernel.exhibit && (kernel.exhibit->differs || !differs)) return;
  const LaunchCase& launch = saved.launch;
  auto& program = programs_[support::hashHex({encode(launch.program)})];
  if (!program) program = std::make_shared<BuildRequest>(launch.program);
  kernel.exhibit = Exhibit{saved.number, differs, program, launch.specialization};

  const std::vector<size_t> outputs = outputArguments(launch);
  if (finding.verdict == Verdict::NotCompared || outputs.empty()) return;
  const size_t arg = differs ? finding.differences[0].arg : outputs[0];
  kernel.exhibit->pictures = draw(launch, arg, actual, saved.expected, saved.tolerance);
}

}  // namespace cl2cm::diff

#include "tools/diff/report.h"
#include <fmt/format.h>

namespace cl2cm::diff {

using support::counted;
using enum Verdict;

const char* verdictName(Verdict verdict) {
  constexpr const char* kNames[] = {"agrees", "differs", "reference varies", "not compared"};
  return kNames[static_cast<size_t>(verdict)];
}

std::vector<std::string> describe(const Finding& finding) {
  std::vector<std::string> lines;
  if (!finding.reason.empty()) lines.push_back(finding.reason);
  for (const Difference& difference : finding.differences) lines.push_back(difference.describe());
  if (!finding.casePath.empty()) lines.push_back("saved as " + finding.casePath);
  return lines;
}

uint64_t Report::count(Verdict verdict) const {
  uint64_t sum = verdict == NotCompared ? missed : 0;
  for (const auto& [name, kernel] : kernels) sum += kernel.count(verdict);
  return sum;
}

int Report::exitStatus() const {
  if (count(Differs)) return 1;
  return count(Agrees) == 0 || count(ReferenceVaries) || count(NotCompared) || !problems.empty() ? 2 : 0;
}

std::string Report::summary() const {
  const uint64_t launches = count(Agrees) + count(Differs) + count(ReferenceVaries) + count(NotCompared);
  if (launches == 0 && skipped)
    return "nothing compared: the filters left out all " + counted(skipped, "launch", "launches");
  if (launches == 0) return "nothing compared: no kernel ran, so the host fell back to its own code";
  std::string line = backend.empty() ? "" : "back end " + backend + ", ";
  line += counted(kernels.size(), "kernel") + ", " + counted(launches, "launch", "launches") + ": ";
  line += std::to_string(count(Agrees)) + " agree, " + std::to_string(count(Differs)) + " differ";
  if (count(ReferenceVaries)) line += ", " + std::to_string(count(ReferenceVaries)) + " vary on the reference";
  if (count(NotCompared)) line += ", " + std::to_string(count(NotCompared)) + " not compared";
  return skipped ? line + "; " + std::to_string(skipped) + " left out" : line;
}

support::Table Report::kernelTable() const {
  support::Table table{{"kernel", "agree", "differ", "vary", "not compared", "cl2cm", "reference", "speed-up"}};
  for (const auto& [name, kernel] : kernels) {
    auto& row = table.emplace_back(1, name);
    for (const uint64_t count : kernel.launches) row.push_back(std::to_string(count));
    const bool timed = kernel.nanoseconds && kernel.referenceNanoseconds;
    row.push_back(timed ? support::formatDuration(kernel.nanoseconds) : "-");
    row.push_back(timed ? support::formatDuration(kernel.referenceNanoseconds) : "-");
    row.push_back(timed ? fmt::format("{:.2f}x", 1.0 * kernel.referenceNanoseconds / kernel.nanoseconds) : "-");
  }
  return table;
}

std::string formatText(const Report& report) {
  std::string text;
  for (const auto& [name, kernel] : report.kernels) {
    for (const Finding& finding : kernel.findings) {
      text += name + ", launch " + std::to_string(finding.launch) + ": " + verdictName(finding.verdict) + "\n";
      for (const std::string& line : describe(finding)) text += "  " + line + "\n";
    }
  }
  if (!report.kernels.empty()) {
    text += "reference: " + report.reference + "\ntolerance: " + describe(report.tolerance) + "\n";
    text += support::formatTable(report.kernelTable());
  }
  if (report.missed) text += "cl2cm: " + counted(report.missed, "launch", "launches") + " never started\n";
  for (const std::string& problem : report.problems) text += "cl2cm: " + problem + "\n";
  return text + "cl2cm: " + report.summary() + "\n";
}

}  // namespace cl2cm::diff

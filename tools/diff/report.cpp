#include "tools/diff/report.h"
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "tools/diff/tolerance.h"

namespace cl2cm::diff {

using support::counted;
using enum Verdict;

namespace {

constexpr size_t kMaxNamesInALine = 4;

std::string listNames(std::vector<std::string> names) {
  if (names.size() > kMaxNamesInALine) {
    names[kMaxNamesInALine - 1] = "and " + counted(names.size() - kMaxNamesInALine + 1, "other kernel");
    names.resize(kMaxNamesInALine);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

// Findings that are nothing but the same reason are printed once.
std::string formatFindings(const std::vector<const KernelReport*>& kernels) {
  struct Group {
    const Finding* first;
    std::vector<std::string> kernels;
  };
  const auto gist = [](const Finding& finding) {
    const bool isPlain = finding.differences.empty() && finding.casePath.empty();
    return isPlain ? verdictName(finding.verdict) + finding.reason.substr(0, finding.reason.find('\n')) : "";
  };
  std::vector<Group> groups;
  for (const KernelReport* kernel : kernels) {
    for (const Finding& finding : kernel->findings) {
      auto group = std::ranges::find(groups, gist(finding), [&](const Group& each) { return gist(*each.first); });
      if (group == groups.end() || gist(finding).empty()) group = groups.insert(groups.end(), {&finding, {}});
      if (std::ranges::count(group->kernels, kernel->label) == 0) group->kernels.push_back(kernel->label);
    }
  }
  std::string text;
  for (const auto& [finding, names] : groups) {
    text += fmt::format("{}, launch {}: {}\n", names[0], finding->launch, verdictName(finding->verdict));
    for (const std::string& line : describe(*finding)) text += "  " + line + "\n";
    if (names.size() > 1) text += "  likewise " + listNames({names.begin() + 1, names.end()}) + "\n";
  }
  return text;
}

// The mangled names of SYCL's kernels fill lines, and differ near their ends.
std::string shortened(const std::string& label) {
  constexpr size_t kHead = 20, kTail = 57;
  if (label.size() <= kHead + 3 + kTail) return label;
  return label.substr(0, kHead) + "..." + label.substr(label.size() - kTail);
}

}  // namespace

const char* verdictName(Verdict verdict) {
  constexpr const char* kNames[] = {"agrees", "differs", "reference varies", "not compared"};
  return kNames[static_cast<size_t>(verdict)];
}

std::vector<std::string> describe(const Finding& finding) {
  std::vector<std::string> lines;
  for (const auto line : std::views::split(finding.reason, '\n')) lines.emplace_back(line.begin(), line.end());
  for (const Difference& difference : finding.differences) lines.push_back(difference.describe());
  if (!finding.casePath.empty()) lines.push_back("saved as " + finding.casePath);
  return lines;
}

void Report::addProblem(const std::string& problem) {
  if (std::ranges::count(problems, problem) == 0) problems.push_back(problem);
}

std::vector<const KernelReport*> Report::sortedKernels() const {
  std::vector<const KernelReport*> sorted;
  for (const auto& [key, kernel] : kernels) sorted.push_back(&kernel);
  const auto rank = [](const KernelReport* kernel) {
    return std::tuple(kernel->count(Differs) == 0, kernel->count(ReferenceVaries) == 0, kernel->count(NotCompared) == 0,
                      UINT64_MAX - kernel->nanoseconds, kernel->label);
  };
  std::ranges::sort(sorted, {}, rank);
  return sorted;
}

std::vector<std::string> Report::describeTolerances() const {
  std::map<std::string, std::vector<std::string>> users;
  for (const KernelReport* kernel : sortedKernels()) users[describe(kernel->tolerance)].push_back(kernel->label);
  std::vector<std::string> lines;
  for (const auto& [text, names] : users) lines.push_back(users.size() == 1 ? text : text + ": " + listNames(names));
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
  if (launches == 0) return "nothing compared: " + whyNoLaunch;
  std::string line = backend.empty() ? "" : "back end " + backend + ", ";
  line += counted(kernels.size(), "kernel") + ", " + counted(launches, "launch", "launches") + ": ";
  line += std::to_string(count(Agrees)) + " agree, " + std::to_string(count(Differs)) + " differ";
  if (count(ReferenceVaries)) line += ", " + std::to_string(count(ReferenceVaries)) + " vary on the reference";
  if (count(NotCompared)) line += ", " + std::to_string(count(NotCompared)) + " not compared";
  return skipped ? line + "; " + std::to_string(skipped) + " left out" : line;
}

support::Table Report::kernelTable() const {
  support::Table table{{"kernel", "agree", "differ", "vary", "not compared", "cl2cm", "reference", "speed-up"}};
  for (const KernelReport* each : sortedKernels()) {
    const KernelReport& kernel = *each;
    auto& row = table.emplace_back(1, shortened(kernel.label));
    for (const uint64_t count : kernel.launches) row.push_back(std::to_string(count));
    const bool timed = kernel.nanoseconds && kernel.referenceNanoseconds;
    row.push_back(timed ? support::formatDuration(kernel.nanoseconds) : "-");
    row.push_back(timed ? support::formatDuration(kernel.referenceNanoseconds) : "-");
    row.push_back(timed ? fmt::format("{:.2f}x", 1.0 * kernel.referenceNanoseconds / kernel.nanoseconds) : "-");
  }
  if (std::ranges::none_of(kernels, [](const auto& each) { return each.second.nanoseconds != 0; })) {
    for (auto& row : table) row.resize(row.size() - 3);
  }
  return table;
}

std::string formatText(const Report& report) {
  std::string text = formatFindings(report.sortedKernels());
  for (const KernelReport* kernel : report.sortedKernels()) {
    for (const std::string& note : kernel->notes) text += kernel->label + ": " + note + "\n";
  }
  if (!report.kernels.empty()) {
    text += "reference: " + report.reference + "\n";
    for (const std::string& line : report.describeTolerances()) text += "tolerance: " + line + "\n";
    text += support::formatTable(report.kernelTable());
  }
  if (report.missed)
    text += "cl2cm: " + counted(report.missed, "launch", "launches") + " did not get as far as a verdict\n";
  for (const std::string& problem : report.problems) text += "cl2cm: " + problem + "\n";
  return text + "cl2cm: " + report.summary() + "\n";
}

}  // namespace cl2cm::diff

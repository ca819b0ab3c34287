// What a run of `cl2cm diff` found. Its size depends on the number of kernels, and not on that of launches.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/system/text.h"
#include "tools/diff/comparison.h"
#include "tools/diff/pictures.h"

namespace cl2cm::diff {

enum class Verdict : uint8_t { Agrees, Differs, ReferenceVaries, NotCompared };

struct Finding {
  uint64_t launch = 0;
  Verdict verdict = Verdict::Agrees;
  std::string reason;
  std::vector<Difference> differences;
  std::string outlier;  // with several references: the side that the others stand against
  std::string casePath;
};

// The launch by which the HTML page shows a kernel: the first that differs, or else the first.
struct Exhibit {
  uint64_t launch = 0;
  bool differs = false;
  Specialization specialization;
  std::optional<Pictures> pictures;
  std::string cm;
};

struct KernelKey {
  std::string name;
  std::string programId;

  auto operator<=>(const KernelKey&) const = default;
};

inline KernelKey keyOf(const LaunchCase& launch) { return {launch.signature.name, launch.programId}; }

struct KernelReport {
  std::string name;
  std::string label;  // the name, and the program's number if another program has such a kernel
  std::shared_ptr<const BuildRequest> program;
  size_t programNumber = 0;  // from 1, in the order of first launches
  Tolerance tolerance;
  std::vector<std::string> notes;
  std::array<uint64_t, 4> launches{};  // by Verdict
  // Of the launches that both sides ran.
  uint64_t nanoseconds = 0;
  uint64_t referenceNanoseconds = 0;
  std::vector<Finding> findings;  // the first few of each verdict, where there is something to say
  std::optional<Exhibit> exhibit;

  uint64_t count(Verdict verdict) const { return launches[static_cast<size_t>(verdict)]; }
  uint64_t total() const { return launches[0] + launches[1] + launches[2] + launches[3]; }
};

struct Report {
  std::vector<std::string> command;
  std::string backend;
  std::string reference;
  Tolerance tolerance;  // of a kernel whose options and functions widen nothing
  std::map<KernelKey, KernelReport> kernels;
  std::string whyNoLaunch;
  uint64_t skipped = 0;               // launches that the user left out
  uint64_t missed = 0;                // launches that were enqueued and never judged
  std::vector<std::string> problems;  // whatever else keeps the run from counting as agreement

  void addProblem(const std::string& problem);
  uint64_t count(Verdict verdict) const;
  // The worst verdicts first, and then the longest times.
  std::vector<const KernelReport*> sortedKernels() const;
  // A line for each tolerance that applied, with its kernels if there are several tolerances.
  std::vector<std::string> describeTolerances() const;
  // 0 for agreement, 1 for a difference, 2 when something could not be compared.
  int exitStatus() const;
  std::string summary() const;
  support::Table kernelTable() const;
};

const char* verdictName(Verdict verdict);
// One line for each argument that differs, or one for the reason.
std::vector<std::string> describe(const Finding& finding);

std::string formatText(const Report& report);
std::string formatJson(const Report& report);
std::string formatHtml(const Report& report);

}  // namespace cl2cm::diff

#include "tools/check/checker.h"

#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <stdexcept>

#include "common/contract/serialization.h"
#include "common/system/text.h"
#include "tools/check/input_search.h"

namespace cl2cm::check {
namespace {

using diff::Verdict;
using survey::Question;

constexpr const char* kProgramId = "checked";
constexpr uint32_t kMaxShakes = 24;
constexpr uint32_t kMaxShakesInVain = 8;
// One shaken run moves a value by a part of what rounding can.
constexpr double kShakeMargin = 8;

// The memory of a trial as an outcome of that launch.
diff::Outcome outcomeOf(const diff::LaunchCase& launch, const survey::Trial& trial) {
  diff::Outcome outcome{.memory = std::make_shared<diff::SharedMemory>(launch.memoryBytes()),
                        .changed = std::vector<bool>(launch.blocks.size())};
  for (size_t i = 0; i < trial.memory.size(); ++i) {
    const std::optional<uint32_t> block = launch.args[i].block;
    if (!block || trial.memory[i].size() != launch.args[i].size) continue;
    outcome.changed[*block] = true;
    diff::writeAt(outcome.memory->descriptor(), launch.blocks[*block].place, trial.memory[i]);
  }
  return outcome;
}

}  // namespace

Checker::Checker(BuildRequest program, diff::Worker& subject, const diff::References& references, diff::Report& report,
                 diff::DiffOptions options)
    : program_(std::make_shared<BuildRequest>(std::move(program))),
      subject_(subject),
      report_(report),
      options_(std::move(options)),
      judge_(references, report),
      recorder_(report, options_.recorder) {}

survey::Answer Checker::ask(Question question, const std::string& kernel, survey::Inquiry request) {
  request.question = question;
  request.programId = kProgramId;
  request.kernel = kernel;
  survey::Answer reply = surveyor_.ask(std::move(request), *program_);
  if (!reply.failure.empty()) throw std::runtime_error(reply.failure);
  return reply;
}

survey::KernelTraits Checker::traitsOf(const KernelSignature& kernel) {
  return ask(Question::Traits, kernel.name).traits;
}

// Random inputs can be far worse conditioned than a program's own. So a value may differ by as much as it moves when
// the interpreter rounds in other ways that OpenCL allows.
void Checker::excuseRounding(const diff::SavedCase& saved, const diff::Outcome& actual, diff::Finding& finding) {
  const diff::LaunchCase& launch = saved.launch;
  std::map<std::pair<size_t, uint64_t>, double> open;  // by argument and element
  for (const diff::Difference& difference : finding.differences) {
    compareArgument(launch, difference.arg, actual, saved.expected, saved.tolerance,
                    [&](uint64_t element, double error, bool tolerated) {
                      if (!tolerated)
                        open[{difference.arg, element}] = std::max(open[{difference.arg, element}], error);
                    });
  }
  const size_t count = open.size();
  const survey::Sketch sketch = diff::sketchOf(launch, true);
  // Shaken runs are measured against one another, so that a fault of the front end cannot excuse itself.
  const auto shakenRun = [&](uint32_t shake) {
    return outcomeOf(launch, ask(Question::Trial, launch.signature.name, {.launch = sketch, .shake = shake}).trial);
  };
  const diff::Outcome first = shakenRun(1);
  for (uint32_t shake = 2; shake <= (open.size() == count ? kMaxShakesInVain : kMaxShakes) && !open.empty(); ++shake) {
    const diff::Outcome other = shakenRun(shake);
    for (const diff::Difference& difference : finding.differences) {
      compareArgument(launch, difference.arg, other, first, saved.tolerance, [&](uint64_t element, double moved, bool) {
        const auto entry = open.find({difference.arg, element});
        if (entry != open.end() && entry->second <= kShakeMargin * moved) open.erase(entry);
      });
    }
  }
  if (!open.empty()) return;
  finding = {
      finding.launch, Verdict::Agrees,
      support::counted(count, "element") + " beyond the tolerance, but no further than other rounding moves them"};
}

std::string Checker::describeCoverage(const std::vector<diff::LaunchCase>& launches) {
  bool hasTwoVersions = false;
  bool ranInterior = false;
  bool ranEdge = false;
  for (const diff::LaunchCase& launch : launches) {
    const survey::Inquiry request{.launch = diff::sketchOf(launch, true),
                                  .specialization = encode(launch.specialization),
                                  .backend = launch.backend};
    const survey::PlanReport plan = ask(Question::Plan, launch.signature.name, request).plan;
    if (!plan.hasTwoVersions) continue;
    if (!plan.interiorShare) return "whether interior and edge code both ran is not known";
    hasTwoVersions = true;
    ranInterior |= *plan.interiorShare > 0;
    ranEdge |= *plan.interiorShare < 1;
  }
  const std::string whose = options_.runsEditedCm ? ", by the translation's own test for edges" : "";
  if (!hasTwoVersions)
    return options_.runsEditedCm ? "the translation has no separate edge code" : "it has no separate edge code";
  if (ranInterior && ranEdge) return "interior and edge code both ran" + whose;
  return ranEdge ? "only edge code ran" + whose + "; try a larger --global"
                 : "only interior code ran" + whose + "; try an odd --global";
}

void Checker::check(const KernelSignature& kernel, const survey::KernelTraits& traits, const Given& given) {
  LaunchMaker maker(kernel, traits, given);
  InputSearch search(maker, kernel, [&](survey::Sketch launch) {
    return ask(Question::Trial, kernel.name, {.launch = std::move(launch)}).trial;
  });
  search.explore();
  const diff::ToleranceOptions& chosen = options_.tolerance;
  const bool hasOwnTolerance = chosen.ulp || chosen.absolute || chosen.levels || chosen.integer;
  std::vector<Extent> extents = maker.extents();
  std::vector<diff::LaunchCase> launches;
  std::vector<std::string> ranges;
  std::vector<Attempt> invalid;
  for (unsigned round = 0; round < extents.size(); ++round) {
    Attempt attempt = search.search(round, extents[round]);
    // The last step of a reduction or a scan is valid for one work-group alone.
    if (!attempt.isValid() && round == 0 && extents.size() > 1 && kernel.observesGroup) {
      invalid.push_back(std::move(attempt));
      extents = {maker.likeliestGroup()};
      attempt = search.search(round, extents[0]);
    }
    if (!attempt.isValid()) {
      invalid.push_back(std::move(attempt));
      // The other sizes are no easier.
      if (launches.empty()) break;
      continue;
    }
    diff::LaunchCase launch = maker.finish(attempt.guess, attempt.trial);
    launch.backend = subject_.options().choice;
    launch.program = program_;
    launch.programId = kProgramId;
    diff::SavedCase saved = options_.prepare(launch, ++launches_, traits);
    const diff::Outcome actual = subject_.run(launch);
    diff::Finding finding = judge_.judge(saved, actual);
    if (finding.verdict == Verdict::Differs && !hasOwnTolerance) excuseRounding(saved, actual, finding);
    if (finding.verdict == Verdict::Differs)
      finding.reason += (finding.reason.empty() ? "with " : "\nwith ") + maker.describe(attempt.guess);
    recorder_.record(saved, actual, std::move(finding));
    ranges.push_back(
        fmt::to_string(fmt::join(launch.globalSize.begin(), launch.globalSize.begin() + launch.workDim, "x")));
    launches.push_back(std::move(launch));
  }
  if (launches.empty()) {
    report_.addProblem(fmt::format("cannot make valid inputs for {}: with {}, {}; give {}", kernel.name,
                                   maker.describe(invalid[0].guess), invalid[0].trial.fault,
                                   search.advise(invalid[0])));
    return;
  }
  diff::KernelReport& entry = recorder_.kernelOf(launches[0]);
  const bool hasRun = entry.count(Verdict::NotCompared) < entry.total();
  entry.notes.push_back(
      fmt::format("ranges {}{}", fmt::join(ranges, ", "), hasRun ? "; " + describeCoverage(launches) : ""));
  for (const Attempt& attempt : invalid) {
    entry.notes.push_back(fmt::format("left out {}, as {}", maker.describe(attempt.guess), attempt.trial.fault));
  }
}

}  // namespace cl2cm::check

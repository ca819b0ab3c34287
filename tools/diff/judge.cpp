#include "tools/diff/judge.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "common/system/hash.h"

namespace cl2cm::diff {
namespace {

using enum Verdict;

constexpr unsigned kRepeatsOfFirstDifference = 4;
// A launch of so many work-items gives a race as many chances in one run as others do in all of theirs.
constexpr uint64_t kHugeLaunch = 1 << 24;

std::vector<uint64_t> fingerprint(const LaunchCase& launch, const Outcome& outcome) {
  std::vector<uint64_t> hashes;
  for (size_t i = 0; i < launch.blocks.size(); ++i) {
    const CaseBlock& block = launch.blocks[i];
    hashes.push_back(outcome.changed[i] ? support::hash64(outcome.read(launch, i, block.begin, block.end - block.begin))
                                        : 0);
  }
  return hashes;
}

void addLine(std::string& text, const std::string& line) { text += (text.empty() ? "" : "\n") + line; }

}  // namespace

Finding judgeOutcomes(const SavedCase& saved, const Outcome& actual) {
  if (!actual.failure.empty()) return {saved.number, NotCompared, actual.failure};
  std::vector<Difference> differences = compare(saved.launch, actual, saved.expected, saved.tolerance);
  return {saved.number, differences.empty() ? Agrees : Differs, "", std::move(differences)};
}

// Another driver keeps its own program-scope variables, so it must start with them or have repeated each change.
Outcome Judge::consult(Worker& reference, const LaunchCase& launch, const Outcome& actual) {
  const std::optional<uint32_t> block = launch.variablesBlock();
  if (!block || reference.options().isOurs) return reference.run(launch);
  const CaseBlock& where = launch.blocks[*block];
  uint64_t& inStep = variablesInStep_[{&reference, launch.programId}];
  if (!launch.hasInitialVariables && inStep != support::hash64({launch.memory->data() + where.place, where.size})) {
    return {reference.options().label +
            " keeps its own program-scope variables, and has not repeated every launch that changed them"};
  }
  Outcome outcome = reference.run(launch);
  const bool haveRun = outcome.failure.empty() && actual.failure.empty();
  inStep = haveRun ? support::hash64(actual.read(launch, *block, 0, where.size)) : 0;
  return outcome;
}

// A kernel's first launch is repeated once, and so is one that differs, the first time more often. A race does not show
// every time, so once it has, no difference in that kernel proves anything.
bool Judge::varies(const SavedCase& saved, Opinion& opinion) {
  const LaunchCase& launch = saved.launch;
  const bool differs = !opinion.differences.empty();
  const std::pair key(opinion.reference, keyOf(launch));
  if (differs && varying_.contains(key)) return true;
  if (!launch.hasInitialVariables && !opinion.reference->options().isOurs) return false;
  const auto seen = report_.kernels.find(key.second);
  const bool isNew = seen == report_.kernels.end();
  unsigned repeats = isNew || differs ? 1 : 0;
  const bool isHuge = launch.globalSize[0] * launch.globalSize[1] * launch.globalSize[2] >= kHugeLaunch;
  if (differs && !isHuge && (isNew || seen->second.findings.empty())) repeats = kRepeatsOfFirstDifference;
  if (repeats == 0) return false;

  // While the bytes stay the same, one copy of the result is enough.
  const std::vector<uint64_t> first = fingerprint(launch, opinion.outcome);
  std::shared_ptr<SharedMemory> spare;
  for (unsigned i = 0; i < repeats; ++i) {
    Outcome again = opinion.reference->run(launch, spare);
    if (!again.failure.empty() || (spare && !compare(launch, again, opinion.outcome, saved.tolerance).empty())) {
      varying_.insert(key);
      return true;
    }
    if (spare || fingerprint(launch, again) == first) continue;
    opinion.outcome = std::move(again);
    spare = std::make_shared<SharedMemory>();
    repeats = i + 1 + kRepeatsOfFirstDifference;
  }
  return false;
}

// With several references, of which some differ from cl2cm.
void Judge::weigh(const SavedCase& saved, const std::vector<Opinion>& opinions, Finding& finding) {
  std::vector<std::string> with;
  std::vector<std::string> against;
  bool hasIndependentSupport = false;
  bool othersAgree = false;
  for (const Opinion& opinion : opinions) {
    const WorkerOptions& options = opinion.reference->options();
    (opinion.differences.empty() ? with : against).push_back(options.choice);
    hasIndependentSupport |= opinion.differences.empty() && !options.isOurs;
    for (const Opinion* other = opinions.data(); other != &opinion && !othersAgree; ++other) {
      othersAgree = !opinion.differences.empty() && !other->differences.empty() &&
                    compare(saved.launch, opinion.outcome, other->outcome, saved.tolerance).empty();
    }
  }
  const std::string supporters = fmt::to_string(fmt::join(with, " and "));
  const std::string opponents = fmt::to_string(fmt::join(against, " and "));
  if (with.empty() && othersAgree) {
    finding.outlier = "cl2cm";
    addLine(finding.reason, "the outlier is cl2cm, against " + opponents);
  } else if (with.empty()) {
    finding.verdict = ReferenceVaries;
    addLine(finding.reason, "no outlier: cl2cm, " + opponents + " all differ from each other");
  } else if (othersAgree) {
    addLine(finding.reason, "no outlier: cl2cm and " + supporters + " stand against " + opponents);
  } else {
    finding.outlier = opponents;
    addLine(finding.reason, "the outlier is " + opponents + ", against cl2cm and " + supporters);
    if (hasIndependentSupport) finding.verdict = Agrees;
    if (!hasIndependentSupport) finding.reason += "; but those share a compiler, so they do not outvote it";
  }
}

Finding Judge::judge(SavedCase& saved, const Outcome& actual) {
  Finding finding{saved.number, NotCompared, actual.failure};
  std::vector<Opinion> opinions;
  const auto speakOf = [&](const Opinion& opinion) {
    saved.reference = opinion.reference->name();
    saved.expected = opinion.outcome;
    finding.differences = opinion.differences;
  };
  saved.expected = {.failure = "no reference gave a result"};
  for (const auto& reference : references_) {
    Opinion opinion{reference.get(), consult(*reference, saved.launch, actual)};
    if (!opinion.outcome.failure.empty()) {
      if (actual.failure.empty()) addLine(finding.reason, opinion.outcome.failure);
      continue;
    }
    if (!actual.failure.empty()) {
      speakOf(opinion);
      return finding;
    }
    opinion.differences = compare(saved.launch, actual, opinion.outcome, saved.tolerance);
    if (!varies(saved, opinion)) {
      opinions.push_back(std::move(opinion));
      continue;
    }
    speakOf(opinion);
    finding.verdict = ReferenceVaries;
    addLine(finding.reason, reference->options().label +
                                " gives different results from the same input: a race, or uninitialised memory");
  }
  const auto dissent = std::ranges::find_if(opinions, [](const Opinion& each) { return !each.differences.empty(); });
  // A race that one reference shows can explain any difference from another.
  if (opinions.empty() || (finding.verdict == ReferenceVaries && dissent != opinions.end())) return finding;
  speakOf(dissent != opinions.end() ? *dissent : opinions[0]);
  finding.verdict = dissent != opinions.end() ? Differs : Agrees;
  if (finding.verdict == Differs && opinions.size() > 1) weigh(saved, opinions, finding);
  return finding;
}

}  // namespace cl2cm::diff

#include "tools/check/input_search.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace cl2cm::check {
namespace {

// In units of a short trial, so that the same input always gives the same answer.
constexpr int kEffort = 300;
constexpr uint64_t kStepsPerEffort = 5'000'000;
constexpr int kMaxRepeats = 6;

}  // namespace

Guess InputSearch::firstGuess(unsigned round, const Extent& extent) const {
  Guess guess{round, extent, lastChoices_, std::vector<uint64_t>(kernel_.args.size())};
  guess.choices.resize(maker_.inputCount());
  return guess;
}

// A trial is repeated while it shows that a buffer was too short, or what a scalar means.
Attempt InputSearch::attempt(Guess guess) {
  survey::Trial trial;
  for (int repeats = 0;; ++repeats) {
    const survey::Sketch launch = maker_.sketch(guess);
    for (int d = 0; d < 3; ++d) {
      if (launch.globalSize[d] % launch.localSize[d] != 0)
        return {guess, {"the range is no multiple of the local size"}};
    }
    trial = runTrial_(launch);
    effortLeft_ -= 1 + static_cast<int>(trial.steps / kStepsPerEffort);
    bool isStale = maker_.learn(trial.roles);
    for (size_t i = 0; i < launch.args.size(); ++i) {
      const auto needed = static_cast<uint64_t>(std::max<int64_t>(trial.reach[i].touched.end, 0));
      if (needed <= std::max(launch.args[i].size, launch.args[i].bytes.size())) continue;
      guess.sizes[i] = kernel_.args[i].kind == ArgKind::LocalBuffer ? needed : 2 * needed;
      isStale = true;
    }
    if (!isStale) break;
    if (repeats < kMaxRepeats) continue;
    if (trial.fault.empty()) trial = {"the kernel reaches further into its buffers each time", trial.roles.addresses};
    return {guess, trial};
  }
  uint64_t localBytes = kernel_.localBytes;
  bool writes = false;
  for (size_t i = 0; i < kernel_.args.size() && trial.fault.empty(); ++i) {
    const bool isLocal = kernel_.args[i].kind == ArgKind::LocalBuffer;
    localBytes += isLocal ? guess.sizes[i] : 0;
    writes |= !isLocal && trial.reach[i].isWritten;
  }
  if (localBytes > kCmMaxSlmBytes) trial = {"the kernel needs more than 64 KB of local memory", trial.roles.addresses};
  if (trial.fault.empty() && !writes)
    trial = {"the kernel writes nothing", trial.roles.conditions | trial.roles.tripCounts};
  return {std::move(guess), std::move(trial)};
}

void InputSearch::explore() {
  Guess guess = firstGuess(2, maker_.extents().back());
  guess.explores = true;
  attempt(std::move(guess));
}

// The local size may be behind any fault.
std::vector<size_t> InputSearch::suspects(const Attempt& attempt) const {
  std::vector<size_t> inputs{maker_.inputCount() - 1};
  for (size_t input = 0; input + 1 < maker_.inputCount(); ++input) {
    if (attempt.trial.blamed & survey::inputBit(input)) inputs.push_back(input);
  }
  // Later scalars tend to be pitches and offsets, and earlier ones the sizes that are best left alone.
  std::reverse(inputs.begin() + 1, inputs.end());
  return inputs;
}

// Changes one input.
bool InputSearch::improve(Attempt& best) {
  const Attempt start = best;
  for (unsigned choice = 0; effortLeft_ > 0; ++choice) {
    bool hasMore = false;
    for (const size_t input : suspects(start)) {
      if (choice >= maker_.candidateCount(input, start.guess)) continue;
      hasMore = true;
      if (choice == start.guess.choices[input]) continue;
      Guess guess = start.guess;
      guess.choices[input] = choice;
      std::ranges::fill(guess.sizes, 0);
      Attempt other = attempt(std::move(guess));
      if (other.isValid() || other.trial.progress > best.trial.progress) best = std::move(other);
      if (best.isValid()) return true;
    }
    if (!hasMore) break;
  }
  return best.trial.progress > start.trial.progress;
}

Attempt InputSearch::search(unsigned round, const Extent& extent) {
  // Once one size works, a further one is worth less.
  effortLeft_ = lastChoices_.empty() ? kEffort : kEffort / 5;
  const Attempt first = attempt(firstGuess(round, extent));
  Attempt best = first;
  while (!best.isValid() && improve(best)) continue;
  if (!best.isValid()) return first;
  if (lastChoices_.empty()) lastChoices_ = best.guess.choices;
  return best;
}

std::string InputSearch::advise(const Attempt& attempt) const {
  std::vector<std::string> options;
  for (const size_t input : suspects(attempt)) {
    const ArgInfo* arg = maker_.argumentOf(input);
    if (arg && std::ranges::count(options, argumentUsage(*arg)) == 0) options.push_back(argumentUsage(*arg));
  }
  if (kernel_.observesGroup) options.emplace_back("--local-size X,Y,Z");
  options.emplace_back("--global X,Y,Z");
  return fmt::to_string(fmt::join(options, " or "));
}

}  // namespace cl2cm::check

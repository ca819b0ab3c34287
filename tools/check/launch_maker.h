// Turns guesses into a launch.
#pragma once

#include "tools/check/given_arguments.h"
#include "tools/replay_case/launch_case.h"

namespace cl2cm::check {

// The trial's inputs are numbered as survey::Inputs does, and the local size comes last.
struct Guess {
  unsigned round = 0;
  Extent extent{1, 1, 1};         // of the problem, which the range covers
  std::vector<unsigned> choices;  // by input, among its candidates
  std::vector<uint64_t> sizes;    // by argument: the bytes that a buffer or local argument is known to need
  bool explores = false;          // a corner of the range is enough to learn what the scalars mean
};

class LaunchMaker {
 public:
  // Throws std::runtime_error for data that does not fit its argument.
  LaunchMaker(const KernelSignature& kernel, const survey::KernelTraits& traits, const Given& given);

  // True if they say something new.
  bool learn(const survey::Roles& roles);
  const survey::Roles& roles() const { return roles_; }

  // Several sizes, or the one that the user's arguments imply.
  std::vector<Extent> extents() const;
  Extent likeliestGroup() const { return localSizes()[0]; }
  size_t inputCount() const { return argumentOf_.size() + 1; }
  // Null for the local size.
  const ArgInfo* argumentOf(size_t input) const;
  // One if the user has given it.
  size_t candidateCount(size_t input, const Guess& guess) const;

  survey::Sketch sketch(const Guess& guess) const;
  // Without the program. Buffers end a little after the bytes that the trial reached.
  diff::LaunchCase finish(const Guess& guess, const survey::Trial& trial) const;
  // The range and the scalars.
  std::string describe(const Guess& guess) const;

 private:
  std::optional<Extent> impliedExtent() const;
  std::vector<double> numbersFor(size_t slot, const Guess& guess) const;
  std::vector<Filling> fillingsFor(const Guess& guess) const;
  std::vector<Extent> localSizes() const;
  void makeImage(size_t index, unsigned choice, const Guess& guess, survey::SketchedArgument& image) const;
  uint64_t seedOf(size_t index, const Guess& guess) const { return (given_.seed * 16 + guess.round) * 4096 + index; }

  const KernelSignature& kernel_;
  const survey::KernelTraits& traits_;
  const Given& given_;
  uint32_t dimensions_;
  std::vector<size_t> argumentOf_;      // by input
  std::vector<std::string> fileBytes_;  // by argument, of buffers
  survey::Roles roles_;
};

}  // namespace cl2cm::check

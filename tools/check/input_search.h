// Looks for inputs that are valid for a kernel, by trials in the compiler's interpreter.
#pragma once

#include <functional>

#include "tools/check/launch_maker.h"

namespace cl2cm::check {

struct Attempt {
  Guess guess;
  survey::Trial trial;

  bool isValid() const { return trial.fault.empty(); }
};

class InputSearch {
 public:
  using RunTrial = std::function<survey::Trial(survey::Sketch)>;

  InputSearch(LaunchMaker& maker, const KernelSignature& kernel, RunTrial runTrial)
      : maker_(maker), kernel_(kernel), runTrial_(std::move(runTrial)) {}

  // Runs the kernel until it shows nothing new about the meaning of its scalars.
  void explore();
  // A valid attempt, or else the first. It starts from the choices that last worked.
  Attempt search(unsigned round, const Extent& extent);
  // The options that could mend an invalid attempt.
  std::string advise(const Attempt& attempt) const;

 private:
  Guess firstGuess(unsigned round, const Extent& extent) const;
  Attempt attempt(Guess guess);
  bool improve(Attempt& best);
  std::vector<size_t> suspects(const Attempt& attempt) const;

  LaunchMaker& maker_;
  const KernelSignature& kernel_;
  RunTrial runTrial_;
  std::vector<unsigned> lastChoices_;
  int effortLeft_ = 0;
};

}  // namespace cl2cm::check

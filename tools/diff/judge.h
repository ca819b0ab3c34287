// Repeats a launch on the references, and records the verdict.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "tools/diff/recorder.h"
#include "tools/diff/worker.h"

namespace cl2cm::diff {

using References = std::vector<std::unique_ptr<Worker>>;

// The verdict from two outcomes alone.
Finding judgeOutcomes(const SavedCase& saved, const Outcome& actual);

class Judge {
 public:
  Judge(const References& references, Report& report) : references_(references), report_(report) {}

  // Gives the case the result of the reference that the finding speaks of.
  Finding judge(SavedCase& saved, const Outcome& actual);

 private:
  struct Opinion {
    Worker* reference = nullptr;
    Outcome outcome;
    std::vector<Difference> differences;  // from cl2cm
  };

  Outcome consult(Worker& reference, const LaunchCase& launch, const Outcome& actual);
  bool varies(const SavedCase& saved, Opinion& opinion);
  static void weigh(const SavedCase& saved, const std::vector<Opinion>& opinions, Finding& finding);

  const References& references_;
  const Report& report_;
  std::set<std::pair<const Worker*, KernelKey>> varying_;
  // By program: a hash of our variables after the last launch that the reference has repeated.
  std::map<std::pair<const Worker*, std::string>, uint64_t> variablesInStep_;
};

}  // namespace cl2cm::diff

// Takes the launches of a running host, repeats each on the reference, and records the verdict.
#pragma once

#include <chrono>
#include <set>
#include <thread>

#include "common/system/files.h"
#include "tools/diff/recorder.h"
#include "tools/diff/worker.h"

namespace cl2cm::diff {

// Compares a buffer as another type than its pointer has.
struct TypeOverride {
  std::string kernel;  // a shell pattern, as is the next
  std::string arg;
  std::string type;
};

struct JudgeOptions {
  std::vector<std::string> kernels;  // shell patterns; none selects all
  uint64_t firstLaunch = 1;
  uint64_t lastLaunch = UINT64_MAX;
  uint64_t perKernel = UINT64_MAX;
  std::vector<TypeOverride> types;
  RecorderOptions recorder;
};

// The verdict from two outcomes alone.
Finding judgeOutcomes(const SavedCase& saved, const Outcome& actual);

class Judge {
 public:
  // Hosts can connect from here on. The report belongs to the judge until finish().
  Judge(const std::string& sessionDirectory, Worker& reference, Report& report, JudgeOptions options);
  ~Judge() { finish(); }

  void start();
  // Returns the number of launches that were offered.
  uint64_t finish();

 private:
  void serve();
  void take(int channel);
  bool wants(const std::string& kernel) const;
  void applyTypes(KernelSignature& signature) const;
  bool referenceVaries(const SavedCase& saved, bool differs);
  void showProgress();

  support::Descriptor listener_;
  Worker& reference_;
  Report& report_;
  JudgeOptions options_;
  Recorder recorder_;
  std::thread thread_;
  uint64_t launches_ = 0;
  std::set<std::string> varyingKernels_;
  std::optional<std::chrono::steady_clock::time_point> lastProgress_;
};

}  // namespace cl2cm::diff

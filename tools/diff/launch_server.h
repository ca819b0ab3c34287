// Takes the launches of a running host, as tools/replay_case/capture_channel.h describes, and has each judged.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "common/system/files.h"
#include "tools/diff/judge.h"
#include "tools/diff/kernel_facts.h"
#include "tools/diff/tolerance.h"

namespace cl2cm::diff {

// Compares a buffer as another type than its pointer has.
struct TypeOverride {
  std::string kernel;  // a shell pattern, as is the next
  std::string arg;
  std::string type;
};

struct LaunchFilter {
  std::vector<std::string> kernels;  // shell patterns; none selects all
  uint64_t firstLaunch = 1;
  uint64_t lastLaunch = UINT64_MAX;
  uint64_t perKernel = UINT64_MAX;

  bool selects(const std::string& kernel) const;
};

struct DiffOptions {
  LaunchFilter filter;
  std::vector<TypeOverride> types;
  ToleranceOptions tolerance;
  RecorderOptions recorder;
  bool runsEditedCm = false;  // which may touch what the source does not

  // Everything that the options say of one launch.
  SavedCase prepare(LaunchCase launch, uint64_t number, const std::optional<survey::KernelTraits>& traits) const;
};

class LaunchServer {
 public:
  // Hosts can connect from here on. The report belongs to the server until finish().
  LaunchServer(const std::string& sessionDirectory, const References& references, Report& report, DiffOptions options);
  ~LaunchServer() { finish(); }

  void start();
  // Takes no further launch. The one in hand is still judged, unless the recorder's flag interrupts it.
  void stopListening();
  bool isDone() const { return done_; }
  // Returns the number of launches that were offered.
  uint64_t finish();

 private:
  void serve();
  void take(int channel);
  void narrowForSaving(SavedCase& saved, const std::vector<CaseBlock>& touched, const Outcome& actual,
                       const Finding& finding);
  bool wants(const KernelKey& kernel) const;
  bool isInterrupted() const { return options_.recorder.interrupted && *options_.recorder.interrupted; }
  void showProgress();

  support::Descriptor listener_;
  Report& report_;
  DiffOptions options_;
  KernelFacts facts_;
  Judge judge_;
  Recorder recorder_;
  std::map<std::string, std::shared_ptr<const BuildRequest>> programs_;  // by id
  std::shared_ptr<SharedMemory> memory_ = std::make_shared<SharedMemory>();
  std::thread thread_;
  std::atomic<bool> done_ = false;
  uint64_t launches_ = 0;
  std::optional<std::chrono::steady_clock::time_point> lastProgress_;
};

}  // namespace cl2cm::diff

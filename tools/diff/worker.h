// An OpenCL implementation in a process of its own, which is started again after it crashes or hangs.
#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/helpers/peer_process.h"
#include "tools/replay_case/launch_case.h"

namespace cl2cm::diff {

struct WorkerOptions {
  std::string choice;                    // as the user named it
  std::string label;                     // what messages call it
  std::vector<std::string> environment;  // selects the implementation
  std::chrono::milliseconds timeLimit{};
  bool isOurs = false;
  bool showErrors = false;                         // its stderr
  const std::atomic<bool>* interrupted = nullptr;  // ends a wait
};

class Worker {
 public:
  // Throws std::runtime_error when the implementation has no device.
  explicit Worker(WorkerOptions options);

  // Its platform and device.
  const std::string& name() const { return name_; }
  const WorkerOptions& options() const { return options_; }
  // The next run overwrites the outcome's memory, unless one of them gets memory of its own.
  Outcome run(const LaunchCase& launch, std::shared_ptr<SharedMemory> results = nullptr);

 private:
  void start();
  Outcome exchange(const LaunchCase& launch, const SharedMemory& results);
  std::string receive(std::chrono::milliseconds timeLimit);
  std::string lastWords() const;

  WorkerOptions options_;
  support::TempDirectory scratch_;
  support::Descriptor errors_;
  std::optional<helpers::PeerProcess> process_;
  std::set<std::string> knownPrograms_;  // to that process
  std::shared_ptr<SharedMemory> results_ = std::make_shared<SharedMemory>();
  std::string name_;
  std::map<std::string, unsigned> lossesInARow_;  // by kernel
};

}  // namespace cl2cm::diff

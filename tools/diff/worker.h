// An OpenCL implementation in a process of its own, which is started again after it crashes or hangs.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/replay_case/launch_case.h"
#include "tools/diff/peer_process.h"

namespace cl2cm::diff {

struct WorkerOptions {
  std::string label;                     // what messages call it
  std::vector<std::string> environment;  // selects the implementation
  std::chrono::milliseconds timeLimit{};
  bool showErrors = false;  // its stderr
};

class Worker {
 public:
  // Throws std::runtime_error when the implementation has no device.
  explicit Worker(WorkerOptions options);

  // Its platform and device.
  const std::string& name() const { return name_; }
  Outcome run(const LaunchCase& launch);

 private:
  void start();
  std::string explainLoss();

  WorkerOptions options_;
  support::TempDirectory scratch_;
  std::optional<PeerProcess> process_;
  std::string name_;
  std::map<std::string, unsigned> lossesInARow_;  // by kernel
};

}  // namespace cl2cm::diff

// CL2CM_CM_EMU and CL2CM_ZE_SIM: which GPU a software driver stands in for, and the failures that it is to show.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/gpu_target.h"

namespace cl2cm {

class EmulatorOptions {
 public:
  // A list such as "gpu=tgllp,timeouts=3,fail=CreateBufferUP:2". Throws std::invalid_argument.
  EmulatorOptions(std::string_view text, const GpuTarget& defaultGpu);

  const GpuTarget& gpu() const { return *gpu_; }
  // Further GPUs of a Level Zero driver.
  const std::vector<const GpuTarget*>& otherGpus() const { return otherGpus_; }
  // How often each task outlasts a wait with a time limit before it ends.
  unsigned timeouts() const { return timeouts_; }
  // Counts a call of the method, and says whether it is the one to fail. "Task" resets a running task, and "Result"
  // lets one finish without running.
  bool fails(std::string_view method);

 private:
  const GpuTarget* gpu_;
  std::vector<const GpuTarget*> otherGpus_;
  unsigned timeouts_ = 0;
  std::map<std::string, unsigned, std::less<>> callsUntilFailure_;
};

}  // namespace cl2cm

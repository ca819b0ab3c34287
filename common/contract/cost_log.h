// How the processes of `cl2cm run --cost` report what each launch cost on the simulator.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/contract/simulator_abi.h"

namespace cl2cm {

struct KernelCost {
  std::string name;
  uint64_t launches = 1;
  ExecutedCost ours;
  std::optional<ExecutedCost> intel;  // nothing if Intel's code could not run some launch
};

// Costs are wanted if this file exists.
std::string costLogPath(const std::string& sessionDirectory);
void appendCost(const std::string& logPath, const KernelCost& launch);
// Summed by kernel, in the order of first launches.
std::vector<KernelCost> readCosts(const std::string& logPath);

}  // namespace cl2cm

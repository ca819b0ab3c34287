// What diff asks the compiler about the kernels that it meets.
#pragma once

#include <map>
#include <set>

#include "tools/diff/report.h"
#include "tools/helpers/surveyor.h"

namespace cl2cm::diff {

// With the contents of values, and of memory if asked.
survey::Sketch sketchOf(const LaunchCase& launch, bool withMemory = false);

class KernelFacts {
 public:
  explicit KernelFacts(const std::atomic<bool>* interrupted) : surveyor_(interrupted) {}

  const std::optional<survey::KernelTraits>& traits(const LaunchCase& launch);
  // The launch's blocks, cut to the bytes that it may touch. Nothing for a small launch, or if they cannot be told.
  std::optional<std::vector<CaseBlock>> touchedBlocks(const LaunchCase& launch);
  // For a kernel that was seen to change other bytes.
  void distrust(const LaunchCase& launch) { opaque_.insert(keyOf(launch)); }

 private:
  helpers::Surveyor surveyor_;
  std::map<KernelKey, std::optional<survey::KernelTraits>> traits_;
  std::set<KernelKey> opaque_;
};

}  // namespace cl2cm::diff

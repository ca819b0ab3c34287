// A kernel of a zebin, started as Intel's compute runtime starts it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/gpu_binary/zebin.h"
#include "emulators/simulator/dispatch.h"

namespace cl2cm::sim {

class LoadedZebinKernel final : public SimulatedKernel {
 public:
  // The kernel gets program-scope data of its own. Throws Fault.
  LoadedZebinKernel(const GpuModel& machine, const Zebin& zebin, const std::string& name);

  const ZebinKernel& description() const { return kernel_; }
  ExecutedCost run(const ZebinLaunch& launch) const override;

 private:
  void relocate(const ZebinRelocation& relocation);

  ZebinKernel kernel_;
  uint32_t sharedBytes_ = 0;  // of the inputs that all threads get
  std::map<std::string, std::string> sections_;
  std::optional<Code> code_;
};

}  // namespace cl2cm::sim

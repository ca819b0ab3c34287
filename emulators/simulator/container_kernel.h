// A kernel of a CISA container, started as the media driver starts it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/cm_header/cm/cm_device_abi.h"
#include "common/gpu_binary/cisa_container.h"
#include "emulators/simulator/dispatch.h"

namespace cl2cm::sim {

class ContainerKernel {
 public:
  // The driver sets spill space aside only for what its JIT compiles. Throws Fault.
  ContainerKernel(const GpuModel& machine, CisaKernel kernel, bool hasSpillSpace);

  const std::vector<CisaInput>& inputs() const { return kernel_.inputs; }

  // A surface argument is its index in the binding table.
  ExecutedCost run(std::span<const cm_detail::Argument> arguments, std::vector<SurfaceState> bindingTable,
                   std::vector<uint32_t> samplers, const std::array<uint32_t, 3>& threads,
                   const std::array<uint32_t, 3>& groups) const;

 private:
  CisaKernel kernel_;
  Code code_;
  bool hasSpillSpace_;
};

}  // namespace cl2cm::sim

// A kernel as Intel's OpenCL compiler builds it, on the simulator. It calibrates the simulator, and is the peer of
// `run --cost`.
#pragma once

#include <memory>

#include "common/contract/gpu_target.h"
#include "common/contract/simulator_abi.h"
#include "runtime_shim/core/backend.h"

namespace cl2cm::runtime::gpu {

// Failures are std::runtime_error.
class IntelKernel {
 public:
  IntelKernel(Simulator& simulator, Services& services, const GpuTarget& gpu, const BuiltProgram& program,
              const KernelSignature& kernel);

  // The arguments' memory must be up to date on the host.
  ExecutedCost run(const Launch& launch) const;
  ExecutedCost runOnCopies(const Launch& launch) const;

 private:
  std::unique_ptr<SimulatedKernel> kernel_;
};

}  // namespace cl2cm::runtime::gpu

// Programs of machine code, which the instruction simulator runs.
#include <algorithm>
#include <stdexcept>
#include <utility>

#include "emulators/cm_device/program.h"
#include "emulators/cm_device/surface_state.h"
#include "emulators/exported_simulator/exported.h"
#include "emulators/simulator/container_kernel.h"

namespace cl2cm::cmrt {
namespace {

class ContainerCode final : public KernelCode {
 public:
  ContainerCode(const sim::GpuModel& machine, const CisaKernel& kernel, bool hasSpillSpace)
      : kernel_(machine, kernel, hasSpillSpace) {
    for (const CisaInput& input : kernel.inputs)
      parameters.push_back(input.kind == CisaInput::Surface   ? cm_detail::kSurfaceParameter
                           : input.kind == CisaInput::Sampler ? cm_detail::kSamplerParameter
                                                              : input.size);
  }

  std::optional<std::string> run(ThreadSpace dispatch) const override try {
    std::vector<SurfaceState> surfaces(dispatch.bindings.size());
    std::ranges::transform(dispatch.bindings, surfaces.begin(), surfaceOf);
    sim::countDeviceCost(kernel_.run(dispatch.arguments, std::move(surfaces), std::move(dispatch.samplers),
                                     dispatch.threads, dispatch.groups));
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  }

 private:
  sim::ContainerKernel kernel_;
};

class Container final : public DeviceProgram {
 public:
  // There is no JIT here, so the container's own machine code stands in for what one would make.
  Container(std::string_view code, const sim::GpuModel& machine, bool wantsJit)
      : machine_(machine), kernels_(readCisa(code)), wantsJit_(wantsJit) {}

  std::unique_ptr<KernelCode> findKernel(const std::string& name) const override {
    const auto kernel = std::ranges::find(kernels_, name, &CisaKernel::name);
    return kernel == kernels_.end() ? nullptr : std::make_unique<ContainerCode>(machine_, *kernel, wantsJit_);
  }

 private:
  const sim::GpuModel& machine_;
  std::vector<CisaKernel> kernels_;
  bool wantsJit_;
};

}  // namespace

std::unique_ptr<DeviceProgram> loadProgram(std::string_view code, const GpuTarget& gpu, std::string_view options) {
  if (!code.starts_with("CISA")) throw std::runtime_error("the simulator takes a CISA container");
  return std::make_unique<Container>(code, sim::findMachine(gpu.name), options.find("nojitter") == options.npos);
}

const GpuTarget& defaultGpu() { return simulatedGpu(); }

}  // namespace cl2cm::cmrt

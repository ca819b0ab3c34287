// Programs of machine code, which the instruction simulator runs.
#include <algorithm>
#include <stdexcept>
#include <utility>

#include "common/contract/image_formats.h"
#include "emulators/cm_device/program.h"
#include "emulators/simulator/container_kernel.h"
#include "emulators/simulator/zebin_kernel.h"

namespace cl2cm::cmrt {
namespace {

// A task runs on the thread that waits for it.
thread_local ExecutedCost costOfThread;

SurfaceState surfaceOf(const Binding& binding) {
  using Shape = SurfaceState::Shape;
  if (binding.kind != Binding::Kind::Surface2D) return {Shape::Buffer, binding.data, binding.size};
  return {
      .shape = Shape::Image2D,
      .data = binding.data,
      .size = binding.size,
      .extent = {static_cast<uint32_t>(binding.width / binding.pixelBytes), static_cast<uint32_t>(binding.height), 1},
      .rowPitch = static_cast<uint64_t>(binding.pitch),
      .channelOrder = kOrderR,
      .channelType = binding.pixelBytes == 1   ? kUnsignedInt8
                     : binding.pixelBytes == 2 ? kUnsignedInt16
                                               : kUnsignedInt32};
}

class MachineCode : public KernelCode {
 public:
  std::optional<std::string> run(Dispatch dispatch) const final try {
    std::vector<SurfaceState> surfaces(dispatch.bindings.size());
    std::ranges::transform(dispatch.bindings, surfaces.begin(), surfaceOf);
    costOfThread += simulate(dispatch, std::move(surfaces));
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  }

 private:
  virtual ExecutedCost simulate(const Dispatch& dispatch, std::vector<SurfaceState> surfaces) const = 0;
};

class ContainerCode final : public MachineCode {
 public:
  ContainerCode(const sim::Machine& machine, const CisaKernel& kernel, bool hasSpillSpace)
      : kernel_(machine, kernel, hasSpillSpace) {
    for (const CisaInput& input : kernel.inputs)
      parameters.push_back(input.kind == CisaInput::Surface ? cm_detail::kSurfaceParameter : input.size);
  }

 private:
  ExecutedCost simulate(const Dispatch& dispatch, std::vector<SurfaceState> surfaces) const override {
    return kernel_.run(dispatch.arguments, std::move(surfaces), dispatch.threads, dispatch.groups);
  }

  sim::ContainerKernel kernel_;
};

class Container final : public Program {
 public:
  // There is no JIT here, so the container's own machine code stands in for what one would make.
  Container(std::string_view code, const sim::Machine& machine, bool wantsJit)
      : machine_(machine), kernels_(readCisa(code)), wantsJit_(wantsJit) {}

  std::unique_ptr<KernelCode> findKernel(const std::string& name) const override {
    const auto kernel = std::ranges::find(kernels_, name, &CisaKernel::name);
    return kernel == kernels_.end() ? nullptr : std::make_unique<ContainerCode>(machine_, *kernel, wantsJit_);
  }

 private:
  const sim::Machine& machine_;
  std::vector<CisaKernel> kernels_;
  bool wantsJit_;
};

class ExportedSimulator final : public Simulator {
 public:
  std::unique_ptr<SimulatedKernel> loadZebin(std::string_view gpu, std::string_view zebin,
                                             const std::string& kernel) override {
    return std::make_unique<sim::LoadedZebinKernel>(sim::findMachine(gpu), readZebin(zebin), kernel);
  }
  ExecutedCost takeDeviceCost() override { return std::exchange(costOfThread, {}); }
};

}  // namespace

std::unique_ptr<Program> loadProgram(std::string_view code, const GpuTarget& gpu, std::string_view options) {
  if (!code.starts_with("CISA")) throw std::runtime_error("the simulator takes a GPU binary");
  return std::make_unique<Container>(code, sim::findMachine(gpu.name), options.find("nojitter") == options.npos);
}

const GpuTarget& defaultGpu() { return simulatedGpu(); }

}  // namespace cl2cm::cmrt

extern "C" [[gnu::visibility("default")]] cl2cm::Simulator* cl2cmOpenSimulator() {
  static cl2cm::cmrt::ExportedSimulator simulator;
  return &simulator;
}

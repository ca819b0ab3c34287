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
  std::optional<std::string> run(ThreadSpace dispatch) const final try {
    std::vector<SurfaceState> surfaces(dispatch.bindings.size());
    std::ranges::transform(dispatch.bindings, surfaces.begin(), surfaceOf);
    costOfThread += simulate(dispatch, std::move(surfaces));
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  }

 private:
  virtual ExecutedCost simulate(const ThreadSpace& dispatch, std::vector<SurfaceState> surfaces) const = 0;
};

class ContainerCode final : public MachineCode {
 public:
  ContainerCode(const sim::Machine& machine, const CisaKernel& kernel, bool hasSpillSpace)
      : kernel_(machine, kernel, hasSpillSpace) {
    for (const CisaInput& input : kernel.inputs)
      parameters.push_back(input.kind == CisaInput::Surface ? cm_detail::kSurfaceParameter : input.size);
  }

 private:
  ExecutedCost simulate(const ThreadSpace& dispatch, std::vector<SurfaceState> surfaces) const override {
    return kernel_.run(dispatch.arguments, std::move(surfaces), dispatch.threads, dispatch.groups);
  }

  sim::ContainerKernel kernel_;
};

class Container final : public DeviceProgram {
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

// No real CmDevice takes a zebin. This one does, so that the same hosts can run the code of later GPUs.
class ZebinCode final : public MachineCode {
 public:
  ZebinCode(const sim::Machine& machine, const Zebin& zebin, const std::string& name) : kernel_(machine, zebin, name) {
    for (const ZebinInput& input : kernel_.description().parameters())
      parameters.push_back(input.type == "arg_byvalue" ? input.size : cm_detail::kSurfaceParameter);
  }

 private:
  ExecutedCost simulate(const ThreadSpace& dispatch, std::vector<SurfaceState> surfaces) const override {
    ZebinLaunch launch{.groups = dispatch.groups, .localSize = dispatch.threads};
    for (size_t i = 0; i < parameters.size(); ++i) {
      const unsigned long long& value = dispatch.arguments[i];
      launch.arguments.push_back({{reinterpret_cast<const char*>(&value), parameters[i]},
                                  parameters[i] == cm_detail::kSurfaceParameter ? surfaces[value] : SurfaceState()});
    }
    return kernel_.run(launch);
  }

  sim::LoadedZebinKernel kernel_;
};

class ZebinProgram final : public DeviceProgram {
 public:
  ZebinProgram(std::string_view code, const sim::Machine& machine) : machine_(machine), zebin_(readZebin(code)) {}

  std::unique_ptr<KernelCode> findKernel(const std::string& name) const override {
    if (std::ranges::count(zebin_.kernels, name, &ZebinKernel::name) == 0) return nullptr;
    return std::make_unique<ZebinCode>(machine_, zebin_, name);
  }

 private:
  const sim::Machine& machine_;
  Zebin zebin_;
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

std::unique_ptr<DeviceProgram> loadProgram(std::string_view code, const GpuTarget& gpu, std::string_view options) {
  if (!gpu.hasCmDevice()) return std::make_unique<ZebinProgram>(code, sim::findMachine(gpu.name));
  if (!code.starts_with("CISA")) throw std::runtime_error("the simulator takes a CISA container");
  return std::make_unique<Container>(code, sim::findMachine(gpu.name), options.find("nojitter") == options.npos);
}

const GpuTarget& defaultGpu() { return simulatedGpu(); }

}  // namespace cl2cm::cmrt

extern "C" [[gnu::visibility("default")]] cl2cm::Simulator* cl2cmOpenSimulator() {
  static cl2cm::cmrt::ExportedSimulator simulator;
  return &simulator;
}

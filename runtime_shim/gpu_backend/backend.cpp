#include "runtime_shim/gpu_backend/backend.h"

#include <algorithm>

#include "common/contract/build_options.h"
#include "common/contract/cl_names.h"
#include "common/contract/kernel_dump.h"
#include "common/system/hash.h"
#include "common/system/settings.h"
#include "runtime_shim/gpu_backend/kernel.h"
#include "runtime_shim/gpu_backend/overrides.h"
#include "runtime_shim/gpu_backend/residence.h"

namespace cl2cm::runtime::gpu {
namespace {

constexpr size_t kMaxNameLength = 63;

DeviceInfo describe(const GpuFacts& gpu) {
  const std::string family = " (" + std::string(gpu.target->family) + ")";
  const bool hasAddresses = gpu.target->hasAddresses();
  return {.backend = gpu.backend,
          .name = gpu.deviceName.substr(0, kMaxNameLength - family.size()) + family,
          .type = gpu.isHardware ? cl_device_type{CL_DEVICE_TYPE_GPU} : cl_device_type{CL_DEVICE_TYPE_CPU},
          .identity = support::hashHex({gpu.backend, gpu.identity, cmToolchainIdentity(gpu.code)}),
          .uuid = gpu.uuid,
          .features = {.doubles = gpu.target->doubles},
          .pageAlignedMemory = true,
          .dedicatedLocalMemory = true,
          .unifiedMemory = gpu.isIntegrated,
          .queuesLaunches = gpu.queuesLaunches,
          .sharedMemory = hasAddresses ? SharedMemoryLevel::BetweenLaunches : SharedMemoryLevel::None,
          .memoryDomain = gpu.memoryDomain,
          .computeUnits = std::max(gpu.executionUnits, 1u),
          .clockMegahertz = gpu.megahertz,
          .imageRowAlignment = 64,
          .localMemoryBytes = kCmMaxSlmBytes,
          .maxAllocationBytes =
              std::min(gpu.maxAllocationBytes - kPageBytes, hasAddresses ? UINT64_MAX : kMaxSurfaceBytes)};
}

class GpuBackend final : public Backend {
 public:
  GpuBackend(Services& services, std::shared_ptr<const GpuModule> module, Gpu& gpu)
      : services_(services), module_(std::move(module)), gpu_(gpu) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Variant> load(const BuiltProgram& program, const KernelSignature& kernel,
                                const Specialization& specialization) override {
    try {
      return module_->loadVariant({*this, services_, *gpu_.facts().target, program, kernel,
                                   [&] { return compileAndLoad(program, kernel, specialization); }});
    } catch (const std::runtime_error& error) {
      throw Error{CL_OUT_OF_RESOURCES, error.what()};
    }
  }

  bool provideMemory(Allocation& allocation) override { return provideSharedMemory(gpu_, allocation); }

  void syncToHost(Allocation& allocation, bool willWrite) override {
    // A transfer need not wait for an unrelated kernel then.
    if (!hasCopy(allocation)) return;
    const auto lock = Gpu::lock();
    gpu::syncToHost(allocation, willWrite);
  }

  bool copyOnDevice(const Spot& target, const Spot& source, size_t size) override {
    const auto isCopied = [](const Spot& spot) { return spot.allocation != nullptr && hasCopy(*spot.allocation); };
    if (!isCopied(target) && !isCopied(source)) return false;
    const auto lock = Gpu::lock();
    return gpu::copyOnDevice(target, source, size);
  }

  bool fillOnDevice(const Spot& target, size_t size, std::span<const std::byte> pattern) override {
    if (!hasCopy(*target.allocation)) return false;
    const auto lock = Gpu::lock();
    return gpu::fillOnDevice(target, size, pattern);
  }

  void awaitQueued() noexcept override {
    const auto lock = Gpu::lock();
    if (!gpu_.belongsToParent()) gpu_.awaitQueued();
  }

  void releaseMemory(Allocation& allocation) noexcept override {
    const auto lock = Gpu::lock();
    release(allocation);
  }

  void afterFork() noexcept override { gpu_.afterFork(); }

 private:
  std::unique_ptr<Variant> compileAndLoad(const BuiltProgram& program, const KernelSignature& kernel,
                                          const Specialization& specialization) {
    const auto compile = [this, &program, &kernel, specialization](const VariantTarget& target) {
      VariantResult result = services_.compile(program, kernel, specialization, target);
      if (!result.succeeded) throw Error{CL_OUT_OF_RESOURCES, result.log};
      return result;
    };
    const auto dumped = [&](const std::string& cm) {
      if (!dump_.empty()) dumpKernel(dump_, kernel.name, program.request, program.result, cm);
      const CmSource source = readCmSource(kernel.name + ".cpp", cm);
      return KernelText{source, source.contracts[0]};
    };
    const GpuFacts& facts = gpu_.facts();
    VariantTarget target{.kind = TargetKind::CmText,
                         .name = std::string(facts.target->name),
                         .maxGangsPerGroup = std::min(facts.maxThreadsPerGroup, kCmMaxThreadsPerGroup),
                         .flushesDenormals = mayFlushDenormals(program.request)};
    // The translation is dumped before it is compiled, which may fail.
    std::optional<KernelText> edited;
    if (!dump_.empty() || !override_.empty()) {
      const std::string name = dumped(compile(target).code).contract.kernel;
      if (!override_.empty()) edited = findOverride(override_, name, program, kernel, specialization);
    }
    if (edited) {
      support::warn("kernel " + kernel.name + " runs from " + edited->source.name);
      target.cm = SourceFile{edited->source.name, edited->source.text};
    }
    target.kind = facts.code;
    if (!facts.exactDevice.empty()) target.name += ":" + facts.exactDevice;
    target.toolchain = cmToolchainIdentity(target.kind);
    target.emulatorPrefix = facts.emulatorPrefix;
    VariantResult compiled = compile(target);
    KernelText text = edited ? std::move(*edited) : dumped(compiled.cm);
    target.optimize = true;
    const auto loadLarge = [this, &program, &kernel, large = specialization]() mutable {
      large.large = true;
      return compileAndLoad(program, kernel, large);
    };
    return loadKernel(gpu_, std::move(text), std::move(compiled), {std::bind_front(compile, target), loadLarge});
  }

  Services& services_;
  const std::shared_ptr<const GpuModule> module_;
  Gpu& gpu_;
  const DeviceInfo info_ = describe(gpu_.facts());
  const std::string dump_ = support::setting(support::Setting::Dump);
  const std::string override_ = support::setting(support::Setting::Override);
};

}  // namespace
}  // namespace cl2cm::runtime::gpu

extern "C" [[gnu::visibility("default")]] void cl2cmCreateBackend(cl2cm::runtime::Services& services,
                                                                  std::vector<cl2cm::runtime::Backend*>& devices,
                                                                  std::string& whyNot) {
  try {
    using namespace cl2cm::runtime::gpu;
    const auto module = std::make_shared<const GpuModule>(openModule());
    for (const auto& gpu : module->gpus) devices.push_back(new GpuBackend(services, module, *gpu));
  } catch (const cl2cm::runtime::Error& error) {
    whyNot = error.message.empty() ? cl2cm::errorName(error.code) : error.message;
  } catch (const std::exception& error) {
    whyNot = error.what();
  }
}

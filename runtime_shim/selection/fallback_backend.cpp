#include "runtime_shim/selection/fallback_backend.h"

#include <algorithm>
#include <atomic>

#include "common/contract/serialization.h"
#include "common/system/settings.h"

namespace cl2cm::runtime {
namespace {

struct DevicePair {
  Backend& gpu;
  std::unique_ptr<Backend> cpu;
  CodeStore& code;
};

class FallbackVariant final : public Variant {
 public:
  FallbackVariant(const DevicePair& devices, const BuiltProgram& program, const KernelSignature& kernel,
                  const Specialization& specialization)
      : devices_(devices), program_(program), kernel_(kernel), specialization_(specialization) {
    const std::string whyNot = loadOnGpu();
    usesGpu_ = whyNot.empty();
    if (!usesGpu_) onCpu(whyNot);
  }

  std::optional<uint64_t> run(const Launch& launch) override {
    std::string whyNot = "it has failed on the GPU";
    try {
      if (usesGpu_) return gpuCode_->run(launch);
    } catch (const Error& error) {
      // A launch that was cut short cannot be repeated, and the next would likely end the same way.
      if (error.cause != Cause::NotStarted) {
        usesGpu_ = false;
        throw;
      }
      whyNot = error.message;
    }
    devices_.gpu.awaitQueued();
    const auto bringToHost = [&](Allocation* memory, bool isWritten) {
      if (memory && memory->deviceState.load()) devices_.gpu.syncToHost(*memory, isWritten || kernel_.followsPointers);
    };
    for (size_t i = 0; i < kernel_.args.size(); ++i) bringToHost(launch.args[i].allocation, kernel_.args[i].written);
    for (Allocation* memory : launch.sharedAllocations) bringToHost(memory, true);
    return onCpu(whyNot).run(launch);
  }

  std::shared_ptr<DeviceWork> queue(const Launch& launch) override try {
    return usesGpu_ ? gpuCode_->queue(launch) : nullptr;
  } catch (const Error& error) {
    if (error.cause == Cause::NotStarted) return nullptr;
    usesGpu_ = false;
    throw;
  }

 private:
  // Empty, or why not.
  std::string loadOnGpu() {
    if (kernel_.usesDoubles && !devices_.gpu.info().features.doubles) return "the GPU has no double precision";
    // Finding out that a kernel spills takes seconds.
    const std::string topic = "refused by " + devices_.gpu.info().identity +
                              encode(VariantRequest{program_.key, "", kernel_.name, specialization_});
    if (std::optional<std::string> whyNot = devices_.code.recall(topic)) return std::move(*whyNot);
    try {
      gpuCode_ = devices_.gpu.load(program_, kernel_, specialization_);
      return "";
    } catch (const Error& error) {
      if (error.cause == Cause::Uncompilable) devices_.code.remember(topic, error.message);
      return error.message.empty() ? "the GPU cannot load it" : error.message;
    }
  }

  Variant& onCpu(std::string whyNotOnGpu) {
    if (Variant* code = cpuCode_) return *code;
    std::unique_ptr<Variant> code = devices_.cpu->load(program_, kernel_, specialization_);
    if (Variant* other = nullptr; !cpuCode_.compare_exchange_strong(other, code.get())) return *other;
    ownedCpuCode_ = std::move(code);
    constexpr size_t kMaxReasonBytes = 200;
    std::ranges::replace(whyNotOnGpu, '\n', ' ');
    support::warn("kernel " + kernel_.name + " runs on the CPU: " + whyNotOnGpu.substr(0, kMaxReasonBytes));
    return *ownedCpuCode_;
  }

  const DevicePair& devices_;
  const BuiltProgram& program_;
  const KernelSignature& kernel_;
  const Specialization& specialization_;
  std::unique_ptr<Variant> gpuCode_;
  std::atomic<bool> usesGpu_ = false;
  std::unique_ptr<Variant> ownedCpuCode_;
  std::atomic<Variant*> cpuCode_ = nullptr;
};

class FallbackBackend final : public Backend {
 public:
  explicit FallbackBackend(DevicePair devices) : devices_(std::move(devices)), info_(devices_.gpu.info()) {
    // Reporting doubles would make hosts prefer them, and turn every 0.5 in a kernel into a reason to leave the GPU.
    if (!info_.features.doubles) info_.unreportedFeatures = devices_.cpu->info().features;
    // The CPU takes the launches for which the GPU would need addresses.
    info_.sharedMemory = SharedMemoryLevel::BetweenLaunches;
  }

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Variant> load(const BuiltProgram& program, const KernelSignature& kernel,
                                const Specialization& specialization) override {
    return std::make_unique<FallbackVariant>(devices_, program, kernel, specialization);
  }

  std::unique_ptr<Variant> loadAtEnqueue(const BuiltProgram&, const KernelSignature&, const Specialization&,
                                         Effort) override {
    return nullptr;
  }

  bool provideMemory(Allocation& allocation) override { return devices_.gpu.provideMemory(allocation); }
  void syncToHost(Allocation& allocation, bool willWrite) override { devices_.gpu.syncToHost(allocation, willWrite); }
  bool copyOnDevice(const Spot& target, const Spot& source, size_t size) override {
    return devices_.gpu.copyOnDevice(target, source, size);
  }
  bool fillOnDevice(const Spot& target, size_t size, std::span<const std::byte> pattern) override {
    return devices_.gpu.fillOnDevice(target, size, pattern);
  }
  void releaseMemory(Allocation& allocation) noexcept override { devices_.gpu.releaseMemory(allocation); }
  void afterFork() noexcept override {
    devices_.gpu.afterFork();
    devices_.cpu->afterFork();
  }

 private:
  DevicePair devices_;
  DeviceInfo info_;
};

}  // namespace

std::unique_ptr<Backend> createFallbackBackend(Backend& gpu, std::unique_ptr<Backend> cpu, CodeStore& code) {
  return std::make_unique<FallbackBackend>(DevicePair{gpu, std::move(cpu), code});
}

}  // namespace cl2cm::runtime

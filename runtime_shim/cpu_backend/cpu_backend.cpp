#include "runtime_shim/cpu_backend/cpu_backend.h"

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "common/contract/build_options.h"
#include "common/system/settings.h"
#include "runtime_shim/core/host_cpu.h"
#include "runtime_shim/core/host_memory.h"
#include "runtime_shim/cpu_backend/float_environment.h"
#include "runtime_shim/cpu_backend/shared_object.h"

namespace cl2cm::runtime {
namespace {

// In nanoseconds. Until a variant has been timed, its launches go to all threads.
constexpr float kUnknownUnitCost = 1e6f;
constexpr size_t kInlineArguments = 64;
constexpr size_t kMaxNameLength = 63;

static_assert(kBufferAlignment % kCpuScratchAlignment == 0);

class CpuVariant final : public Variant {
 public:
  CpuVariant(ThreadPool& pool, const std::string& name, const std::string& code, bool mayFlushDenormals)
      : pool_(pool),
        object_(name, code),
        kernel_(*static_cast<const CpuKernel*>(object_.symbol(kCpuKernelSymbol))),
        mayFlushDenormals_(mayFlushDenormals) {
    if (kernel_.abiVersion != kCpuAbiVersion) {
      throw Error{CL_INVALID_PROGRAM_EXECUTABLE, "kernel " + name + " was compiled by an incompatible release"};
    }
    if (kernel_.scratchBytes > physicalMemoryBytes() / 2) {
      throw Error{CL_OUT_OF_RESOURCES, "the private arrays of kernel " + name + " do not fit in memory"};
    }
    // A spare line keeps the threads' parts off each other's cache sets.
    if (kernel_.scratchBytes) scratchStride_ = (kernel_.scratchBytes / kCpuScratchAlignment + 2) * kCpuScratchAlignment;
    fitsOnAllThreads_ = scratchStride_ * pool.threads() <= physicalMemoryBytes() / 2;
  }

  std::optional<uint64_t> run(const Launch& launch) override {
    void* inlineArguments[kInlineArguments];
    std::vector<void*> manyArguments(launch.args.size() > kInlineArguments ? launch.args.size() : 0);
    void** arguments = manyArguments.empty() ? inlineArguments : manyArguments.data();
    std::ranges::transform(launch.args, arguments, address);

    CpuLaunch call{.args = arguments, .workDim = launch.workDim};
    uint64_t units = 1;
    for (int i = 0; i < 3; ++i) {
      call.globalSize[i] = launch.globalSize[i];
      call.globalOffset[i] = launch.globalOffset[i];
      call.unitCount[i] = (launch.globalSize[i] - 1) / kernel_.unitSize[i] + 1;
      units *= call.unitCount[i];
    }

    const bool alone = units == 1 || !fitsOnAllThreads_;
    const HostBlock scratch =
        scratchStride_ ? HostBlock(scratchStride_ * (alone ? 1 : pool_.threads()), false) : HostBlock();
    const auto runUnits = [&](uint64_t begin, uint64_t end, unsigned thread) {
      const DefaultFloatEnvironment environment(mayFlushDenormals_);
      kernel_.run(&call, begin, end, scratch.data() + thread * scratchStride_);
    };
    if (alone) {
      runUnits(0, units, 0);
    } else {
      unitCost_.store(pool_.run(units, unitCost_.load(std::memory_order_relaxed), runUnits), std::memory_order_relaxed);
    }
    return std::nullopt;
  }

 private:
  static void* address(const LaunchArg& arg) {
    if (arg.value) return const_cast<void*>(arg.value);
    return arg.image.data ? const_cast<CpuImage*>(&arg.image) : static_cast<void*>(arg.data());
  }

  ThreadPool& pool_;
  SharedObject object_;
  const CpuKernel& kernel_;
  bool mayFlushDenormals_;
  size_t scratchStride_ = 0;
  bool fitsOnAllThreads_ = true;
  std::atomic<float> unitCost_ = kUnknownUnitCost;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(Services& services, ThreadPool& pool)
      : services_(services), pool_(pool), level_(support::setting(support::Setting::CpuLevel)) {
    const HostCpu cpu = describeHostCpu();
    info_.backend = "cpu";
    info_.name = ("cl2cm CPU: " + (cpu.name.empty() ? "unknown processor" : cpu.name)).substr(0, kMaxNameLength);
    info_.computeUnits = pool.threads();
    info_.clockMegahertz = cpu.megahertz;
    info_.vectorBytes = cpu.vectorBytes;
    info_.preferredGroupMultiple = std::max(cpu.vectorBytes / 2, kSubGroupSize);
    info_.maxWorkGroupSize = 4096;
    info_.maxParameterBytes = 4096;
    info_.localMemoryBytes = 1 << 20;
    info_.cacheBytes = std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 256L << 10});
  }

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Variant> load(const BuiltProgram& program, const KernelSignature& kernel,
                                const Specialization& specialization) override {
    const VariantResult result = services_.compile(program, kernel, specialization, {TargetKind::Cpu, level_});
    return std::make_unique<CpuVariant>(pool_, kernel.name, result.code, mayFlushDenormals(program.request));
  }

 private:
  Services& services_;
  ThreadPool& pool_;
  std::string level_;
  DeviceInfo info_;
};

}  // namespace

std::unique_ptr<Backend> createCpuBackend(Services& services, ThreadPool& pool) {
  return std::make_unique<CpuBackend>(services, pool);
}

}  // namespace cl2cm::runtime

#include "runtime_shim/cpu_backend/cpu_backend.h"

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "common/contract/build_options.h"
#include "common/system/settings.h"
#include "common/variants/plan_contest.h"
#include "runtime_shim/core/failure.h"
#include "runtime_shim/core/host_cpu.h"
#include "runtime_shim/core/host_memory.h"
#include "runtime_shim/core/printf_output.h"
#include "runtime_shim/cpu_backend/float_environment.h"
#include "runtime_shim/cpu_backend/printf_stream.h"
#include "runtime_shim/cpu_backend/shared_object.h"

namespace cl2cm::runtime {
namespace {

// In nanoseconds. Until a variant has been timed, its launches go to all threads.
constexpr float kUnknownUnitCost = 1e6f;
constexpr size_t kInlineArguments = 64;
// Whether private arrays fit is known only once the code is made, and a launch that is refused should say so at once.
constexpr uint64_t kLargePrivateBytes = 1 << 20;
constexpr size_t kMaxNameLength = 63;

static_assert(kBufferAlignment % kCpuScratchAlignment == 0);

class CpuVariant final : public Variant {
 public:
  CpuVariant(ThreadPool& pool, const std::string& name, const VariantResult& compiled, unsigned rival,
             bool mayFlushDenormals)
      : pool_(pool),
        object_(name, compiled.code),
        kernel_(*static_cast<const CpuKernel*>(object_.symbol(kCpuKernelSymbol))),
        mayFlushDenormals_(mayFlushDenormals),
        tuningTime_(compiled.tuningTime),
        rivals_{compiled.rivals, compiled.patience},
        rival_(rival) {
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

    CpuLaunch call = describe(launch);
    call.args = arguments;
    const uint64_t units = unitsIn(call);
    const unsigned threads = units == 1 || !fitsOnAllThreads_ ? 1 : std::min(pool_.threads(), launch.maxThreads);
    HostBlock scratch = scratchStride_ ? HostBlock(scratchStride_ * threads, false) : HostBlock();
    const auto runUnits = [&](const CpuLaunch& own, uint64_t begin, uint64_t end, unsigned thread) {
      const DefaultFloatEnvironment environment(mayFlushDenormals_);
      kernel_.run(&own, begin, end, scratch.data() + thread * scratchStride_);
    };
    if (scratch.isZeroed()) scratch.useHugePages();
    if (launch.signature->usesPrintf) {
      runPrinting(launch, call, threads, runUnits);
    } else {
      spread(units, threads,
             [&](uint64_t begin, uint64_t end, unsigned thread) { runUnits(call, begin, end, thread); });
    }
    return std::nullopt;
  }

  std::optional<Demand> demand(const Launch& launch) const override {
    if (!fitsOnAllThreads_) return std::nullopt;
    const uint64_t units = unitsIn(describe(launch));
    const float cost = unitCost_.load(std::memory_order_relaxed);
    return Demand{static_cast<float>(units) * cost, pool_.threadsFor(units, cost, launch.maxThreads)};
  }

  uint64_t tuningTime() const override { return tuningTime_; }
  Rivals rivals() const override { return rivals_; }
  unsigned rival() const override { return rival_; }

 private:
  static void* address(const LaunchArg& arg) {
    if (arg.value) return const_cast<void*>(arg.value);
    return arg.image.data ? const_cast<CpuImage*>(&arg.image) : static_cast<void*>(arg.data());
  }

  static uint64_t unitsIn(const CpuLaunch& call) { return call.unitCount[0] * call.unitCount[1] * call.unitCount[2]; }

  CpuLaunch describe(const Launch& launch) const {
    CpuLaunch call{.workDim = launch.workDim};
    for (int i = 0; i < 3; ++i) {
      call.globalSize[i] = launch.globalSize[i];
      call.globalOffset[i] = launch.globalOffset[i];
      call.unitCount[i] = (launch.globalSize[i] - 1) / kernel_.unitSize[i] + 1;
    }
    return call;
  }

  template <typename Body>
  void spread(uint64_t units, unsigned threads, const Body& body) {
    unitCost_.store(pool_.run(units, unitCost_.load(std::memory_order_relaxed), body, threads),
                    std::memory_order_relaxed);
  }

  // Each thread has a buffer of its own, and prints it whenever a unit leaves it well filled.
  template <typename RunUnits>
  void runPrinting(const Launch& launch, const CpuLaunch& call, unsigned threads, const RunUnits& runUnits) {
    struct Printer {
      std::optional<PrintfStream> stream;
      Error failure;
    };
    std::vector<Printer> printers(threads);
    spread(unitsIn(call), threads, [&](uint64_t begin, uint64_t end, unsigned thread) {
      auto& [stream, failure] = printers[thread];
      if (failure.code != CL_SUCCESS) return;
      try {
        if (!stream) stream.emplace(*launch.signature);
        std::vector<void*> arguments(call.args, call.args + launch.args.size());
        arguments.back() = stream->buffer();
        CpuLaunch own = call;
        own.args = arguments.data();
        for (uint64_t unit = begin; unit < end; ++unit) {
          runUnits(own, unit, unit + 1, thread);
          if (stream->heldBytes() >= kPrintfBytes) stream->print();
        }
      } catch (...) {
        failure = currentFailure();
      }
    });
    for (auto& [stream, failure] : printers) {
      if (failure.code != CL_SUCCESS) throw std::move(failure);
      if (stream) stream->print();
    }
  }

  ThreadPool& pool_;
  SharedObject object_;
  const CpuKernel& kernel_;
  bool mayFlushDenormals_;
  uint64_t tuningTime_;
  Rivals rivals_;
  const unsigned rival_;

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
    info_.takesPrintfBuffer = false;
    info_.name = ("cl2cm CPU: " + (cpu.name.empty() ? "unknown processor" : cpu.name)).substr(0, kMaxNameLength);
    info_.isPartitionable = true;
    info_.subGroupsProgress = true;
    info_.sharedMemory = SharedMemoryLevel::Concurrent;
    info_.computeUnits = pool.threads();
    info_.clockMegahertz = cpu.megahertz;
    info_.preferredGroupMultiple = std::max(cpu.vectorBytes / 2, kSubGroupSize);
    info_.maxWorkGroupSize = 4096;
    info_.maxParameterBytes = 4096;
    info_.localMemoryBytes = 1 << 20;
    info_.cacheBytes = std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 256L << 10});
  }

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Variant> load(const BuiltProgram& program, const KernelSignature& kernel,
                                const Specialization& specialization) override {
    return loadInBackground(program, kernel, specialization, Effort::Tuned);
  }

  std::unique_ptr<Variant> loadAtEnqueue(const BuiltProgram& program, const KernelSignature& kernel,
                                         const Specialization& specialization, Effort effort) override {
    if (kernel.privateBytes >= kLargePrivateBytes) return load(program, kernel, specialization);
    const std::optional<VariantResult> found =
        services_.findCompiled(program, kernel, specialization, targetFor(effort));
    return found ? makeVariant(program, kernel, *found) : nullptr;
  }

  std::unique_ptr<Variant> loadInBackground(const BuiltProgram& program, const KernelSignature& kernel,
                                            const Specialization& specialization, Effort effort) override {
    try {
      return makeVariant(program, kernel, services_.compile(program, kernel, specialization, targetFor(effort)));
    } catch (const Error& error) {
      // LLVM's quick path is the less travelled one.
      if (effort != Effort::QuickIfLarge || error.cause == Cause::Uncompilable) throw;
      return load(program, kernel, specialization);
    }
  }

  std::unique_ptr<Variant> loadRival(const BuiltProgram& program, const KernelSignature& kernel,
                                     const Specialization& specialization, unsigned rival, bool mayCompile) override {
    VariantTarget target = targetFor(Effort::Tuned);
    target.rival = rival;
    const std::optional<VariantResult> found = mayCompile
                                                   ? services_.compile(program, kernel, specialization, target)
                                                   : services_.findCompiled(program, kernel, specialization, target);
    return found ? makeVariant(program, kernel, *found, rival) : nullptr;
  }

 private:
  VariantTarget targetFor(Effort effort) const {
    return {.kind = TargetKind::Cpu, .name = level_, .effort = effort, .rival = forcedRival_};
  }

  std::unique_ptr<Variant> makeVariant(const BuiltProgram& program, const KernelSignature& kernel,
                                       const VariantResult& compiled, std::optional<unsigned> rival = {}) {
    return std::make_unique<CpuVariant>(pool_, kernel.name, compiled, rival.value_or(forcedRival_),
                                        mayFlushDenormals(program.request));
  }

  Services& services_;
  ThreadPool& pool_;
  std::string level_;
  uint32_t forcedRival_ = forcedRival().value_or(0);
  DeviceInfo info_;
};

}  // namespace

std::unique_ptr<Backend> createCpuBackend(Services& services, ThreadPool& pool) {
  return std::make_unique<CpuBackend>(services, pool);
}

}  // namespace cl2cm::runtime

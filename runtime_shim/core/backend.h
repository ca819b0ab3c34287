// What a device must do. Queues, events, validation, transfers, specialisation and caching belong to the core.
// Every function may be called from any thread, also concurrently, and reports failure by throwing Error.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/observer/observer.h"
#include "runtime_shim/core/error.h"

namespace cl2cm::runtime {

// What a device makes of SVM and USM. With the last, its atomics are also atomic against the host's.
enum class SharedMemoryLevel : uint8_t { None, BetweenLaunches, Concurrent };

struct DeviceInfo {
  std::string backend;  // as CL2CM_BACKEND spells it
  std::string name;     // under 64 bytes
  cl_device_type type = CL_DEVICE_TYPE_CPU;
  std::string identity;  // of a GPU: changes with whatever could change its results
  std::string uuid;      // the driver's 16 bytes, if it has any
  DeviceFeatures features;
  // For a program that does not build with the features that the device reports.
  std::optional<DeviceFeatures> unreportedFeatures;
  bool takesPrintfBuffer = true;  // otherwise its variants print by themselves
  bool denormals = true;
  bool pageAlignedMemory = false;
  bool dedicatedLocalMemory = false;
  bool unifiedMemory = true;
  bool queuesLaunches = false;  // see Variant::queue
  bool isPartitionable = false;
  bool subGroupsProgress = false;  // independently of each other
  SharedMemoryLevel sharedMemory = SharedMemoryLevel::None;
  uint32_t memoryDomain = 0;  // devices of one domain reach each other's shared memory
  uint32_t computeUnits = 1;
  uint32_t clockMegahertz = 0;
  uint32_t preferredGroupMultiple = 16;
  size_t maxWorkGroupSize = 1024;
  size_t maxParameterBytes = 1024;
  size_t maxImageExtent = 16384;
  size_t imageRowAlignment = 1;  // of the images whose layout is ours
  uint64_t localMemoryBytes = 64 << 10;
  uint64_t cacheBytes = 0;
  uint64_t maxAllocationBytes = 0;  // zero leaves it to the size of host memory
};

// What the core does for a back end.
class Services {
 public:
  // Takes the variant from an ahead-of-time library, the cache or the compiler, and applies CL2CM_GANG.
  virtual VariantResult compile(const BuiltProgram& program, const KernelSignature& kernel,
                                const Specialization& specialization, VariantTarget target) = 0;
  // The same, but nothing if that would take the compiler.
  virtual std::optional<VariantResult> findCompiled(const BuiltProgram& program, const KernelSignature& kernel,
                                                    const Specialization& specialization, VariantTarget target) = 0;

  // Notes in the disk cache, about whatever is slow to find out. They last as long as this compiler and processor.
  virtual std::optional<std::string> recall(std::string_view topic) = 0;
  virtual void remember(std::string_view topic, std::string_view note) = 0;

  // Runs work that nobody waits for, such as a compilation, once a core is free. It must not throw.
  virtual void startWhenIdle(std::function<void()> work) = 0;

 protected:
  ~Services() = default;
};

// What a command is expected to take.
struct Demand {
  float nanoseconds = 0;  // on one thread
  unsigned threads = 0;   // of the pool, that it can keep busy
};

// The plans that might beat a variant's own.
struct Rivals {
  unsigned count = 0;
  uint64_t patience = 0;  // as in VariantResult
};

// Work that a device has taken and may not have finished. Its destructor waits for it.
class DeviceWork {
 public:
  virtual ~DeviceWork() = default;
  virtual bool isDone() noexcept = 0;
  virtual void await() = 0;
  // After await: when it ran, by the device's own timestamps.
  virtual std::optional<Interval> time() = 0;
};

// A kernel compiled for one specialisation.
class Variant {
 public:
  virtual ~Variant() = default;
  // Returns when the launch has finished. The result is the device's own measure of its duration in nanoseconds, or
  // nothing to have the call itself timed.
  virtual std::optional<uint64_t> run(const Launch& launch) = 0;
  // Hands the launch to a device that runs it after all that it took before. Null if it must be run instead.
  virtual std::shared_ptr<DeviceWork> queue(const Launch&) { return nullptr; }
  virtual std::optional<Demand> demand(const Launch&) const { return std::nullopt; }
  // Of quick code: the nanoseconds that tuned code would take to make. Otherwise zero.
  virtual uint64_t tuningTime() const { return 0; }
  virtual Rivals rivals() const { return {}; }
  // Which of them it runs as, or zero for the compiler's first choice.
  virtual unsigned rival() const { return 0; }
};

// An address of the host's, and the allocation in which it lies, if any.
struct Spot {
  Allocation* allocation = nullptr;
  std::byte* address = nullptr;
};

class Backend {
 public:
  virtual ~Backend() = default;
  virtual const DeviceInfo& info() const = 0;
  // The arguments outlive the variant.
  virtual std::unique_ptr<Variant> load(const BuiltProgram& program, const KernelSignature& kernel,
                                        const Specialization& specialization) = 0;
  // These two may give quick code, unless the effort is Effort::Tuned. The first is called when a launch is enqueued,
  // and may return null to have the second called in the background.
  virtual std::unique_ptr<Variant> loadAtEnqueue(const BuiltProgram& program, const KernelSignature& kernel,
                                                 const Specialization& specialization, Effort) {
    return load(program, kernel, specialization);
  }
  virtual std::unique_ptr<Variant> loadInBackground(const BuiltProgram& program, const KernelSignature& kernel,
                                                    const Specialization& specialization, Effort) {
    return load(program, kernel, specialization);
  }
  // Sets the data and the device's state of a new allocation, if the device shares only memory of its own making.
  virtual bool provideMemory(Allocation&) { return false; }
  // Rivals count from 1. Null for one that is not compiled yet, unless it may be.
  virtual std::unique_ptr<Variant> loadRival(const BuiltProgram&, const KernelSignature&, const Specialization&,
                                             unsigned /*rival*/, bool /*mayCompile*/) {
    return nullptr;
  }
  // Called before the host's side touches the memory, so that a device which keeps a copy can bring it back.
  virtual void syncToHost(Allocation&, bool /*willWrite*/) {}
  // These do the work on a device that holds the bytes, if there is one, and say whether they did.
  virtual bool copyOnDevice(const Spot& /*target*/, const Spot& /*source*/, size_t /*size*/) { return false; }
  virtual bool fillOnDevice(const Spot& /*target*/, size_t /*size*/, std::span<const std::byte> /*pattern*/) {
    return false;
  }
  virtual void releaseMemory(Allocation&) noexcept {}
  // Returns once all queued launches have ended, well or not.
  virtual void awaitQueued() noexcept {}
  // Called in the child of a fork, before any other thread exists.
  virtual void afterFork() noexcept {}
};

// The module lib/cl2cm/libcl2cm-NAME.so of each back end but cpu exports an extern "C" function of
// this type and name. It adds a back end for each device, the best first, or says why there is none. They are never
// destroyed, and each can sync and release the memory of the others.
using CreateBackend = void(Services& services, std::vector<Backend*>& devices, std::string& whyNot);
inline constexpr const char* kCreateBackendSymbol = "cl2cmCreateBackend";

}  // namespace cl2cm::runtime

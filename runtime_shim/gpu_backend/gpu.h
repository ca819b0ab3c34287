// What the GPU back ends ask of a driver, be it CmDevice or Level Zero. Failures are Error.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/contract/gpu_target.h"
#include "runtime_shim/core/backend.h"

namespace cl2cm::runtime::gpu {

inline constexpr size_t kPageBytes = 4096;
inline constexpr size_t kMaxViewExtent = 16384;
// Offsets into a surface have 32 bits, and a sign.
inline constexpr uint64_t kMaxSurfaceBytes = (uint64_t{2} << 30) - kPageBytes;

inline size_t roundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }
inline bool startsPage(const std::byte* address) { return reinterpret_cast<uintptr_t>(address) % kPageBytes == 0; }

struct GpuFacts {
  std::string backend;
  std::string deviceName;
  bool isHardware = false;
  TargetKind code = TargetKind::GpuBinary;  // what it loads
  std::string emulatorPrefix;
  // Whether a kernel that has run for long is worth compiling again, with optimisation.
  bool recompilesHotKernels = false;

  // The driver fills in the rest.
  const GpuTarget* target = nullptr;
  std::string exactDevice;  // as in GpuTarget
  std::string identity;
  std::string uuid;
  uint32_t memoryDomain = 0;  // as in DeviceInfo
  bool queuesLaunches = false;
  uint32_t maxThreadsPerGroup = 0;
  uint32_t executionUnits = 0;
  uint32_t megahertz = 0;
  uint64_t maxAllocationBytes = UINT64_MAX;
  size_t bufferAlignment = kPageBytes;  // of a buffer surface's start
  bool isIntegrated = true;
};

// The driver's handle of memory as a kernel's argument.
using Surface = void*;

struct View {
  Surface surface = nullptr;
  uint32_t rows = 0;
};

// A 2-D image as the sampler reads it, with the pitch and the size that the driver wants of its memory.
struct Picture {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t pixelBytes = 0;
  uint32_t pitch = 0;
  uint32_t size = 0;
};

[[noreturn]] inline void refuseSampler() { throw Error{CL_OUT_OF_RESOURCES, "only CmDevice takes CM with a sampler"}; }

class GpuKernel {
 public:
  virtual ~GpuKernel() = default;
  // The surfaces that are asked for from now on stay alive until the next launch begins.
  virtual void beginLaunch() = 0;
  virtual void setValue(uint32_t index, uint32_t size, const void* bytes) = 0;
  virtual void setSurface(uint32_t index, Surface surface) = 0;
  // A linear filter, with an addressing mode of SamplerBits.
  virtual void setSampler(uint32_t /*index*/, uint32_t /*addressing*/) { refuseSampler(); }
  // Runs one thread space, and gives the device's nanoseconds for it.
  virtual std::optional<uint64_t> run(uint32_t threadsPerGroup, const std::array<uint32_t, 3>& groups) = 0;
  // The same without waiting, on a device that queues launches. All that the device is given later comes after it.
  virtual std::shared_ptr<DeviceWork> queue(uint32_t /*threadsPerGroup*/, const std::array<uint32_t, 3>& /*groups*/) {
    return nullptr;
  }
};

// The lock must be held for all but allocateShared and reachesInPlace, and for each use of a kernel. It is one for all
// GPUs, as memory moves between them.
class Gpu {
 public:
  explicit Gpu(GpuFacts facts) : facts_(std::move(facts)) {}
  Gpu(const Gpu&) = delete;
  virtual ~Gpu() = default;

  virtual std::unique_ptr<GpuKernel> load(VariantResult code, const std::string& kernel) = 0;

  // Memory that starts a page, and that the host reaches only through copy and zero.
  virtual std::byte* allocate(size_t size) = 0;
  // The same for memory that both use in place. Null if the device takes the host's own as it is.
  virtual std::byte* allocateShared(size_t /*size*/) { return nullptr; }
  virtual void free(std::byte* data, size_t size) noexcept = 0;
  virtual void copy(void* to, const void* from, size_t size) = 0;
  virtual void zero(std::byte* data, size_t size) = 0;
  // False if the device does not do that.
  virtual bool fill(std::byte* /*data*/, size_t /*size*/, std::span<const std::byte> /*pattern*/) { return false; }
  virtual void awaitQueued() noexcept {}
  // Lets kernels reach this memory by its address, until it is freed.
  virtual void keepResident(std::byte* /*data*/, size_t /*size*/) {}
  // Whether surfaces can lie over this memory of the host's.
  virtual bool reachesInPlace(const std::byte* /*data*/) const { return false; }
  // Comes before memory is freed that was used in place.
  virtual void forget(std::byte* /*data*/, size_t /*size*/) noexcept {}

  virtual Surface buffer(std::byte* data, size_t size) = 0;
  // `data` starts a page, and `pitch` is a multiple of 4 up to kMaxViewExtent. It has no rows if the driver refuses.
  virtual View view(std::byte* data, size_t size, uint32_t pitch) = 0;
  // For a parameter that the kernel will not touch.
  virtual Surface blankView() = 0;
  // Fills in the pitch and the size.
  virtual Picture layOut(Picture /*picture*/) { refuseSampler(); }
  // `data` starts a page.
  virtual Surface picture(std::byte* /*data*/, const Picture& /*picture*/) { refuseSampler(); }

  const GpuFacts& facts() const { return facts_; }
  // Counts the thread spaces that were handed to the device.
  uint64_t spacesStarted() const { return spacesStarted_; }
  static std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }

  // A child shares its parent's connection to the kernel's driver, so any call of its own would harm the parent.
  void afterFork() {
    std::construct_at(&mutex_);
    belongsToParent_ = facts_.isHardware;
  }
  bool belongsToParent() const { return belongsToParent_; }
  bool isUsable() const { return !belongsToParent_ && !isLost_; }
  void requireOwnership() const {
    if (belongsToParent_) throw Error{CL_OUT_OF_RESOURCES, "a forked process cannot use its parent's GPU"};
  }

 protected:
  GpuFacts facts_;
  uint64_t spacesStarted_ = 0;
  std::atomic<bool> isLost_ = false;

 private:
  static inline std::recursive_mutex mutex_;
  bool belongsToParent_ = false;
};

using Gpus = std::vector<std::unique_ptr<Gpu>>;

}  // namespace cl2cm::runtime::gpu

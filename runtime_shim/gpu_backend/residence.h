// Where a GPU finds an allocation: in place, or in a copy of its own that stays the newer of the two until the host
// looks. Unless noted, the GPUs' lock must be held.
#pragma once

#include "runtime_shim/gpu_backend/gpu.h"

namespace cl2cm::runtime::gpu {

// Memory from Gpu::allocate or Gpu::allocateShared.
struct FreeOnGpu {
  Gpu* gpu = nullptr;
  size_t size = 0;
  void operator()(std::byte* data) const;
};
using GpuBlock = std::unique_ptr<std::byte, FreeOnGpu>;

GpuBlock allocateOnGpu(Gpu& gpu, size_t size);

// Gives the allocation memory that the GPU shares, if that is called for. It needs no lock.
bool provideSharedMemory(Gpu& gpu, Allocation& allocation);

// A kernel that takes addresses finds shared memory where the host does.
enum class Reach : uint8_t { BySurface, ByAddress };

// The allocation's bytes, current and starting a page.
std::byte* residentData(Gpu& gpu, Allocation& allocation, Reach reach);
void markWritten(Gpu& gpu, Allocation& allocation, Reach reach);
// It needs no lock.
bool hasCopy(const Allocation& allocation);
void syncToHost(Allocation& allocation, bool willWrite);
// As in Backend.
bool copyOnDevice(const Spot& target, const Spot& source, size_t size);
bool fillOnDevice(const Spot& target, size_t size, std::span<const std::byte> pattern);
void release(Allocation& allocation) noexcept;

}  // namespace cl2cm::runtime::gpu

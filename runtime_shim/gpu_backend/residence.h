// Where a GPU finds an allocation: in place, or in a copy that stays the newer of the two until the host looks.
// Unless noted, the GPU's lock must be held.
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

// Gives the allocation memory that the GPU shares, if it has any. It needs no lock.
bool provideSharedMemory(Gpu& gpu, Allocation& allocation);

// The allocation's bytes, current and starting a page.
std::byte* residentData(Gpu& gpu, Allocation& allocation);
void markWritten(Allocation& allocation);
// It needs no lock.
bool hasCopy(const Allocation& allocation);
void syncToHost(Gpu& gpu, Allocation& allocation, bool willWrite);
void release(Gpu& gpu, Allocation& allocation) noexcept;

}  // namespace cl2cm::runtime::gpu

#include "runtime_shim/gpu_backend/residence.h"

namespace cl2cm::runtime::gpu {
namespace {

// A block of a kernel's may reach this far past the bytes that it is after.
constexpr size_t kReadSlack = 64;

struct Resident {
  const bool isCopy;
  GpuBlock block;  // empty for the host's own memory
  bool copyIsStale = isCopy;
  bool hostIsStale = false;
};

Resident* residentOf(const Allocation& allocation) { return static_cast<Resident*>(allocation.deviceState.load()); }

}  // namespace

void FreeOnGpu::operator()(std::byte* data) const {
  if (!gpu->belongsToParent()) gpu->free(data, size);
}

GpuBlock allocateOnGpu(Gpu& gpu, size_t size) {
  size = roundUp(size + kReadSlack, kPageBytes);
  return {gpu.allocate(size), {&gpu, size}};
}

bool provideSharedMemory(Gpu& gpu, Allocation& allocation) {
  const size_t size = roundUp(allocation.size + kReadSlack, kPageBytes);
  auto resident = std::make_unique<Resident>(Resident{.isCopy = false});
  resident->block = {gpu.belongsToParent() ? nullptr : gpu.allocateShared(size), {&gpu, size}};
  if (!resident->block) return false;
  allocation.data = resident->block.get();
  allocation.deviceState = resident.release();
  return true;
}

std::byte* residentData(Gpu& gpu, Allocation& allocation) {
  if (residentOf(allocation) == nullptr) allocation.deviceState = new Resident{!gpu.reachesInPlace(allocation.data)};
  Resident& resident = *residentOf(allocation);
  if (!resident.isCopy) return allocation.data;
  if (!resident.block) resident.block = allocateOnGpu(gpu, allocation.size);
  if (resident.copyIsStale) gpu.copy(resident.block.get(), allocation.data, allocation.size);
  resident.copyIsStale = false;
  return resident.block.get();
}

void markWritten(Allocation& allocation) { residentOf(allocation)->hostIsStale = hasCopy(allocation); }

bool hasCopy(const Allocation& allocation) {
  const Resident* resident = residentOf(allocation);
  return resident != nullptr && resident->isCopy;
}

void syncToHost(Gpu& gpu, Allocation& allocation, bool willWrite) {
  if (!hasCopy(allocation)) return;
  Resident& resident = *residentOf(allocation);
  if (resident.hostIsStale) gpu.copy(allocation.data, resident.block.get(), allocation.size);
  resident.hostIsStale = false;
  resident.copyIsStale |= willWrite;
}

void release(Gpu& gpu, Allocation& allocation) noexcept {
  if (!gpu.belongsToParent() && gpu.reachesInPlace(allocation.data)) gpu.forget(allocation.data, allocation.size);
  delete static_cast<Resident*>(allocation.deviceState.exchange(nullptr));
}

}  // namespace cl2cm::runtime::gpu

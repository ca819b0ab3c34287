#include "runtime_shim/gpu_backend/residence.h"

#include <algorithm>
#include <list>

namespace cl2cm::runtime::gpu {
namespace {

// A block of a kernel's may reach this far past the bytes that it is after.
constexpr size_t kReadSlack = 64;

// What one GPU has of an allocation.
struct Holding {
  Gpu& gpu;
  GpuBlock copy;
  bool isCurrent = false;  // the copy
  bool isUsedInPlace = false;
  bool keepsCopyResident = false;
  bool keepsOriginalResident = false;
};

struct Resident {
  GpuBlock shared;  // empty for the host's own memory
  std::list<Holding> holdings;
  Holding* newerThanHost = nullptr;
  std::atomic<bool> hasCopy = false;
};

Resident* findResident(const Allocation& allocation) { return static_cast<Resident*>(allocation.deviceState.load()); }

Resident& residentOf(Allocation& allocation) {
  if (findResident(allocation) == nullptr) allocation.deviceState = new Resident();
  return *findResident(allocation);
}

Holding& holdingOf(Gpu& gpu, Allocation& allocation) {
  std::list<Holding>& holdings = residentOf(allocation).holdings;
  const auto found = std::ranges::find_if(holdings, [&](const Holding& holding) { return &holding.gpu == &gpu; });
  return found != holdings.end() ? *found : holdings.emplace_back(Holding{gpu});
}

bool isInPlace(const Gpu& gpu, Allocation& allocation, Reach reach) {
  const GpuBlock& shared = residentOf(allocation).shared;
  if (!shared || shared.get_deleter().gpu->facts().memoryDomain != gpu.facts().memoryDomain)
    return gpu.reachesInPlace(allocation.data);
  return gpu.facts().isIntegrated || allocation.sharing == Sharing::WithHost ||
         (allocation.sharing == Sharing::DeviceOnly && reach == Reach::ByAddress);
}

void allocateCopy(Allocation& allocation, Holding& holding) {
  if (!holding.copy) holding.copy = allocateOnGpu(holding.gpu, allocation.size);
  residentOf(allocation).hasCopy = true;
}

// Null stands for the host.
void markNewest(Resident& resident, Holding* writer) {
  for (Holding& holding : resident.holdings) holding.isCurrent = &holding == writer;
  resident.newerThanHost = writer;
}

Holding* newerThanHost(const Spot& spot) {
  const Resident* resident = spot.allocation != nullptr ? findResident(*spot.allocation) : nullptr;
  return resident != nullptr ? resident->newerThanHost : nullptr;
}

// A copy that is current, and so can take a write to any part of it.
Holding* currentCopy(const Spot& spot) {
  if (Holding* newest = newerThanHost(spot)) return newest;
  if (spot.allocation == nullptr || !hasCopy(*spot.allocation)) return nullptr;
  for (Holding& holding : residentOf(*spot.allocation).holdings) {
    if (holding.isCurrent && holding.gpu.isUsable()) return &holding;
  }
  return nullptr;
}

std::byte* inCopy(const Holding& holding, const Spot& spot) {
  return holding.copy.get() + (spot.address - spot.allocation->data);
}

}  // namespace

void FreeOnGpu::operator()(std::byte* data) const {
  if (!gpu->belongsToParent()) gpu->free(data, size);
}

GpuBlock allocateOnGpu(Gpu& gpu, size_t size) {
  size = roundUp(size + kReadSlack, kPageBytes);
  return {gpu.allocate(size), {&gpu, size}};
}

// A buffer can do with a copy. Shared memory cannot, since the host uses it unannounced.
bool provideSharedMemory(Gpu& gpu, Allocation& allocation) {
  const bool isOptional = allocation.sharing == Sharing::None;
  if (!gpu.isUsable() || (isOptional && !gpu.facts().isIntegrated)) return false;
  const size_t size = roundUp(allocation.size + kReadSlack, kPageBytes);
  auto resident = std::make_unique<Resident>();
  try {
    resident->shared = {gpu.allocateShared(size), {&gpu, size}};
  } catch (const Error&) {
    if (!isOptional) throw;
  }
  if (!resident->shared) return false;
  allocation.data = resident->shared.get();
  allocation.deviceState = resident.release();
  return true;
}

std::byte* residentData(Gpu& gpu, Allocation& allocation, Reach reach) {
  Holding& holding = holdingOf(gpu, allocation);
  const bool inPlace = isInPlace(gpu, allocation, reach);
  if (inPlace || !holding.isCurrent) syncToHost(allocation, false);
  if (!inPlace && !holding.isCurrent) {
    allocateCopy(allocation, holding);
    gpu.copy(holding.copy.get(), allocation.data, allocation.size);
    holding.isCurrent = true;
  }
  holding.isUsedInPlace |= inPlace;
  std::byte* data = inPlace ? allocation.data : holding.copy.get();
  bool& isKept = inPlace ? holding.keepsOriginalResident : holding.keepsCopyResident;
  if (reach == Reach::ByAddress && !isKept) {
    gpu.keepResident(data, allocation.size);
    isKept = true;
  }
  return data;
}

void markWritten(Gpu& gpu, Allocation& allocation, Reach reach) {
  markNewest(residentOf(allocation), isInPlace(gpu, allocation, reach) ? nullptr : &holdingOf(gpu, allocation));
}

bool hasCopy(const Allocation& allocation) {
  const Resident* resident = findResident(allocation);
  return resident != nullptr && resident->hasCopy;
}

void syncToHost(Allocation& allocation, bool willWrite) {
  if (!hasCopy(allocation)) return;
  Resident& resident = residentOf(allocation);
  if (const Holding* newest = resident.newerThanHost)
    newest->gpu.copy(allocation.data, newest->copy.get(), allocation.size);
  resident.newerThanHost = nullptr;
  if (willWrite) markNewest(resident, nullptr);
}

// A host that reads a buffer into the very memory that it has lent wants that memory current. What it overwrites whole
// need not come back first.
bool copyOnDevice(const Spot& target, const Spot& source, size_t size) {
  if (target.address == source.address) return false;
  const Holding* from = newerThanHost(source);
  if (target.allocation == nullptr) {
    if (from != nullptr) from->gpu.copy(target.address, inCopy(*from, source), size);
    return from != nullptr;
  }
  Holding* to = currentCopy(target);
  const bool replacesAll = size == target.allocation->size;
  if (from != nullptr && replacesAll && !isInPlace(from->gpu, *target.allocation, Reach::BySurface)) {
    to = &holdingOf(from->gpu, *target.allocation);
    allocateCopy(*target.allocation, *to);
  }
  if (to == nullptr || (from != nullptr && &from->gpu != &to->gpu)) return false;
  if (from == nullptr && replacesAll) {
    markNewest(residentOf(*target.allocation), nullptr);
    return false;
  }
  to->gpu.copy(inCopy(*to, target), from != nullptr ? inCopy(*from, source) : source.address, size);
  markNewest(residentOf(*target.allocation), to);
  return true;
}

bool fillOnDevice(const Spot& target, size_t size, std::span<const std::byte> pattern) {
  Holding* to = currentCopy(target);
  if (to == nullptr || !to->gpu.fill(inCopy(*to, target), size, pattern)) return false;
  markNewest(residentOf(*target.allocation), to);
  return true;
}

void release(Allocation& allocation) noexcept {
  const std::unique_ptr<Resident> resident(static_cast<Resident*>(allocation.deviceState.exchange(nullptr)));
  for (Holding& holding : resident->holdings) {
    if (holding.isUsedInPlace && !holding.gpu.belongsToParent()) holding.gpu.forget(allocation.data, allocation.size);
  }
}

}  // namespace cl2cm::runtime::gpu

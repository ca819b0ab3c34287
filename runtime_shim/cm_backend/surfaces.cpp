#include "runtime_shim/cm_backend/surfaces.h"

#include <cm_rt.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "runtime_shim/cm_backend/device.h"
#include "runtime_shim/core/error.h"

namespace cl2cm::runtime::cm {
namespace {

// Under the limit of 256 buffers, some of which the driver takes. One launch may still go past it.
constexpr size_t kKeptSurfaces = 192;
constexpr size_t kMaxViewExtent = 16384;
// The driver may pad a surface's height, and the padding must be our memory too.
constexpr UINT kMaxPaddingRows = 4;

struct Resident {
  std::unique_ptr<Pages> copy;
  bool copyIsStale = true;
  bool hostIsStale = false;
};

Resident* residentOf(const Allocation& allocation) { return static_cast<Resident*>(allocation.deviceState.load()); }

}  // namespace

Pages::Pages(Surfaces& surfaces, size_t size) : surfaces_(surfaces), size_(std::max<size_t>(size, 1)) {
  void* memory = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(memory != MAP_FAILED, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  data_ = static_cast<std::byte*>(memory);
}

Pages::~Pages() {
  surfaces_.forget(data_, size_);
  munmap(data_, size_);
}

Surfaces::~Surfaces() {
  while (!entries_.empty()) destroy(entries_.begin());
}

void Surfaces::beginLaunch(CmDevice& device) {
  while (&device != device_ && !entries_.empty()) destroy(entries_.begin());
  device_ = &device;
  ++launch_;
}

template <typename Create>
Surfaces::Entry* Surfaces::obtain(const Key& key, int& status, Create create) {
  auto found = entries_.find(key);
  if (found == entries_.end()) {
    trim(kKeptSurfaces - 1);
    Entry entry;
    if ((status = create(entry)) != CM_SUCCESS) {
      trim(0);
      if ((status = create(entry)) != CM_SUCCESS) return nullptr;
    }
    found = entries_.emplace(key, entry).first;
  }
  found->second.lastLaunch = launch_;
  return &found->second;
}

void Surfaces::trim(size_t limit) {
  while (entries_.size() > limit) {
    const auto oldest =
        std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.lastLaunch; });
    if (oldest->second.lastLaunch == launch_) return;
    destroy(oldest);
  }
}

Surfaces::Entries::iterator Surfaces::destroy(Entries::iterator entry) {
  if (entry->second.buffer != nullptr) device_->DestroyBufferUP(entry->second.buffer);
  if (entry->second.view != nullptr) device_->DestroySurface2DUP(entry->second.view);
  return entries_.erase(entry);
}

SurfaceIndex* Surfaces::buffer(std::byte* data, size_t size) {
  size = roundUp(size, 16);
  if (size > CM_MAX_1D_SURF_WIDTH) throw Error{CL_OUT_OF_RESOURCES, "a CM surface holds at most 2 GB"};
  int status = CM_SUCCESS;
  const Entry* entry =
      obtain({data, size}, status, [&](Entry& made) { return device_->CreateBufferUP(size, data, made.buffer); });
  check(status, "CreateBufferUP");
  SurfaceIndex* index = nullptr;
  check(entry->buffer->GetIndex(index), "GetIndex");
  return index;
}

View Surfaces::view(std::byte* data, size_t size, int64_t pitch) {
  if (!startsPage(data) || pitch <= 0 || pitch > int64_t{kMaxViewExtent} || pitch % 4 != 0) return {};
  const UINT width = pitch;
  const UINT wholeRows = std::min(size / width, kMaxViewExtent);
  for (UINT rows = wholeRows; rows != 0 && rows + kMaxPaddingRows > wholeRows; --rows) {
    UINT devicePitch = 0;
    UINT deviceSize = 0;
    if (device_->GetSurface2DInfo(width, rows, CM_SURFACE_FORMAT_A8, devicePitch, deviceSize) != CM_SUCCESS) break;
    if (devicePitch != width) break;
    if (deviceSize > roundUp(size, kPageBytes)) continue;
    int status = CM_SUCCESS;
    const Entry* entry = obtain({data, rows, width}, status, [&](Entry& made) {
      return device_->CreateSurface2DUP(width, rows, CM_SURFACE_FORMAT_A8, data, made.view);
    });
    SurfaceIndex* index = nullptr;
    if (entry == nullptr || entry->view->GetIndex(index) != CM_SUCCESS) break;
    return {index, rows};
  }
  return {};
}

void Surfaces::forget(std::byte* data, size_t size) {
  auto entry = entries_.lower_bound({data});
  while (entry != entries_.end() && entry->first.data < data + size) entry = destroy(entry);
}

std::byte* Surfaces::residentData(Allocation& allocation) {
  if (residentOf(allocation) == nullptr) allocation.deviceState = new Resident;
  if (startsPage(allocation.data)) return allocation.data;
  Resident& resident = *residentOf(allocation);
  if (!resident.copy) resident.copy = std::make_unique<Pages>(*this, allocation.size);
  if (resident.copyIsStale) std::memcpy(resident.copy->data(), allocation.data, allocation.size);
  resident.copyIsStale = false;
  return resident.copy->data();
}

void Surfaces::markWritten(Allocation& allocation) {
  Resident& resident = *residentOf(allocation);
  resident.hostIsStale = resident.copy != nullptr;
}

void Surfaces::syncToHost(Allocation& allocation, bool willWrite) {
  Resident* resident = residentOf(allocation);
  if (resident == nullptr) return;
  if (resident->hostIsStale) std::memcpy(allocation.data, resident->copy->data(), allocation.size);
  resident->hostIsStale = false;
  resident->copyIsStale |= willWrite;
}

void Surfaces::release(Allocation& allocation) {
  if (startsPage(allocation.data)) forget(allocation.data, allocation.size);
  delete static_cast<Resident*>(allocation.deviceState.exchange(nullptr));
}

}  // namespace cl2cm::runtime::cm

#include "runtime_shim/cm_backend/surfaces.h"

#include <cm_rt.h>

#include <algorithm>

#include "runtime_shim/cm_backend/status.h"

namespace cl2cm::runtime::gpu {
namespace {

// Under the limit of 256 buffers, some of which the driver takes. One launch may still go past it.
constexpr size_t kKeptSurfaces = 192;
// The driver may pad a surface's height, and the padding must be our memory too.
constexpr UINT kMaxPaddingRows = 4;

CM_SURFACE_FORMAT formatOf(const Picture& picture) {
  return picture.pixelBytes == 1 ? CM_SURFACE_FORMAT_A8 : CM_SURFACE_FORMAT_A8R8G8B8;
}

}  // namespace

void Surfaces::beginLaunch(CmDevice& device) {
  if (&device != device_) samplers_.clear();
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
  if (entry->second.sampled != nullptr) device_->DestroySamplerSurface(entry->second.sampled);
  if (entry->second.view != nullptr) device_->DestroySurface2DUP(entry->second.view);
  return entries_.erase(entry);
}

SurfaceIndex* Surfaces::buffer(std::byte* data, size_t size) {
  size = roundUp(size, 16);
  if (size > CM_MAX_1D_SURF_WIDTH) throw Error{CL_OUT_OF_RESOURCES, "a CM surface holds at most 2 GB"};
  int status = CM_SUCCESS;
  const Entry* entry =
      obtain({data, size}, status, [&](Entry& made) { return device_->CreateBufferUP(size, data, made.buffer); });
  checkCm(status, "CreateBufferUP");
  SurfaceIndex* index = nullptr;
  checkCm(entry->buffer->GetIndex(index), "GetIndex");
  return index;
}

View Surfaces::view(std::byte* data, size_t size, uint32_t pitch) {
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

Picture Surfaces::layOut(Picture picture) {
  checkCm(device_->GetSurface2DInfo(picture.width, picture.height, formatOf(picture), picture.pitch, picture.size),
          "GetSurface2DInfo");
  return picture;
}

SurfaceIndex* Surfaces::picture(std::byte* data, const Picture& picture) {
  int status = CM_SUCCESS;
  Entry* entry = obtain({data, picture.height, picture.width, picture.pixelBytes}, status, [&](Entry& made) {
    return device_->CreateSurface2DUP(picture.width, picture.height, formatOf(picture), data, made.view);
  });
  checkCm(status, "CreateSurface2DUP");
  if (entry->sampled == nullptr)
    checkCm(device_->CreateSamplerSurface2DUP(entry->view, entry->sampled), "CreateSamplerSurface2DUP");
  return entry->sampled;
}

SamplerIndex* Surfaces::sampler(uint32_t addressing) {
  SamplerIndex*& index = samplers_[addressing];
  if (index != nullptr) return index;
  const CM_TEXTURE_ADDRESS_TYPE edge = addressing == kSamplerRepeat           ? CM_TEXTURE_ADDRESS_WRAP
                                       : addressing == kSamplerMirroredRepeat ? CM_TEXTURE_ADDRESS_MIRROR
                                                                              : CM_TEXTURE_ADDRESS_CLAMP;
  CmSampler* made = nullptr;
  checkCm(
      device_->CreateSampler({CM_TEXTURE_FILTER_TYPE_LINEAR, CM_TEXTURE_FILTER_TYPE_LINEAR, edge, edge, edge}, made),
      "CreateSampler");
  checkCm(made->GetIndex(index), "GetIndex");
  return index;
}

void Surfaces::forget(std::byte* data, size_t size) {
  auto entry = entries_.lower_bound({data});
  while (entry != entries_.end() && entry->first.data < data + size) entry = destroy(entry);
}

}  // namespace cl2cm::runtime::gpu

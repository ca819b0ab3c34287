// Zero-copy surfaces over host memory. A device has few of them, so they are made when a launch needs them and kept
// while there is room.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>

#include "runtime_shim/gpu_backend/gpu.h"

class CmBufferUP;
class CmDevice;
class CmSurface2DUP;
class SamplerIndex;
class SurfaceIndex;

namespace cl2cm::runtime::gpu {

class Surfaces {
 public:
  Surfaces() = default;
  Surfaces(const Surfaces&) = delete;

  // What is asked for from now on stays alive until the next call.
  void beginLaunch(CmDevice& device);

  // `data` starts a page.
  SurfaceIndex* buffer(std::byte* data, size_t size);
  // Has no rows where the hardware allows no such surface.
  View view(std::byte* data, size_t size, uint32_t pitch);
  Picture layOut(Picture picture);
  SurfaceIndex* picture(std::byte* data, const Picture& picture);
  // It lasts as long as the device.
  SamplerIndex* sampler(uint32_t addressing);
  void forget(std::byte* data, size_t size);

 private:
  struct Key {
    std::byte* data = nullptr;
    size_t size = 0;
    uint32_t pitch = 0;
    uint32_t sampledBytes = 0;  // of a picture's pixel
    auto operator<=>(const Key&) const = default;
  };
  struct Entry {
    CmBufferUP* buffer = nullptr;
    CmSurface2DUP* view = nullptr;
    SurfaceIndex* sampled = nullptr;  // of the view
    uint64_t lastLaunch = 0;
  };
  using Entries = std::map<Key, Entry>;

  // Finds the entry, or has `create` fill a new one and return a CM status. Null when that fails, with the status.
  template <typename Create>
  Entry* obtain(const Key& key, int& status, Create create);
  void trim(size_t limit);
  Entries::iterator destroy(Entries::iterator entry);

  CmDevice* device_ = nullptr;
  Entries entries_;
  std::map<uint32_t, SamplerIndex*> samplers_;
  uint64_t launch_ = 0;
};

}  // namespace cl2cm::runtime::gpu

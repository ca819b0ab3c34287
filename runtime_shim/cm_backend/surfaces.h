// Zero-copy surfaces over host memory. A device has few of them, so they are made when a launch needs them and kept
// while there is room. The device's lock must be held for all of this.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>

#include "common/observer/launch.h"

class CmBufferUP;
class CmDevice;
class CmSurface2DUP;
class SurfaceIndex;

namespace cl2cm::runtime::cm {

inline constexpr size_t kPageBytes = 4096;

inline size_t roundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }
inline bool startsPage(const std::byte* address) { return reinterpret_cast<uintptr_t>(address) % kPageBytes == 0; }

struct View {
  SurfaceIndex* surface = nullptr;
  uint32_t rows = 0;
};

class Surfaces {
 public:
  Surfaces() = default;
  Surfaces(const Surfaces&) = delete;
  ~Surfaces();

  // What is asked for from now on stays alive until the next call.
  void beginLaunch(CmDevice& device);

  // `data` starts a page.
  SurfaceIndex* buffer(std::byte* data, size_t size);
  // Has no rows where the hardware allows no such surface.
  View view(std::byte* data, size_t size, int64_t pitch);
  void forget(std::byte* data, size_t size);

  // The allocation's bytes, current and starting a page. A host's own pointer that does not start one gets a copy,
  // which stays the newer of the two until the host looks.
  std::byte* residentData(Allocation& allocation);
  void markWritten(Allocation& allocation);
  void syncToHost(Allocation& allocation, bool willWrite);
  void release(Allocation& allocation);

 private:
  struct Key {
    std::byte* data = nullptr;
    size_t size = 0;
    uint32_t pitch = 0;
    auto operator<=>(const Key&) const = default;
  };
  struct Entry {
    CmBufferUP* buffer = nullptr;
    CmSurface2DUP* view = nullptr;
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
  uint64_t launch_ = 0;
};

// Zeroed pages that surfaces may lie over.
class Pages {
 public:
  Pages(Surfaces& surfaces, size_t size);
  Pages(const Pages&) = delete;
  ~Pages();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  Surfaces& surfaces_;
  std::byte* data_;
  size_t size_;
};

}  // namespace cl2cm::runtime::cm

#pragma once

#include <atomic>

#include "common/observer/launch.h"
#include "runtime_shim/core/host_memory.h"

namespace cl2cm::runtime {

class ComputeDevice;

// Owns an allocation, for all the objects and commands that use it. Its contents always have a place in host memory.
class Backing {
 public:
  // Memory that the host lends.
  Backing(ComputeDevice& device, void* lent, size_t size);
  // New memory, which reads as zero unless the caller is about to overwrite it all.
  Backing(ComputeDevice& device, size_t size, bool isOverwritten);
  // Shared memory, with any contents. The alignment is at most a page.
  Backing(ComputeDevice& device, size_t size, Sharing sharing, size_t alignment);
  Backing(const Backing&) = delete;
  ~Backing();

  // Comes before each use of `bytes` of the contents. A big block is zeroed only then, in the way that suits the use.
  void prepare(size_t bytes, bool overwritesThem = false) {
    if (!isPrepared_.load(std::memory_order_acquire)) prepareBlock(bytes, overwritesThem);
  }
  void syncToHost(bool willWrite);

  Allocation allocation;

 private:
  void allocate(bool pageAligned);
  void prepareBlock(size_t bytes, bool overwritesThem);

  ComputeDevice& device_;  // no sub-device
  HostBlock block_;
  bool hasContents_ = false;
  size_t sparseBytes_ = 0;
  std::atomic<bool> isPrepared_ = true;
};

}  // namespace cl2cm::runtime

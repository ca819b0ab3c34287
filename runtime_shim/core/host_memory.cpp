#include "runtime_shim/core/host_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "common/contract/cpu_kernel_abi.h"
#include "runtime_shim/core/error.h"
#include "runtime_shim/core/fork_safety.h"

namespace cl2cm::runtime {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kHugePage = 2 << 20;
constexpr size_t kReadSlack = 64;
constexpr size_t kMappedFrom = 128 << 10;
constexpr size_t kMappingStep = 64 << 10;
constexpr size_t kMaxKeptBytes = 256 << 20;
constexpr size_t kMaxKeptBlocks = 32;
// Blocks start at staggered offsets, or equal indices of different buffers would compete for the same cache sets.
constexpr size_t kStaggerStep = 9 * kBufferAlignment;
constexpr size_t kStaggerCount = 16;

constexpr size_t roundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

struct Mapping {
  std::byte* start = nullptr;
  size_t bytes = 0;
};

// Oldest first.
class KeptMappings {
 public:
  // On a miss it frees as much as the caller is about to map, so that keeping blocks does not raise the peak.
  Mapping take(size_t bytes) {
    const std::lock_guard lock(globalMutex(GlobalLock::HostMemory));
    for (size_t i = count_; i-- > 0;) {
      if (mappings_[i].bytes >= bytes && mappings_[i].bytes <= bytes + bytes / 8) return remove(i);
    }
    for (size_t freed = 0; count_ > 0 && freed < bytes;) freed += unmapOldest();
    return {};
  }

  void keep(Mapping mapping) {
    if (mapping.bytes > kMaxKeptBytes) {
      munmap(mapping.start, mapping.bytes);
      return;
    }
    const std::lock_guard lock(globalMutex(GlobalLock::HostMemory));
    while (count_ == kMaxKeptBlocks || bytes_ + mapping.bytes > kMaxKeptBytes) unmapOldest();
    mappings_[count_++] = mapping;
    bytes_ += mapping.bytes;
  }

 private:
  Mapping remove(size_t index) {
    const Mapping mapping = mappings_[index];
    std::copy(mappings_ + index + 1, mappings_ + count_, mappings_ + index);
    --count_;
    bytes_ -= mapping.bytes;
    return mapping;
  }

  size_t unmapOldest() {
    const Mapping mapping = remove(0);
    munmap(mapping.start, mapping.bytes);
    return mapping.bytes;
  }

  Mapping mappings_[kMaxKeptBlocks];
  size_t count_ = 0;
  size_t bytes_ = 0;
};

constinit KeptMappings keptMappings;
constinit std::atomic<unsigned> staggerCounter = 0;

Mapping mapZeroed(size_t bytes) {
  const size_t padding = bytes >= kHugePage ? kHugePage : 0;
  void* mapped = mmap(nullptr, bytes + padding, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(mapped != MAP_FAILED, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  auto* start = static_cast<std::byte*>(mapped);
  if (padding == 0) return {start, bytes};
  const size_t skipped = -reinterpret_cast<uintptr_t>(start) % kHugePage;
  if (skipped > 0) munmap(start, skipped);
  munmap(start + skipped + bytes, padding - skipped);
  madvise(start + skipped, bytes, MADV_NOHUGEPAGE);
  return {start + skipped, bytes};
}

}  // namespace

HostBlock::HostBlock(size_t bytes, bool pageAligned) : size_(bytes) {
  require(bytes < SIZE_MAX / 2, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  if (bytes < kMappedFrom) {
    // Keeps a small table within one page.
    const size_t alignment =
        pageAligned ? kPage : std::clamp<size_t>(std::bit_ceil(bytes), kBufferAlignment, kCpuLargestTable);
    data_ = static_cast<std::byte*>(std::aligned_alloc(alignment, roundUp(bytes + kReadSlack, alignment)));
    require(data_, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    return;
  }
  size_t needed = roundUp(bytes + kReadSlack + kStaggerStep * kStaggerCount, kMappingStep);
  if (const size_t whole = roundUp(needed, kHugePage); whole - needed <= needed / 8) needed = whole;
  Mapping mapping = keptMappings.take(needed);
  isZeroed_ = !mapping.start;
  if (!mapping.start) mapping = mapZeroed(needed);
  mapping_ = mapping.start;
  mappedBytes_ = mapping.bytes;
  data_ = mapping_ + (pageAligned ? 0 : staggerCounter++ % kStaggerCount * kStaggerStep);
}

HostBlock::~HostBlock() {
  if (mapping_) {
    keptMappings.keep({mapping_, mappedBytes_});
  } else {
    std::free(data_);
  }
}

void HostBlock::useHugePages() {
  if (mappedBytes_ >= kHugePage) madvise(mapping_, mappedBytes_, MADV_HUGEPAGE);
}

void HostBlock::discardPages() {
  if (mappedBytes_ >= kHugePage) madvise(mapping_, mappedBytes_, MADV_NOHUGEPAGE);
  // This fails where the host has locked its memory.
  if (madvise(mapping_, mappedBytes_, MADV_DONTNEED) != 0) std::memset(mapping_, 0, mappedBytes_);
  isZeroed_ = true;
}

void HostBlock::swap(HostBlock& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(mapping_, other.mapping_);
  std::swap(mappedBytes_, other.mappedBytes_);
  std::swap(isZeroed_, other.isZeroed_);
}

uint64_t physicalMemoryBytes() { return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

}  // namespace cl2cm::runtime

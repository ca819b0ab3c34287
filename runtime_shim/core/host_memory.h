#pragma once

#include <cstddef>
#include <cstdint>

namespace cl2cm::runtime {

inline constexpr size_t kBufferAlignment = 128;

// Aligned memory that may be read 64 bytes past its end. Some big blocks are kept for reuse when freed, since
// faulting them in again costs more than most kernels.
class HostBlock {
 public:
  HostBlock() = default;
  // Throws Error when memory is short.
  HostBlock(size_t bytes, bool pageAligned);
  HostBlock(HostBlock&& other) noexcept { swap(other); }
  HostBlock& operator=(HostBlock other) noexcept {
    swap(other);
    return *this;
  }
  ~HostBlock();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  bool isMapped() const { return mapping_; }
  bool isZeroed() const { return isZeroed_; }

  // For a mapped block of which much is about to be touched. A huge page takes as long to clear as 500 small ones.
  void useHugePages();
  // Zeroes a mapped block by giving its pages back.
  void discardPages();

 private:
  void swap(HostBlock& other) noexcept;

  std::byte* data_ = nullptr;
  size_t size_ = 0;
  std::byte* mapping_ = nullptr;  // null for a block from the heap
  size_t mappedBytes_ = 0;
  bool isZeroed_ = false;
};

uint64_t physicalMemoryBytes();

}  // namespace cl2cm::runtime

// Memory that other processes can map. A page costs nothing until it is touched. Failures throw std::system_error.
#pragma once

#include <cstdint>
#include <string_view>

#include "common/system/files.h"

namespace cl2cm::diff {

class SharedMemory {
 public:
  enum class Writes : uint8_t { Shared, Private };

  explicit SharedMemory(uint64_t size = 0);
  // That of another process.
  SharedMemory(support::Descriptor file, Writes writes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  // It keeps its contents, but may move.
  void reserve(uint64_t size);
  char* data() const { return data_; }
  uint64_t size() const { return size_; }
  int descriptor() const { return file_.get(); }
  // Takes the page faults of reading these bytes at once, which is cheaper and keeps them out of a kernel's time.
  void prepare(uint64_t offset, uint64_t size) const;

 private:
  void map(uint64_t size, Writes writes);

  support::Descriptor file_;
  char* data_ = nullptr;
  uint64_t size_ = 0;
};

// These go through the descriptor, so they take no page fault for each page of the shared memory.
void writeAt(int file, uint64_t offset, std::string_view bytes);
void readAt(int file, uint64_t offset, char* bytes, uint64_t size);

}  // namespace cl2cm::diff

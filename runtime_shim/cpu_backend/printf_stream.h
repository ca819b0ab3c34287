#pragma once

#include <cstddef>

#include "common/contract/kernel_signature.h"
#include "common/contract/printf_buffer.h"

namespace cl2cm::runtime {

// The printf buffer of one thread, which is emptied between units. It is as large as a kernel can address, and takes
// memory only for what it holds.
class PrintfStream {
 public:
  explicit PrintfStream(const KernelSignature& kernel);
  PrintfStream(const PrintfStream&) = delete;
  ~PrintfStream();

  void* buffer() const { return header_; }
  size_t heldBytes() const { return header_->usedBytes; }
  // Throws Error if the kernel has printed more since the last call than the buffer holds.
  void print();

 private:
  const KernelSignature& kernel_;
  PrintfHeader* header_ = nullptr;
  size_t bytes_;
};

}  // namespace cl2cm::runtime

#pragma once

#include "tests/support/device.h"

namespace cl2cm::test {

// Memory whose start or end touches pages that fault.
class GuardedMemory {
 public:
  GuardedMemory(const Bytes& contents, bool againstEnd);
  GuardedMemory(const GuardedMemory&) = delete;
  ~GuardedMemory();

  uint8_t* data() const { return data_; }

 private:
  uint8_t* mapping_;
  uint8_t* data_;
  size_t size_;
};

}  // namespace cl2cm::test

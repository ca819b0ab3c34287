#pragma once

#include <vector>

#include "runtime_shim/core/command.h"

namespace cl2cm::runtime {

// Whether one is known to write a byte that the other touches.
bool conflict(const Command& a, const Command& b) noexcept;

// Collects commands that gain by running side by side: each is worth a thread but too narrow for all of them, and none
// writes a byte that another touches.
class Overlap {
 public:
  explicit Overlap(unsigned threads) : threads_(threads) {}

  // After a refusal, no further command may be offered.
  bool admit(const Command& command) noexcept;
  float nanoseconds() const { return total_.nanoseconds; }

 private:
  unsigned threads_;
  Demand total_;
  std::vector<ByteRange> touched_;
};

}  // namespace cl2cm::runtime

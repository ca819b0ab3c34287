#include "runtime_shim/core/overlap.h"

#include <algorithm>
#include <new>

namespace cl2cm::runtime {
namespace {

constexpr float kWorthAThread = 5'000;  // nanoseconds
// More would balance the threads better, but the first command ends only with the last.
constexpr unsigned kCommandsPerThread = 4;

bool clash(const ByteRange& a, const ByteRange& b) {
  return (a.isWritten || b.isWritten) && a.begin < b.begin + b.size && b.begin < a.begin + a.size;
}

}  // namespace

bool conflict(const Command& a, const Command& b) noexcept {
  std::vector<ByteRange> ofA;
  std::vector<ByteRange> ofB;
  try {
    a.listTouchedBytes(ofA);
    b.listTouchedBytes(ofB);
  } catch (const std::bad_alloc&) {
    return false;
  }
  return std::ranges::find_first_of(ofA, ofB, clash) != ofA.end();
}

bool Overlap::admit(const Command& command) noexcept {
  const std::optional<Demand> demand = command.demand();
  if (!demand || demand->nanoseconds < kWorthAThread || demand->threads >= threads_ ||
      total_.threads + demand->threads > kCommandsPerThread * threads_) {
    return false;
  }
  const size_t earlier = touched_.size();
  try {
    command.listTouchedBytes(touched_);
  } catch (const std::bad_alloc&) {
    return false;
  }
  for (size_t i = earlier; i < touched_.size(); ++i) {
    for (size_t j = 0; j < earlier; ++j) {
      if (clash(touched_[i], touched_[j])) return false;
    }
  }
  total_.nanoseconds += demand->nanoseconds;
  total_.threads += demand->threads;
  return true;
}

}  // namespace cl2cm::runtime

// Which variants are worth compiling, and what launches suit them. This is the compiler's knowledge, which the runtime
// needs at each launch.
#pragma once

#include <functional>
#include <utility>

#include "common/observer/launch.h"

namespace cl2cm::runtime {

// The local size for a host that names none. It divides `global`, and is wide in x, along which gangs lie.
std::array<uint32_t, 3> chooseLocalSize(const std::array<uint64_t, 3>& global, size_t maxGroupSize);

// All that code could make use of in this launch.
Specialization specialize(const Launch& launch, uint64_t localMemoryBytes);

// How much that is true of the launch the code leaves unused.
unsigned generality(const Specialization& have, const Specialization& wanted);

// The columns and rows of CL2CM_GANG, or zeros.
std::pair<uint32_t, uint32_t> forcedGang();

// Each variant of a kernel costs a compilation, so their number is bounded and small launches share them.
class VariantBudget {
 public:
  // Says whether a variant is at hand that passes the test.
  using Search = std::function<bool(const std::function<bool(const Specialization&)>& test)>;

  // For a launch without a variant of exactly `wanted`. True if the last search found one that will do. Otherwise
  // `wanted` is left as what should be compiled.
  bool makeDo(const Launch& launch, Specialization& wanted, const Search& search) const;
  void spend(const Specialization& compiled);

 private:
  unsigned compiled_ = 0;
  unsigned compiledWithValues_ = 0;
};

}  // namespace cl2cm::runtime

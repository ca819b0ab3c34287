#pragma once

#include <memory>

#include "runtime_shim/core/event.h"
#include "runtime_shim/core/kernel.h"

namespace cl2cm::runtime {

struct NdRange {
  cl_uint dimensions;
  const size_t* offset;  // any of the three may be null
  const size_t* global;
  const size_t* local;
};

// Checks the range, copies the arguments and compiles the kernel if need be. Null for an empty range.
std::unique_ptr<Command> prepareLaunch(Kernel& kernel, const NdRange& range);

// The local size for a host that names none. It divides `global`, and is wide in x, along which gangs lie.
std::array<uint32_t, 3> chooseLocalSize(const std::array<uint64_t, 3>& global, size_t maxGroupSize);

}  // namespace cl2cm::runtime

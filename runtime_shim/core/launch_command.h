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

// Checks the range, copies the arguments and has the kernel compiled if need be. Null for an empty range.
std::unique_ptr<Command> prepareLaunch(Kernel& kernel, const NdRange& range, const Queue& queue);

// The local size of a launch that names none.
std::array<uint32_t, 3> suggestLocalSize(const Kernel& kernel, const NdRange& range, const Queue& queue);

}  // namespace cl2cm::runtime

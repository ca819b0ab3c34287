// Work-items that pass data through volatile local memory count on running in step, which only those of a thread do.
#pragma once

#include "translator/passes/kernel.h"

namespace cl2cm::cm {

enum class LockStep : uint8_t {
  Unneeded,
  WithinThreads,  // each thread keeps to its own part of every such array
  AcrossThreads,  // or that could not be shown
};

LockStep lockStepOf(const passes::SimdKernel& kernel);

}  // namespace cl2cm::cm

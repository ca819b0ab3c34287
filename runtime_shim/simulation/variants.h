// What the back end sim does beside running our code.
#pragma once

#include <memory>

#include "common/contract/simulator_abi.h"
#include "runtime_shim/gpu_backend/backend.h"

namespace cl2cm::runtime::gpu {

// Gives our own variant, or one that also logs both compilers' costs, or Intel's code in its place.
std::unique_ptr<Variant> loadSimulated(Simulator& simulator, const VariantLoad& load);

}  // namespace cl2cm::runtime::gpu

// What the back end sim does beside running our code.
#pragma once

#include <memory>

#include "runtime_shim/cm_backend/flavor.h"

namespace cl2cm::runtime::cm {

// Gives our own variant, or one that also logs both compilers' costs, or Intel's code in its place.
std::unique_ptr<Variant> loadSimulated(const VariantLoad& load);

}  // namespace cl2cm::runtime::cm

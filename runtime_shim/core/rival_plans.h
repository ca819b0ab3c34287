#pragma once

#include <memory>

#include "runtime_shim/core/backend.h"

namespace cl2cm::runtime {

// A variant that runs as the fastest of its plans. It compiles the rivals of `first` in the background, lets a
// PlanContest time them, and notes the winner in the cache.
std::unique_ptr<Variant> withRivalPlans(std::unique_ptr<Variant> first, Backend& backend, Services& services,
                                        std::shared_ptr<const BuiltProgram> program, const KernelSignature& kernel,
                                        const Specialization& specialization);

}  // namespace cl2cm::runtime

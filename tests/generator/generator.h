#pragma once

#include <cstdint>

#include "tests/generator/program.h"

namespace cl2cm::generator {

// From this seed on, kernels are in OpenCL C 2.0, with generic pointers, halves, collectives and partial work-groups.
inline constexpr uint64_t kFirstSeedOfVersion2 = 1'000'000;
inline constexpr uint64_t kFirstSeedWithDoubles = 2'000'000;

// A kernel that the evaluator has accepted and guarded. A seed always gives the same one.
Program generate(uint64_t seed);

}  // namespace cl2cm::generator

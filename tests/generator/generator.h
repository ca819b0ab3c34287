#pragma once

#include <cstdint>

#include "tests/generator/program.h"

namespace cl2cm::generator {

// A kernel that the evaluator has accepted and guarded. A seed always gives the same one.
Program generate(uint64_t seed);

}  // namespace cl2cm::generator

#pragma once

#include <optional>
#include <vector>

#include "tests/generator/program.h"

namespace cl2cm::generator {

// Runs the launch, sharing no code with the product, and returns the final contents of each region.
// An overflow, a division by zero or an index out of range is mended by guarding that one expression.
// Returns nothing for a race, a divergent barrier, a read of unset local memory or an overlong run.
std::optional<std::vector<Bytes>> evaluate(Program& program);

}  // namespace cl2cm::generator

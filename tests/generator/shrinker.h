#pragma once

#include <functional>

#include "tests/generator/program.h"

namespace cl2cm::generator {

// Removes statements and simplifies expressions while `stillFails` holds. Tries at most `attempts` valid programs.
Program shrink(Program program, const std::function<bool(const Program&)>& stillFails, unsigned attempts);

}  // namespace cl2cm::generator

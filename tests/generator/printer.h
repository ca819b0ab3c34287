#pragma once

#include <string>

#include "tests/generator/program.h"

namespace cl2cm::generator {

inline constexpr const char* kKernelName = "generated";

// The OpenCL C source, with the launch in its opening comment.
std::string print(const Program& program);

}  // namespace cl2cm::generator

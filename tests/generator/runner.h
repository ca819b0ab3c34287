#pragma once

#include <string>

#include "tests/generator/program.h"
#include "tests/support/device.h"

namespace cl2cm::generator {

// Not a fault of ours: the compiler that CL2CM_TEST_SPIRV names could not make a module of the kernel.
inline constexpr const char* kUntranslatable = "untranslatable";

// Runs the kernel on buffers that lie against unmapped pages, and compares them with the evaluator's.
// Returns what went wrong, or nothing. The first word tells the kind of fault.
std::string runAndCompare(const test::Device& device, Program program);

}  // namespace cl2cm::generator

#pragma once

#include <string_view>

#include "translator/passes/target.h"

namespace cl2cm::cm {

// A hardware thread of Gen9 to Gen12LP.
inline constexpr unsigned kRegisterBytes = 32;
inline constexpr unsigned kRegisterCount = 128;

passes::Target target();

// The CM built-in that stands for one of the target's intrinsics.
std::string_view builtinFor(std::string_view intrinsic);

}  // namespace cl2cm::cm

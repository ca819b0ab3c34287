// The built-in functions, written in OpenCL C and turned into IR when cl2cm is built.
#pragma once

#include <string_view>

#include "translator/ir/ir.h"

namespace cl2cm::builtins {

// A module that holds the named function or constant variable alone, or nothing if the library has no such symbol.
// What it refers to is loaded by further calls.
ir::Module load(std::string_view symbol);

}  // namespace cl2cm::builtins

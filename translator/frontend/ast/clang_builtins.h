// Clang's own functions, as kernels that were written for other drivers use them.
#pragma once

#include <clang/Basic/IdentifierTable.h>

#include <string_view>

namespace cl2cm::frontend {

inline constexpr std::string_view kClangPrefix = "__builtin_";

// Leaves only those that FunctionLowering::callClangBuiltin takes, so that __has_builtin tells the truth.
void forgetUnsupportedBuiltins(clang::IdentifierTable& identifiers);

}  // namespace cl2cm::frontend

#pragma once

#include <map>

#include "translator/frontend/ast/types.h"

namespace cl2cm::frontend {

// What the source calls the scalars of a short vector or a structure, by their offset: "x", or "velocity_y".
std::map<int64_t, std::string> partNames(const Types& types, clang::QualType type);

// Records those names on a variable, for when it is taken apart.
void nameParts(const Types& types, clang::QualType type, ir::Value& variable);

}  // namespace cl2cm::frontend

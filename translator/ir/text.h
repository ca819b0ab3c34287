// The IR as text. Parsing a printed module gives an equal module.
#pragma once

#include <string>
#include <string_view>

#include "translator/ir/ir.h"

namespace cl2cm::ir {

std::string print(Type type);
std::string print(const Function& function, bool withLocations = false);
std::string print(const Module& module, bool withLocations = true);

// Throws std::runtime_error, naming the line, for text that is not a valid module.
Module parse(std::string_view text);

}  // namespace cl2cm::ir

#pragma once

#include <span>
#include <string_view>

namespace cl2cm::builtins {

struct Symbol {
  std::string_view name;
  std::string_view text;  // a module in the IR's text form
};

// Sorted by name. The build generates the definition.
std::span<const Symbol> symbolTable();

}  // namespace cl2cm::builtins

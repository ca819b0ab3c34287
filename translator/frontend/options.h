// Build options, as hosts really write them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cl2cm::frontend {

struct Options {
  std::vector<std::string> clangArguments;
  std::string standard = "CL1.2";
  bool relaxedMath = false;
  std::string warnings;  // lines for the build log
  std::string error;     // empty if the options are valid
};

// Splits at white space, except inside quotes and inside the parentheses of a macro definition.
std::vector<std::string> splitOptions(std::string_view text);

Options parseOptions(const std::vector<std::string>& words);

}  // namespace cl2cm::frontend

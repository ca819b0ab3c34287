#pragma once

#include <cstdint>
#include <map>
#include <string_view>

namespace cl2cm::test {

using SizeVariables = std::map<char, int64_t>;

// Evaluates integers and one-letter variables joined by + - * / and parentheses. Throws for anything else.
int64_t evaluateSize(std::string_view expression, const SizeVariables& variables);

}  // namespace cl2cm::test

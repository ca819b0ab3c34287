// What each fuzzer defines. A crash, a sanitizer's report or an unexpected exception is a fault.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cl2cm::fuzz {

// Valid inputs to start from.
std::vector<std::string> seeds();
void parse(std::string_view input);

inline void expect(bool holds, const char* property) {
  if (!holds) throw std::logic_error(std::string("expected that ") + property);
}

}  // namespace cl2cm::fuzz

#pragma once

#include <string>

namespace cl2cm::cm {

// Applies clang-format. Text too long for anyone to read stays as it is, since formatting takes time.
std::string format(const std::string& code);

}  // namespace cl2cm::cm

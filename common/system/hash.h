#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace cl2cm::support {

uint64_t hash64(std::string_view bytes);
// 32 hexadecimal digits. The boundaries between parts count.
std::string hashHex(std::initializer_list<std::string_view> parts);

}  // namespace cl2cm::support

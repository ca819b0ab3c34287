// Source text as people save it. No encoding is guessed: but for UTF-16, a compiler gets the bytes of the file.
#pragma once

#include <string>
#include <string_view>

namespace cl2cm {

// The text with Unix line ends, and without NULs and byte-order marks. Bytes that cannot be read as text give an #error
// line that names the cause.
std::string normalizeSource(std::string_view bytes);

}  // namespace cl2cm

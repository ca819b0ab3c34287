// Where the parts of cl2cm lie, found from the binary that holds this code. A build tree has the same layout.
#pragma once

#include <string>
#include <string_view>

namespace cl2cm::support {

// For example installedPath("lib/cl2cm/libcl2cm.so"). The result is absolute, and the file need not exist.
std::string installedPath(std::string_view relative);
inline std::string compilerPath() { return installedPath("lib/cl2cm/cl2cm-compiler"); }
inline std::string icdPath() { return installedPath("lib/cl2cm/libcl2cm.so"); }

const char* version();

}  // namespace cl2cm::support

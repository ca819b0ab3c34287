// Names that the front end makes up contain a dot, so they never clash with those of the source.
#pragma once

#include <string>

namespace cl2cm::frontend {

// The ordinary function behind a kernel. The kernel's own name belongs to its entry function.
inline std::string kernelBodySymbol(const std::string& kernel) { return kernel + ".body"; }

}  // namespace cl2cm::frontend

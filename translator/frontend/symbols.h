// Names that the front end makes up contain a dot, so they never clash with those of the source.
#pragma once

#include <string>

namespace cl2cm::frontend {

// The local memory of the work-group collectives, which the built-in library defines.
inline constexpr const char* kGroupScratchSymbol = "group.scratch";

// The ordinary function behind a kernel. The kernel's own name belongs to its entry function.
inline std::string kernelBodySymbol(const std::string& kernel) { return kernel + ".body"; }

}  // namespace cl2cm::frontend

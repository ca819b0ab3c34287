#pragma once

#include <string>

#include "common/contract/compiler_protocol.h"

namespace cl2cm::diff {

// Lets any compiler find a unit's headers, and returns the unit to compile from its working directory. The real files
// serve while they are unchanged, since another compiler may take other #include branches. Otherwise the saved ones
// are written below `root`.
SourceUnit layOutHeaders(SourceUnit unit, const std::string& root);

}  // namespace cl2cm::diff

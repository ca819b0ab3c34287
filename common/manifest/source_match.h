#pragma once

#include "common/manifest/manifest.h"

namespace cl2cm::library {

// Whether building `request` would give `program`, as far as can be told without a compiler. Line ends and options
// that do not change code may differ. Included files need not exist here, but those that do must be the same.
bool isSameProgram(const StoredProgram& program, const BuildRequest& request);

}  // namespace cl2cm::library

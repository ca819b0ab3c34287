#pragma once

#include "translator/cm/lowered.h"

namespace cl2cm::cm {

// Adds what CM's messages and registers make of the main path's accesses, where a user could improve on it.
void addRemarks(const LoweredKernel& kernel, std::vector<passes::Remark>& remarks);

}  // namespace cl2cm::cm

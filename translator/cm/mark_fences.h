#pragma once

#include "translator/cm/lowered.h"

namespace cl2cm::cm {

// Gives the space Global to each barrier and fence that an access to a written buffer can precede. The others need
// only order SLM, which costs much less.
void markFences(const LoweredKernel& kernel);

}  // namespace cl2cm::cm

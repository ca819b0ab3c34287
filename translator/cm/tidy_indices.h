#pragma once

#include "translator/cm/lowered.h"

namespace cl2cm::cm {

// Writes index arithmetic as a person would: from the thread's origin, with constants gathered and signed shifts.
void tidyIndices(const LoweredKernel& kernel, ir::Function& function);

// Removes the parameters of the edge function that it does not read.
void dropIdleCorners(LoweredKernel& kernel);

}  // namespace cl2cm::cm

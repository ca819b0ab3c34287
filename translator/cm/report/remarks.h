#pragma once

#include "translator/cm/lowered.h"
#include "translator/cm/translate.h"

namespace cl2cm::cm {

// Fills in the accesses and the remarks. Those of the passes stay only where the CM bears them out.
void describeAccesses(const LoweredKernel& kernel, KernelSummary& summary);

}  // namespace cl2cm::cm

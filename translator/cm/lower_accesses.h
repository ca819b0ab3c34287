#pragma once

#include "translator/cm/lowered.h"

namespace cl2cm::cm {

// Brings every access into a shape that its Place supports, as lowered.h describes.
void lowerAccesses(const LoweredKernel& kernel, ir::Function& function);

}  // namespace cl2cm::cm

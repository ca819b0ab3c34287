#pragma once

#include "translator/cm/lowered.h"

namespace cl2cm::cm {

// The hardware's regions have strides that are powers of two. A block of 3, 5, 6 or 7 interleaved channels that is only
// taken apart, or only put together, gets BlockForm::Planes, whose messages do most of that work.
void separatePlanes(const LoweredKernel& kernel, ir::Function& function);

}  // namespace cl2cm::cm

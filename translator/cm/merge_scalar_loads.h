#pragma once

#include "translator/cm/lowered.h"

namespace cl2cm::cm {

// Reads neighbouring scalars of a surface, such as a filter's taps or the fields of a record, with one block message.
void mergeScalarLoads(const LoweredKernel& kernel, ir::Function& function);

}  // namespace cl2cm::cm

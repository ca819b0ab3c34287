#pragma once

#include "translator/cm/lowered.h"

namespace cl2cm::cm {

// Makes the fields of each loadfields and storefields the rows of one matrix, which untyped messages move. Where those
// cannot reach, each field gets a gather or scatter of its own.
void lowerFields(const LoweredKernel& kernel, ir::Function& function);

}  // namespace cl2cm::cm

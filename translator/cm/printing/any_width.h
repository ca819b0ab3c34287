#pragma once

#include "translator/cm/lowered.h"

namespace cl2cm::cm {

// What a function of the source or of the built-in library is called in CM.
std::string printedName(const ir::Function& function);

// A function that works lane by lane, and that the file needs at several widths, gets kAnyWidth lanes. Its copies then
// print as one template.
void generalizeWidths(std::vector<LoweredKernel>& kernels);

}  // namespace cl2cm::cm

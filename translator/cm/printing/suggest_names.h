#pragma once

#include "translator/cm/printing/variables.h"

namespace cl2cm::cm {

// Names for a value's variable, the best first: that of the source, or else what says where it comes from or goes.
std::vector<std::string> suggestNames(const LoweredKernel& kernel, const Variables& variables, const ir::Value* value);

}  // namespace cl2cm::cm

#pragma once

#include "translator/cm/variables.h"

namespace cl2cm::cm {

// What to call the variable that holds a value: the source's name, or else a word for where it comes from or goes.
std::string suggestName(const LoweredKernel& kernel, const Variables& variables, const ir::Value* value);

}  // namespace cl2cm::cm

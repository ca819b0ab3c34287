#pragma once

#include "common/contract/compiler_protocol.h"

namespace cl2cm {

// Writes the initial values of a program's variables into zeroed memory.
void setUpVariables(const ProgramVariables& variables, void* memory);
// C that does the same, for a host without the runtime. Its names start with the prefix.
std::string printVariablesSetup(const std::string& prefix, const ProgramVariables& variables);

}  // namespace cl2cm

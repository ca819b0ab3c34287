// From a SPIR-V module to work-item IR.
#pragma once

#include "translator/frontend/frontend.h"

namespace cl2cm::frontend {

// The request's source is the module. Its imports stay unresolved, as with compile().
Result compileSpirv(const CompileRequest& request);

// The text that locations refer to. That of a module is its disassembly, with one instruction on each line.
std::string textOfSource(std::string_view source);

}  // namespace cl2cm::frontend

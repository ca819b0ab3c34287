#include "translator/builtins/symbol_table.h"

namespace cl2cm::builtins {

std::span<const Symbol> symbolTable() { return {}; }

}  // namespace cl2cm::builtins

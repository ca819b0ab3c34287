#include "translator/builtins/library.h"

#include <algorithm>

#include "translator/builtins/symbol_table.h"
#include "translator/ir/text.h"

namespace cl2cm::builtins {

ir::Module load(std::string_view symbol) {
  const auto table = symbolTable();
  const auto found = std::ranges::lower_bound(table, symbol, {}, &Symbol::name);
  if (found == table.end() || found->name != symbol) return {};
  return ir::parse(found->text);
}

}  // namespace cl2cm::builtins

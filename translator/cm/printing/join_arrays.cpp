#include "translator/cm/printing/join_arrays.h"

#include <llvm/ADT/StringRef.h>

#include <map>

namespace cl2cm::cm {
namespace {

using Kind = Expression::Kind;

constexpr size_t kFewestElements = 4;
// All rows hold their registers for as long as any does.
constexpr unsigned kMaxArrayBytes = 2048;

struct Array {
  std::map<unsigned, Statement*> declarations;  // by index
};

// The variable that a statement declares without constructing it, or null.
const Expression* declaredBy(const Statement& statement) {
  if (statement.kind != Statement::Kind::Plain || statement.prefix.empty()) return nullptr;
  const Expression& head = statement.head[0];
  return head.kind == Kind::Word ? &head : head.kind == Kind::Assignment ? head.operands.data() : nullptr;
}

using Rows = std::map<std::string, Expression>;

void rename(Expressions& expressions, const Rows& rows) {
  for (Expression& expression : expressions) {
    rename(expression.operands, rows);
    const auto row = expression.kind == Kind::Word ? rows.find(expression.spelling) : rows.end();
    if (row != rows.end()) expression = row->second;
  }
}

void rename(Statement& statement, const Rows& rows) {
  rename(statement.head, rows);
  for (Statements* block : {&statement.body, &statement.otherwise}) {
    for (Statement& nested : *block) rename(nested, rows);
  }
}

}  // namespace

void joinArrays(Statements& statements, Names& names) {
  std::map<std::pair<std::string, std::string>, Array> arrays;  // by stem and type
  for (Statement& statement : statements) {
    for (Statements* block : {&statement.body, &statement.otherwise}) joinArrays(*block, names);
    const Expression* variable = declaredBy(statement);
    if (variable == nullptr || !statement.prefix.starts_with("vector<")) continue;
    const auto [stem, digits] = llvm::StringRef(variable->spelling).rsplit('_');
    if (unsigned index = 0; !digits.getAsInteger(10, index) && index < kMaxArrayBytes)
      arrays[{stem.str(), statement.prefix}].declarations.emplace(index, &statement);
  }
  struct Member {
    Expression row;
    std::string matrixType;  // of the first of its array
  };
  std::map<const Statement*, Member> members;
  for (auto& [key, array] : arrays) {
    const auto& [stem, type] = key;
    const unsigned rows = array.declarations.rbegin()->first + 1;
    const CType element = declaredBy(*array.declarations.begin()->second)->type;
    const std::string count = llvm::StringRef(type).rsplit(' ').second.drop_back().str();
    unsigned cols = 0;
    if (array.declarations.size() < std::max<size_t>(kFewestElements, rows) ||
        llvm::StringRef(count).getAsInteger(10, cols) || rows * cols * bitsOf(element) / 8 > kMaxArrayBytes)
      continue;
    const Expression matrix = word(names.unused(stem), element, false);
    const Statement* first = array.declarations.begin()->second;
    for (const auto& [index, statement] : array.declarations) {
      members[statement].row = member(matrix, "row", {number(index)});
      first = std::min<const Statement*>(first, statement);
    }
    members[first].matrixType = instance("matrix", spell(element), rows, cols);
  }
  if (members.empty()) return;

  Statements joined;
  Rows rows;
  for (Statement& statement : statements) {
    if (const auto found = members.find(&statement); found != members.end()) {
      const auto& [row, matrixType] = found->second;
      if (!matrixType.empty())
        joined.push_back({.prefix = matrixType, .head = {row.operands[0]}, .location = statement.location});
      rows[declaredBy(statement)->spelling] = row;
      statement.prefix.clear();
      if (statement.head[0].kind == Kind::Word && statement.comments.empty()) continue;
      if (statement.head[0].kind == Kind::Word) statement.head[0] = assignmentOf(statement.head[0], number(0));
    }
    rename(joined.emplace_back(std::move(statement)), rows);
  }
  statements = std::move(joined);
}

}  // namespace cl2cm::cm

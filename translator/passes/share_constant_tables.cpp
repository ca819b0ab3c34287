#include <map>
#include <set>

#include "translator/passes/passes.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

constexpr int64_t kMaxTableBytes = 1 << 20;

struct Table {
  std::vector<std::optional<uint8_t>> bytes;
  std::vector<Instruction*> accesses;
  std::optional<Scalar> element;
};

// Where the stores stand does not matter: a load that comes before them may give any value, so also theirs.
bool absorb(Table& table, const Instruction& store) {
  const Value* value = store.operands[kValueOperand];
  const Value* offset = store.operands[kOffsetOperand];
  if (!value->isConstant() || !offset->isConstant()) return false;
  const int64_t size = bytesOf(value->type.scalar);
  const int64_t begin = offset->asSigned();
  if (begin < 0 || begin > store.operands[kBaseOperand]->def->as<VariableAttrs>().bytes - size) return false;
  if (std::ssize(table.bytes) < begin + size) table.bytes.resize(begin + size);
  for (int64_t i = 0; i < size; ++i) {
    const auto byte = static_cast<uint8_t>(value->bits[0] >> 8 * i);
    if (table.bytes[begin + i].value_or(byte) != byte) return false;
    table.bytes[begin + i] = byte;
  }
  table.element = value->type.scalar;
  return true;
}

// Every inlined copy of a function shares one.
std::string symbolFor(Module& module, const Instruction& variable, const Table& table) {
  std::vector<uint8_t> bytes(variable.as<VariableAttrs>().bytes);
  for (size_t i = 0; i < table.bytes.size(); ++i) bytes[i] = table.bytes[i].value_or(0);
  const std::string& name = variable.result()->name;
  for (const GlobalVariable& global : module.globals) {
    if (global.sourceName == name && global.bytes == bytes) return global.name;
  }
  module.globals.push_back({.name = "table.shared." + std::to_string(module.globals.size()),
                            .sourceName = name,
                            .size = bytes.size(),
                            .alignment = variable.as<VariableAttrs>().alignment,
                            .element = *table.element,
                            .bytes = std::move(bytes),
                            .internal = true});
  return module.globals.back().name;
}

}  // namespace

void shareConstantTables(const PassContext& context, Function& function) {
  std::vector<Instruction*> variables;
  std::map<const Value*, Table> tables;
  walk(*function.body, [&](Instruction& user) {
    if (user.op == Op::Variable && user.as<VariableAttrs>().bytes <= kMaxTableBytes) {
      variables.push_back(&user);
      tables[user.result()];
    }
    for (size_t i = 0; i < user.operands.size(); ++i) {
      const auto found = user.operands[i]->isOp(Op::Variable) ? tables.find(user.operands[i]) : tables.end();
      if (found == tables.end()) continue;
      if (i == kBaseOperand && (user.op == Op::Load || (user.op == Op::Store && absorb(found->second, user)))) {
        found->second.accesses.push_back(&user);
      } else {
        tables.erase(found);
      }
    }
  });
  std::set<Block*> blocksWithStores;
  for (Instruction* variable : variables) {
    const auto found = tables.find(variable->result());
    if (found == tables.end() || !found->second.element) continue;
    variable->attrs = GlobalAttrs{symbolFor(context.module, *variable, found->second)};
    variable->result()->type = Scalar::ConstantPointer;
    variable->op = Op::Global;
    for (Instruction* access : found->second.accesses) {
      if (access->op == Op::Store) blocksWithStores.insert(access->parent);
    }
  }
  for (Block* block : blocksWithStores) {
    std::erase_if(block->instructions,
                  [](const auto& in) { return in->op == Op::Store && in->space() == Space::Constant; });
  }
}

}  // namespace cl2cm::passes

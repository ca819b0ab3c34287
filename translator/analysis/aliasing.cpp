#include "translator/analysis/aliasing.h"

#include <unordered_set>

namespace cl2cm::analysis {

using namespace ir;

namespace {

Space memoryOf(const Instruction& access) {
  // A constant argument is an ordinary buffer, which the host may also bind for writing.
  return access.attrs.space == Space::Constant ? Space::Global : access.attrs.space;
}

bool overlap(const Instruction& a, const Instruction& b, const Specialization& specialization) {
  if (a.op != b.op) return false;
  if (a.op == Op::Variable) return &a == &b;
  if (a.op == Op::Global) return a.attrs.symbol == b.attrs.symbol;
  const auto classOf = [&](const Instruction& buffer) {
    const auto index = static_cast<size_t>(buffer.attrs.index);
    return index < specialization.args.size() ? specialization.args[index].aliasClass : index;
  };
  return classOf(a) == classOf(b);
}

}  // namespace

bool isObject(const Value* base) {
  return base->isOp(Op::Buffer) || base->isOp(Op::Global) || base->isOp(Op::Variable);
}

Values incomingValues(const Value* merge) {
  Values values;
  if (merge->block != nullptr && merge->block->owner != nullptr) {
    values = {merge->block->owner->operands[merge->position], merge->block->yield().operands[merge->position]};
  } else if (merge->isOp(Op::If)) {
    for (const auto& arm : merge->def->blocks) values.push_back(arm->yield().operands[merge->position]);
  } else if (merge->isOp(Op::Loop)) {
    for (const auto& exit : merge->def->blocks[0]->instructions) {
      if (exit->op == Op::BreakIf) values.push_back(exit->operands[merge->position + 1]);
    }
  }
  return values;
}

bool findObjects(const Value* address, std::vector<const Instruction*>& objects) {
  if (isObject(address)) {
    objects.push_back(address->def);
    return true;
  }
  bool complete = true;
  std::unordered_set<const Value*> seen;
  for (std::vector<const Value*> pending{address}; !pending.empty();) {
    const Value* value = pending.back();
    pending.pop_back();
    if (value->is(0) || !seen.insert(value).second) continue;
    if (isObject(value)) {
      objects.push_back(value->def);
    } else if (value->isOp(Op::PtrAdd) || value->isOp(Op::Broadcast)) {
      pending.push_back(value->operand(0));
    } else if (value->isOp(Op::Select)) {
      pending.insert(pending.end(), {value->operand(1), value->operand(2)});
    } else {
      const Values incoming = incomingValues(value);
      complete = complete && !incoming.empty();
      pending.insert(pending.end(), incoming.begin(), incoming.end());
    }
  }
  return complete;
}

bool mayShareObject(const Instruction& a, const Instruction& b, const Specialization& specialization) {
  if (!a.isAccess() || !b.isAccess()) return true;
  if (memoryOf(a) != memoryOf(b)) return false;
  std::vector<const Instruction*> objectsOfA;
  std::vector<const Instruction*> objectsOfB;
  if (!findObjects(a.operands[kBaseOperand], objectsOfA) || !findObjects(b.operands[kBaseOperand], objectsOfB))
    return true;
  for (const Instruction* first : objectsOfA) {
    for (const Instruction* second : objectsOfB) {
      if (overlap(*first, *second, specialization)) return true;
    }
  }
  return false;
}

}  // namespace cl2cm::analysis

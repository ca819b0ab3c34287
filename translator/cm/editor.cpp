#include "translator/cm/editor.h"

#include <algorithm>
#include <utility>

#include "translator/ir/constant_folding.h"

namespace cl2cm::cm {

using ir::Op;
using ir::Value;

void Editor::run(const std::function<bool(ir::Instruction&)>& edit) {
  runBlock(edit);
  available_.clear();
  scopes_.assign(1, {});
}

void Editor::runBlock(const std::function<bool(ir::Instruction&)>& edit) {
  for (auto& owned : std::exchange(block().instructions, {})) {
    ir::Instruction& instruction = *owned;
    for (Value*& operand : instruction.operands) operand = current(operand);
    location = instruction.location;
    if (edit(instruction) || mergeWithEarlier(instruction)) {
      dropped_.push_back(std::move(owned));
      continue;
    }
    block().instructions.push_back(std::move(owned));
    for (const auto& nested : instruction.blocks) {
      enter(*nested);
      runBlock(edit);
      leave();
    }
  }
}

Editor::Key Editor::keyOf(Op op, ir::Type type, const ir::Values& operands, const ir::Attributes& attrs) {
  return {op, type.scalar, type.rows, type.cols, operands, attrs.index, attrs.offset, attrs.symbol, attrs.pattern};
}

bool Editor::mergeWithEarlier(const ir::Instruction& instruction) {
  if (!instruction.isPure() || instruction.results.size() != 1) return false;
  Value* result = instruction.result();
  const auto [entry, isNew] =
      available_.try_emplace(keyOf(instruction.op, result->type, instruction.operands, instruction.attrs), result);
  if (isNew) {
    scopes_.back().push_back(entry);
    return false;
  }
  entry->second->def->attrs.flags &= instruction.attrs.flags;
  return replace(result, entry->second);
}

bool Editor::replace(const Value* old, Value* replacement) {
  if (replacement->name.empty() && !replacement->isConstant()) replacement->name = old->name;
  replacements_[old] = replacement;
  return true;
}

Value* Editor::current(Value* value) const {
  const auto entry = replacements_.find(value);
  return entry == replacements_.end() ? value : entry->second;
}

void Editor::enter(ir::Block& block) {
  Builder::enter(block);
  scopes_.emplace_back();
}

void Editor::leave() {
  for (const auto& entry : scopes_.back()) available_.erase(entry);
  scopes_.pop_back();
  Builder::leave();
}

Value* Editor::fold(Op op, ir::Type type, const ir::Values& operands) {
  if (op == Op::Broadcast && operands[0]->isConstant()) {
    const ir::Type from = operands[0]->type;
    std::vector<uint64_t> elements(type.count());
    for (unsigned i = 0; i < type.count(); ++i) {
      elements[i] = operands[0]->element(i / type.cols % from.rows * from.cols + i % type.cols % from.cols);
    }
    return function().constant(type, std::move(elements));
  }
  if (operands.size() != 2 || !ir::hasTrait(op, ir::kElementwise)) return nullptr;
  Value* a = operands[0];
  Value* b = operands[1];
  if (a->isConstant() && b->isConstant() && (op == Op::Add || op == Op::Mul || op == Op::And)) {
    std::vector<uint64_t> elements(type.count());
    for (unsigned i = 0; i < type.count(); ++i) {
      elements[i] = ir::foldElement(op, type.scalar, type.scalar, std::array{a->element(i), b->element(i)});
    }
    return function().constant(type, std::move(elements));
  }
  switch (op) {
    case Op::Add:
    case Op::Or: return a->is(0) ? b : b->is(0) ? a : nullptr;
    case Op::Mul: return a->is(1) || b->is(0) ? b : b->is(1) || a->is(0) ? a : nullptr;
    case Op::And: return a->is(-1) ? b : b->is(-1) ? a : nullptr;
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return b->is(0) ? a : nullptr;
    default: return nullptr;
  }
}

Value* Editor::emit(Op op, ir::Type type, ir::Values operands, ir::Attributes attrs) {
  if (Value* folded = fold(op, type, operands)) return folded;
  if (ir::hasTrait(op, ir::kReads | ir::kWrites | ir::kUnique)) {
    return Builder::emit(op, type, std::move(operands), std::move(attrs));
  }
  const auto [entry, isNew] = available_.try_emplace(keyOf(op, type, operands, attrs));
  if (isNew) {
    entry->second = Builder::emit(op, type, std::move(operands), std::move(attrs));
    scopes_.back().push_back(entry);
  }
  return entry->second;
}

analysis::Ranges rangesOf(const ir::Function& function) {
  analysis::Ranges ranges;
  const auto find = [&](const ir::Values& values) {
    for (const Value* value : values) {
      if (ir::isInteger(value->type.scalar)) ranges.of(value);
    }
  };
  ir::walk(*function.body, [&](const ir::Instruction& instruction) {
    find(instruction.operands);
    find(instruction.resultValues());
  });
  return ranges;
}

Value* Editor::combine(Op op, Value* a, Value* b) {
  const ir::Type shape(a->type.scalar, std::max(a->type.rows, b->type.rows), std::max(a->type.cols, b->type.cols));
  Value* left = broadcast(a, shape);
  return binary(op, left, broadcast(b, shape), ir::kNoSignedWrap);
}

Value* Editor::access(Op op, ir::Type data, ir::Values operands, ir::Attributes attrs) {
  if (ir::hasTrait(op, ir::kReads)) return emit(op, data, std::move(operands), std::move(attrs));
  append(op, std::move(operands), {}, std::move(attrs));
  return nullptr;
}

}  // namespace cl2cm::cm

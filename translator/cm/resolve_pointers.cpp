#include "translator/cm/resolve_pointers.h"

#include <algorithm>
#include <unordered_set>

#include "translator/cm/editor.h"

namespace cl2cm::cm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Value;

// Objects lie 4 GB apart. The host numbers the buffers from 1; variables follow from here.
constexpr int64_t kFirstVariableNumber = 0x10000;
constexpr int64_t kLargestObject = int64_t{1} << 31;

bool isObject(const Value* value) {
  return value->isOp(Op::Buffer) || value->isOp(Op::Global) || value->isOp(Op::Variable);
}

bool encloses(const ir::Block* outer, const ir::Block* inner) {
  while (inner != nullptr && inner != outer) inner = inner->owner != nullptr ? inner->owner->parent : nullptr;
  return inner != nullptr;
}

class Resolver {
 public:
  Resolver(const ir::Module& module, ir::Function& function) : module_(module), editor_(function) {}

  void run() {
    const ir::Block& body = *editor_.function().body;
    std::unordered_set<const Value*> seen;
    ir::walk(body, [&](const Instruction& instruction) {
      for (size_t i = instruction.isAccess() ? 1 : 0; i < instruction.operands.size(); ++i) {
        Value* operand = instruction.operands[i];
        if (isObject(operand) && seen.insert(operand).second) escaped_.push_back(operand);
      }
    });
    ir::walk(body, [&](const Instruction& instruction) {
      if (instruction.isAccess() && !isObject(instruction.operands[ir::kBaseOperand])) {
        candidates_[&instruction] = findCandidates(instruction);
      }
    });
    if (escaped_.empty() && candidates_.empty()) return;
    editor_.run([&](Instruction& instruction) { return edit(instruction); });
  }

 private:
  // Follows a pointer to its objects. Fails where it was loaded or made from an integer.
  bool trace(Value* pointer, std::unordered_set<const Value*>& seen, ir::Values& objects) const {
    if (pointer->isConstant() || !seen.insert(pointer).second) return true;
    if (isObject(pointer)) {
      objects.push_back(pointer);
      return true;
    }
    ir::Values sources;
    const unsigned position = pointer->position;
    if (pointer->isOp(Op::PtrAdd)) {
      sources = {pointer->operand(0)};
    } else if (pointer->isOp(Op::Select)) {
      sources = {pointer->operand(1), pointer->operand(2)};
    } else if (pointer->isOp(Op::If)) {
      for (const auto& arm : pointer->def->blocks) sources.push_back(arm->yield().operands[position]);
    } else if (pointer->isOp(Op::Loop)) {
      for (const auto& exit : pointer->def->blocks[0]->instructions) {
        if (exit->op == Op::BreakIf) sources.push_back(exit->operands[position + 1]);
      }
    } else if (pointer->block != nullptr && pointer->block->owner != nullptr) {
      sources = {pointer->block->owner->operands[position], pointer->block->yield().operands[position]};
    } else {
      return false;
    }
    return std::ranges::all_of(sources, [&](Value* source) { return trace(source, seen, objects); });
  }

  bool mayHold(const Value* object, ir::Space space) const {
    if (object->isOp(Op::Variable)) return space == ir::Space::Private;
    if (object->isOp(Op::Global)) {
      const bool isLocal = module_.findGlobal(object->def->attrs.symbol)->space == ir::Space::Local;
      return isLocal ? space == ir::Space::Local : space == ir::Space::Constant;
    }
    const KernelSignature* kernel = module_.findKernel(editor_.function().name);
    const auto arg = static_cast<size_t>(object->def->attrs.index);
    const bool isLocal =
        kernel != nullptr && arg < kernel->args.size() && kernel->args[arg].kind == ArgKind::LocalBuffer;
    return space != ir::Space::Private && isLocal == (space == ir::Space::Local);
  }

  ir::Values findCandidates(const Instruction& access) const {
    std::unordered_set<const Value*> seen;
    ir::Values objects;
    if (!trace(access.operands[ir::kBaseOperand], seen, objects)) objects = escaped_;
    std::erase_if(objects, [&](const Value* object) { return !mayHold(object, access.attrs.space); });
    return objects;
  }

  Value* addressOf(Value* object) {
    if (object->isOp(Op::Buffer)) return object;
    int64_t number = kFirstVariableNumber;
    if (object->isOp(Op::Global)) {
      number += module_.findGlobal(object->def->attrs.symbol) - module_.globals.data();
    } else {
      number += std::ssize(module_.globals) + (std::ranges::find(escaped_, object) - escaped_.begin());
    }
    return editor_.integer(Scalar::I64, number << 32);
  }

  ir::Values dispatch(const Instruction& access, Value* address, std::span<Value* const> objects) {
    Value* offset = editor_.binary(Op::Sub, address, addressOf(objects[0]));
    const auto accessFirst = [&]() -> ir::Values {
      ir::Values operands = access.operands;
      operands[ir::kBaseOperand] = objects[0];
      operands[ir::kOffsetOperand] = editor_.resize(offset, Scalar::I32, true);
      Value* result = editor_.access(access.op, access.dataType(), std::move(operands), access.attrs);
      return result != nullptr ? ir::Values{result} : ir::Values{};
    };
    if (objects.size() == 1) return accessFirst();
    Value* inside = editor_.binary(Op::ULt, offset, kLargestObject);
    return editor_.ifElse(inside, accessFirst, [&] { return dispatch(access, address, objects.subspan(1)); })
        .resultValues();
  }

  bool edit(Instruction& instruction) {
    if (instruction.op == Op::Variable) declared_.insert(instruction.result());
    for (size_t i = instruction.isAccess() ? 1 : 0; i < instruction.operands.size(); ++i) {
      if (isObject(instruction.operands[i])) instruction.operands[i] = addressOf(instruction.operands[i]);
    }
    const auto entry = candidates_.find(&instruction);
    if (entry == candidates_.end()) return false;

    ir::Values objects;
    for (Value* object : entry->second) {
      if (!object->isOp(Op::Variable)) {
        objects.push_back(editor_.emit(object->def->op, Scalar::I64, {}, object->def->attrs));
      } else if (declared_.contains(object) && encloses(object->def->parent, instruction.parent)) {
        objects.push_back(object);
      }
    }
    if (objects.empty()) {  // only a null pointer gets here
      return instruction.results.empty() ||
             editor_.replace(instruction.result(), editor_.integer(instruction.dataType(), 0));
    }
    Value* offset = editor_.resize(instruction.operands[ir::kOffsetOperand], Scalar::I64, true);
    const ir::Values results =
        dispatch(instruction, editor_.binary(Op::Add, instruction.operands[ir::kBaseOperand], offset), objects);
    return results.empty() || editor_.replace(instruction.result(), results[0]);
  }

  const ir::Module& module_;
  Editor editor_;
  ir::Values escaped_;  // objects whose address is used as a value
  std::unordered_set<const Value*> declared_;
  std::unordered_map<const Instruction*, ir::Values> candidates_;
};

}  // namespace

void resolvePointers(ir::Module& module, ir::Function& function) { Resolver(module, function).run(); }

}  // namespace cl2cm::cm

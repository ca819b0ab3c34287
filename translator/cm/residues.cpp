#include "translator/cm/residues.h"

#include <algorithm>

#include "translator/cm/lowered.h"

namespace cl2cm::cm {
namespace {

using ir::Op;

Residue residue(uint64_t number, unsigned modulus = kOwordBytes) {
  modulus = std::min(modulus, kOwordBytes);
  return {modulus, static_cast<unsigned>(number % modulus)};
}

Residue either(Residue a, Residue b) {
  unsigned modulus = std::min(a.modulus, b.modulus);
  while (a.remainder % modulus != b.remainder % modulus) modulus /= 2;
  return residue(a.remainder, modulus);
}

Residue product(Residue a, Residue b) {
  return residue(uint64_t{a.remainder} * b.remainder, std::min(a.modulus * b.alignment(), b.modulus * a.alignment()));
}

}  // namespace

Residue Residues::of(const ir::Value* value) {
  if (value->isConstant()) {
    Residue all = residue(value->bits[0]);
    for (const uint64_t element : value->bits) all = either(all, residue(element));
    return all;
  }
  if (const auto entry = known_.find(value); entry != known_.end()) return entry->second;
  return known_[value] = value->def != nullptr ? compute(*value->def) : Residue{};
}

Residue Residues::compute(const ir::Instruction& instruction) {
  const auto operand = [&](size_t i) { return of(instruction.operands[i]); };
  switch (instruction.op) {
    case Op::Buffer: return residue(0);
    case Op::Arg:
      return isLaunchInput(instruction) && instruction.attrs.symbol != kViewRowsInput ? residue(0) : Residue{};
    case Op::Add:
    case Op::Sub: {
      const Residue a = operand(0);
      const Residue b = operand(1);
      return residue(instruction.op == Op::Add ? a.remainder + b.remainder : a.remainder - b.remainder,
                     std::min(a.modulus, b.modulus));
    }
    case Op::Mul: return product(operand(0), operand(1));
    case Op::Shl: {
      const ir::Value* count = instruction.operands[1];
      if (!count->isSplat()) return residue(0, operand(0).alignment());
      return product(operand(0), residue(uint64_t{1} << std::min<uint64_t>(count->bits[0], 63)));
    }
    case Op::And: return residue(0, std::max(operand(0).alignment(), operand(1).alignment()));
    case Op::Or:
    case Op::Xor: return residue(0, std::min(operand(0).alignment(), operand(1).alignment()));
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax: return either(operand(0), operand(1));
    case Op::Select: return either(operand(1), operand(2));
    case Op::SExt: return instruction.operands[0]->type.scalar == ir::Scalar::Bool ? Residue{} : operand(0);
    case Op::ZExt:
    case Op::Trunc:
    case Op::Broadcast:
    case Op::Permute: return operand(0);
    case Op::Shuffle: {
      Residue all = operand(0);
      for (const ir::Value* source : instruction.operands) all = either(all, of(source));
      return all;
    }
    default: return {};
  }
}

void Residues::visit(const ir::Block& block) {
  for (const auto& instruction : block.instructions) {
    if (instruction->op == Op::Loop) {
      visitLoop(*instruction);
    } else if (instruction->op == Op::If) {
      for (const auto& arm : instruction->blocks) visit(*arm);
      for (const auto& result : instruction->results) {
        known_[result.get()] = either(of(instruction->blocks[0]->yield().operands[result->position]),
                                      of(instruction->blocks[1]->yield().operands[result->position]));
      }
    } else if (instruction->results.size() == 1) {
      known_[instruction->result()] = compute(*instruction);
    }
  }
}

// Parameters start as their initial values and weaken until the back edge agrees. They never strengthen again, which
// keeps nested loops from costing exponential time.
void Residues::visitLoop(const ir::Instruction& loop) {
  const ir::Block& body = *loop.blocks[0];
  const auto weaken = [&](const ir::Value* value, const ir::Value* source) {
    const Residue incoming = of(source);
    const auto [entry, isNew] = known_.try_emplace(value, incoming);
    const Residue before = entry->second;
    entry->second = either(before, incoming);
    return entry->second != before;
  };
  for (const auto& param : body.params) weaken(param.get(), loop.operands[param->position]);
  for (bool changed = true; changed;) {
    visit(body);
    changed = false;
    for (const auto& param : body.params) changed |= weaken(param.get(), body.yield().operands[param->position]);
  }
  for (const auto& exit : body.instructions) {
    if (exit->op != Op::BreakIf) continue;
    for (const auto& result : loop.results) weaken(result.get(), exit->operands[result->position + 1]);
  }
}

}  // namespace cl2cm::cm

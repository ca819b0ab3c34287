#include "translator/analysis/structure.h"

namespace cl2cm::analysis {

using namespace ir;

namespace {

bool spend(const Block& block, unsigned& budget) {
  for (const auto& instruction : block.instructions) {
    if (instruction->op == Op::If) {
      if (!spend(*instruction->blocks[0], budget) || !spend(*instruction->blocks[1], budget)) return false;
    } else if (instruction->op != Op::Yield) {
      if (!instruction->isPure() || costOf(*instruction) > budget) return false;
      budget -= costOf(*instruction);
    }
  }
  return true;
}

}  // namespace

unsigned costOf(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Arg:
    case Op::Buffer:
    case Op::ImageInfo:
    case Op::Query:
    case Op::Global:
    case Op::Variable:
    case Op::Bitcast:
    case Op::Yield: return 0;
    case Op::SDiv:
    case Op::UDiv:
    case Op::SRem:
    case Op::URem: return instruction.operands[1]->isConstant() ? 3 : 10;
    case Op::FDiv:
    case Op::Sqrt: return 5;
    case Op::Call: return 20;
    default: break;
  }
  unsigned cost = instruction.isAccess() ? 2 : 1;
  for (const auto& nested : instruction.blocks) cost += costOf(*nested);
  return cost;
}

unsigned costOf(const Block& block) {
  unsigned cost = 0;
  for (const auto& instruction : block.instructions) cost += costOf(*instruction);
  return cost;
}

bool isDefinedIn(const Value* value, const Block& block) {
  const Block* home = value->def != nullptr ? value->def->parent : value->block;
  while (home != nullptr && home != &block) home = home->owner != nullptr ? home->owner->parent : nullptr;
  return home != nullptr;
}

bool isCheapAndHarmless(const Block& block, unsigned budget) { return spend(block, budget); }

bool isSameInAllLanes(const Value* value) {
  return value->isSplat() || (value->isOp(Op::Broadcast) && value->operand(0)->type.isScalar());
}

bool isQuery(const Value* value, Query what) {
  return value->isOp(Op::Query) && value->def->attrs.index == static_cast<int64_t>(what);
}

std::unordered_map<const Value*, unsigned> countUses(const Function& function) {
  std::unordered_map<const Value*, unsigned> uses;
  walk(*function.body, [&](const Instruction& instruction) {
    for (const Value* operand : instruction.operands) ++uses[operand];
  });
  return uses;
}

}  // namespace cl2cm::analysis

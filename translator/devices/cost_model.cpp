#include "translator/devices/cost_model.h"

namespace cl2cm::devices {

using namespace ir;

namespace {

bool spend(const Block& block, unsigned& budget) {
  for (const auto& instruction : block.instructions) {
    if (instruction->op == Op::If) {
      if (!spend(*instruction->blocks[0], budget) || !spend(*instruction->blocks[1], budget)) return false;
    } else if (instruction->op != Op::Yield) {
      if (!instruction->isPure() || sizeOf(*instruction) > budget) return false;
      budget -= sizeOf(*instruction);
    }
  }
  return true;
}

}  // namespace

unsigned sizeOf(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Arg:
    case Op::Buffer:
    case Op::ImageInfo:
    case Op::Query:
    case Op::Global:
    case Op::Variable:
    case Op::Bitcast:
    case Op::Bounded:
    case Op::Yield: return 0;
    case Op::SDiv:
    case Op::UDiv:
    case Op::SRem:
    case Op::URem: return instruction.operands[1]->isConstant() ? 3 : 10;
    case Op::FDiv:
    case Op::NativeExp2:
    case Op::NativeLog2:
    case Op::NativeSin:
    case Op::NativeCos:
    case Op::Sqrt: return 5;
    case Op::Call: return 20;
    default: break;
  }
  unsigned size = instruction.isAccess() ? 2 : 1;
  for (const auto& nested : instruction.blocks) size += sizeOf(*nested);
  return size;
}

unsigned sizeOf(const Block& block) {
  unsigned size = 0;
  for (const auto& instruction : block.instructions) size += sizeOf(*instruction);
  return size;
}

bool isCheapAndHarmless(const Block& block, unsigned budget) { return spend(block, budget); }

}  // namespace cl2cm::devices

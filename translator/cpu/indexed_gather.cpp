// Gathers whose indices have just been read from memory. Reading each index again as a scalar is quicker than a gather
// instruction on most processors, and than taking the indices out of their register on all.
#include <llvm/Analysis/VectorUtils.h>

#include "translator/analysis/structure.h"
#include "translator/cpu/arithmetic.h"
#include "translator/cpu/function_emitter.h"

namespace cl2cm::cpu {

using ir::Op;
using llvm::Value;

namespace {

constexpr size_t kMaxSteps = 5;
// Each lane costs compile time, so a function gets only so many.
constexpr unsigned kMaxIndexedLanes = 192;

bool isCheapStep(const ir::Instruction& step) {
  switch (step.op) {
    case Op::ZExt:
    case Op::SExt:
    case Op::Trunc: return true;
    case Op::Add:
    case Op::And:
    case Op::Shl:
    case Op::LShr:
    case Op::Mul: return analysis::isSameInAllLanes(step.operands[1]);
    default: return false;
  }
}

}  // namespace

Value* FunctionEmitter::emitIndexedGather(const ir::Instruction& gather, const RowAccess& access) {
  if (gather.op != Op::Load || gather.result()->type.rows > 1 || access.length < 4 || access.mask != nullptr ||
      access.compact || access.isVolatile || !gather.operands[ir::kBaseOperand]->type.isScalar() ||
      b_.machine.hasFastGathers() || fitsRegisterTable(b_.machine, access) ||
      indexedLanes_ + access.length > kMaxIndexedLanes) {
    return nullptr;
  }
  llvm::SmallVector<const ir::Instruction*> steps;
  const ir::Value* indices = gather.operands[ir::kOffsetOperand];
  for (; indices->def != nullptr && isCheapStep(*indices->def) && steps.size() < kMaxSteps;
       indices = indices->operand(0))
    steps.push_back(indices->def);
  const bool isRegion = indices->isOp(Op::Shuffle) && indices->def->operands.size() == 1;
  const ir::Value* block = isRegion ? indices->operand(0) : indices;
  const auto source = unchangingBlocks_.find(block);
  if (source == unchangingBlocks_.end() || block->def->parent != gather.parent) return nullptr;

  indexedLanes_ += access.length;
  const RowAccess& read = source->second;
  Value* table = b_.toPointer(rowsOf(gather.operands[ir::kBaseOperand])[0]);
  Value* row = llvm::Constant::getNullValue(access.type());
  for (unsigned lane = 0; lane < access.length; ++lane) {
    const int32_t cell = isRegion ? indices->def->pattern()[lane] : static_cast<int32_t>(lane);
    if (cell < 0) continue;
    Value* offset = loadAs(b_, read, read.element, b_.CreateConstGEP1_32(read.element, read.pointer, cell));
    for (const ir::Instruction* step : llvm::reverse(steps)) {
      Rows operands{offset};
      if (step->operands.size() > 1) operands.push_back(llvm::getSplatValue(rowsOf(step->operands[1])[0]));
      offset = emitElementwise(b_, *step, operands);
    }
    row = b_.CreateInsertElement(row, loadAs(b_, access, access.element, b_.CreatePtrAdd(table, offset)), lane);
  }
  return row;
}

}  // namespace cl2cm::cpu

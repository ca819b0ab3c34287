// Splits the operations on matrices into operations on rows.
#include <bit>

#include "translator/analysis/objects.h"
#include "translator/cpu/arithmetic.h"
#include "translator/cpu/function_emitter.h"
#include "translator/cpu/row_access.h"
#include "translator/cpu/shuffles.h"

namespace cl2cm::cpu {

using ir::Op;
using llvm::Value;

Rows FunctionEmitter::emitElementwiseRows(const ir::Instruction& instruction) {
  llvm::SmallVector<Rows, 3> operands;
  for (const ir::Value* operand : instruction.operands) operands.push_back(rowsOf(operand));
  Rows result;
  Rows previous;
  for (unsigned row = 0; row < instruction.result()->type.rows; ++row) {
    Rows current;
    for (const Rows& rows : operands) current.push_back(rowAt(rows, row));
    result.push_back(current == previous ? result.back() : emitElementwise(b_, instruction, current));
    previous = std::move(current);
  }
  return result;
}

Rows FunctionEmitter::emitBroadcast(const ir::Instruction& instruction) {
  const ir::Type type = instruction.result()->type;
  Rows rows = rowsOf(instruction.operands[0]);
  if (instruction.operands[0]->type.cols != type.cols) {
    for (Value*& row : rows) row = b_.splat(row, type.cols);
  }
  rows.resize(type.rows, rows[0]);
  return rows;
}

Rows FunctionEmitter::emitShuffleRows(const ir::Instruction& instruction) {
  std::vector<Pick> elements;
  for (const ir::Value* operand : instruction.operands) {
    for (Value* row : rowsOf(operand)) {
      for (unsigned col = 0; col < operand->type.cols; ++col) elements.push_back({row, col});
    }
  }
  const ir::Type type = instruction.result()->type;
  Rows result;
  for (unsigned row = 0; row < type.rows; ++row) {
    llvm::SmallVector<Pick, kMaxLanes> picks;
    for (const int32_t index : llvm::ArrayRef(instruction.pattern()).slice(size_t{row} * type.cols, type.cols)) {
      picks.push_back(index < 0 ? Pick{} : elements[index]);
    }
    result.push_back(emitShuffle(b_, b_.scalarType(type.scalar), picks));
  }
  return result;
}

Rows FunctionEmitter::emitPermute(const ir::Instruction& instruction) {
  const ir::Type source = instruction.operands[0]->type;
  const ir::Type type = instruction.result()->type;
  Value* values = rowsOf(instruction.operands[0])[0];
  if (source.cols == 1) return Rows(type.rows, b_.splat(values, type.cols));
  const bool isMask = source.scalar == ir::Scalar::Bool;
  if (isMask) values = b_.CreateSExt(values, RowBuilder::like(values, b_.getInt32Ty()));
  Rows result;
  for (Value* lanes : rowsOf(instruction.operands[1])) {
    lanes = b_.CreateURem(lanes, RowBuilder::constantLike(lanes, source.cols));
    Value* row = nullptr;
    if (type.cols == 1) {
      row = b_.CreateExtractElement(values, lanes);
    } else {
      b_.CreateAlignedStore(values, b_.temporary(3), llvm::Align(b_.machine.registerBytes()));
      RowAccess access{.element = values->getType()->getScalarType(), .length = type.cols, .pointer = b_.temporary(3)};
      access.offsets = b_.CreateMul(lanes, RowBuilder::constantLike(lanes, access.elementBytes()));
      row = emitScatteredAccess(b_, access);
    }
    result.push_back(isMask ? b_.CreateIsNeg(row) : row);
  }
  return result;
}

Value* FunctionEmitter::emitReduction(const ir::Instruction& instruction) {
  const Op op = instruction.op == Op::Any   ? Op::Or
                : instruction.op == Op::All ? Op::And
                                            : instruction.as<ir::ReduceAttrs>().combiner;
  const Rows rows = rowsOf(instruction.operands[0]);
  const unsigned length = instruction.operands[0]->type.cols;
  Value* total = rows[0];
  for (Value* row : llvm::drop_begin(rows)) total = emitAssociative(b_, op, total, row);
  if (length == 1) return total;
  if (instruction.op == Op::Any) return b_.any(total, length);
  if (instruction.op == Op::All) return b_.all(total, length);
  if (length != lengthOf(total)) {
    Value* live = b_.trimmed(b_.splat(b_.getTrue(), length), length);
    Value* padding = op == Op::Add ? llvm::Constant::getNullValue(total->getType())
                                   : b_.splat(b_.CreateExtractElement(total, uint64_t{0}), length);
    total = b_.CreateSelect(live, total, padding);
  }
  if (op == Op::Add) return b_.CreateAddReduce(total);
  return op == Op::SMin || op == Op::UMin ? b_.CreateIntMinReduce(total, op == Op::SMin)
                                          : b_.CreateIntMaxReduce(total, op == Op::SMax);
}

Rows FunctionEmitter::emitAccess(const ir::Instruction& instruction) {
  const ir::Type type = instruction.dataType();
  const bool isBlock = ir::hasTrait(instruction.op, ir::kBlock);
  const bool isAtomic = instruction.op == Op::Atomic;
  ir::Value* base = instruction.operands[ir::kBaseOperand];
  const Rows bases = rowsOf(base);
  const Rows offsets = rowsOf(instruction.operands[ir::kOffsetOperand]);
  const Rows masks = instruction.isMasked() ? rowsOf(instruction.operands[ir::kMaskOperand]) : Rows();
  const Rows values = instruction.isStore() || isAtomic ? rowsOf(instruction.operands[ir::kValueOperand]) : Rows();
  const Rows lasts = isBlock || isAtomic ? rowsOf(instruction.operands.back()) : Rows();

  RowAccess access{.element = b_.scalarType(type.scalar), .length = type.cols};
  access.aliasTag = context_.tagOf(instruction);
  access.inScratch = instruction.space() == ir::Space::Local || instruction.space() == ir::Space::Private;
  access.isVolatile = instruction.access().isVolatile;
  access.maybeContiguous = instruction.access().maybeContiguous;
  access.compact = instruction.access().compact;
  access.gather = std::get_if<ir::GatherAttrs>(&instruction.attrs);
  if (access.gather != nullptr && access.gather->way == ir::GatherAttrs::Way::Shorts)
    access.arrayStart = pointerOf(analysis::objectOf(base));
  Rows result;
  for (unsigned row = 0; row < type.rows; ++row) {
    access.offsets = rowAt(offsets, row);
    if (base->type.cols > 1) {
      access.offsets = b_.CreateAdd(bases[row], b_.CreateSExt(access.offsets, bases[row]->getType()));
      access.pointer = b_.toPointer(b_.getInt64(0));
      // LLVM would otherwise assume that an offset from null reaches no object.
      b_.function().addFnAttr(llvm::Attribute::NullPointerIsValid);
    } else {
      access.pointer = base->type.isScalar() ? pointerOf(base) : b_.toPointer(bases[row]);
    }
    if (lengthOf(access.offsets) == 1) {
      Value* offset = b_.CreateSExt(std::exchange(access.offsets, nullptr), b_.getInt64Ty());
      if (isBlock && row > 0)
        offset = b_.CreateAdd(offset, b_.CreateMul(b_.CreateSExt(lasts[0], b_.getInt64Ty()), b_.getInt64(row)));
      if (offset != b_.getInt64(0)) access.pointer = b_.CreatePtrAdd(access.pointer, offset);
    }
    access.mask = rowAt(masks, row);
    access.value = rowAt(values, row);
    access.expected = isBlock ? nullptr : rowAt(lasts, row);
    result.push_back(emitAccessRow(instruction, access));
  }
  return result;
}

Value* FunctionEmitter::emitAccessRow(const ir::Instruction& instruction, const RowAccess& access) {
  if (instruction.op == Op::StorePacked) return emitPackedStore(b_, access), nullptr;
  const bool isPlainBlock = access.offsets == nullptr && access.mask == nullptr;
  if (access.length <= kMaxLanes || isPlainBlock) {
    if (instruction.op == Op::Atomic) return emitAtomic(b_, access, instruction.as<ir::AtomicAttrs>());
    return access.offsets != nullptr ? emitScatteredAccess(b_, access) : emitBlockAccess(b_, access);
  }
  Rows pieces;
  for (unsigned start = 0; start < access.length; start += kMaxLanes) {
    RowAccess piece = access;
    piece.length = std::min(kMaxLanes, access.length - start);
    for (Value** row : {&piece.offsets, &piece.mask, &piece.value, &piece.expected}) {
      if (*row == nullptr) continue;
      *row =
          piece.length == 1 ? b_.CreateExtractElement(*row, start) : b_.slice(*row, start, std::bit_ceil(piece.length));
    }
    if (access.offsets == nullptr) {
      piece.pointer = b_.CreatePtrAdd(access.pointer, b_.getInt64(uint64_t{start} * access.elementBytes()));
    } else if (piece.length == 1) {
      piece.pointer = b_.CreatePtrAdd(access.pointer, std::exchange(piece.offsets, nullptr));
    }
    if (Value* loaded = emitAccessRow(instruction, piece)) pieces.push_back(b_.slice(loaded, 0, kMaxLanes));
  }
  return pieces.empty() ? nullptr : b_.concat(pieces);
}

}  // namespace cl2cm::cpu

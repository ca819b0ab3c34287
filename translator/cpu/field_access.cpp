// Several consecutive elements in each lane: one short vector access per lane, and a transposition.
#include <bit>

#include "translator/cpu/function_emitter.h"
#include "translator/cpu/row_access.h"
#include "translator/cpu/shuffles.h"

namespace cl2cm::cpu {

using llvm::Value;

namespace {

// Inactive lanes read what the first active one reads, which is quicker than diverting each, and holds no stray
// subnormal numbers. Gives the base, which is a stack buffer if there is no such lane.
Value* followActiveLane(RowBuilder& b, Value* base, Value*& offsets, Value* mask, unsigned length) {
  Value* bits = b.laneBits(mask, length);
  Value* isAnyActive = b.CreateIsNotNull(bits);
  Value* leader =
      b.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, b.CreateOr(bits, uint64_t{1} << (length - 1)), b.getTrue());
  Value* first = b.CreateExtractElement(offsets, leader);
  offsets =
      b.CreateSelect(mask, offsets, b.splat(b.CreateSelect(isAnyActive, first, b.constantLike(first, 0)), length));
  return b.CreateSelect(isAnyActive, base, b.temporary(0));
}

// Inactive lanes are sent to a stack buffer.
Rows lanePointers(RowBuilder& b, Value* base, Value* offsets, Value* mask, unsigned length) {
  Value* bits = mask != nullptr ? b.laneBits(mask, length) : nullptr;
  if (length > 1) b.CreateAlignedStore(offsets, b.temporary(1), llvm::Align(b.machine.registerBytes()));
  llvm::Type* type = offsets->getType()->getScalarType();
  Rows pointers;
  for (unsigned lane = 0; lane < length; ++lane) {
    // A volatile load keeps the offsets in memory, from where they come faster than out of a vector register.
    Value* offset = length > 1 ? b.CreateLoad(type, b.CreateConstGEP1_32(type, b.temporary(1), lane), true) : offsets;
    Value* pointer = b.CreatePtrAdd(base, offset);
    if (bits != nullptr)
      pointer = b.CreateSelect(b.CreateIsNotNull(b.CreateAnd(bits, uint64_t{1} << lane)), pointer, b.temporary(0));
    pointers.push_back(pointer);
  }
  return pointers;
}

}  // namespace

void FunctionEmitter::emitFields(const ir::Instruction& instruction) {
  const ir::Type type = instruction.dataType();
  const bool isLoad = instruction.op == ir::Op::LoadFields;
  const ir::Values fields =
      isLoad ? instruction.resultValues()
             : ir::Values(instruction.operands.begin() + ir::kValueOperand, instruction.operands.end());
  const auto count = static_cast<unsigned>(fields.size());
  llvm::Type* element = b_.scalarType(type.scalar);
  llvm::Type* recordType = llvm::FixedVectorType::get(element, count);
  Value* base = pointerOf(instruction.operands[ir::kBaseOperand]);
  const Rows offsets = rowsOf(instruction.operands[ir::kOffsetOperand]);
  const Rows masks = instruction.isMasked() ? rowsOf(instruction.operands[ir::kMaskOperand]) : Rows(type.rows);
  const RowAccess access{.aliasTag = instruction.isMasked() ? nullptr : context_.tagOf(instruction)};

  for (unsigned row = 0; row < type.rows; ++row) {
    Value* ownOffsets = offsets[row];
    const bool follows = isLoad && masks[row] != nullptr && type.cols > 1;
    Value* ownBase = follows ? followActiveLane(b_, base, ownOffsets, masks[row], type.cols) : base;
    const Rows pointers = lanePointers(b_, ownBase, ownOffsets, follows ? nullptr : masks[row], type.cols);
    if (isLoad) {
      Rows records;
      for (Value* pointer : pointers)
        records.push_back(b_.slice(b_.CreateFreeze(loadAs(b_, access, recordType, pointer)), 0, std::bit_ceil(count)));
      for (unsigned field = 0; field < count; ++field) {
        llvm::SmallVector<Pick> picks;
        for (Value* record : records) picks.push_back({record, field});
        values_[fields[field]].resize(type.rows);
        values_[fields[field]][row] = emitShuffle(b_, element, picks);
      }
      continue;
    }
    // The records are interleaved a register at a time, and then stored one by one.
    const unsigned stride = std::bit_ceil(count);
    llvm::SmallVector<Pick> picks(size_t{stride} * type.cols);
    for (unsigned field = 0; field < count; ++field) {
      Value* values = rowsOf(fields[field])[row];
      for (unsigned lane = 0; lane < type.cols; ++lane) picks[lane * stride + field] = {values, lane};
    }
    Value* records = emitShuffle(b_, element, picks);
    for (unsigned lane = 0; lane < type.cols; ++lane)
      storeAs(b_, access, b_.slice(records, lane * stride, count), pointers[lane]);
  }
}

}  // namespace cl2cm::cpu

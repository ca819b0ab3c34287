#include "translator/cpu/row_builder.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <bit>

#include "translator/cpu/mask_widening.h"

namespace cl2cm::cpu {

using llvm::BasicBlock;
using llvm::Value;

unsigned lengthOf(const Value* row) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(row->getType());
  return vector != nullptr ? vector->getNumElements() : 1;
}

llvm::Function* declareInternal(llvm::Module& module, llvm::FunctionType* type, const llvm::Twine& name) {
  auto* function = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, name, module);
  function->addFnAttr(llvm::Attribute::NoUnwind);
  return function;
}

llvm::Value* hideOrigin(llvm::IRBuilder<>& builder, llvm::Value* row) {
  const unsigned bits = lengthOf(row) * elementBits(row);
  if (llvm::isa<llvm::Constant>(row) || bits % 128 != 0) return row;
  llvm::Type* reals = llvm::FixedVectorType::get(builder.getFloatTy(), bits / 32);
  return builder.CreateBitCast(builder.CreateArithmeticFence(builder.CreateBitCast(row, reals), reals), row->getType());
}

RowBuilder::RowBuilder(llvm::Function& function, const Machine& target)
    : IRBuilder(function.getContext()), machine(target), function_(function) {
  SetInsertPoint(newBlock("entry"));
}

BasicBlock* RowBuilder::newBlock(const char* name) { return BasicBlock::Create(getContext(), name, &function_); }

// Halves are only moved and converted, so they travel as integers.
llvm::Type* RowBuilder::scalarType(ir::Scalar scalar) {
  if (scalar == ir::Scalar::F32) return getFloatTy();
  if (scalar == ir::Scalar::F64) return getDoubleTy();
  return getIntNTy(ir::bitsOf(scalar));
}

llvm::Type* RowBuilder::rowType(llvm::Type* element, unsigned length) {
  return length == 1 ? element : llvm::FixedVectorType::get(element, std::bit_ceil(length));
}

llvm::Constant* RowBuilder::constantLike(const Value* row, int64_t number) {
  return llvm::ConstantInt::get(row->getType(), llvm::APInt(64, number).trunc(elementBits(row)));
}

llvm::Constant* RowBuilder::ramp(llvm::Type* vector, int64_t step) {
  llvm::SmallVector<llvm::Constant*, kMaxLanes> elements;
  for (unsigned i = 0; i < llvm::cast<llvm::FixedVectorType>(vector)->getNumElements(); ++i) {
    elements.push_back(llvm::ConstantInt::getSigned(vector->getScalarType(), i * step));
  }
  return llvm::ConstantVector::get(elements);
}

Value* RowBuilder::splat(Value* scalar, unsigned length) {
  return length == 1 ? scalar : CreateVectorSplat(std::bit_ceil(length), scalar);
}

Value* RowBuilder::slice(Value* row, unsigned start, unsigned count) {
  if (!row->getType()->isVectorTy()) return CreateVectorSplat(count, row);
  const unsigned length = lengthOf(row);
  if (start == 0 && count == length) return row;
  if (auto* joined = llvm::dyn_cast<llvm::ShuffleVectorInst>(row); joined != nullptr && joined->isConcat()) {
    const unsigned half = length / 2;
    if (start + count <= half) return slice(joined->getOperand(0), start, count);
    if (start >= half) return slice(joined->getOperand(1), start - half, count);
  }
  llvm::SmallVector<int, kMaxLanes> lanes;
  for (unsigned i = start; i < start + count; ++i) lanes.push_back(i < length ? static_cast<int>(i) : -1);
  return CreateShuffleVector(row, lanes);
}

Value* RowBuilder::concat(llvm::ArrayRef<Value*> parts) {
  Rows level(parts);
  level.resize(std::bit_ceil(level.size()), llvm::Constant::getNullValue(parts[0]->getType()));
  while (level.size() > 1) {
    const auto lanes = llvm::createSequentialMask(0, 2 * lengthOf(level[0]), 0);
    for (size_t i = 0; i < level.size() / 2; ++i) level[i] = CreateShuffleVector(level[2 * i], level[2 * i + 1], lanes);
    level.resize(level.size() / 2);
  }
  return level[0];
}

Value* RowBuilder::trimmed(Value* mask, unsigned length) {
  if (lengthOf(mask) == length) return mask;
  llvm::SmallVector<llvm::Constant*, kMaxLanes> live;
  for (unsigned i = 0; i < lengthOf(mask); ++i) live.push_back(getInt1(i < length));
  return CreateAnd(mask, llvm::ConstantVector::get(live));
}

// Combining the registers of a mask first saves packing them.
Value* RowBuilder::foldedBits(Value* mask, llvm::Instruction::BinaryOps op) {
  if (auto* cast = llvm::dyn_cast<llvm::BitCastInst>(mask)) return cast->getOperand(0);
  const unsigned lanes = machine.hasMaskRegisters() ? 16 : machine.registerBytes() / (maskBits(mask) / 8);
  while (lengthOf(mask) > lanes) {
    const unsigned half = lengthOf(mask) / 2;
    Value* low = slice(mask, 0, half);
    mask = CreateBinOp(op, low, slice(mask, half, half));
  }
  return CreateBitCast(mask, getIntNTy(lengthOf(mask)));
}

Value* RowBuilder::any(Value* mask, unsigned length) {
  if (!mask->getType()->isVectorTy()) return mask;
  return CreateIsNotNull(foldedBits(trimmed(mask, length), llvm::Instruction::Or));
}

Value* RowBuilder::all(Value* mask, unsigned length) {
  if (!mask->getType()->isVectorTy()) return mask;
  if (lengthOf(mask) != length) return CreateNot(any(CreateNot(mask), length));
  Value* bits = foldedBits(mask, llvm::Instruction::And);
  return CreateICmpEQ(bits, constantLike(bits, -1));
}

Value* RowBuilder::laneBits(Value* mask, unsigned length) {
  Value* live = getInt64(~uint64_t{0} >> (64 - length));
  if (mask == nullptr) return live;
  Value* bits = CreateZExt(CreateBitCast(mask, getIntNTy(lengthOf(mask))), getInt64Ty());
  return lengthOf(mask) == length ? bits : CreateAnd(bits, live);
}

Value* RowBuilder::toPointer(Value* address) {
  if (auto* cast = llvm::dyn_cast<llvm::PtrToIntOperator>(address)) return cast->getPointerOperand();
  return CreateIntToPtr(address, getPtrTy());
}

Value* RowBuilder::staysInPage(Value* pointer, uint64_t bytes) {
  constexpr uint64_t kSmallestPage = 4096;
  return CreateICmpULE(CreateAnd(CreatePtrToInt(pointer, getInt64Ty()), kSmallestPage - 1),
                       getInt64(kSmallestPage - bytes));
}

Value* RowBuilder::choose(Value* condition, Arm usual, Arm otherwise) {
  if (auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) return known->isOne() ? usual() : otherwise();
  const std::array blocks{newBlock("usual"), newBlock("unusual")};
  BasicBlock* join = newBlock("join");
  CreateCondBr(condition, blocks[0], blocks[1], llvm::MDBuilder(getContext()).createBranchWeights(8, 1));
  std::array<std::pair<Value*, BasicBlock*>, 2> ends;
  for (size_t i = 0; i < 2; ++i) {
    SetInsertPoint(blocks[i]);
    ends[i].first = i == 0 ? usual() : otherwise();
    ends[i].second = GetInsertBlock();
    CreateBr(join);
  }
  SetInsertPoint(join);
  if (ends[0].first == nullptr) return nullptr;
  llvm::PHINode* merged = CreatePHI(ends[0].first->getType(), 2);
  for (const auto& [value, block] : ends) merged->addIncoming(value, block);
  return merged;
}

void RowBuilder::forEachBit(Value* bits, llvm::function_ref<void(Value*)> body) {
  BasicBlock* before = GetInsertBlock();
  BasicBlock* loop = newBlock("lane");
  BasicBlock* after = newBlock("lanes.done");
  CreateCondBr(CreateIsNotNull(bits), loop, after);
  SetInsertPoint(loop);
  llvm::PHINode* left = CreatePHI(getInt64Ty(), 2);
  left->addIncoming(bits, before);
  body(CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, getTrue()));
  Value* rest = CreateAnd(left, CreateSub(left, getInt64(1)));
  left->addIncoming(rest, GetInsertBlock());
  CreateCondBr(CreateIsNotNull(rest), loop, after);
  SetInsertPoint(after);
}

void RowBuilder::forRange(uint64_t end, uint64_t step, llvm::function_ref<void(Value*)> body) {
  if (end <= step) return body(getInt64(0));
  BasicBlock* before = GetInsertBlock();
  BasicBlock* loop = newBlock("count");
  CreateBr(loop);
  SetInsertPoint(loop);
  llvm::PHINode* index = CreatePHI(getInt64Ty(), 2);
  index->addIncoming(getInt64(0), before);
  body(index);
  Value* next = CreateAdd(index, getInt64(step), "", true, true);
  index->addIncoming(next, GetInsertBlock());
  BasicBlock* after = newBlock("counted");
  CreateCondBr(CreateICmpULT(next, getInt64(end)), loop, after);
  SetInsertPoint(after);
}

Value* RowBuilder::temporary(unsigned slot) {
  if (temporaries_[slot] == nullptr) {
    BasicBlock& entry = function_.getEntryBlock();
    temporaries_[slot] = new llvm::AllocaInst(llvm::ArrayType::get(getInt8Ty(), kMaxRowBytes), 0, nullptr,
                                              llvm::Align(machine.registerBytes()), "", nullptr);
    llvm::cast<llvm::Instruction>(temporaries_[slot])->insertInto(&entry, entry.begin());
  }
  return temporaries_[slot];
}

}  // namespace cl2cm::cpu

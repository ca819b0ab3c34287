// Values, control flow and calls.
#include "translator/cpu/function_emitter.h"

#include <llvm/IR/MDBuilder.h>

#include <bit>
#include <stdexcept>

namespace cl2cm::cpu {

using ir::Op;
using llvm::BasicBlock;
using llvm::PHINode;
using llvm::Value;

namespace {

llvm::Constant* constantRow(RowBuilder& b, const ir::Value& value, unsigned row) {
  const ir::Type type = value.type;
  const auto element = [&](unsigned col) -> llvm::Constant* {
    const llvm::APInt bits(ir::bitsOf(type.scalar), value.element(size_t{row} * type.cols + col));
    const llvm::Type* scalar = b.scalarType(type.scalar);
    if (scalar->isIntegerTy()) return b.getInt(bits);
    return llvm::ConstantFP::get(b.getContext(), llvm::APFloat(scalar->getFltSemantics(), bits));
  };
  if (type.cols == 1) return element(0);
  const unsigned padded = std::bit_ceil<unsigned>(type.cols);
  if (value.isSplat()) return llvm::ConstantVector::getSplat(llvm::ElementCount::getFixed(padded), element(0));
  llvm::SmallVector<llvm::Constant*, kMaxLanes> elements;
  for (unsigned col = 0; col < padded; ++col) elements.push_back(element(col < type.cols ? col : 0));
  return llvm::ConstantVector::get(elements);
}

// LLVM would take an order to vectorise as leave to reorder float sums, so it is only told which loops to leave alone.
void markLoop(llvm::BranchInst& back, bool hasLanes) {
  if (hasLanes) return;
  llvm::LLVMContext& context = back.getContext();
  llvm::MDNode* hint =
      llvm::MDNode::get(context, {llvm::MDString::get(context, "llvm.loop.vectorize.enable"),
                                  llvm::ConstantAsMetadata::get(llvm::ConstantInt::getFalse(context))});
  llvm::MDNode* hints = llvm::MDNode::getDistinct(context, {nullptr, hint});
  hints->replaceOperandWith(0, hints);
  back.setMetadata(llvm::LLVMContext::MD_loop, hints);
}

Rows asRows(llvm::ArrayRef<PHINode*> phis) { return {phis.begin(), phis.end()}; }

}  // namespace

void FunctionEmitter::makeResumable(Value* frame, uint64_t firstByte, std::function<void(bool isPause)> suspend) {
  frame_ = frame;
  frameEnd_ = firstByte;
  suspend_ = std::move(suspend);
}

Rows FunctionEmitter::rowsOf(const ir::Value* value) {
  if (!value->isConstant()) {
    const auto found = values_.find(value);
    if (found == values_.end()) throw std::logic_error("a value is used before its definition");
    return found->second;
  }
  Rows rows;
  for (unsigned row = 0; row < value->type.rows; ++row) rows.push_back(constantRow(b_, *value, row));
  return rows;
}

// Pointers are held as integers. Addresses are built anew, so that LLVM sees which object they lie in.
Value* FunctionEmitter::pointerOf(const ir::Value* scalar) {
  if (!scalar->isOp(Op::PtrAdd)) return b_.toPointer(rowsOf(scalar)[0]);
  return b_.CreatePtrAdd(pointerOf(scalar->operand(0)), rowsOf(scalar->operand(1))[0]);
}

Rows FunctionEmitter::flatten(llvm::ArrayRef<ir::Value*> values) {
  Rows rows;
  for (const ir::Value* value : values) rows.append(rowsOf(value));
  return rows;
}

void FunctionEmitter::bind(llvm::ArrayRef<ir::Value*> values, llvm::ArrayRef<Value*> rows) {
  for (const ir::Value* value : values) {
    values_[value] = Rows(rows.take_front(value->type.rows));
    rows = rows.drop_front(value->type.rows);
  }
}

llvm::SmallVector<PHINode*> FunctionEmitter::makePhis(BasicBlock* block, llvm::ArrayRef<ir::Value*> values) {
  llvm::SmallVector<PHINode*> phis;
  for (const ir::Value* value : values) {
    for (unsigned row = 0; row < value->type.rows; ++row) {
      phis.push_back(PHINode::Create(b_.rowType(value->type), 2, value->name, block));
    }
  }
  return phis;
}

void FunctionEmitter::addIncoming(llvm::ArrayRef<PHINode*> phis, llvm::ArrayRef<Value*> rows) {
  for (size_t i = 0; i < phis.size(); ++i) phis[i]->addIncoming(rows[i], b_.GetInsertBlock());
}

Rows FunctionEmitter::emitBody(const ir::Function& function, llvm::ArrayRef<Value*> arguments) {
  bind(function.body->paramValues(), arguments);
  return emitBlock(*function.body);
}

Rows FunctionEmitter::emitBlock(const ir::Block& block) {
  context_.pieces.emitBlock(b_, block, [&](const ir::Instruction& instruction) { emit(instruction); });
  return flatten(block.yield().operands);
}

void FunctionEmitter::emit(const ir::Instruction& instruction) {
  switch (instruction.op) {
    case Op::If: return emitIf(instruction);
    case Op::Loop: return emitLoop(instruction);
    case Op::BreakIf: return emitBreak(instruction);
    case Op::Call: return emitCall(instruction);
    case Op::LoadFields:
    case Op::StoreFields: return emitFields(instruction);
    case Op::Yield: return;
    case Op::Barrier:
      if (suspend_) suspend_(instruction.as<ir::FenceAttrs>().isPause);
      return;
    case Op::Fence:
      b_.CreateFence(instruction.as<ir::FenceAttrs>().localOnly ? llvm::AtomicOrdering::AcquireRelease
                                                                : llvm::AtomicOrdering::SequentiallyConsistent);
      return;
    case Op::Prefetch:
      b_.CreateIntrinsic(llvm::Intrinsic::prefetch, {b_.getPtrTy()},
                         {pointerOf(instruction.operands[0]), b_.getInt32(0), b_.getInt32(3), b_.getInt32(1)});
      return;
    default: break;
  }
  Rows rows = emitValue(instruction);
  if (!instruction.results.empty()) values_[instruction.result()] = std::move(rows);
}

Rows FunctionEmitter::emitValue(const ir::Instruction& instruction) {
  if (ir::hasTrait(instruction.op, ir::kElementwise)) return emitElementwiseRows(instruction);
  if (instruction.isAccess()) return emitAccess(instruction);
  switch (instruction.op) {
    case Op::Broadcast: return emitBroadcast(instruction);
    case Op::Shuffle: return emitShuffleRows(instruction);
    case Op::Permute: return emitPermute(instruction);
    case Op::Count: {
      Value* bits = b_.laneBits(rowsOf(instruction.operands[0])[0], instruction.operands[0]->type.cols);
      return {b_.CreateTrunc(b_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, bits), b_.getInt32Ty())};
    }
    case Op::Any:
    case Op::All:
    case Op::Reduce: return {emitReduction(instruction)};
    default: return {emitInput(instruction)};
  }
}

void FunctionEmitter::emitIf(const ir::Instruction& instruction) {
  const std::array arms{b_.newBlock("then"), b_.newBlock("else")};
  BasicBlock* join = b_.newBlock("endif");
  b_.CreateCondBr(rowsOf(instruction.operands[0])[0], arms[0], arms[1],
                  instruction.isInteriorTest() ? llvm::MDBuilder(b_.getContext()).createBranchWeights(30, 1) : nullptr);
  const auto results = makePhis(join, instruction.resultValues());

  for (size_t arm = 0; arm < arms.size(); ++arm) {
    b_.SetInsertPoint(arms[arm]);
    addIncoming(results, emitBlock(*instruction.blocks[arm]));
    b_.CreateBr(join);
  }

  join->moveAfter(b_.GetInsertBlock());
  b_.SetInsertPoint(join);
  bind(instruction.resultValues(), asRows(results));
}

void FunctionEmitter::emitLoop(const ir::Instruction& instruction) {
  const ir::Block& body = *instruction.blocks[0];
  BasicBlock* header = b_.newBlock("loop");
  BasicBlock* exit = b_.newBlock("endloop");
  const auto params = makePhis(header, body.paramValues());
  addIncoming(params, flatten(instruction.operands));
  b_.CreateBr(header);
  b_.SetInsertPoint(header);
  bind(body.paramValues(), asRows(params));
  loops_.push_back({exit, makePhis(exit, instruction.resultValues())});
  addIncoming(params, emitBlock(body));

  llvm::BranchInst* back = b_.CreateBr(header);
  if (context_.kernel.plan.alongLoops) markLoop(*back, instruction.as<ir::LoopAttrs>().lanesAlongRounds);
  exit->moveAfter(b_.GetInsertBlock());
  b_.SetInsertPoint(exit);
  bind(instruction.resultValues(), asRows(loops_.pop_back_val().results));
}

void FunctionEmitter::emitBreak(const ir::Instruction& instruction) {
  addIncoming(loops_.back().results, flatten(llvm::ArrayRef(instruction.operands).drop_front()));
  BasicBlock* rest = b_.newBlock("stay");
  b_.CreateCondBr(rowsOf(instruction.operands[0])[0], loops_.back().exit, rest);
  b_.SetInsertPoint(rest);
}

void FunctionEmitter::emitCall(const ir::Instruction& instruction) {
  const ir::Function& callee = context_.callee(instruction);
  const bool isPure = instruction.isPure();
  const Rows operands = flatten(instruction.operands);

  Rows arguments{place_.scratch};
  if (!isPure) arguments.append({place_.launch, place_.unit[0], place_.unit[1], place_.unit[2], place_.gang});
  arguments.append(operands);
  llvm::CallInst* call = b_.CreateCall(outline(callee, arguments, isPure), arguments);
  call->setCallingConv(llvm::CallingConv::Fast);
  Rows results;
  for (unsigned i = 0; i < call->getType()->getNumContainedTypes(); ++i)
    results.push_back(b_.CreateExtractValue(call, i));
  bind(instruction.resultValues(), results);
}

llvm::Function* FunctionEmitter::outline(const ir::Function& callee, llvm::ArrayRef<Value*> arguments, bool isPure) {
  if (llvm::Function* known = context_.functions.lookup(&callee)) return known;
  llvm::SmallVector<llvm::Type*> parameterTypes;
  llvm::SmallVector<llvm::Type*> resultTypes;
  for (Value* argument : arguments) parameterTypes.push_back(argument->getType());
  for (const ir::Type type : callee.resultTypes) resultTypes.append(type.rows, b_.rowType(type));
  llvm::Type* result = resultTypes.empty() ? b_.getVoidTy() : llvm::StructType::get(b_.getContext(), resultTypes);
  llvm::Function* function =
      declareInternal(context_.module, llvm::FunctionType::get(result, parameterTypes, false), "cl2cm." + callee.name);
  function->setCallingConv(llvm::CallingConv::Fast);
  context_.functions[&callee] = function;
  if (isPure) {
    // Its own variables lie in the scratch area, but nothing else reads or writes them.
    function->setDoesNotAccessMemory();
    function->setWillReturn();
  }

  const Rows params(llvm::make_pointer_range(function->args()));
  GangPlace place{.scratch = params[0]};
  if (!isPure) place = {params[1], params[0], {params[2], params[3], params[4]}, params[5]};
  RowBuilder builder(*function, context_.machine);
  BasicBlock* start = builder.newBlock("start");
  builder.CreateBr(start);
  builder.SetInsertPoint(start);
  const Rows rows =
      FunctionEmitter(context_, builder, place).emitBody(callee, llvm::ArrayRef(params).drop_front(isPure ? 1 : 6));
  rows.empty() ? builder.CreateRetVoid() : builder.CreateAggregateRet(rows.data(), rows.size());
  return function;
}

}  // namespace cl2cm::cpu

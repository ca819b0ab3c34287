// Gathers, scatters and atomics.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

#include "translator/cpu/arithmetic.h"
#include "translator/cpu/row_access.h"

namespace cl2cm::cpu {
namespace {

using llvm::Value;

// A row that a loop over lanes reads. It waits in a stack buffer, unless all its lanes are equal.
class LaneReader {
 public:
  LaneReader(RowBuilder& builder, Value* row, unsigned slot) : b_(builder) {
    if (row == nullptr) return;
    uniform_ = lengthOf(row) == 1 ? row : llvm::getSplatValue(row);
    if (uniform_ != nullptr) return;
    element_ = row->getType()->getScalarType();
    buffer_ = b_.temporary(slot);
    b_.CreateAlignedStore(row, buffer_, llvm::Align(b_.machine.registerBytes()));
  }

  Value* at(Value* lane) const {
    return buffer_ == nullptr ? uniform_ : b_.CreateLoad(element_, b_.CreateGEP(element_, buffer_, lane));
  }

 private:
  RowBuilder& b_;
  Value* uniform_ = nullptr;
  Value* buffer_ = nullptr;
  llvm::Type* element_ = nullptr;
};

// Calls `step(pointer, value, expected)` for each active lane in order, and makes a row of what it gives.
Value* laneByLane(RowBuilder& b, const RowAccess& access, bool wantsResult,
                  llvm::function_ref<Value*(Value*, Value*, Value*)> step) {
  const LaneReader offsets(b, access.offsets, 1);
  const LaneReader values(b, access.value, 2);
  const LaneReader expected(b, access.expected, 3);
  const auto body = [&](Value* lane) {
    Value* offset = offsets.at(lane);
    Value* pointer = offset != nullptr ? b.CreatePtrAdd(access.pointer, offset) : access.pointer;
    Value* value = values.at(lane);
    Value* result = step(pointer, value, expected.at(lane));
    if (wantsResult) b.CreateStore(result, b.CreateGEP(access.element, b.temporary(0), lane));
  };
  const unsigned unroll = access.length % 8 == 0 && !access.compact ? 8 : 1;
  const auto allLanes = [&] {
    b.forRange(access.length, unroll, [&](Value* first) {
      for (unsigned i = 0; i < unroll; ++i) body(b.CreateAdd(first, b.getInt64(i)));
    });
    return nullptr;
  };
  const auto activeLanes = [&] { return b.forEachBit(b.laneBits(access.mask, access.length), body), nullptr; };
  Value* isFull = b.getInt1(access.mask == nullptr);
  if (access.mask != nullptr && unroll > 1) isFull = b.all(access.mask, access.length);
  b.choose(isFull, allLanes, activeLanes);
  if (!wantsResult) return nullptr;
  return b.CreateFreeze(b.CreateAlignedLoad(access.type(), b.temporary(0), llvm::Align(b.machine.registerBytes())));
}

Value* activeLanes(RowBuilder& b, const RowAccess& access) {
  return b.trimmed(access.mask != nullptr ? access.mask : b.splat(b.getTrue(), access.length), access.length);
}

Value* hardwareGather(RowBuilder& b, const RowAccess& access, llvm::Type* type, Value* offsets, Value* idle = nullptr) {
  llvm::CallInst* gather =
      b.CreateMaskedGather(type, b.CreatePtrAdd(access.pointer, offsets), llvm::Align(1), activeLanes(b, access),
                           idle != nullptr ? idle : llvm::Constant::getNullValue(type));
  gather->setMetadata(llvm::LLVMContext::MD_tbaa, access.aliasTag);
  return gather;
}

// Each short but the array's first is the high half of a word within the array.
Value* gatherShorts(RowBuilder& b, RowAccess access) {
  Value* first = b.CreateShl(b.CreateZExt(loadAs(b, access, access.element, access.arrayStart), b.getInt32Ty()), 16);
  Value* start = b.CreateTrunc(b.CreatePtrDiff(b.getInt8Ty(), access.arrayStart, access.pointer),
                               access.offsets->getType()->getScalarType());
  access.mask = b.CreateICmpNE(access.offsets, b.splat(start, access.length));
  access.pointer = b.CreatePtrAdd(access.pointer, b.getInt64(-2));
  Value* firsts = b.splat(first, access.length);
  return b.CreateTrunc(b.CreateLShr(hardwareGather(b, access, firsts->getType(), access.offsets, firsts), 16),
                       access.type());
}

// The hardware gathers nothing narrower than a word. The aligned word around an element cannot fault.
Value* gatherNarrow(RowBuilder& b, const RowAccess& access) {
  if (access.arrayStart != nullptr) return gatherShorts(b, access);
  llvm::Type* words = RowBuilder::rowType(b.getInt32Ty(), access.length);
  Value* skew = b.splat(b.CreatePtrToInt(access.pointer, b.getInt32Ty()), access.length);
  Value* inWord = b.CreateAnd(b.CreateAdd(b.CreateTrunc(access.offsets, words), skew), 3);
  if (access.elementBytes() == 2)
    inWord = b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, inWord, b.constantLike(inWord, 2));
  Value* data =
      hardwareGather(b, access, words, b.CreateSub(access.offsets, b.CreateZExt(inWord, access.offsets->getType())));
  return b.CreateTrunc(b.CreateLShr(data, b.CreateShl(inWord, 3)), access.type());
}

// The mask is a constant, if there is one.
Value* accessEachLane(RowBuilder& b, const RowAccess& access) {
  Value* row = llvm::Constant::getNullValue(access.type());
  for (unsigned lane = 0; lane < access.length; ++lane) {
    if (access.mask != nullptr && !llvm::cast<llvm::Constant>(access.mask)->getAggregateElement(lane)->isOneValue())
      continue;
    Value* pointer = b.CreatePtrAdd(access.pointer, b.CreateExtractElement(access.offsets, lane));
    if (access.value != nullptr) {
      storeAs(b, access, b.CreateExtractElement(access.value, lane), pointer);
    } else {
      row = b.CreateInsertElement(row, loadAs(b, access, access.element, pointer), lane);
    }
  }
  return access.value != nullptr ? nullptr : row;
}

// As under a test for the first work-item of each row.
bool hasFewLanes(const RowAccess& access) {
  const auto* mask = llvm::dyn_cast_if_present<llvm::Constant>(access.mask);
  if (mask == nullptr) return false;
  unsigned active = 0;
  for (unsigned lane = 0; lane < access.length; ++lane) active += mask->getAggregateElement(lane)->isOneValue();
  return 4 * active <= access.length;
}

Value* gather(RowBuilder& b, const RowAccess& access) {
  if (b.machine.hasGathers() && access.length >= 4 && !access.isVolatile) {
    return access.elementBytes() < 4 ? gatherNarrow(b, access)
                                     : hardwareGather(b, access, access.type(), access.offsets);
  }
  if (access.mask == nullptr && !access.compact) return accessEachLane(b, access);
  return laneByLane(b, access, true,
                    [&](Value* pointer, Value*, Value*) { return loadAs(b, access, access.element, pointer); });
}

Value* scatter(RowBuilder& b, const RowAccess& access) {
  if (b.machine.hasFastGathers() && access.length >= 4 && access.elementBytes() >= 4 && !access.isVolatile) {
    b.CreateMaskedScatter(access.value, b.CreatePtrAdd(access.pointer, access.offsets), llvm::Align(1),
                          activeLanes(b, access))
        ->setMetadata(llvm::LLVMContext::MD_tbaa, access.aliasTag);
    return nullptr;
  }
  return laneByLane(b, access, false, [&](Value* pointer, Value* value, Value*) {
    storeAs(b, access, value, pointer);
    return nullptr;
  });
}

Value* emitInline(RowBuilder& b, const RowAccess& access) {
  const auto general = [&] { return access.value != nullptr ? scatter(b, access) : gather(b, access); };
  if (access.gather != nullptr && access.arrayStart == nullptr && access.length > 1) {
    if (access.gather->way != ir::GatherAttrs::Way::Window) return emitTableLookup(b, access, general);
    return emitWindowGather(b, access, [&](llvm::Type* type) { return b.CreateZExt(general(), type); });
  }
  if (!access.maybeContiguous) return general();
  // Where the row would start, by each lane. A clamp may have moved the lanes that are idle.
  Value* starts = b.CreateSub(access.offsets, RowBuilder::ramp(access.offsets->getType(), access.elementBytes()));
  Value* leader = b.getInt64(0);
  if (access.mask != nullptr) {
    Value* bits = b.CreateOr(b.laneBits(access.mask, access.length), uint64_t{1} << (access.length - 1));
    leader = b.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bits, b.getTrue());
  }
  Value* first = b.CreateExtractElement(starts, leader);
  Value* fits = b.CreateICmpEQ(starts, b.splat(first, access.length));
  if (access.mask != nullptr) fits = b.CreateOr(fits, b.CreateNot(access.mask));
  const auto asBlock = [&] {
    RowAccess block = access;
    block.pointer = b.CreatePtrAdd(access.pointer, first);
    block.offsets = nullptr;
    return emitBlockAccess(b, block);
  };
  return b.choose(b.all(fits, access.length), asBlock, general);
}

// One function serves all accesses of a kind. The mask travels as bits.
Value* emitOutOfLine(RowBuilder& b, const RowAccess& access) {
  Rows arguments{access.pointer, access.offsets};
  if (access.mask != nullptr) arguments.push_back(b.CreateBitCast(access.mask, b.getIntNTy(lengthOf(access.mask))));
  if (access.value != nullptr) arguments.push_back(access.value);
  const std::string name = std::string(access.value != nullptr ? "cl2cm.scatter." : "cl2cm.gather.") +
                           std::to_string(access.length) + (access.element->isIntegerTy() ? "i" : "f") +
                           std::to_string(access.elementBytes()) + "." + std::to_string(elementBits(access.offsets)) +
                           (access.mask != nullptr ? ".masked" : "") + (access.maybeContiguous ? ".tested" : "");
  llvm::Function* helper = b.module().getFunction(name);
  if (helper == nullptr) {
    llvm::SmallVector<llvm::Type*> types;
    for (Value* argument : arguments) types.push_back(argument->getType());
    llvm::Type* result = access.value != nullptr ? b.getVoidTy() : access.type();
    helper = declareInternal(b.module(), llvm::FunctionType::get(result, types, false), name);
    helper->setCallingConv(llvm::CallingConv::Fast);
    if (access.value == nullptr) helper->setOnlyReadsMemory();
    RowBuilder h(*helper, b.machine);
    RowAccess inner{.element = access.element, .length = access.length, .maybeContiguous = access.maybeContiguous};
    inner.pointer = helper->getArg(0);
    inner.offsets = helper->getArg(1);
    if (access.mask != nullptr) inner.mask = h.CreateBitCast(helper->getArg(2), access.mask->getType());
    if (access.value != nullptr) inner.value = helper->getArg(arguments.size() - 1);
    Value* loaded = emitInline(h, inner);
    loaded != nullptr ? h.CreateRet(loaded) : h.CreateRetVoid();
  }
  llvm::CallInst* call = b.CreateCall(helper, arguments);
  call->setCallingConv(helper->getCallingConv());
  return access.value != nullptr ? nullptr : call;
}

Value* combine(RowBuilder& b, ir::AtomicOp op, Value* old, Value* value, Value* expected) {
  switch (op) {
    case ir::AtomicOp::Sub: return b.CreateSub(old, value);
    case ir::AtomicOp::Exchange: return value;
    case ir::AtomicOp::CompareExchange: return b.CreateSelect(b.CreateICmpEQ(old, expected), value, old);
    default: return emitAssociative(b, *ir::combinerOf(op), old, value);
  }
}

Value* lockedUpdate(RowBuilder& b, ir::AtomicOp op, Value* pointer, Value* value, Value* expected) {
  constexpr auto kOrder = llvm::AtomicOrdering::AcquireRelease;
  if (op == ir::AtomicOp::CompareExchange) {
    return b.CreateExtractValue(
        b.CreateAtomicCmpXchg(pointer, expected, value, {}, kOrder, llvm::AtomicOrdering::Acquire), 0);
  }
  using Rmw = llvm::AtomicRMWInst;
  using enum ir::AtomicOp;
  const llvm::SmallDenseMap<ir::AtomicOp, Rmw::BinOp> operations{
      {Add, Rmw::Add},   {Sub, Rmw::Sub},   {Exchange, Rmw::Xchg}, {SMin, Rmw::Min}, {SMax, Rmw::Max},
      {UMin, Rmw::UMin}, {UMax, Rmw::UMax}, {And, Rmw::And},       {Or, Rmw::Or},    {Xor, Rmw::Xor}};
  return b.CreateAtomicRMW(operations.at(op), pointer, value, {}, kOrder);
}

}  // namespace

Value* emitScatteredAccess(RowBuilder& builder, const RowAccess& access) {
  if (hasFewLanes(access)) return accessEachLane(builder, access);
  if (!access.compact || access.isVolatile) return emitInline(builder, access);
  // One gather instruction is smaller and no slower than a call.
  const bool isOneRegister = access.elementBytes() >= 4 && access.length * 4 <= builder.machine.registerBytes();
  const bool isShort =
      access.value == nullptr && builder.machine.hasGathers() && (isOneRegister || !access.maybeContiguous);
  return isShort ? gather(builder, access) : emitOutOfLine(builder, access);
}

Value* emitAtomic(RowBuilder& b, const RowAccess& access, const ir::AtomicAttrs& attrs) {
  const ir::AtomicOp op = attrs.operation;
  return laneByLane(b, access, !attrs.resultUnused, [&](Value* pointer, Value* value, Value* expected) -> Value* {
    if (!access.inScratch) return lockedUpdate(b, op, pointer, value, expected);
    // One thread runs the whole work-group, so its local memory needs no lock.
    const RowAccess plain{.aliasTag = access.aliasTag};
    Value* old = loadAs(b, plain, access.element, pointer);
    storeAs(b, plain, combine(b, op, old, value, expected), pointer);
    return old;
  });
}

}  // namespace cl2cm::cpu

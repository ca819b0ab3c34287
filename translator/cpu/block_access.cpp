// Accesses to consecutive elements.
#include <llvm/IR/Module.h>

#include <bit>

#include "translator/cpu/row_access.h"

namespace cl2cm::cpu {
namespace {

using llvm::Value;

Value* advance(RowBuilder& b, Value* pointer, uint64_t bytes) {
  return bytes == 0 ? pointer : b.CreatePtrAdd(pointer, b.getInt64(bytes));
}

// A row of odd length is read in the 16-byte pieces that shuffles work on. The last overlaps its neighbour.
Value* loadWhole(RowBuilder& b, const RowAccess& access, Value* pointer) {
  if (std::has_single_bit(access.length)) return loadAs(b, access, access.type(), pointer);
  const unsigned lanes = std::min(16 / access.elementBytes(), std::bit_floor(access.length));
  llvm::Type* type = llvm::FixedVectorType::get(access.element, lanes);
  Rows pieces;
  for (unsigned start = 0; start < access.length; start += lanes) {
    const unsigned from = std::min(start, access.length - lanes);
    Value* piece = loadAs(b, access, type, advance(b, pointer, uint64_t{from} * access.elementBytes()));
    if (from != start) piece = b.slice(b.concat({piece, llvm::Constant::getNullValue(type)}), start - from, lanes);
    pieces.push_back(piece);
  }
  return b.concat(pieces);
}

Value* storeWhole(RowBuilder& b, const RowAccess& access, Value* value) {
  if (access.length == 1) {
    storeAs(b, access, value, access.pointer);
    return nullptr;
  }
  for (unsigned start = 0; start < access.length;) {
    const unsigned lanes = std::bit_floor(access.length - start);
    storeAs(b, access, b.slice(value, start, lanes),
            advance(b, access.pointer, uint64_t{start} * access.elementBytes()));
    start += lanes;
  }
  return nullptr;
}

// Helpers keep all registers, so that a call costs its caller no spills.
Value* callHelper(RowBuilder& b, const std::string& name, llvm::Type* result, llvm::ArrayRef<Value*> arguments,
                  llvm::function_ref<void(RowBuilder&, llvm::ArrayRef<Value*>)> define) {
  llvm::Function* helper = b.module().getFunction(name);
  if (helper == nullptr) {
    llvm::SmallVector<llvm::Type*> types;
    for (Value* argument : arguments) types.push_back(argument->getType());
    helper = declareInternal(b.module(), llvm::FunctionType::get(result, types, false), name);
    helper->setCallingConv(llvm::CallingConv::PreserveAll);
    helper->setOnlyAccessesArgMemory();
    RowBuilder inner(*helper, b.machine);
    define(inner, Rows(llvm::make_pointer_range(helper->args())));
  }
  llvm::CallInst* call = b.CreateCall(helper, arguments);
  call->setCallingConv(helper->getCallingConv());
  return call;
}

// Copies the active elements: eight bytes at a time where it can, as the masks at an edge are long runs.
void copyActive(RowBuilder& b, Value* to, Value* from, Value* bits, unsigned elementBytes) {
  const auto define = [&](RowBuilder& h, llvm::ArrayRef<Value*> params) {
    llvm::BasicBlock* entry = h.GetInsertBlock();
    llvm::BasicBlock* loop = h.newBlock("copy");
    llvm::BasicBlock* done = h.newBlock("done");
    h.CreateCondBr(h.CreateIsNotNull(params[2]), loop, done);
    h.SetInsertPoint(loop);
    llvm::PHINode* left = h.CreatePHI(h.getInt64Ty(), 2);
    Value* lane = h.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, h.getTrue());
    Value* offset = h.CreateMul(lane, h.getInt64(elementBytes));
    const auto copy = [&](unsigned bytes) {
      Value* data = h.CreateAlignedLoad(h.getIntNTy(8 * bytes), h.CreatePtrAdd(params[1], offset), llvm::Align(1));
      h.CreateAlignedStore(data, h.CreatePtrAdd(params[0], offset), llvm::Align(1));
    };
    const uint64_t group = (1U << (8 / elementBytes)) - 1;
    Value* isRun = h.CreateICmpEQ(h.CreateAnd(h.CreateLShr(left, lane), group), h.getInt64(group));
    Value* rest = h.choose(
        isRun, [&] { return copy(8), h.CreateXor(left, h.CreateShl(h.getInt64(group), lane)); },
        [&] { return copy(elementBytes), h.CreateAnd(left, h.CreateSub(left, h.getInt64(1))); });
    left->addIncoming(params[2], entry);
    left->addIncoming(rest, h.GetInsertBlock());
    h.CreateCondBr(h.CreateIsNotNull(rest), loop, done);
    h.SetInsertPoint(done);
    h.CreateRetVoid();
  };
  callHelper(b, "cl2cm.copy." + std::to_string(elementBytes), b.getVoidTy(), {to, from, bits}, define);
}

// Where the whole row can be read: in place if that touches no page that the active lanes leave alone, else in a copy.
Value* readablePointer(RowBuilder& b, const RowAccess& access) {
  const uint64_t bytes = uint64_t{access.length} * access.elementBytes();
  const auto locate = [&](RowBuilder& h, Value* pointer, Value* bits, Value* copy) {
    Value* onePage = h.staysInPage(pointer, bytes);
    Value* ends = h.getInt64(1 | uint64_t{1} << (access.length - 1));
    Value* hasBothEnds = h.CreateICmpEQ(h.CreateAnd(bits, ends), ends);
    return h.choose(
        h.CreateOr(hasBothEnds, h.CreateAnd(onePage, h.CreateIsNotNull(bits))), [&] { return pointer; },
        [&] { return copyActive(h, copy, pointer, bits, access.elementBytes()), copy; });
  };
  Value* bits = b.laneBits(access.mask, access.length);
  if (!access.compact) return locate(b, access.pointer, bits, b.temporary(0));
  const std::string name =
      "cl2cm.locate." + std::to_string(access.length) + "x" + std::to_string(access.elementBytes());
  return callHelper(b, name, b.getPtrTy(), {access.pointer, bits, b.temporary(0)},
                    [&](RowBuilder& h, llvm::ArrayRef<Value*> p) { h.CreateRet(locate(h, p[0], p[1], p[2])); });
}

// A row with an active lane is within reach of its variable, and so of the slack. Any other row is diverted.
Value* divertedIfIdle(RowBuilder& b, const RowAccess& access) {
  return b.CreateSelect(b.any(access.mask, access.length), access.pointer, b.temporary(0));
}

Value* loadMasked(RowBuilder& b, const RowAccess& access) {
  if (access.length == 1) return loadWhole(b, access, divertedIfIdle(b, access));
  if (!b.machine.hasMaskedAccess(access.elementBytes()) || access.isVolatile ||
      (access.inScratch && !b.machine.hasMaskRegisters())) {
    Value* row = loadWhole(b, access, access.inScratch ? divertedIfIdle(b, access) : readablePointer(b, access));
    // What lies beside a row may read as subnormal numbers, which take some processors a hundred times as long.
    return access.element->isIntegerTy()
               ? row
               : b.CreateSelect(access.mask, row, llvm::Constant::getNullValue(row->getType()));
  }
  llvm::CallInst* load =
      b.CreateMaskedLoad(access.type(), access.pointer, llvm::Align(1), b.trimmed(access.mask, access.length),
                         llvm::Constant::getNullValue(access.type()));
  load->setMetadata(llvm::LLVMContext::MD_tbaa, access.aliasTag);
  return load;
}

void storeEachActive(RowBuilder& b, const RowAccess& access, const llvm::Constant& mask) {
  for (unsigned lane = 0; lane < access.length; ++lane) {
    if (!mask.getAggregateElement(lane)->isOneValue()) continue;
    storeAs(b, access, b.CreateExtractElement(access.value, lane),
            advance(b, access.pointer, uint64_t{lane} * access.elementBytes()));
  }
}

Value* storePart(RowBuilder& b, const RowAccess& access) {
  const auto* fixed = llvm::dyn_cast<llvm::ConstantVector>(access.mask);
  if (b.machine.hasMaskedAccess(access.elementBytes())) {
    b.CreateMaskedStore(access.value, access.pointer, llvm::Align(1), b.trimmed(access.mask, access.length))
        ->setMetadata(llvm::LLVMContext::MD_tbaa, access.aliasTag);
  } else if (fixed != nullptr && !access.compact) {
    storeEachActive(b, access, *fixed);
  } else {
    b.CreateAlignedStore(access.value, b.temporary(0), llvm::Align(b.machine.registerBytes()));
    copyActive(b, access.pointer, b.temporary(0), b.laneBits(access.mask, access.length), access.elementBytes());
  }
  return nullptr;
}

Value* storeMasked(RowBuilder& b, RowAccess access) {
  if (access.length == 1) {
    access.pointer = divertedIfIdle(b, access);
    return storeWhole(b, access, access.value);
  }
  if (b.machine.hasMaskRegisters()) return storePart(b, access);
  if (access.inScratch) {
    access.aliasTag = nullptr;  // the idle lanes may lie in another variable
    access.pointer = divertedIfIdle(b, access);
    return storeWhole(b, access, b.CreateSelect(access.mask, access.value, loadWhole(b, access, access.pointer)));
  }
  if (access.compact || llvm::isa<llvm::Constant>(access.mask)) return storePart(b, access);
  return b.choose(
      b.all(access.mask, access.length), [&] { return storeWhole(b, access, access.value); },
      [&] { return storePart(b, access); });
}

}  // namespace

Value* loadAs(RowBuilder& builder, const RowAccess& access, llvm::Type* type, Value* pointer) {
  llvm::LoadInst* load = builder.CreateAlignedLoad(type, pointer, llvm::Align(1), access.isVolatile);
  load->setMetadata(llvm::LLVMContext::MD_tbaa, access.aliasTag);
  return load;
}

void storeAs(RowBuilder& builder, const RowAccess& access, Value* value, Value* pointer) {
  builder.CreateAlignedStore(value, pointer, llvm::Align(1), access.isVolatile)
      ->setMetadata(llvm::LLVMContext::MD_tbaa, access.aliasTag);
}

Value* emitBlockAccess(RowBuilder& builder, const RowAccess& access) {
  if (access.mask != nullptr)
    return access.value != nullptr ? storeMasked(builder, access) : loadMasked(builder, access);
  return access.value != nullptr ? storeWhole(builder, access, access.value)
                                 : loadWhole(builder, access, access.pointer);
}

}  // namespace cl2cm::cpu

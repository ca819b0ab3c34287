// Stores the active lanes side by side.
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include "translator/cpu/row_access.h"

namespace cl2cm::cpu {
namespace {

using llvm::Value;

constexpr unsigned kWords = 8;

// For each mask of eight lanes, the numbers of the active ones.
llvm::Constant* packingTable(llvm::Module& module) {
  constexpr const char* kName = "cl2cm.packing";
  if (llvm::GlobalVariable* known = module.getNamedGlobal(kName)) return known;
  std::vector<uint8_t> lanes(kWords << kWords);
  for (size_t mask = 0; mask < 1 << kWords; ++mask) {
    size_t next = mask * kWords;
    for (uint8_t lane = 0; lane < kWords; ++lane) {
      if ((mask >> lane & 1) != 0) lanes[next++] = lane;
    }
  }
  llvm::Constant* data = llvm::ConstantDataArray::get(module.getContext(), lanes);
  return new llvm::GlobalVariable(module, data->getType(), true, llvm::GlobalValue::PrivateLinkage, data, kName);
}

Value* packRegister(RowBuilder& b, Value* values, Value* mask) {
  llvm::Type* type = values->getType();
  if (b.machine.isa != Isa::Avx2 || elementBits(values) < 32 || type->getPrimitiveSizeInBits() != 32 * kWords)
    return b.CreateIntrinsic(llvm::Intrinsic::experimental_vector_compress, {type},
                             {values, mask, llvm::Constant::getNullValue(type)});
  if (elementBits(values) == 64) mask = b.CreateShuffleVector(mask, {0, 0, 1, 1, 2, 2, 3, 3});
  llvm::Type* entry = RowBuilder::rowType(b.getInt8Ty(), kWords);
  llvm::Type* words = RowBuilder::rowType(b.getInt32Ty(), kWords);
  Value* lanes = b.CreateAlignedLoad(entry, b.CreateGEP(entry, packingTable(b.module()), b.laneBits(mask, kWords)),
                                     llvm::Align(1));
  return b.CreateBitCast(b.CreateIntrinsic(llvm::Intrinsic::x86_avx2_permd, {},
                                           {b.CreateBitCast(values, words), b.CreateZExt(lanes, words)}),
                         type);
}

}  // namespace

void emitPackedStore(RowBuilder& b, const RowAccess& access) {
  if (access.mask == nullptr) return storeAs(b, access, access.value, access.pointer);
  const unsigned lanes = std::min(access.length, b.machine.registerBytes() / access.elementBytes());
  Value* pointer = access.pointer;
  // LLVM cannot expand the packing of floats.
  Value* values = b.CreateBitCast(access.value, RowBuilder::like(access.value, b.getIntNTy(elementBits(access.value))));
  for (unsigned start = 0; start < access.length; start += lanes) {
    Value* mask = b.slice(access.mask, start, lanes);
    storeAs(b, access, packRegister(b, b.slice(values, start, lanes), mask), pointer);
    pointer =
        b.CreateGEP(access.element, pointer, b.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, b.laneBits(mask, lanes)));
  }
}

}  // namespace cl2cm::cpu

#include "translator/gpu/operand_forms.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include <map>
#include <optional>
#include <vector>

#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;
using Builder = llvm::IRBuilder<>;

unsigned numberAt(const Instruction& region, unsigned index) {
  return llvm::cast<llvm::ConstantInt>(region.getOperand(index))->getZExtValue();
}

llvm::Type* dwordVector(Builder& b, unsigned count) { return llvm::FixedVectorType::get(b.getInt32Ty(), count); }

bool readsConsecutiveBytes(const Value* value) {
  const auto* read = llvm::dyn_cast<Instruction>(value);
  return intrinsicOf(*value).starts_with("rdregioni") && value->getType()->isIntOrIntVectorTy(8) &&
         numberAt(*read, 2) == lanesOf(value->getType()) && numberAt(*read, 3) == 1;
}

// Bytes at a run-time address may not cross from one register into the next, so they would move two at a time.
Value* shiftedIntoPlace(Builder& b, Instruction& in) {
  const unsigned bytes = lanesOf(in.getType());
  if (!readsConsecutiveBytes(&in) || bytes < 32 || bytes % 4 != 0) return nullptr;
  Value* whole = in.getOperand(0);
  Value* start = in.getOperand(4);
  if (readsConsecutiveBytes(whole) && match(llvm::cast<Instruction>(whole)->getOperand(4), m_Zero()))
    whole = llvm::cast<Instruction>(whole)->getOperand(0);
  const unsigned available = lanesOf(whole->getType());
  if (llvm::isa<llvm::Constant>(start) || available % 4 != 0 || available < bytes + 4 ||
      llvm::computeKnownBits(start, in.getDataLayout()).getMaxValue().ugt(3))
    return nullptr;
  const unsigned lanes = bytes / 4;
  whole = b.CreateBitCast(whole, dwordVector(b, available / 4));
  const auto from = [&](unsigned byte) {
    return readRegion(b, whole, dwordVector(b, lanes), {0, lanes, 1}, b.getInt16(byte));
  };
  Value* bits = b.CreateShl(b.CreateZExt(start, b.getInt32Ty()), 3);
  Value* low = b.CreateLShr(from(0), b.CreateVectorSplat(lanes, bits));
  Value* high = b.CreateShl(b.CreateShl(from(4), 8), b.CreateVectorSplat(lanes, b.CreateXor(bits, 24)));
  return b.CreateBitCast(b.CreateOr(low, high), in.getType());
}

// A byte can be neither a packed result nor a second source, so each would cost a move.
// `extendedBytes` has the earlier results, each with the letter of its signedness.
Value* extremeOfWords(Builder& b, Instruction& in, llvm::DenseMap<Value*, char>& extendedBytes) {
  if (!isExtreme(in) || !in.getType()->isIntOrIntVectorTy(8)) return nullptr;
  const llvm::StringRef name = intrinsicOf(in).take_front(4);
  llvm::Type* words = in.getType()->getWithNewBitWidth(16);
  const auto widened = [&](Value* bytes) {
    Value* earlier = nullptr;
    const bool isWidened = match(bytes, m_Trunc(m_Value(earlier))) && extendedBytes.lookup(earlier) == name[0];
    return isWidened ? earlier : b.CreateIntCast(bytes, words, name[0] == 's');
  };
  Value* first = widened(in.getOperand(0));
  Value* result = callIntrinsic(b, name, words, {first, widened(in.getOperand(1))});
  extendedBytes[result] = name[0];
  return b.CreateTrunc(result, in.getType());
}

// The bits from `first` on of each dword that a message gave, zero-extended.
Value* fieldAsRegion(Builder& b, Instruction& in) {
  if (lanesOf(in.getType()) < 8 || !in.getType()->isIntOrIntVectorTy()) return nullptr;
  Value* dwords = &in;
  unsigned bits = 32;
  const llvm::APInt* number = nullptr;
  if (match(&in, m_And(m_Value(dwords), m_APInt(number)))) {
    bits = number->isMask() ? number->countr_one() : 0;
  } else {
    dwords = llvm::isa<llvm::TruncInst>(in) ? in.getOperand(0) : &in;
    bits = in.getType()->getScalarSizeInBits();
  }
  uint64_t first = 0;
  if (Value* shifted = nullptr; match(dwords, m_LShr(m_Value(shifted), m_APInt(number)))) {
    dwords = shifted;
    first = number->getZExtValue();
    bits = std::min<uint64_t>(bits, 32 - first);
  }
  if (!dwords->getType()->isIntOrIntVectorTy(32) || (bits != 8 && bits != 16) || first % bits != 0 ||
      !llvm::isa<llvm::CallInst, llvm::SelectInst>(dwords) || (first == 0 && llvm::isa<llvm::TruncInst>(in)))
    return nullptr;
  const unsigned lanes = lanesOf(in.getType());
  Value* fields = b.CreateBitCast(dwords, llvm::FixedVectorType::get(b.getIntNTy(bits), lanes * 32 / bits));
  return b.CreateZExt(
      readRegion(b, fields, in.getType()->getWithNewBitWidth(bits), {0, lanes, 32 / bits}, b.getInt16(first / 8)),
      in.getType());
}

// LLVM does not see through regions.
unsigned usedBits(const Value* value, const llvm::DataLayout& layout) {
  while (intrinsicOf(*value).starts_with("rdregioni")) value = llvm::cast<Instruction>(value)->getOperand(0);
  return llvm::computeKnownBits(value, layout).countMaxActiveBits();
}

// As for the indices of atomics in SLM, which CM passes as words.
Value* withoutRoundTrip(Instruction& in) {
  Value* narrow = nullptr;
  Value* wide = nullptr;
  // The round trip is what keeps a sum of pixels in words until it is divided.
  if (llvm::any_of(in.users(), [](Value* user) { return match(user, m_Shr(m_Value(), m_Value())); })) return nullptr;
  return match(&in, m_ZExt(m_Value(narrow))) && match(narrow, m_Trunc(m_Value(wide))) &&
                 wide->getType() == in.getType() &&
                 usedBits(wide, in.getDataLayout()) <= narrow->getType()->getScalarSizeInBits()
             ? wide
             : nullptr;
}

// A mad takes no 32-bit immediate, and the back end would fill a whole vector with its addend.
void holdAddendAsScalar(Builder& b, Instruction& in) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&in);
  const llvm::APFloat* addend = nullptr;
  if (call == nullptr ||
      !llvm::is_contained({llvm::Intrinsic::fmuladd, llvm::Intrinsic::fma}, call->getIntrinsicID()) ||
      lanesOf(in.getType()) < 16 || !in.getType()->getScalarType()->isFloatTy() ||
      !match(in.getOperand(2), m_APFloat(addend)) || !addend->isNormal())
    return;
  Value* scalar =
      b.CreateFAdd(b.CreateUIToFP(hiddenZero(b), b.getFloatTy()), llvm::ConstantFP::get(b.getFloatTy(), *addend));
  in.setOperand(2, b.CreateVectorSplat(lanesOf(in.getType()), scalar));
}

llvm::Constant* folded(Instruction& in) {
  using namespace llvm::Intrinsic;
  const llvm::StringRef name = intrinsicOf(in).take_front(4);
  if (name.empty()) return llvm::ConstantFoldInstruction(&in, in.getDataLayout());
  const ID extreme = llvm::StringSwitch<ID>(name)
                         .Case("umin", umin)
                         .Case("umax", umax)
                         .Case("smin", smin)
                         .Case("smax", smax)
                         .Default(not_intrinsic);
  const llvm::APInt* a = nullptr;
  const llvm::APInt* b = nullptr;
  if (extreme == not_intrinsic || !match(in.getOperand(0), m_APInt(a)) || !match(in.getOperand(1), m_APInt(b)))
    return nullptr;
  const bool takesFirst = llvm::ICmpInst::compare(*a, *b, llvm::MinMaxIntrinsic::getPredicate(extreme));
  return llvm::ConstantInt::get(in.getType(), takesFirst ? *a : *b);
}

// One row of a value whose elements lie in dwords that are `stride` apart.
struct SparseRegion {
  Value* whole;
  unsigned lanes;
  unsigned stride;
  unsigned firstDword;

  auto operator<=>(const SparseRegion&) const = default;
};

std::optional<SparseRegion> asSparseRegion(Instruction& in) {
  if (!intrinsicOf(in).starts_with("rdregion") || !llvm::isa<llvm::ConstantInt>(in.getOperand(4))) return {};
  Value* whole = in.getOperand(0);
  const unsigned lanes = lanesOf(in.getType());
  const unsigned size = in.getType()->getScalarSizeInBits() / 8;
  const unsigned step = numberAt(in, 3) * size;
  if (!llvm::isa<Instruction>(whole) || lanes < 8 || numberAt(in, 2) != lanes || size > 4 || step % 4 != 0 ||
      step <= 2 * std::max(size, 2U) || lanesOf(whole->getType()) * size % 4 != 0)
    return {};
  return SparseRegion{whole, lanes, step / 4, numberAt(in, 4) / 4};
}

}  // namespace

void foldIntrinsics(llvm::Function& function) {
  for (Instruction& in : llvm::instructions(function)) {
    if (llvm::Constant* number = folded(in)) in.replaceAllUsesWith(number);
    if (!intrinsicOf(in).starts_with("rdregion")) continue;
    const unsigned lanes = lanesOf(in.getType());
    if (Value* scalar = llvm::getSplatValue(in.getOperand(0)))
      in.replaceAllUsesWith(lanes == 0 ? scalar : Builder(&in).CreateVectorSplat(lanes, scalar));
  }
}

void chooseOperands(llvm::Function& function) {
  llvm::DenseMap<Value*, char> extendedBytes;
  for (Instruction& in : llvm::make_early_inc_range(llvm::instructions(function))) {
    Builder b(&in);
    holdAddendAsScalar(b, in);
    Value* better = shiftedIntoPlace(b, in);
    if (better == nullptr) better = extremeOfWords(b, in, extendedBytes);
    if (better == nullptr) better = withoutRoundTrip(in);
    if (better != nullptr) in.replaceAllUsesWith(better);
  }
  // Backwards, so that a mask meets its shift before that is replaced.
  for (llvm::BasicBlock& block : function) {
    for (Instruction& in : llvm::make_early_inc_range(llvm::reverse(block))) {
      Builder b(&in);
      if (Value* region = in.use_empty() ? nullptr : fieldAsRegion(b, in)) in.replaceAllUsesWith(region);
    }
  }
}

void packSparseRegions(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  std::map<SparseRegion, size_t> indices;
  std::vector<std::pair<SparseRegion, std::vector<Instruction*>>> groups;
  for (Instruction& in : llvm::instructions(function)) {
    const std::optional<SparseRegion> region = asSparseRegion(in);
    if (!region) continue;
    const auto [index, isNew] = indices.try_emplace(*region, groups.size());
    if (isNew) groups.push_back({*region, {}});
    groups[index->second].second.push_back(&in);
  }
  for (const auto& [region, reads] : groups) {
    auto* whole = llvm::cast<Instruction>(region.whole);
    unsigned uses = 0;
    bool isReadInLoop = false;
    for (const Instruction* read : reads) {
      for (const llvm::User* user : read->users()) {
        // An extension is part of the operand.
        uses += llvm::isa<llvm::ZExtInst, llvm::SExtInst>(user) ? user->getNumUses() : 1;
        const llvm::Loop* loop = loops.getLoopFor(llvm::cast<Instruction>(user)->getParent());
        isReadInLoop |= loop != nullptr && !loop->contains(whole);
      }
    }
    if (uses < 3 && !isReadInLoop) continue;
    const auto isBeside = [&](const Instruction* read) { return read->getParent() == whole->getParent(); };
    Builder b(llvm::all_of(reads, isBeside) ? reads[0] : &**whole->getInsertionPointAfterDef());
    Value* packed =
        readRegion(b, b.CreateBitCast(whole, dwordVector(b, whole->getType()->getPrimitiveSizeInBits() / 32)),
                   dwordVector(b, region.lanes), {0, region.lanes, region.stride}, b.getInt16(4 * region.firstDword));
    // The back end would fold a plain copy into its users again.
    packed = b.CreateOr(packed, b.CreateVectorSplat(region.lanes, hiddenZero(b)));
    for (Instruction* read : reads) {
      b.SetInsertPoint(read);
      const unsigned parts = 32 / read->getType()->getScalarSizeInBits();
      Value* elements =
          b.CreateBitCast(packed, llvm::FixedVectorType::get(read->getType()->getScalarType(), region.lanes * parts));
      read->replaceAllUsesWith(parts == 1 ? elements
                                          : readRegion(b, elements, read->getType(), {0, region.lanes, parts},
                                                       b.getInt16(numberAt(*read, 4) % 4)));
    }
  }
}

}  // namespace cl2cm::toolchain

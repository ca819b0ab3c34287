#include "translator/gpu/wide_integers.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/PatternMatch.h>

#include <optional>
#include <utility>
#include <vector>

#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

using llvm::Instruction;
using llvm::Type;
using llvm::Value;
using namespace llvm::PatternMatch;

struct Halves {
  Value* low;
  Value* high;
};

bool isWide(const Value* value) { return value->getType()->isIntOrIntVectorTy(64); }
Type* halfType(const Value* wide) { return wide->getType()->getWithNewBitWidth(32); }
bool isZero(Value* value) { return match(value, m_Zero()); }

bool isSignExtended(const Halves& value) {
  return match(value.high, m_AShr(m_Specific(value.low), m_SpecificInt(31))) ||
         (isZero(value.high) && match(value.low, m_NonNegative())) ||
         (match(value.high, m_AllOnes()) && match(value.low, m_Negative()));
}

class Splitter {
 public:
  explicit Splitter(llvm::Function& function) : function_(function), b_(function.getContext()) {}

  void run() {
    std::vector<Instruction*> order;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function_))
      llvm::append_range(order, llvm::make_pointer_range(*block));
    for (Instruction* in : order) {
      b_.SetInsertPoint(in);
      if (Value* replacement = isWide(in) ? rebuilt(*in) : narrowResult(*in)) in->replaceAllUsesWith(replacement);
    }
    for (const auto& [old, halves] : phis_) {
      for (llvm::BasicBlock* from : old->blocks()) {
        const Halves incoming = halvesOf(old->getIncomingValueForBlock(from));
        llvm::cast<llvm::PHINode>(halves.low)->addIncoming(incoming.low, from);
        llvm::cast<llvm::PHINode>(halves.high)->addIncoming(incoming.high, from);
      }
    }
  }

 private:
  // The whole value stays only for the users that are not split.
  Value* rebuilt(Instruction& in) {
    const std::optional<Halves> halves = split(in);
    if (!halves) return nullptr;
    if (llvm::isa<llvm::PHINode>(in)) b_.SetInsertPoint(in.getParent()->getFirstInsertionPt());
    const unsigned lanes = lanesOf(in.getType());
    Value* dwords = llvm::UndefValue::get(dwordsOf(&in));
    for (const auto& [index, half] : {std::pair(0, halves->low), {1, halves->high}}) {
      dwords = lanes == 0 ? b_.CreateInsertElement(dwords, half, index)
                          : writeRegion(b_, dwords, half, {0, lanes, 2}, b_.getInt16(4 * index));
    }
    Value* whole = b_.CreateBitCast(dwords, in.getType());
    halves_[whole] = *halves;
    return whole;
  }

  Type* dwordsOf(const Value* wide) {
    return llvm::FixedVectorType::get(b_.getInt32Ty(), 2 * std::max(lanesOf(wide->getType()), 1U));
  }

  Halves halvesOf(Value* value) {
    if (const auto known = halves_.find(value); known != halves_.end()) return known->second;
    if (llvm::isa<llvm::Constant>(value))
      return {b_.CreateTrunc(value, halfType(value)), b_.CreateTrunc(b_.CreateLShr(value, 32), halfType(value))};
    auto* definition = llvm::dyn_cast<Instruction>(value);
    llvm::IRBuilder<> after(value->getContext());
    after.SetInsertPoint(definition != nullptr ? *definition->getInsertionPointAfterDef()
                                               : function_.getEntryBlock().getFirstInsertionPt());
    Value* dwords = after.CreateBitCast(value, dwordsOf(value));
    const unsigned lanes = lanesOf(value->getType());
    const auto half = [&](unsigned index) {
      return lanes == 0 ? after.CreateExtractElement(dwords, index)
                        : readRegion(after, dwords, halfType(value), {0, lanes, 2}, after.getInt16(4 * index));
    };
    return halves_[value] = {half(0), half(1)};
  }

  Value* narrowResult(Instruction& in) {
    if (in.getNumOperands() == 0 || !isWide(in.getOperand(0))) return nullptr;
    if (llvm::isa<llvm::TruncInst>(in)) return b_.CreateTrunc(halvesOf(in.getOperand(0)).low, in.getType());
    if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(in)) {
      const Halves a = halvesOf(in.getOperand(0));
      if (isZero(a.high)) return b_.CreateUIToFP(a.low, in.getType());
      return llvm::isa<llvm::SIToFPInst>(in) && isSignExtended(a) ? b_.CreateSIToFP(a.low, in.getType()) : nullptr;
    }
    const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&in);
    if (comparison == nullptr) return nullptr;
    const Halves x = halvesOf(in.getOperand(0));
    const Halves y = halvesOf(in.getOperand(1));
    const llvm::CmpInst::Predicate predicate = comparison->getPredicate();
    if (isSignExtended(x) && isSignExtended(y)) return b_.CreateICmp(predicate, x.low, y.low);
    Value* byLow = b_.CreateICmp(comparison->getUnsignedPredicate(), x.low, y.low);
    if (predicate == llvm::CmpInst::ICMP_NE) return b_.CreateOr(byLow, b_.CreateICmpNE(x.high, y.high));
    byLow = b_.CreateAnd(byLow, b_.CreateICmpEQ(x.high, y.high));
    if (predicate == llvm::CmpInst::ICMP_EQ) return byLow;
    return b_.CreateOr(byLow, b_.CreateICmp(comparison->getStrictPredicate(), x.high, y.high));
  }

  std::optional<Halves> split(Instruction& in) {
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&in))
      return phis_.emplace_back(phi, Halves{b_.CreatePHI(halfType(phi), 2), b_.CreatePHI(halfType(phi), 2)}).second;
    if (llvm::isa<llvm::ZExtInst>(in))
      return Halves{b_.CreateZExt(in.getOperand(0), halfType(&in)), llvm::Constant::getNullValue(halfType(&in))};
    if (llvm::isa<llvm::SExtInst>(in)) {
      Value* low = b_.CreateSExt(in.getOperand(0), halfType(&in));
      return Halves{low, b_.CreateAShr(low, 31)};
    }
    if (in.isShift()) return shifted(in);
    if (in.getOpcode() == Instruction::Add || in.getOpcode() == Instruction::Sub) return sum(in);
    if (in.getOpcode() == Instruction::Mul) return product(halvesOf(in.getOperand(0)), halvesOf(in.getOperand(1)));
    const bool treatsHalvesAlike =
        in.isBitwiseLogicOp() || isRegionAccess(in) ||
        llvm::isa<llvm::SelectInst, llvm::InsertElementInst, llvm::ExtractElementInst, llvm::ShuffleVectorInst>(in);
    if (!treatsHalvesAlike) return std::nullopt;
    return Halves{onHalf(in, &Halves::low), onHalf(in, &Halves::high)};
  }

  Value* onHalf(Instruction& in, Value* Halves::* half) {
    const auto part = [&](unsigned index) { return halvesOf(in.getOperand(index)).*half; };
    if (llvm::isa<llvm::SelectInst>(in)) return b_.CreateSelect(in.getOperand(0), part(1), part(2));
    if (llvm::isa<llvm::ExtractElementInst>(in)) return b_.CreateExtractElement(part(0), in.getOperand(1));
    if (llvm::isa<llvm::InsertElementInst>(in)) return b_.CreateInsertElement(part(0), part(1), in.getOperand(2));
    if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&in))
      return b_.CreateShuffleVector(part(0), part(1), shuffle->getShuffleMask());
    if (in.isBitwiseLogicOp()) return folded(static_cast<Instruction::BinaryOps>(in.getOpcode()), part(0), part(1));
    llvm::SmallVector<Value*> arguments(llvm::cast<llvm::CallInst>(in).args());
    const bool writes = isWide(arguments[1]);
    arguments[0] = part(0);
    if (writes) arguments[1] = part(1);
    Value*& byteOffset = arguments[writes ? 5 : 4];
    byteOffset = b_.CreateAShr(byteOffset, 1);
    return callIntrinsic(b_, writes ? "wrregioni" : "rdregioni", halfType(&in), arguments);
  }

  // Later operations must see which halves are zero.
  Value* folded(Instruction::BinaryOps op, Value* x, Value* y) {
    if (isZero(x) && Instruction::isCommutative(op)) std::swap(x, y);
    if (isZero(y)) return op == Instruction::And || op == Instruction::Mul ? y : x;
    return op == Instruction::And && match(y, m_AllOnes()) ? x : b_.CreateBinOp(op, x, y);
  }

  Halves sum(Instruction& in) {
    const auto op = static_cast<Instruction::BinaryOps>(in.getOpcode());
    const Halves x = halvesOf(in.getOperand(0));
    const Halves y = halvesOf(in.getOperand(1));
    Value* low = folded(op, x.low, y.low);
    Value* carries = op == Instruction::Add ? b_.CreateICmpULT(low, y.low) : b_.CreateICmpULT(x.low, y.low);
    return {low, folded(op, folded(op, x.high, y.high), b_.CreateZExt(carries, low->getType()))};
  }

  Halves product(const Halves& x, const Halves& y) {
    Value* low = folded(Instruction::Mul, x.low, y.low);
    if (isSignExtended(x) && isSignExtended(y)) return {low, multiplyHigh(b_, x.low, y.low, true)};
    Value* crossed =
        folded(Instruction::Add, folded(Instruction::Mul, x.low, y.high), folded(Instruction::Mul, x.high, y.low));
    return {low, folded(Instruction::Add, multiplyHigh(b_, x.low, y.low, false), crossed)};
  }

  Halves shiftedByVariable(Instruction& in) {
    const Halves x = halvesOf(in.getOperand(0));
    Value* count = halvesOf(in.getOperand(1)).low;
    Value* near = b_.CreateAnd(count, 31);
    Value* opposite = b_.CreateXor(near, 31);
    Value* isFar = b_.CreateIsNotNull(b_.CreateAnd(count, 32));
    Value* zero = llvm::Constant::getNullValue(x.low->getType());
    if (in.getOpcode() == Instruction::Shl) {
      Value* low = b_.CreateShl(x.low, near);
      Value* high = b_.CreateOr(b_.CreateShl(x.high, near), b_.CreateLShr(b_.CreateLShr(x.low, 1), opposite));
      return {b_.CreateSelect(isFar, zero, low), b_.CreateSelect(isFar, low, high)};
    }
    const bool isSigned = in.getOpcode() == Instruction::AShr;
    Value* high = isSigned ? b_.CreateAShr(x.high, near) : b_.CreateLShr(x.high, near);
    Value* low = b_.CreateOr(b_.CreateLShr(x.low, near), b_.CreateShl(b_.CreateShl(x.high, 1), opposite));
    return {b_.CreateSelect(isFar, high, low),
            b_.CreateSelect(isFar, isSigned ? b_.CreateAShr(x.high, 31) : zero, high)};
  }

  Halves shifted(Instruction& in) {
    uint64_t count = 0;
    const llvm::APInt* constant = nullptr;
    if (!match(in.getOperand(1), m_APInt(constant)) || (count = constant->getZExtValue()) > 63)
      return shiftedByVariable(in);
    const Halves x = halvesOf(in.getOperand(0));
    const auto op = static_cast<Instruction::BinaryOps>(in.getOpcode());
    const auto shift = [&](Instruction::BinaryOps how, Value* half, uint64_t by) {
      return folded(how, half, llvm::ConstantInt::get(half->getType(), by));
    };
    if (count == 0) return x;
    Value* zero = llvm::Constant::getNullValue(x.low->getType());
    if (op == Instruction::Shl) {
      if (count >= 32) return Halves{zero, shift(op, x.low, count - 32)};
      return Halves{shift(op, x.low, count),
                    folded(Instruction::Or, shift(op, x.high, count), shift(Instruction::LShr, x.low, 32 - count))};
    }
    if (count >= 32)
      return Halves{shift(op, x.high, count - 32), op == Instruction::AShr ? shift(op, x.high, 31) : zero};
    return Halves{
        folded(Instruction::Or, shift(Instruction::LShr, x.low, count), shift(Instruction::Shl, x.high, 32 - count)),
        shift(op, x.high, count)};
  }

  llvm::Function& function_;
  llvm::IRBuilder<> b_;
  llvm::DenseMap<Value*, Halves> halves_;
  std::vector<std::pair<llvm::PHINode*, Halves>> phis_;
};

}  // namespace

void splitWideIntegers(llvm::Function& function) { Splitter(function).run(); }

}  // namespace cl2cm::toolchain

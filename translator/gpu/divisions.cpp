#include "translator/gpu/divisions.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/DivisionByConstantInfo.h>

#include <cmath>

#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;
using Builder = llvm::IRBuilder<>;

// The hardware multiplies by the reciprocal too, but the back end would compute that anew for each lane and dividend.
Value* divideFloats(Builder& b, Value* dividend, Value* divisor) {
  if (const llvm::APFloat* constant = nullptr; match(divisor, m_APFloat(constant))) {
    const float reciprocal = 1 / constant->convertToFloat();
    if (std::isnormal(reciprocal)) return b.CreateFMul(dividend, llvm::ConstantFP::get(divisor->getType(), reciprocal));
  }
  const unsigned lanes = lanesOf(divisor->getType());
  Value* shared = lanes != 0 ? llvm::getSplatValue(divisor) : nullptr;
  if (shared != nullptr) divisor = shared;
  Value* reciprocal = callIntrinsic(b, "inv", divisor->getType(), {divisor});
  if (shared != nullptr) reciprocal = b.CreateVectorSplat(lanes, reciprocal);
  return match(dividend, m_FPOne()) ? reciprocal : b.CreateFMul(dividend, reciprocal);
}

Value* unsignedQuotient(Builder& b, Value* x, const llvm::APInt& divisor) {
  const auto magic = llvm::UnsignedDivisionByConstantInfo::get(divisor);
  Value* high =
      multiplyHigh(b, b.CreateLShr(x, magic.PreShift), llvm::ConstantInt::get(x->getType(), magic.Magic), false);
  if (magic.IsAdd) high = b.CreateAdd(b.CreateLShr(b.CreateSub(x, high), 1), high);
  return b.CreateLShr(high, magic.PostShift);
}

Value* signedQuotient(Builder& b, Value* x, const llvm::APInt& divisor) {
  const auto magic = llvm::SignedDivisionByConstantInfo::get(divisor);
  Value* high = multiplyHigh(b, x, llvm::ConstantInt::get(x->getType(), magic.Magic), true);
  if (magic.Magic.isNegative()) high = b.CreateAdd(high, x);
  return b.CreateAdd(b.CreateAShr(high, magic.ShiftAmount), b.CreateLShr(x, 31));
}

// For one lane the maths unit is as quick as a product. The back end shifts for a power of two by itself.
Value* divideIntegers(Builder& b, Instruction& division) {
  const llvm::APInt* divisor = nullptr;
  if (lanesOf(division.getType()) < 2 || !match(division.getOperand(1), m_APInt(divisor)) || divisor->slt(3) ||
      divisor->isPowerOf2())
    return nullptr;
  const unsigned opcode = division.getOpcode();
  Value* x = division.getOperand(0);
  Value* quotient = opcode == Instruction::SDiv || opcode == Instruction::SRem ? signedQuotient(b, x, *divisor)
                                                                               : unsignedQuotient(b, x, *divisor);
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
  return b.CreateSub(x, b.CreateMul(quotient, division.getOperand(1)));
}

// Each round takes a low estimate of what is left of the quotient, in floats, and so gains 19 bits.
std::pair<Value*, Value*> divideUnsignedLongs(Builder& b, Value* dividend, Value* divisor) {
  constexpr int kRounds = 4;
  constexpr double kHalfRange = 0x1p32;
  llvm::Type* wide = dividend->getType();
  llvm::Type* half = wide->getWithNewBitWidth(32);
  llvm::Type* real = wide->getWithNewType(b.getFloatTy());
  const auto times = [&](Value* x, double factor) { return b.CreateFMul(x, llvm::ConstantFP::get(real, factor)); };
  const auto asFloat = [&](Value* x) {
    Value* high = b.CreateUIToFP(b.CreateTrunc(b.CreateLShr(x, 32), half), real);
    return b.CreateFAdd(times(high, kHalfRange), b.CreateUIToFP(b.CreateTrunc(x, half), real));
  };
  const auto whole = [&](Value* x) { return callIntrinsic(b, "fptoui.sat", half, {x}); };
  Value* reciprocal = times(callIntrinsic(b, "inv", real, {asFloat(divisor)}), 1 - 0x1p-20);
  Value* quotient = llvm::Constant::getNullValue(wide);
  Value* rest = dividend;
  for (int round = 0; round < kRounds; ++round) {
    Value* estimate = b.CreateFMul(asFloat(rest), reciprocal);
    Value* part = nullptr;
    if (round < 2) {
      Value* high = whole(times(estimate, 1 / kHalfRange));
      Value* low = whole(b.CreateFSub(estimate, times(b.CreateUIToFP(high, real), kHalfRange)));
      part = b.CreateOr(b.CreateShl(b.CreateZExt(high, wide), 32), b.CreateZExt(low, wide));
    } else {
      part = b.CreateZExt(whole(estimate), wide);
    }
    quotient = b.CreateAdd(quotient, part);
    rest = b.CreateSub(rest, b.CreateMul(part, divisor));
  }
  Value* isShort = b.CreateICmpUGE(rest, divisor);
  return {b.CreateAdd(quotient, b.CreateZExt(isShort, wide)),
          b.CreateSelect(isShort, b.CreateSub(rest, divisor), rest)};
}

// The back end would find one bit at a time.
Value* divideLongs(Builder& b, Instruction& division) {
  if (match(division.getOperand(1), m_Power2())) return nullptr;
  const unsigned opcode = division.getOpcode();
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const auto signOf = [&](Value* x) {
    return isSigned ? b.CreateAShr(x, 63) : llvm::Constant::getNullValue(x->getType());
  };
  const auto withSign = [&](Value* x, Value* sign) { return isSigned ? b.CreateSub(b.CreateXor(x, sign), sign) : x; };
  Value* upperSign = signOf(division.getOperand(0));
  Value* lowerSign = signOf(division.getOperand(1));
  Value* dividend = withSign(division.getOperand(0), upperSign);
  const auto [quotient, rest] = divideUnsignedLongs(b, dividend, withSign(division.getOperand(1), lowerSign));
  return opcode == Instruction::SDiv || opcode == Instruction::UDiv
             ? withSign(quotient, b.CreateXor(upperSign, lowerSign))
             : withSign(rest, upperSign);
}

}  // namespace

void expandDivisions(llvm::Function& function) {
  for (Instruction& in : llvm::make_early_inc_range(llvm::instructions(function))) {
    Builder b(&in);
    Value* replacement = nullptr;
    if (in.getOpcode() == Instruction::FDiv && in.getType()->getScalarType()->isFloatTy())
      replacement = divideFloats(b, in.getOperand(0), in.getOperand(1));
    if (in.isIntDivRem() && in.getType()->isIntOrIntVectorTy(32)) replacement = divideIntegers(b, in);
    if (in.isIntDivRem() && in.getType()->isIntOrIntVectorTy(64)) replacement = divideLongs(b, in);
    if (replacement == nullptr) continue;
    in.replaceAllUsesWith(replacement);
    in.eraseFromParent();
  }
}

}  // namespace cl2cm::toolchain

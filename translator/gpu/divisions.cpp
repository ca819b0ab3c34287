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

}  // namespace

void expandDivisions(llvm::Function& function) {
  for (Instruction& in : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (in.getType()->getScalarSizeInBits() != 32) continue;
    Builder b(&in);
    Value* replacement = in.getOpcode() == Instruction::FDiv ? divideFloats(b, in.getOperand(0), in.getOperand(1))
                         : in.isIntDivRem()                  ? divideIntegers(b, in)
                                                             : nullptr;
    if (replacement == nullptr) continue;
    in.replaceAllUsesWith(replacement);
    in.eraseFromParent();
  }
}

}  // namespace cl2cm::toolchain

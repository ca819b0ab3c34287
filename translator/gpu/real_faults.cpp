// What Intel's back end gets wrong in floating point.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "translator/gpu/fault_kinds.h"
#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;

// Whether a value comes from constants alone, through regions that only the back end folds.
bool mayFold(const Value* value) {
  const auto isUnknown = [](const Value& source) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&source);
    return llvm::isa<llvm::Argument>(source) || (call != nullptr && !isRegionAccess(*call));
  };
  return !anySource(*value, isUnknown, [](const Instruction& /*in*/, unsigned /*operand*/) { return true; });
}

// Whether sums and differences of such numbers are exact.
bool isCoarse(const llvm::Constant& constant) {
  const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant);
  if (real == nullptr) {
    return llvm::all_of(llvm::seq(lanesOf(constant.getType())),
                        [&](unsigned i) { return isCoarse(*constant.getAggregateElement(i)); });
  }
  const bool isHalf = real->getType()->getScalarType()->isHalfTy();
  const double steps = real->getValueAPF().convertToDouble() * (isHalf ? 1 : 256);
  return steps == std::trunc(steps) && std::abs(steps) <= (isHalf ? 16 : 0x1p16) && !real->getValueAPF().isNegZero();
}

// The back end rebuilds a constant whose reals rise evenly, such as 0.1, 0.2 and so on, by sums that round. It also
// makes new constants of regions.
void hideRealPatterns(Instruction& in) {
  const bool readsOneNumber =
      intrinsicOf(in).starts_with("rdregion") && llvm::isa<llvm::Constant>(in.getOperand(4)) &&
      (lanesOf(in.getType()) < 2 || (match(in.getOperand(1), m_Zero()) && match(in.getOperand(3), m_Zero())));
  if (readsOneNumber) return;
  for (llvm::Use& operand : in.operands()) {
    if (!operand->getType()->isFPOrFPVectorTy()) continue;
    const auto* constant = llvm::dyn_cast<llvm::Constant>(operand.get());
    const bool isPattern =
        constant != nullptr && lanesOf(operand->getType()) > 1 && constant->getSplatValue() == nullptr;
    const bool isPart = intrinsicOf(in).starts_with("wrregion") && operand.getOperandNo() == 1;
    if (constant != nullptr && !isCoarse(*constant) && (isPattern || (isPart && mayFold(&in)))) hide(operand);
  }
}

// Where constants meet in a phi, the back end takes one zero for the other.
void hideNegativeZero(Instruction& in) {
  for (llvm::Use& operand : in.operands()) {
    if (!in.isBinaryOp() && match(operand.get(), m_NegZeroFP())) hide(operand);
  }
}

// Debian 12's back end still makes a minimum or maximum of a choice by < or >=, though not of one by > or <=.
void turnComparison(Instruction& in) {
  using llvm::CmpInst;
  auto* comparison = llvm::dyn_cast<llvm::FCmpInst>(&in);
  if (comparison == nullptr || llvm::isa<llvm::Constant>(in.getOperand(1))) return;
  if (llvm::is_contained({CmpInst::FCMP_OLT, CmpInst::FCMP_ULT, CmpInst::FCMP_OGE, CmpInst::FCMP_UGE},
                         comparison->getPredicate()))
    comparison->swapOperands();
}

// The finalizer expands exact divisions and roots as if the elements of their operands lay side by side. A constant
// divisor would become a rounded reciprocal.
void hideExactOperands(Instruction& in) {
  const bool dividesDoubles = in.getOpcode() == Instruction::FDiv && in.getType()->getScalarType()->isDoubleTy();
  if (!dividesDoubles && !intrinsicOf(in).starts_with("ieee.")) return;
  for (llvm::Use& operand : in.operands()) {
    if (operand->getType() == in.getType()) hide(operand);
  }
}

bool mayBeNegation(const Value* value) {
  const auto negates = [](const Value& source) {
    const auto minusOne = m_SpecificFP(-1);
    return match(&source, m_FNeg(m_Value())) || match(&source, m_FSub(m_AnyZeroFP(), m_Value())) ||
           match(&source, m_c_FMul(m_Value(), minusOne)) || match(&source, m_FDiv(m_Value(), minusOne));
  };
  return anySource(*value, negates, movesOrCasts);
}

// Debian 12's back end takes |-x| for -|x|.
void hideNegatedMagnitude(Instruction& in) {
  if (intrinsicOf(in).starts_with("absf") && mayBeNegation(in.getOperand(0))) hide(in.getOperandUse(0));
}

}  // namespace

void avoidRealFaults(llvm::Function& function) {
  for (Instruction& in : llvm::instructions(function)) {
    for (const auto hideFault :
         {hideExactOperands, hideRealPatterns, hideNegativeZero, hideNegatedMagnitude, turnComparison})
      hideFault(in);
  }
}

}  // namespace cl2cm::toolchain

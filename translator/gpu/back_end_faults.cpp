#include "translator/gpu/back_end_faults.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

using llvm::Instruction;
using llvm::Value;

// The back end folds a negation into its user as a source modifier, whose result has one bit more than the type. Only
// users that wrap can bear that: a comparison, for one, would find -x below every unsigned number.
Value* hideNegation(Instruction& in, llvm::IRBuilder<>& builder) {
  using namespace llvm::PatternMatch;
  Value* negated = nullptr;
  if (!match(&in, m_Neg(m_Value(negated))) && !match(&in, m_c_Mul(m_Value(negated), m_AllOnes()))) return nullptr;
  const auto wraps = [](const llvm::User* user) {
    const unsigned opcode = llvm::cast<Instruction>(user)->getOpcode();
    return opcode == Instruction::Add || opcode == Instruction::Sub;
  };
  const unsigned bits = in.getType()->getScalarSizeInBits();
  if (bits < 8 || bits > 32 || llvm::all_of(in.users(), wraps)) return nullptr;
  return callIntrinsic(builder, "ssmul", in.getType(), {negated, llvm::Constant::getAllOnesValue(in.getType())});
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

}  // namespace

void avoidBackEndFaults(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (Instruction& in : llvm::make_early_inc_range(llvm::instructions(function))) {
      turnComparison(in);
      llvm::IRBuilder<> builder(&in);
      Value* replacement = hideNegation(in, builder);
      if (replacement == nullptr) continue;
      in.replaceAllUsesWith(replacement);
      in.eraseFromParent();
    }
  }
}

}  // namespace cl2cm::toolchain

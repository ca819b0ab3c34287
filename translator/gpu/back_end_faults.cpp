#include "translator/gpu/back_end_faults.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <array>

#include "translator/gpu/fault_kinds.h"
#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

using llvm::Instruction;
using llvm::Value;

// The back end moves the addend of a multiply-add down to it, even one that reads memory and must stay before a write.
void pinAddends(llvm::Function& function) {
  llvm::DenseMap<const Value*, unsigned> writesBefore;  // of what is read from memory
  llvm::DenseSet<const llvm::BasicBlock*> passed;
  unsigned writes = 0;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    // Nothing moves into a loop.
    if (llvm::any_of(llvm::predecessors(block), [&](const auto* from) { return !passed.contains(from); }))
      writesBefore.clear();
    passed.insert(block);
    for (Instruction& in : *block) {
      const llvm::StringRef name = intrinsicOf(in);
      const bool fuses = llvm::isa<llvm::IntrinsicInst>(in) && name.empty();
      for (llvm::Use& operand : in.operands()) {
        const auto read = writesBefore.find(operand.get());
        if (read == writesBefore.end()) continue;
        const unsigned before = read->second;
        if (llvm::isa<llvm::BitCastInst, llvm::ExtractElementInst>(in) || isRegionAccess(in)) {
          unsigned& earliest = writesBefore.try_emplace(&in, before).first->second;
          earliest = std::min(earliest, before);
        } else if (before < writes && (fuses ? operand.getOperandNo() == 2 : isSum(in))) {
          hide(operand);
        }
      }
      const auto isInName = [&](const char* word) { return name.contains(word); };
      if (llvm::any_of(std::array{".ld", ".load", "gather", "atomic"}, isInName)) writesBefore[&in] = writes;
      if (!name.empty() && (in.getType()->isVoidTy() || isInName("atomic"))) ++writes;
    }
  }
}

// Recent back ends run the code behind a test for any lane under that mask, though its idle lanes have work too. They
// do not look for the opposite test.
Value* anyAsNotAll(Instruction& in, llvm::IRBuilder<>& builder) {
  if (!intrinsicOf(in).starts_with("any")) return nullptr;
  return builder.CreateNot(callIntrinsic(builder, "all", in.getType(), {builder.CreateNot(in.getOperand(0))}));
}

// Debian 12's back end gives the magnitudes of a constant vector the signs of its negation. Its combiner, which finds
// such constants, folds LLVM's own intrinsics before that.
Value* asPlainMagnitude(Instruction& in, llvm::IRBuilder<>& builder) {
  if (intrinsicOf(in).starts_with("absf")) return builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, in.getOperand(0));
  if (!intrinsicOf(in).starts_with("absi")) return nullptr;
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::abs, in.getOperand(0), builder.getFalse());
}

// Where only the first lanes of a select are needed, the back end cuts its predicate at places that no instruction has.
// An index that it does not know needs all lanes.
void hideChosenLanes(Instruction& in) {
  using namespace llvm::PatternMatch;
  const bool readsFew =
      intrinsicOf(in).starts_with("rdregion") &&
      (lanesOf(in.getType()) <= 2 || (match(in.getOperand(1), m_Zero()) && match(in.getOperand(3), m_Zero())));
  if (!readsFew && !llvm::isa<llvm::ExtractElementInst>(in)) return;
  llvm::Use& place = in.getOperandUse(readsFew ? 4 : 1);
  if (llvm::isa<llvm::ConstantInt>(place) && lanesOf(in.getOperand(0)->getType()) > 2 &&
      in.getType()->getScalarSizeInBits() > 1)
    hide(place);
}

}  // namespace

Value* hiddenCopy(llvm::IRBuilder<>& builder, Value* value) {
  llvm::Type* type = value->getType();
  // No shift of 64 bits is emulated for the intrinsic.
  const unsigned width = std::min(type->getScalarSizeInBits(), 32U);
  const unsigned count = type->getPrimitiveSizeInBits() / width;
  Value* zero = builder.CreateZExtOrTrunc(hiddenZero(builder), builder.getIntNTy(width));
  if (type->isVectorTy() || count > 1) zero = builder.CreateVectorSplat(count, zero);
  // Unlike an operator, an intrinsic is not regrouped with its neighbours, and does not cancel where it stands twice.
  Value* bits = builder.CreateBitCast(value, zero->getType());
  return builder.CreateBitCast(callIntrinsic(builder, "uushl", bits->getType(), {bits, zero}), type);
}

void hide(llvm::Use& use) {
  auto* user = llvm::cast<Instruction>(use.getUser());
  auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
  llvm::IRBuilder<> builder(phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : user);
  Value* hidden = hiddenCopy(builder, use.get());
  if (phi != nullptr) return phi->setIncomingValueForBlock(phi->getIncomingBlock(use), hidden);
  use = hidden;
}

bool anySource(const Value& value, llvm::function_ref<bool(const Value&)> isFound,
               llvm::function_ref<bool(const Instruction&, unsigned operand)> follows, size_t most) {
  llvm::SetVector<const Value*> sources;
  sources.insert(&value);
  for (size_t i = 0; i < std::min(sources.size(), most); ++i) {
    if (isFound(*sources[i])) return true;
    const auto* in = llvm::dyn_cast<Instruction>(sources[i]);
    if (in == nullptr) continue;
    for (const llvm::Use& operand : in->operands()) {
      if (follows(*in, operand.getOperandNo())) sources.insert(operand.get());
    }
  }
  return false;
}

bool movesOrCasts(const Instruction& in, unsigned /*operand*/) {
  return in.isCast() || isRegionAccess(in) ||
         llvm::isa<llvm::ShuffleVectorInst, llvm::InsertElementInst, llvm::ExtractElementInst>(in);
}

void replaceByFirst(Instruction& in, std::initializer_list<Replacement> replacements) {
  llvm::IRBuilder<> builder(&in);
  for (const Replacement replace : replacements) {
    Value* replacement = replace(in, builder);
    if (replacement == nullptr) continue;
    in.replaceAllUsesWith(replacement);
    in.eraseFromParent();
    return;
  }
}

void replaceEach(llvm::Function& function, Replacement replacement) {
  for (Instruction& in : llvm::make_early_inc_range(llvm::instructions(function))) replaceByFirst(in, {replacement});
}

void avoidBackEndFaults(llvm::Module& module, const GpuTarget& target) {
  markIdioms(module);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    for (const auto avoid : {pinAddends, avoidIntegerFaults, avoidRealFaults, avoidRegionFaults}) avoid(function);
    replaceEach(function, asPlainMagnitude);
    if (!target.hasCmDevice()) replaceEach(function, anyAsNotAll);
  }
  avoidIdiomFaults(module);
}

void hideAllOperands(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (Instruction* in : llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)))) {
      hideChosenLanes(*in);
      const bool writesRegion = intrinsicOf(*in).starts_with("wrregion");
      if (!in->isBinaryOp() && !llvm::isa<llvm::CmpInst, llvm::SelectInst, llvm::TruncInst>(in) && !isExtreme(*in) &&
          !writesRegion)
        continue;
      for (llvm::Use& operand : in->operands()) {
        if (llvm::isa<Instruction>(operand) && operand->getType()->getScalarSizeInBits() >= 8 &&
            (!writesRegion || operand.getOperandNo() == 1))
          hide(operand);
      }
    }
  }
}

}  // namespace cl2cm::toolchain

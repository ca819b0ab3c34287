#include "translator/cpu/mask_widening.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "translator/cpu/row_builder.h"

namespace cl2cm::cpu {
namespace {

using llvm::Instruction;
using llvm::PHINode;
using llvm::Value;

bool isMask(const Value* value) { return value->getType()->isVectorTy() && elementBits(value) == 1; }
bool isZero(const Value* value) { return value == llvm::Constant::getNullValue(value->getType()); }

class Widener {
 public:
  explicit Widener(llvm::Function& function) : b_(function.getContext()) {
    llvm::SmallVector<Instruction*> instructions;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
      llvm::append_range(instructions, llvm::make_pointer_range(*block));
    }
    for (Instruction* instruction : instructions) {
      if (isMask(instruction)) widths_[instruction] = maskBits(instruction);
    }
    for (Instruction* instruction : instructions) {
      if (!isMask(instruction) || !rebuild(*instruction)) feed(*instruction);
    }
    for (PHINode* phi : phis_) connect(*phi);
    for (PHINode* phi : phis_) phi->replaceAllUsesWith(llvm::PoisonValue::get(phi->getType()));
    for (PHINode* phi : phis_) phi->eraseFromParent();
  }

 private:
  // If LLVM saw where the integers came from, it would go back to the i1 form.
  Value* extend(Value* mask, unsigned bits) {
    return hideOrigin(b_, b_.CreateSExt(mask, RowBuilder::like(mask, b_.getIntNTy(bits))));
  }

  Value* wide(Value* mask) {
    if (Value* known = wide_.lookup(mask)) return known;
    auto* definition = llvm::dyn_cast<Instruction>(mask);
    if (definition == nullptr) return extend(mask, maskBits(mask));
    const llvm::IRBuilderBase::InsertPointGuard guard(b_);
    b_.SetInsertPoint(definition->getParent(), *definition->getInsertionPointAfterDef());
    return wide_[mask] = extend(mask, widths_.lookup(mask));
  }

  Value* wide(Value* mask, unsigned bits) {
    if (llvm::isa<llvm::Constant>(mask)) return extend(mask, bits);
    Value* own = wide(mask);
    if (elementBits(own) == bits) return own;
    if (elementBits(own) < bits) return b_.CreateSExt(own, RowBuilder::like(own, b_.getIntNTy(bits)));
    return extend(b_.CreateIsNeg(own), bits);
  }

  Value* blend(Value* condition, Value* a, Value* b) {
    if (!isMask(condition)) return b_.CreateSelect(condition, a, b);
    if (!isZero(a) && !isZero(b)) return b_.CreateSelect(b_.CreateIsNeg(wide(condition, elementBits(a))), a, b);
    Value* keep = wide(condition, elementBits(a));
    if (isZero(a)) keep = b_.CreateNot(keep);
    return b_.CreateBitCast(b_.CreateAnd(keep, b_.CreateBitCast(isZero(a) ? b : a, keep->getType())), a->getType());
  }

  // Makes the wide form of a mask that comes from other masks.
  bool rebuild(Instruction& mask) {
    b_.SetInsertPoint(&mask);
    const unsigned bits = widths_.lookup(&mask);
    const auto operand = [&](unsigned i) { return wide(mask.getOperand(i), bits); };
    Value* result = nullptr;
    if (auto* phi = llvm::dyn_cast<PHINode>(&mask)) {
      result = b_.CreatePHI(RowBuilder::like(phi, b_.getIntNTy(bits)), phi->getNumIncomingValues());
      phis_.push_back(phi);
    } else if (mask.isBitwiseLogicOp()) {
      Value* left = operand(0);
      result = b_.CreateBinOp(llvm::cast<llvm::BinaryOperator>(mask).getOpcode(), left, operand(1));
    } else if (auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&mask)) {
      Value* left = operand(0);
      result = b_.CreateShuffleVector(left, operand(1), shuffle->getShuffleMask());
    } else if (llvm::isa<llvm::InsertElementInst>(mask)) {
      Value* row = operand(0);
      result = b_.CreateInsertElement(row, b_.CreateSExt(mask.getOperand(1), b_.getIntNTy(bits)), mask.getOperand(2));
    } else if (llvm::isa<llvm::SelectInst>(mask)) {
      Value* ifTrue = operand(1);
      result = blend(mask.getOperand(0), ifTrue, operand(2));
    } else {
      return false;
    }
    wide_[&mask] = result;
    rebuilt_.insert(&mask);
    return true;
  }

  // LLVM does well by a comparison in the same block, and finds patterns in it.
  void feed(Instruction& user) {
    for (llvm::Use& use : user.operands()) {
      auto* mask = llvm::dyn_cast<Instruction>(use.get());
      if (mask == nullptr || !isMask(mask)) continue;
      if (!rebuilt_.contains(mask) && mask->getParent() == user.getParent()) continue;
      b_.SetInsertPoint(&user);
      if (llvm::isa<llvm::SelectInst>(user)) {
        user.replaceAllUsesWith(blend(mask, user.getOperand(1), user.getOperand(2)));
      } else if (llvm::isa<llvm::SExtInst>(user)) {
        user.replaceAllUsesWith(wide(mask, elementBits(&user)));
      } else if (llvm::isa<llvm::ZExtInst>(user)) {
        user.replaceAllUsesWith(b_.CreateNeg(wide(mask, elementBits(&user))));
      } else {
        use.set(b_.CreateIsNeg(wide(mask)));
      }
    }
  }

  void connect(PHINode& phi) {
    auto* result = llvm::cast<PHINode>(wide_.lookup(&phi));
    for (llvm::BasicBlock* from : phi.blocks()) {
      b_.SetInsertPoint(from->getTerminator());
      const int seen = result->getBasicBlockIndex(from);
      result->addIncoming(
          seen >= 0 ? result->getIncomingValue(seen) : wide(phi.getIncomingValueForBlock(from), elementBits(result)),
          from);
    }
  }

  llvm::IRBuilder<> b_;
  llvm::DenseMap<const Value*, unsigned> widths_;
  llvm::DenseMap<const Value*, Value*> wide_;
  llvm::DenseSet<const Value*> rebuilt_;
  llvm::SmallVector<PHINode*> phis_;
};

}  // namespace

unsigned maskBits(const Value* mask) {
  constexpr size_t kSearchLimit = 32;
  llvm::SmallVector<const Value*, kSearchLimit> sources{mask};
  for (size_t i = 0; i < sources.size() && i < kSearchLimit; ++i) {
    const auto* instruction = llvm::dyn_cast<Instruction>(sources[i]);
    if (instruction == nullptr) continue;
    if (llvm::isa<llvm::CmpInst>(instruction) && !isMask(instruction->getOperand(0))) {
      return elementBits(instruction->getOperand(0));
    }
    // Later operands are nearer to the work in hand: the newer condition, or the value from the loop's end.
    for (const Value* operand : llvm::reverse(instruction->operands())) {
      if (isMask(operand) && !llvm::is_contained(sources, operand)) sources.push_back(operand);
    }
  }
  return 32;
}

void widenMasks(llvm::Function& function) { const Widener widener(function); }

}  // namespace cl2cm::cpu

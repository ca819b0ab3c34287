#include "translator/cpu/register_forms.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/InstIterator.h>

#include "translator/cpu/row_builder.h"

namespace cl2cm::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::PHINode;
using llvm::Value;

bool isMask(const Value* value) { return value->getType()->isVectorTy() && elementBits(value) == 1; }

BasicBlock* blockOf(const llvm::Use& use) {
  auto* user = llvm::cast<Instruction>(use.getUser());
  auto* phi = llvm::dyn_cast<PHINode>(user);
  return phi != nullptr ? phi->getIncomingBlock(use) : user->getParent();
}

// Has each other block that uses `value` rebuild it from what `pack` made of it.
void passAs(Instruction& value, llvm::function_ref<Value*(llvm::IRBuilder<>&)> pack,
            llvm::function_ref<Value*(llvm::IRBuilder<>&, Value*)> unpack) {
  llvm::SmallVector<llvm::Use*> uses;
  for (llvm::Use& use : value.uses()) {
    if (blockOf(use) != value.getParent()) uses.push_back(&use);
  }
  if (uses.empty()) return;
  llvm::IRBuilder<> builder(value.getParent(), *value.getInsertionPointAfterDef());
  Value* packed = pack(builder);
  llvm::SmallDenseMap<BasicBlock*, Value*> rebuilt;
  for (llvm::Use* use : uses) {
    BasicBlock* block = blockOf(*use);
    Value*& local = rebuilt[block];
    if (local == nullptr) {
      builder.SetInsertPoint(block, block->getFirstInsertionPt());
      local = unpack(builder, packed);
    }
    use->set(local);
  }
}

Value* widen(llvm::IRBuilder<>& builder, Value* mask, unsigned bits) {
  return builder.CreateSExt(mask, RowBuilder::like(mask, builder.getIntNTy(bits)));
}

void widenPhi(PHINode& phi) {
  const unsigned bits = maskBits(&phi);
  llvm::IRBuilder<> builder(&phi);
  PHINode* wide = builder.CreatePHI(RowBuilder::like(&phi, builder.getIntNTy(bits)), phi.getNumIncomingValues());
  for (BasicBlock* from : phi.blocks()) {
    builder.SetInsertPoint(from->getTerminator());
    const int seen = wide->getBasicBlockIndex(from);
    wide->addIncoming(
        seen >= 0 ? wide->getIncomingValue(seen) : widen(builder, phi.getIncomingValueForBlock(from), bits), from);
  }
  builder.SetInsertPoint(phi.getParent(), phi.getParent()->getFirstInsertionPt());
  phi.replaceAllUsesWith(builder.CreateIsNeg(wide));
  phi.eraseFromParent();
}

void widenMasks(llvm::Function& function) {
  for (BasicBlock& block : function) {
    for (PHINode& phi : llvm::make_early_inc_range(block.phis())) {
      if (isMask(&phi)) widenPhi(phi);
    }
  }
  llvm::SmallVector<Instruction*> masks;
  for (Instruction& instruction : llvm::instructions(function)) {
    if (isMask(&instruction)) masks.push_back(&instruction);
  }
  for (Instruction* mask : masks) {
    const auto* test = llvm::dyn_cast<llvm::ICmpInst>(mask);
    const bool isSignTest = test != nullptr && test->getPredicate() == llvm::CmpInst::ICMP_SLT &&
                            test->getOperand(1) == llvm::Constant::getNullValue(test->getOperand(1)->getType());
    passAs(
        *mask, [&](auto& builder) { return isSignTest ? mask->getOperand(0) : widen(builder, mask, maskBits(mask)); },
        [](auto& builder, Value* wide) { return builder.CreateIsNeg(wide); });
  }
}

void narrowSplats(llvm::Function& function, unsigned registerBits) {
  llvm::SmallVector<llvm::ShuffleVectorInst*> splats;
  for (Instruction& instruction : llvm::instructions(function)) {
    auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction);
    if (shuffle == nullptr || !shuffle->isZeroEltSplat() || isMask(shuffle)) continue;
    // A shift is cheaper when LLVM sees that its count is a splat.
    const auto isShift = [](const llvm::User* user) { return llvm::cast<Instruction>(user)->isShift(); };
    if (lengthOf(shuffle) * elementBits(shuffle) > registerBits && llvm::none_of(shuffle->users(), isShift)) {
      splats.push_back(shuffle);
    }
  }
  for (llvm::ShuffleVectorInst* splat : splats) {
    const unsigned lanes = registerBits / elementBits(splat);
    llvm::SmallVector<int, kMaxLanes> repeat;
    for (unsigned i = 0; i < lengthOf(splat); ++i) repeat.push_back(static_cast<int>(i % lanes));
    passAs(
        *splat,
        [&](auto& builder) {
          return builder.CreateShuffleVector(splat->getOperand(0), splat->getOperand(1),
                                             splat->getShuffleMask().take_front(lanes));
        },
        [&](auto& builder, Value* narrow) { return builder.CreateShuffleVector(narrow, repeat); });
  }
}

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

void chooseRegisterForms(llvm::Function& function, const Machine& machine) {
  if (!machine.hasMaskRegisters()) widenMasks(function);
  narrowSplats(function, machine.registerBytes() * 8);
}

}  // namespace cl2cm::cpu

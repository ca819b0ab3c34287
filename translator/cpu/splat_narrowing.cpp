#include "translator/cpu/splat_narrowing.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/InstIterator.h>

#include "translator/cpu/row_builder.h"

namespace cl2cm::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

void narrow(llvm::ShuffleVectorInst& splat, unsigned lanes) {
  llvm::IRBuilder<> builder(&splat);
  Value* one =
      builder.CreateShuffleVector(splat.getOperand(0), splat.getOperand(1), splat.getShuffleMask().take_front(lanes));
  llvm::SmallVector<int, kMaxLanes> repeat;
  for (unsigned i = 0; i < lengthOf(&splat); ++i) repeat.push_back(static_cast<int>(i % lanes));
  llvm::SmallDenseMap<llvm::BasicBlock*, Value*> rebuilt;
  for (llvm::Use& use : llvm::make_early_inc_range(splat.uses())) {
    auto* user = llvm::cast<Instruction>(use.getUser());
    // A shift is cheaper when LLVM sees that its count is a splat, and LLVM moves such splats itself.
    if (user->isShift() && use.getOperandNo() == 1) continue;
    auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    llvm::BasicBlock* block = phi != nullptr ? phi->getIncomingBlock(use) : user->getParent();
    if (block == splat.getParent()) continue;
    Value*& local = rebuilt[block];
    if (local == nullptr) {
      builder.SetInsertPoint(block, block->getFirstInsertionPt());
      local = builder.CreateShuffleVector(one, repeat);
    }
    use.set(local);
  }
}

}  // namespace

void narrowSplats(llvm::Function& function, unsigned registerBits) {
  llvm::SmallVector<llvm::ShuffleVectorInst*> splats;
  for (Instruction& instruction : llvm::instructions(function)) {
    auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction);
    if (shuffle != nullptr && llvm::all_of(shuffle->getShuffleMask(), [](int lane) { return lane == 0; }) &&
        lengthOf(shuffle) * elementBits(shuffle) > registerBits) {
      splats.push_back(shuffle);
    }
  }
  for (llvm::ShuffleVectorInst* splat : splats) narrow(*splat, registerBits / elementBits(splat));
}

}  // namespace cl2cm::cpu

#include "translator/gpu/loop_forms.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/SimplifyQuery.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopRotationUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

constexpr unsigned kMaxUnrolledRounds = 12;
constexpr unsigned kMaxUnrolledInstructions = 2000;
constexpr unsigned kMaxCopiedHeadCost = 100;

}  // namespace

void markShortBarrierLoops(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::AssumptionCache assumptions(function);
  const llvm::TargetLibraryInfoImpl noLibrary(function.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(noLibrary);
  llvm::ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    unsigned size = 0;
    bool waits = false;
    for (const llvm::BasicBlock* block : loop->blocks()) {
      size += block->size();
      waits |= llvm::any_of(*block, [](const llvm::Instruction& in) { return intrinsicOf(in) == "barrier"; });
    }
    if (!waits || !loop->isInnermost() || loop->getLoopLatch() == nullptr) continue;
    const unsigned rounds = evolution.getSmallConstantTripCount(loop);
    if (rounds != 0 && rounds <= kMaxUnrolledRounds && rounds * size <= kMaxUnrolledInstructions)
      llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.full");
  }
}

void rotateLoops(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::AssumptionCache assumptions(function);
  const llvm::TargetTransformInfo costs(function.getDataLayout());
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    llvm::LoopRotation(loop, &loops, &costs, &assumptions, &dominators, nullptr, nullptr, {function.getDataLayout()},
                       false, kMaxCopiedHeadCost, false);
  }
}

}  // namespace cl2cm::toolchain

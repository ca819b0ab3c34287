#include "translator/gpu/loop_forms.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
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

constexpr unsigned kMaxBarrierRounds = 12;
constexpr unsigned kMaxBarrierInstructions = 2000;
constexpr unsigned kMaxIndexingInstructions = 8000;
constexpr unsigned kMaxCopiedHeadCost = 100;

// The scalar offset of a region, unless it is a constant.
const llvm::Value* runTimeOffset(const llvm::Instruction& in) {
  if (!isRegionAccess(in)) return nullptr;
  const llvm::Value* offset = in.getOperand(intrinsicOf(in).starts_with("rd") ? 4 : 5);
  return llvm::isa<llvm::Constant>(offset) || offset->getType()->isVectorTy() ? nullptr : offset;
}

// Whether a value is a constant in each round of the unrolled loop.
bool followsCounter(const llvm::Value* value, const llvm::Loop& loop, llvm::ScalarEvolution& evolution,
                    unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 16;
  if (llvm::isa<llvm::Constant>(value)) return true;
  const auto* in = llvm::dyn_cast<llvm::Instruction>(value);
  if (in == nullptr || depth > kMaxDepth) return false;
  if (llvm::isa<llvm::PHINode>(in)) {
    const auto* counter = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(const_cast<llvm::Value*>(value)));
    return counter != nullptr && counter->getLoop() == &loop &&
           llvm::all_of(counter->operands(), llvm::IsaPred<llvm::SCEVConstant>);
  }
  return !in->mayReadOrWriteMemory() && llvm::all_of(in->operand_values(), [&](const llvm::Value* operand) {
    return followsCounter(operand, loop, evolution, depth + 1);
  });
}

}  // namespace

void markLoopsToUnroll(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::AssumptionCache assumptions(function);
  const llvm::TargetLibraryInfoImpl noLibrary(function.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(noLibrary);
  llvm::ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    unsigned size = 0;
    bool waits = false;
    bool indexes = false;
    for (const llvm::BasicBlock* block : loop->blocks()) {
      size += block->size();
      for (const llvm::Instruction& in : *block) {
        const llvm::Value* offset = runTimeOffset(in);
        waits |= intrinsicOf(in) == "barrier" || intrinsicOf(in) == "fence";
        indexes |= offset != nullptr && followsCounter(offset, *loop, evolution);
      }
    }
    if (!loop->isInnermost() || loop->getLoopLatch() == nullptr) continue;
    const uint64_t rounds = evolution.getSmallConstantTripCount(loop);
    if (rounds != 0 && ((waits && rounds <= kMaxBarrierRounds && rounds * size <= kMaxBarrierInstructions) ||
                        (indexes && rounds * size <= kMaxIndexingInstructions)))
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

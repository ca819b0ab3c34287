#include "translator/cpu/switch_merging.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>

namespace cl2cm::cpu {
namespace {

// A switch, and the values with which the tree leads to it.
using Leaves = llvm::SmallVector<std::pair<llvm::SwitchInst*, llvm::ConstantRange>>;

llvm::ICmpInst* testAtEndOf(llvm::BasicBlock& block) {
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  auto* test =
      branch != nullptr && branch->isConditional() ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition()) : nullptr;
  return test != nullptr && test->isRelational() && llvm::isa<llvm::ConstantInt>(test->getOperand(1)) ? test : nullptr;
}

void findLeaves(llvm::BasicBlock& node, llvm::Value* selector, const llvm::ConstantRange& values, Leaves& leaves) {
  const llvm::ICmpInst* test = testAtEndOf(node);
  if (test == nullptr || test->getOperand(0) != selector) return;
  const llvm::ConstantRange passing = llvm::ConstantRange::makeExactICmpRegion(
      test->getPredicate(), llvm::cast<llvm::ConstantInt>(test->getOperand(1))->getValue());
  for (const unsigned arm : {0, 1}) {
    llvm::BasicBlock& next = *node.getTerminator()->getSuccessor(arm);
    const auto own = values.exactIntersectWith(arm == 0 ? passing : passing.inverse());
    if (!own || next.getSinglePredecessor() == nullptr) continue;
    auto* leaf = llvm::dyn_cast<llvm::SwitchInst>(&next.front());
    if (leaf != nullptr && leaf->getCondition() == selector) leaves.emplace_back(leaf, *own);
    if (&next.front() == testAtEndOf(next) && next.front().hasOneUse() && next.front().getNextNode()->isTerminator())
      findLeaves(next, selector, *own, leaves);
  }
}

void moveCases(llvm::SwitchInst& leaf, const llvm::ConstantRange& values, llvm::SwitchInst& whole) {
  for (auto each = leaf.case_begin(); each != leaf.case_end();) {
    llvm::BasicBlock* target = each->getCaseSuccessor();
    if (values.contains(each->getCaseValue()->getValue())) {
      // Cases of different leaves may bring different values to one target.
      auto* entry = llvm::BasicBlock::Create(leaf.getContext(), "case", leaf.getFunction(), target);
      llvm::IRBuilder<>(entry).CreateBr(target);
      for (llvm::PHINode& phi : target->phis()) phi.addIncoming(phi.getIncomingValueForBlock(leaf.getParent()), entry);
      whole.addCase(each->getCaseValue(), entry);
    }
    target->removePredecessor(leaf.getParent(), true);
    each = leaf.removeCase(each);
  }
}

}  // namespace

void mergeSwitches(llvm::Function& function) {
  for (llvm::BasicBlock& root : function) {
    const llvm::ICmpInst* test = testAtEndOf(root);
    if (test == nullptr) continue;
    llvm::Value* selector = test->getOperand(0);
    Leaves leaves;
    findLeaves(root, selector, llvm::ConstantRange::getFull(selector->getType()->getIntegerBitWidth()), leaves);
    llvm::erase_if(leaves, [](const auto& leaf) { return leaf.first->getNumCases() == 0; });
    if (leaves.size() < 2) continue;
    llvm::BasicBlock* tree = root.splitBasicBlock(root.getTerminator());
    root.getTerminator()->eraseFromParent();
    llvm::SwitchInst* whole = llvm::IRBuilder<>(&root).CreateSwitch(selector, tree);
    for (const auto& [leaf, values] : leaves) moveCases(*leaf, values, *whole);
  }
}

}  // namespace cl2cm::cpu

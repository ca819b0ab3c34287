#include "translator/cpu/gang_frames.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "translator/cpu/mask_widening.h"
#include "translator/cpu/row_builder.h"

namespace cl2cm::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

// Recomputing a value may take this many instructions and frame reads.
constexpr int kRecomputeBudget = 8;

class FrameBuilder {
 public:
  FrameBuilder(llvm::Function& function, Value* frame, uint64_t firstByte, llvm::MDNode* aliasTag,
               const Machine& machine)
      : function_(function),
        dominators_(function),
        builder_(function.getContext()),
        frame_(frame),
        end_(firstByte),
        aliasTag_(aliasTag),
        machine_(machine) {}

  uint64_t run() {
    // Within a block, the first place must come first, as later ones share its copy. Phis use values at the very end.
    llvm::SmallVector<std::pair<llvm::Use*, Instruction*>> broken;
    for (const bool phis : {false, true}) {
      for (Instruction& user : llvm::instructions(function_)) {
        auto* phi = llvm::dyn_cast<llvm::PHINode>(&user);
        if ((phi != nullptr) != phis) continue;
        for (llvm::Use& use : user.operands()) {
          Instruction* place = phis ? phi->getIncomingBlock(use)->getTerminator() : &user;
          if (!reaches(use.get(), place->getParent())) broken.emplace_back(&use, place);
        }
      }
    }
    for (const auto& [use, place] : broken) use->set(available(use->get(), place));
    return end_;
  }

 private:
  bool reaches(const Value* value, const BasicBlock* block) const {
    const auto* definition = llvm::dyn_cast<Instruction>(value);
    return definition == nullptr || dominators_.dominates(definition->getParent(), block);
  }

  // Vectors are recomputed only from scalars. Scalars are recomputed only from what needs no frame.
  bool isCheap(const Value* value, const BasicBlock* block, bool mayRead, int& budget) const {
    if (reaches(value, block)) return true;
    if (--budget < 0) return false;
    const auto* definition = llvm::cast<Instruction>(value);
    const bool isVector = value->getType()->isVectorTy();
    if (!isVector && mayRead) return true;
    const bool isSimple = llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::CmpInst, llvm::GetElementPtrInst,
                                    llvm::InsertElementInst, llvm::ShuffleVectorInst>(definition) &&
                          !definition->isIntDivRem();
    return isSimple && llvm::all_of(definition->operands(),
                                    [&](const Value* operand) { return isCheap(operand, block, isVector, budget); });
  }

  Value* available(Value* value, Instruction* place) {
    BasicBlock* block = place->getParent();
    if (reaches(value, block)) return value;
    if (Value* known = copies_.lookup({value, block})) return known;
    auto* definition = llvm::cast<Instruction>(value);
    int budget = kRecomputeBudget;
    Value* copy = isCheap(value, block, false, budget) ? recompute(*definition, place) : reload(*definition, place);
    return copies_[{value, block}] = copy;
  }

  Value* recompute(Instruction& definition, Instruction* place) {
    Instruction* copy = definition.clone();
    for (llvm::Use& operand : copy->operands()) operand.set(available(operand.get(), place));
    copy->insertBefore(place->getIterator());
    return copy;
  }

  Value* reload(Instruction& definition, Instruction* place) {
    const bool isMask = definition.getType()->isVectorTy() && elementBits(&definition) == 1;
    llvm::Type* type =
        isMask ? RowBuilder::like(&definition, builder_.getIntNTy(maskBits(&definition))) : definition.getType();
    auto [slot, isNew] = slots_.try_emplace(&definition);
    if (isNew) {
      const uint64_t bytes = function_.getDataLayout().getTypeAllocSize(type);
      const llvm::Align alignment(std::min<uint64_t>(llvm::PowerOf2Ceil(bytes), machine_.registerBytes()));
      slot->second = {llvm::alignTo(end_, alignment), alignment, type};
      end_ = slot->second.offset + bytes;
      builder_.SetInsertPoint(definition.getParent(), *definition.getInsertionPointAfterDef());
      Value* stored = isMask ? builder_.CreateSExt(&definition, type) : &definition;
      builder_.CreateAlignedStore(stored, addressOf(slot->second), alignment)
          ->setMetadata(llvm::LLVMContext::MD_tbaa, aliasTag_);
    }
    builder_.SetInsertPoint(place);
    llvm::LoadInst* load =
        builder_.CreateAlignedLoad(slot->second.type, addressOf(slot->second), slot->second.alignment);
    load->setMetadata(llvm::LLVMContext::MD_tbaa, aliasTag_);
    return isMask ? builder_.CreateIsNeg(load) : load;
  }

  struct Slot {
    uint64_t offset = 0;
    llvm::Align alignment;
    llvm::Type* type = nullptr;
  };

  Value* addressOf(const Slot& slot) { return builder_.CreatePtrAdd(frame_, builder_.getInt64(slot.offset)); }

  llvm::Function& function_;
  llvm::DominatorTree dominators_;
  llvm::IRBuilder<> builder_;
  Value* frame_;
  uint64_t end_;
  llvm::MDNode* aliasTag_;
  const Machine& machine_;
  llvm::DenseMap<const Value*, Slot> slots_;
  llvm::DenseMap<std::pair<const Value*, const BasicBlock*>, Value*> copies_;
};

}  // namespace

uint64_t keepValuesInFrame(llvm::Function& function, Value* frame, uint64_t firstByte, llvm::MDNode* aliasTag,
                           const Machine& machine) {
  return FrameBuilder(function, frame, firstByte, aliasTag, machine).run();
}

}  // namespace cl2cm::cpu

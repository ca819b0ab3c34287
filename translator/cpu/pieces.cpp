#include "translator/cpu/pieces.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include "translator/analysis/structure.h"

namespace cl2cm::cpu {
namespace {

// In instructions of the SIMD IR. A call costs little beside a piece.
constexpr size_t kLongFunction = 6000;
constexpr size_t kPiece = 600;
constexpr size_t kSmallestPiece = 50;
constexpr size_t kLoop = 20;  // each is another place for the register allocator to split every value

// A gang resumes behind a barrier, and a piece has one entry.
bool suspends(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::Barrier || llvm::any_of(instruction.blocks, [](const auto& block) {
           return analysis::containsOp(*block, ir::Op::Barrier);
         });
}

llvm::BasicBlock* startBlock(RowBuilder& builder) {
  llvm::BasicBlock* block = builder.newBlock("piece");
  builder.CreateBr(block);
  builder.SetInsertPoint(block);
  return block;
}

// The extractor visits every use of each input, and a buffer's address has uses in all pieces.
void copyInputs(llvm::ArrayRef<llvm::BasicBlock*> run) {
  const llvm::SmallPtrSet<const llvm::BasicBlock*, 32> inside(llvm::from_range, run);
  const auto before = run[0]->getSinglePredecessor()->getTerminator()->getIterator();
  llvm::DenseMap<llvm::Value*, llvm::Value*> copies;
  for (llvm::BasicBlock* block : run) {
    for (llvm::Instruction& user : *block) {
      for (llvm::Use& use : user.operands()) {
        const auto* source = llvm::dyn_cast<llvm::Instruction>(use);
        const bool isInput = source != nullptr ? !inside.contains(source->getParent()) : llvm::isa<llvm::Argument>(use);
        if (!isInput || use->getType()->isAggregateType()) continue;
        llvm::Value*& copy = copies[use];
        if (copy == nullptr) copy = new llvm::BitCastInst(use, use->getType(), "", before);
        use = copy;
      }
    }
  }
}

}  // namespace

size_t Pieces::sizeOf(const ir::Instruction& instruction) {
  size_t size = instruction.op == ir::Op::Loop ? kLoop : 1;
  for (const auto& block : instruction.blocks) size += sizeOf(*block);
  return size;
}

size_t Pieces::sizeOf(const ir::Block& block) {
  if (const size_t known = sizes_.lookup(&block)) return known;
  size_t size = 0;
  for (const auto& instruction : block.instructions) size += sizeOf(*instruction);
  return sizes_[&block] = size;
}

bool Pieces::isCut(const ir::Block& block) {
  const ir::Block* body = &block;
  while (body->owner != nullptr) body = body->owner->parent;
  return !inRun_ && sizeOf(*body) > kLongFunction;
}

void Pieces::emitBlock(RowBuilder& builder, const ir::Block& block,
                       llvm::function_ref<void(const ir::Instruction&)> emit) {
  const bool cuts = isCut(block);
  for (auto next = block.instructions.begin(); next != block.instructions.end();) {
    auto end = next;
    size_t size = 0;
    while (cuts && end != block.instructions.end() && size < kPiece && sizeOf(**end) <= kPiece && !suspends(**end))
      size += sizeOf(**end++);
    if (size < kSmallestPiece) {
      emit(**next++);
      continue;
    }
    // New basic blocks go to the end of the function.
    llvm::BasicBlock* first = startBlock(builder);
    inRun_ = true;
    while (next != end) emit(**next++);
    inRun_ = false;
    const auto blocks = llvm::make_pointer_range(llvm::make_range(first->getIterator(), builder.function().end()));
    runs_.emplace_back(blocks.begin(), blocks.end());
    startBlock(builder);
  }
}

void Pieces::extract() {
  llvm::for_each(runs_, copyInputs);
  std::optional<llvm::CodeExtractorAnalysisCache> cache;
  const llvm::Function* cached = nullptr;
  for (const std::vector<llvm::BasicBlock*>& run : runs_) {
    llvm::Function* function = run[0]->getParent();
    if (std::exchange(cached, function) != function) cache.emplace(*function);
    llvm::CodeExtractor(run).extractCodeRegion(*cache);
  }
}

}  // namespace cl2cm::cpu

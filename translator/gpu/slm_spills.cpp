#include "translator/gpu/slm_spills.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>

#include <vector>

#include "common/cm_header/cm/cm_device_abi.h"
#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr size_t kLongWait = 32;  // in instructions
constexpr unsigned kLanes = 16;   // of a message, each with up to four dwords

unsigned bytesOf(const Value& value) { return value.getType()->getPrimitiveSizeInBits() / 8; }

// A phi reads at the end of the block that the value comes from.
Instruction* placeOf(const llvm::Use& use) {
  const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
  return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : llvm::cast<Instruction>(use.getUser());
}

class Spiller {
 public:
  explicit Spiller(llvm::Function& kernel) : dominators_(kernel), loops_(dominators_), b_(kernel.getContext()) {
    std::vector<Instruction*> order;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&kernel))
      llvm::append_range(order, llvm::make_pointer_range(*block));
    for (const auto [position, in] : llvm::enumerate(order)) positions_[in] = position;
    for (Instruction* in : order) consider(*in);
  }

  unsigned threadBytes() const { return threadBytes_; }

  void rewrite(llvm::Function& kernel, unsigned firstByte) {
    b_.SetInsertPoint(kernel.getEntryBlock().getFirstInsertionPt());
    Value* ids = callIntrinsic(b_, "local.id", llvm::FixedVectorType::get(b_.getInt32Ty(), 3), {});
    Value* thread = b_.CreateExtractElement(ids, uint64_t{0});
    start_ = b_.CreateAdd(b_.CreateMul(thread, b_.getInt32(threadBytes_)), b_.getInt32(firstByte));
    for (const Spill& spill : spills_) rewrite(spill);
  }

 private:
  struct Slot {
    unsigned offset;
    unsigned bytes;
    size_t busyUntil;
  };
  struct Spill {
    Instruction* value;
    unsigned offset;
    std::vector<llvm::Use*> uses;  // in order
  };

  size_t positionOf(const llvm::Use* use) const { return positions_.lookup(placeOf(*use)); }
  bool waitsLong(const Instruction* from, const Instruction* to) const {
    return from->getParent() != to->getParent() || positions_.lookup(to) > positions_.lookup(from) + kLongWait;
  }

  // A value lasts through each loop that starts after it and before its last use, as any round may come before that.
  size_t endOf(const Instruction& value, size_t lastUse) const {
    size_t end = lastUse;
    for (const llvm::Loop* loop : loops_.getLoopsInPreorder()) {
      const size_t start = positions_.lookup(&loop->getHeader()->front());
      if (start <= positions_.lookup(&value) || start > lastUse) continue;
      for (const llvm::BasicBlock* block : loop->blocks())
        end = std::max(end, positions_.lookup(block->getTerminator()));
    }
    return end;
  }

  void consider(Instruction& value) {
    const unsigned bytes = bytesOf(value);
    if (!llvm::is_contained({4 * kLanes, 8 * kLanes, 16 * kLanes}, bytes) || value.getType()->isIntOrIntVectorTy(1) ||
        llvm::getSplatValue(&value) != nullptr || llvm::isa<llvm::InsertElementInst>(value))
      return;
    std::vector<llvm::Use*> uses;
    llvm::append_range(uses, llvm::make_pointer_range(value.uses()));
    std::ranges::sort(uses, {}, [&](const llvm::Use* use) { return positionOf(use); });
    const Instruction* previous = &value;
    const auto follows = [&](const llvm::Use* use) {
      return waitsLong(std::exchange(previous, placeOf(*use)), placeOf(*use));
    };
    if (std::ranges::none_of(uses, follows)) return;

    const auto isFree = [&](const Slot& slot) {
      return slot.bytes == bytes && slot.busyUntil < positions_.lookup(&value);
    };
    auto slot = std::ranges::find_if(slots_, isFree);
    if (slot == slots_.end()) slot = slots_.insert(slot, {std::exchange(threadBytes_, threadBytes_ + bytes), bytes, 0});
    slot->busyUntil = endOf(value, positionOf(uses.back()));
    spills_.push_back({&value, slot->offset, std::move(uses)});
  }

  Value* message(llvm::StringRef name, llvm::Type* result, unsigned offset, Value* data) {
    const unsigned channels = bytesOf(*data) / (4 * kLanes);
    std::vector<uint32_t> offsets(kLanes);
    for (unsigned lane = 0; lane < kLanes; ++lane) offsets[lane] = 4 * channels * lane;
    return callIntrinsic(b_, name, result,
                         {b_.CreateVectorSplat(kLanes, b_.getTrue()), b_.getInt32((1U << channels) - 1), b_.getInt16(0),
                          b_.getInt32(cm_detail::kSlmSurface), b_.CreateAdd(start_, b_.getInt32(offset)),
                          llvm::ConstantDataVector::get(b_.getContext(), offsets), data});
  }

  void rewrite(const Spill& spill) {
    Instruction* value = spill.value;
    llvm::Type* dwords = llvm::FixedVectorType::get(b_.getInt32Ty(), bytesOf(*value) / 4);
    b_.SetInsertPoint(*value->getInsertionPointAfterDef());
    message("scatter4.scaled", b_.getVoidTy(), spill.offset, b_.CreateBitCast(value, dwords));
    Value* held = value;
    const Instruction* previous = value;
    for (llvm::Use* use : spill.uses) {
      Instruction* place = placeOf(*use);
      if (waitsLong(std::exchange(previous, place), place)) {
        b_.SetInsertPoint(place);
        held = b_.CreateBitCast(message("gather4.scaled", dwords, spill.offset, llvm::UndefValue::get(dwords)),
                                value->getType());
      }
      *use = held;
    }
  }

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::IRBuilder<> b_;
  llvm::DenseMap<const Instruction*, size_t> positions_;
  std::vector<Slot> slots_;
  std::vector<Spill> spills_;
  unsigned threadBytes_ = 0;
  Value* start_ = nullptr;  // of this thread's part
};

}  // namespace

void spillToSlm(llvm::Function& kernel, CmContract& contract) {
  Spiller spiller(kernel);
  const auto firstByte = static_cast<unsigned>(llvm::alignTo(contract.slmBytes, 4 * kLanes));
  const uint64_t end = firstByte + uint64_t{spiller.threadBytes()} * contract.threadsPerGroup;
  if (end > kCmMaxSlmBytes) return;
  spiller.rewrite(kernel, firstByte);
  contract.slmBytes = end;
}

}  // namespace cl2cm::toolchain

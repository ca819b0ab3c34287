#include "translator/cpu/shuffle_fences.h"

#include <llvm/IR/InstIterator.h>

#include "translator/cpu/row_builder.h"

namespace cl2cm::cpu {
namespace {

constexpr int kSegmentBytes = 16;
constexpr unsigned kRegisterBytes = 64;

bool movesWholeSegments(llvm::ArrayRef<int> mask) {
  for (size_t i = 0; i < mask.size(); ++i) {
    const int lane = static_cast<int>(i % kSegmentBytes);
    const int first = mask[i - lane];
    if (first < 0 ? mask[i] >= 0 : first % kSegmentBytes != 0 || mask[i] != first + lane) return false;
  }
  return true;
}

}  // namespace

void fenceByteShuffles(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction);
    if (shuffle == nullptr || elementBits(shuffle) != 8 || lengthOf(shuffle) < kRegisterBytes) continue;
    const llvm::ArrayRef<int> mask = shuffle->getShuffleMask();
    if (llvm::all_equal(mask) || movesWholeSegments(mask)) continue;
    llvm::IRBuilder<> builder(shuffle);
    for (llvm::Use& source : shuffle->operands()) source.set(hideOrigin(builder, source));
  }
}

}  // namespace cl2cm::cpu

// Several of LLVM's passes take time that grows with the square of a function's size. So a very long function is cut
// into pieces, and each becomes a function of its own.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

#include "translator/cpu/row_builder.h"
#include "translator/ir/ir.h"

namespace cl2cm::cpu {

class Pieces {
 public:
  // Calls `emit` for each instruction of the block in turn. If the block is part of a very long function, notes which
  // basic blocks each run of instructions has become.
  void emitBlock(RowBuilder& builder, const ir::Block& block, llvm::function_ref<void(const ir::Instruction&)> emit);

  // Moves the runs out of their functions, which must be complete.
  void extract();

 private:
  size_t sizeOf(const ir::Instruction& instruction);
  size_t sizeOf(const ir::Block& block);
  bool isCut(const ir::Block& block);

  llvm::DenseMap<const ir::Block*, size_t> sizes_;
  std::vector<std::vector<llvm::BasicBlock*>> runs_;
  bool inRun_ = false;
};

}  // namespace cl2cm::cpu

// What the functions of one kernel share while they are emitted.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include "translator/cpu/pieces.h"
#include "translator/cpu/row_builder.h"
#include "translator/passes/kernel.h"

namespace cl2cm::cpu {

class KernelModule {
 public:
  KernelModule(const passes::SimdKernel& simdKernel, const Machine& target, llvm::Module& output)
      : kernel(simdKernel), machine(target), module(output) {}

  // Reserves part of each thread's scratch area, and gives its offset.
  uint64_t reserveScratch(uint64_t bytes, uint64_t alignment);
  uint64_t scratchEnd() const { return scratchEnd_; }
  uint64_t localOffset(const ir::GlobalVariable& variable);
  llvm::Constant* constantData(const ir::GlobalVariable& variable);

  // Alias tags. Memory objects that cannot overlap get unrelated types in a type-based alias tree.
  llvm::MDNode* tagOf(const ir::Instruction& access);
  llvm::MDNode* frameTag() { return tag("frame", ""); }

  const ir::Function& callee(const ir::Instruction& call) const;

  const passes::SimdKernel& kernel;
  const Machine& machine;
  llvm::Module& module;
  llvm::DenseMap<const ir::Function*, llvm::Function*> functions;

  Pieces pieces;

 private:
  llvm::MDNode* tag(llvm::StringRef space, const std::string& object);

  uint64_t scratchEnd_ = kMaxRowBytes;
  llvm::StringMap<uint64_t> localOffsets_;
};

}  // namespace cl2cm::cpu

// Emits the instructions of the SIMD IR into one LLVM function.
#pragma once

#include "translator/cpu/kernel_module.h"
#include "translator/cpu/row_access.h"

namespace cl2cm::cpu {

// What a gang's code knows of its place. The positions are i64.
struct GangPlace {
  llvm::Value* launch = nullptr;
  llvm::Value* scratch = nullptr;
  std::array<llvm::Value*, 3> unit{};
  llvm::Value* gang = nullptr;
};

class FunctionEmitter {
 public:
  // The function's entry block must be complete: launch-wide values are put before its terminator.
  FunctionEmitter(KernelModule& context, RowBuilder& builder, const GangPlace& place)
      : context_(context), b_(builder), place_(place) {}

  // Private variables go to `frame`, from `firstByte` on, and `suspend` emits each barrier.
  void makeResumable(llvm::Value* frame, uint64_t firstByte, std::function<void(bool isPause)> suspend);
  uint64_t frameEnd() const { return frameEnd_; }

  // Emits the function's code in line. Arguments and results are the rows of all values, end to end.
  Rows emitBody(const ir::Function& function, llvm::ArrayRef<llvm::Value*> arguments);

  llvm::Value* launchField(llvm::Type* type, size_t offset);

 private:
  struct OpenLoop {
    llvm::BasicBlock* exit;
    llvm::SmallVector<llvm::PHINode*> results;
  };

  Rows rowsOf(const ir::Value* value);
  llvm::Value* pointerOf(const ir::Value* scalar);
  Rows flatten(llvm::ArrayRef<ir::Value*> values);
  void bind(llvm::ArrayRef<ir::Value*> values, llvm::ArrayRef<llvm::Value*> rows);
  llvm::SmallVector<llvm::PHINode*> makePhis(llvm::BasicBlock* block, llvm::ArrayRef<ir::Value*> values);
  void addIncoming(llvm::ArrayRef<llvm::PHINode*> phis, llvm::ArrayRef<llvm::Value*> rows);

  Rows emitBlock(const ir::Block& block);
  void emit(const ir::Instruction& instruction);
  Rows emitValue(const ir::Instruction& instruction);

  void emitIf(const ir::Instruction& instruction);
  void emitLoop(const ir::Instruction& instruction);
  void emitBreak(const ir::Instruction& instruction);
  void emitCall(const ir::Instruction& instruction);
  llvm::Function* outline(const ir::Function& callee, llvm::ArrayRef<llvm::Value*> arguments, bool isPure);

  // kernel_inputs.cpp
  llvm::Value* emitInput(const ir::Instruction& instruction);
  llvm::Value* invariantLoad(llvm::Type* type, llvm::Value* pointer, uint64_t offset);
  llvm::Value* argumentPointer(int64_t index);
  llvm::Value* imageField(int64_t index, ir::ImageField field);
  llvm::Value* query(const ir::Instruction& instruction);
  llvm::Value* globalAddress(const ir::GlobalVariable& variable);
  llvm::Value* variableAddress(uint64_t bytes, uint64_t alignment);
  llvm::Value* alignedAddress(llvm::Value* area, uint64_t offset, uint64_t alignment);

  // field_access.cpp
  void emitFields(const ir::Instruction& instruction);

  // matrix_operations.cpp
  Rows emitElementwiseRows(const ir::Instruction& instruction);
  Rows emitBroadcast(const ir::Instruction& instruction);
  Rows emitShuffleRows(const ir::Instruction& instruction);
  Rows emitPermute(const ir::Instruction& instruction);
  llvm::Value* emitReduction(const ir::Instruction& instruction);
  Rows emitAccess(const ir::Instruction& instruction);

  llvm::Value* emitAccessRow(const ir::Instruction& instruction, const RowAccess& access);

  KernelModule& context_;
  RowBuilder& b_;
  GangPlace place_;

  llvm::DenseMap<const ir::Value*, Rows> values_;

  llvm::SmallVector<OpenLoop> loops_;
  llvm::Value* frame_ = nullptr;
  uint64_t frameEnd_ = 0;
  std::function<void(bool isPause)> suspend_;
};

}  // namespace cl2cm::cpu

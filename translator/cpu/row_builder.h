// A matrix of the SIMD IR is held as one LLVM value per row: a scalar for a row of one element, and otherwise a vector
// whose length is rounded up to a power of two. The lanes past the row's end hold anything.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <array>

#include "translator/cpu/machine.h"
#include "translator/ir/type.h"

namespace cl2cm::cpu {

using Rows = llvm::SmallVector<llvm::Value*, 4>;

// The most lanes whose mask fits a scalar. Longer rows are accessed in pieces.
inline constexpr unsigned kMaxLanes = 64;
inline constexpr unsigned kMaxRowBytes = kMaxLanes * 8;

// A single row stands for all. Null if there are none.
inline llvm::Value* rowAt(const Rows& rows, size_t row) {
  return rows.empty() ? nullptr : rows[rows.size() == 1 ? 0 : row];
}

unsigned lengthOf(const llvm::Value* row);
inline unsigned elementBits(const llvm::Value* row) { return row->getType()->getScalarSizeInBits(); }

// The same integers, behind a fence that LLVM does not look through. Constants and parts of a segment stay as they are.
llvm::Value* hideOrigin(llvm::IRBuilder<>& builder, llvm::Value* row);

// Builds the code of one function.
class RowBuilder : public llvm::IRBuilder<> {
 public:
  RowBuilder(llvm::Function& function, const Machine& target);

  llvm::Function& function() const { return function_; }
  llvm::Module& module() const { return *function_.getParent(); }
  llvm::BasicBlock* newBlock(const char* name);

  llvm::Type* scalarType(ir::Scalar scalar);
  llvm::Type* rowType(ir::Type type) { return rowType(scalarType(type.scalar), type.cols); }
  static llvm::Type* rowType(llvm::Type* element, unsigned length);
  // The type of `row` with another element.
  static llvm::Type* like(const llvm::Value* row, llvm::Type* element) { return rowType(element, lengthOf(row)); }
  static llvm::Constant* constantLike(const llvm::Value* row, int64_t number);
  // 0, step, 2 * step, ...
  static llvm::Constant* ramp(llvm::Type* vector, int64_t step);

  llvm::Value* splat(llvm::Value* scalar, unsigned length);
  // A vector of `count` lanes from `start` on. It may reach past the end.
  llvm::Value* slice(llvm::Value* row, unsigned start, unsigned count);
  // Joins vectors of one type, and pads the result to a power of two.
  llvm::Value* concat(llvm::ArrayRef<llvm::Value*> parts);

  // The mask with its padding cleared.
  llvm::Value* trimmed(llvm::Value* mask, unsigned length);
  llvm::Value* any(llvm::Value* mask, unsigned length);
  llvm::Value* all(llvm::Value* mask, unsigned length);
  // An i64 with a bit for each active lane. A null mask has all lanes active.
  llvm::Value* laneBits(llvm::Value* mask, unsigned length);

  llvm::Value* toPointer(llvm::Value* address);
  // Whether so many bytes lie in one page, so that all can be read if any can.
  llvm::Value* staysInPage(llvm::Value* pointer, uint64_t bytes);

  // Branches, and merges what the two arms give, unless that is null. The first arm is laid out as the usual one.
  using Arm = llvm::function_ref<llvm::Value*()>;
  llvm::Value* choose(llvm::Value* condition, Arm usual, Arm otherwise);
  // Runs `body` for the i64 number of each set bit, lowest first.
  void forEachBit(llvm::Value* bits, llvm::function_ref<void(llvm::Value*)> body);
  // Runs `body` for the i64 numbers 0, step, 2 * step, ... below `end`, which is positive.
  void forRange(uint64_t end, uint64_t step, llvm::function_ref<void(llvm::Value*)> body);

  // One of a few stack buffers of kMaxRowBytes, for use within the code of a single operation.
  llvm::Value* temporary(unsigned slot);

  const Machine& machine;

 private:
  llvm::Value* foldedBits(llvm::Value* mask, llvm::Instruction::BinaryOps op);

  llvm::Function& function_;
  std::array<llvm::Value*, 4> temporaries_{};
};

// A function that only its module sees.
llvm::Function* declareInternal(llvm::Module& module, llvm::FunctionType* type, const llvm::Twine& name);

}  // namespace cl2cm::cpu

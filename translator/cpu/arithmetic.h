#pragma once

#include "translator/cpu/row_builder.h"
#include "translator/ir/ir.h"

namespace cl2cm::cpu {

// An integer sum, product, minimum, maximum or bitwise operation.
llvm::Value* emitAssociative(RowBuilder& builder, ir::Op op, llvm::Value* x, llvm::Value* y);

// One row of an element-wise instruction. It never traps, whatever the operands hold.
llvm::Value* emitElementwise(RowBuilder& builder, const ir::Instruction& instruction,
                             llvm::ArrayRef<llvm::Value*> operands);

}  // namespace cl2cm::cpu

// Calls of the back end's intrinsics, whose names spell out some of their types.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace cl2cm::toolchain {

// What the first argument is. Masks reach an intrinsic as vectors of i1, and a predicate also obeys SIMD_IF.
enum class MaskArgument { None, Plain, Predicate };
MaskArgument maskArgumentOf(llvm::StringRef name);

// `name` is what follows "llvm.genx.".
llvm::Value* callIntrinsic(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                           llvm::ArrayRef<llvm::Value*> arguments);

// Zero for a scalar.
unsigned lanesOf(const llvm::Type* type);

}  // namespace cl2cm::toolchain

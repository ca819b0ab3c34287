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

// What follows "llvm.genx." in the name of the function that a value calls, or nothing.
llvm::StringRef intrinsicOf(const llvm::Value& value);
bool isRegionAccess(const llvm::Value& value);
// A minimum or maximum of integers.
bool isExtreme(const llvm::Value& value);

// Rows of `width` elements. Strides count elements, and the offset that goes with a region is an i16 of bytes.
struct RegionShape {
  unsigned rowStride = 0;
  unsigned width = 1;
  unsigned stride = 1;
};
llvm::Value* readRegion(llvm::IRBuilder<>& builder, llvm::Value* whole, llvm::Type* result, RegionShape shape,
                        llvm::Value* offset);
llvm::Value* writeRegion(llvm::IRBuilder<>& builder, llvm::Value* whole, llvm::Value* part, RegionShape shape,
                         llvm::Value* offset, llvm::Value* mask = nullptr);

// The upper half of the product of 32-bit integers.
llvm::Value* multiplyHigh(llvm::IRBuilder<>& builder, llvm::Value* a, llvm::Value* b, bool isSigned);

// `pipeline` is in the syntax of `opt -passes`.
void runPasses(llvm::Module& module, const char* pipeline);

// A zero that the back end cannot know to be one.
llvm::Value* hiddenZero(llvm::IRBuilder<>& builder);

// Zero for a scalar.
unsigned lanesOf(const llvm::Type* type);

}  // namespace cl2cm::toolchain

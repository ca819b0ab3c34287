// The parts of avoidBackEndFaults, and what they share.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <initializer_list>

namespace cl2cm::toolchain {

void avoidIdiomFaults(llvm::Module& module);
void avoidIntegerFaults(llvm::Function& function);
void avoidRealFaults(llvm::Function& function);
void avoidRegionFaults(llvm::Function& function);

// Lets the next two see what the back end will make of a computation such as `((x & 255) ^ 128) - 128`.
void markIdioms(llvm::Module& module);
bool isSignExtension(const llvm::Value& value);
bool isIntegerMagnitude(const llvm::Value& value);

// Passes an operand through an instruction that changes nothing, and that no pattern looks into.
void hide(llvm::Use& use);
// The same for a copy that several users can share.
llvm::Value* hiddenCopy(llvm::IRBuilder<>& builder, llvm::Value* value);

// Whether `isFound` holds for a value or for one that it is made from, by way of the operands that `follows` accepts.
// It looks at the nearest `most` values.
bool anySource(const llvm::Value& value, llvm::function_ref<bool(const llvm::Value&)> isFound,
               llvm::function_ref<bool(const llvm::Instruction&, unsigned operand)> follows, size_t most = SIZE_MAX);
bool movesOrCasts(const llvm::Instruction& in, unsigned operand);

inline bool isSum(const llvm::Instruction& in) {
  return in.getOpcode() == llvm::Instruction::Add || in.getOpcode() == llvm::Instruction::Sub;
}

// Gives null where it does not apply.
using Replacement = llvm::Value* (*)(llvm::Instruction & in, llvm::IRBuilder<>& builder);
void replaceByFirst(llvm::Instruction& in, std::initializer_list<Replacement> replacements);
void replaceEach(llvm::Function& function, Replacement replacement);

}  // namespace cl2cm::toolchain

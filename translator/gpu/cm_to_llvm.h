#pragma once

#include <memory>

#include "translator/gpu/cm_dialect.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace cl2cm::toolchain {

// Compiles CM with our cm/cm.h for the SPIR target, and runs no pass. Throws ToolchainError with Clang's diagnostics.
std::unique_ptr<llvm::Module> compileToLlvm(const CmSource& source, const GpuTarget& target,
                                            llvm::LLVMContext& context);

}  // namespace cl2cm::toolchain

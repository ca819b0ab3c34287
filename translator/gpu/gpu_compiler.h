// Compiles CM text into the CISA container that CmDevice::LoadProgram takes.
#pragma once

#include <map>
#include <string>

#include "translator/gpu/gpu_target.h"
#include "translator/gpu/tools.h"

namespace cl2cm::toolchain {

struct Assembly {
  std::string text;
  unsigned simdWidth = 0;  // the work-items of a thread, for Intel's OpenCL compiler
};
using Assemblies = std::map<std::string, Assembly>;  // by kernel

struct GpuBinary {
  std::string container;
  Assemblies assemblies;  // empty unless asked for, or where the compiler gives none
};

struct GpuTools {
  Tool cmc{{"cmc"}, "intel-cm-compiler"};
  Tool clang{{"clang-14"}, "clang-14"};
  Tool opt{{"opt-14"}, "llvm-14"};
  Tool ocloc{{"ocloc"}, "intel-opencl-icd"};
};

// All but the source and the target that decides what compileForGpu gives.
std::string gpuCompilerIdentity();

// Uses Intel's cmc when it is on PATH, and otherwise Clang with our cm/cm.h and Intel's GPU back end. The container is
// checked against the contracts. Throws ToolchainError.
GpuBinary compileForGpu(const CmSource& source, const GpuTarget& target, bool wantAssembly = false);

// Whether the media driver's JIT can read what compileForGpu gives. Debian 12's back end writes sound machine code, but
// cuts the portable instructions beside it short, and the JIT crashes on them.
bool suitsDriverJit();

class SpillError : public ToolchainError {
 public:
  using ToolchainError::ToolchainError;
};

// The driver sets spill space aside only for code from its JIT. Throws SpillError if the binary, which must have its
// assembly, needs some and would get none.
void checkSpillSpace(const GpuBinary& binary);

// What Intel's OpenCL compiler makes of a program. Throws ToolchainError.
Assemblies assembleOpenCl(const std::string& source, const std::string& options, const GpuTarget& target);

}  // namespace cl2cm::toolchain

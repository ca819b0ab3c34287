// Compiles CM text into the CISA container that CmDevice::LoadProgram takes.
#pragma once

#include <map>
#include <string>

#include "cm_toolchain/compiler/gpu_target.h"
#include "cm_toolchain/compiler/tools.h"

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

// What Intel's OpenCL compiler makes of a program. Throws ToolchainError.
Assemblies assembleOpenCl(const std::string& source, const std::string& options, const GpuTarget& target);

}  // namespace cl2cm::toolchain

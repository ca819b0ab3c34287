// Compiles CM text into the CISA container that CmDevice::LoadProgram takes or, for later GPUs, into a zebin.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "common/system/tool.h"
#include "translator/gpu/cm_dialect.h"

namespace cl2cm::toolchain {

struct Assembly {
  std::string text;
  unsigned simdWidth = 0;  // the work-items of a thread, for Intel's OpenCL compiler
};
using Assemblies = std::map<std::string, Assembly>;  // by kernel

struct GpuBinary {
  std::string container;
  Assemblies assemblies;  // empty unless asked for, for a zebin, or where the compiler gives none
  // Whether the media driver's JIT can read it. Debian 12's back end writes sound machine code, but cuts the portable
  // instructions beside it short, and the JIT crashes on them.
  bool suitsJit = false;
  std::set<std::string> spillingIntoScratch;  // the kernels of a zebin that do, which is slow but right

  // Whether the kernel spills and would get no space for it, which the driver sets aside only for code from its JIT.
  // The binary must have its assembly.
  bool lacksSpillSpace(const std::string& kernel) const;
};

struct GpuOptions {
  bool wantsAssembly = false;
  bool spillsToSlm = false;
  std::string_view emptied;    // a function that is left without its body, for counting
  bool hidesOperands = false;  // see hideAllOperands; a crash of the back end turns it on
};

// Goes through our cm/cm.h and SPIR-V to Intel's back end. If that fails and Intel's cmc is on PATH, cmc gets the text.
// The container is checked against the contracts. Throws ToolchainError.
GpuBinary compileForGpu(const CmSource& source, const GpuTarget& target, const GpuOptions& options = {});

// Whether Intel's back end broke down or refused its own instructions, so that other code might get through.
bool tellsOfCrash(const support::ToolchainError& error);

// What Intel's OpenCL compiler makes of a program. Throws ToolchainError.
Assemblies assembleOpenCl(const std::string& source, const std::string& options, const GpuTarget& target);

}  // namespace cl2cm::toolchain

// The way from a program to CM text, and on to code for a CmDevice.
#pragma once

#include "common/contract/compiler_protocol.h"
#include "translator/cm/translate.h"
#include "translator/gpu/gpu_compiler.h"

namespace cl2cm::driver {

struct KernelChoice {
  std::string name;
  Specialization specialization;
  std::array<uint32_t, 2> tile{};  // columns and rows, in place of the target's
};

// One CM file that holds these kernels. Throws InputError.
cm::Translation translateToCm(const ir::Module& program, const std::vector<KernelChoice>& kernels,
                              const VariantTarget& target = {}, cm::TranslateOptions form = {});

struct GpuProgram {
  CmSource source;
  toolchain::GpuBinary binary;  // with its assembly
  std::vector<std::string> notes;
};

// Both throw InputError or ToolchainError, also for a binary that would spill and so could not run. Where a translated
// kernel spills, its threads get fewer work-items first.
GpuProgram compileCmForGpu(CmSource source, const GpuTarget& gpu);
GpuProgram compileKernelsForGpu(const ir::Module& program, const std::vector<KernelChoice>& kernels,
                                const VariantTarget& target, cm::TranslateOptions form = {});

// Answers a request of any kind but Cpu. `program` is null if the request brings its own CM.
VariantResult compileCmVariant(const ir::Module* program, const VariantRequest& request);

}  // namespace cl2cm::driver

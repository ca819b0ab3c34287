// Static counts from a GPU's real assembly. They are not timings.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "translator/gpu/gpu_compiler.h"

namespace cl2cm::toolchain {

struct GpuCost {
  unsigned instructions = 0;
  unsigned messages = 0;   // to memory, SLM or the sampler; no fences, barriers or end of thread
  unsigned registers = 0;  // that the allocator touched, of 128
  unsigned spillBytes = 0;
  bool hasLoop = false;
  double workItems = 1;  // per thread

  double instructionsPerItem() const { return instructions / workItems; }
  double messagesPerItem() const { return messages / workItems; }
};

GpuCost countAssembly(std::string_view assembly, double workItems);

// Instructions and messages are those of a build without the body of the function KERNEL_edge, if there is one.
// Registers and spills are those of `whole`, which must have its assembly. Throws ToolchainError.
GpuCost cmCost(const CmSource& source, const CmContract& contract, const GpuTarget& target, const GpuBinary& whole);

// Nothing if Intel's OpenCL compiler left no assembly of the kernel.
std::optional<GpuCost> openClCost(const Assemblies& program, const std::string& kernel);

struct CostRow {
  std::string kernel;
  GpuCost cm;
  std::optional<GpuCost> openCl;

  // A count says nothing of how often a loop runs, and the two compilers unroll differently.
  bool isComparable() const { return openCl && !cm.hasLoop && !openCl->hasLoop; }
};

// A table, with the geometric means of the ratios under it.
std::string formatCostReport(const std::vector<CostRow>& rows, const GpuTarget& target);

}  // namespace cl2cm::toolchain

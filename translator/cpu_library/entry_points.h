// The C side of an ahead-of-time library: its header, and a function per kernel that picks and runs a variant.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/contract/compiler_protocol.h"
#include "translator/cpu/machine.h"
#include "translator/cpu_library/call_table.h"

namespace cl2cm::library {

struct LinkedVariant {
  std::string symbol;  // of its CpuKernel
  cpu::Isa isa;
  Specialization specialization;
};

struct EntryPoint {
  std::string function;
  KernelSignature kernel;
  std::vector<LinkedVariant> variants;  // in order of preference
};

Passing passingOf(const ArgInfo& arg);

std::string printHeader(const std::string& prefix, std::span<const EntryPoint> entries,
                        const ProgramVariables& variables);
// LLVM IR that defines the functions and holds the manifest. It is linked with the variants and callSupportObject().
std::string printDefinitions(std::span<const EntryPoint> entries, std::string_view manifest);

std::string_view callSupportObject();
// The text of call_types.h, which every header repeats.
std::string_view callTypesText();

}  // namespace cl2cm::library

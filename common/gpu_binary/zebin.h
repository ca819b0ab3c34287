// Reads a zebin: the ELF file that Level Zero loads, whose section .ze_info says how to start each kernel.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/cm_contract.h"

namespace cl2cm {

// The words are those of .ze_info, where each release of Intel's compiler adds some.
struct ZebinInput {
  std::string type;  // such as arg_byvalue, arg_bypointer or local_size
  uint32_t offset = 0;
  uint32_t size = 0;
  int argument = -1;
  std::string addressMode;
  std::string addressSpace;
  uint32_t samplerIndex = 0;
  uint32_t sourceOffset = 0;  // of a part of a struct
  uint32_t slmAlignment = 16;
};

struct ZebinRelocation {
  enum Kind : uint32_t { Address = 1, LowHalf, HighHalf };

  std::string section;  // that is patched
  uint64_t offset = 0;
  Kind kind = Address;
  std::string symbol;
  std::string symbolSection;  // empty for what the driver defines
  uint64_t symbolOffset = 0;
};

struct ZebinKernel {
  std::string name;
  uint32_t simdWidth = 1;
  uint32_t registers = 128;
  uint32_t slmBytes = 0;
  bool hasBarrier = false;
  uint32_t inlineBytes = 0;  // of the inputs, that a thread need not load
  uint32_t scratchBytes = 0;
  uint32_t privateBytes = 0;  // for each thread, as is the scratch space
  std::vector<ZebinInput> inputs;
  std::vector<ZebinInput> threadInputs;
  std::map<int, uint32_t> bindingTableIndices;  // by argument
  std::map<uint32_t, uint32_t> inlineSamplers;  // SamplerBits, by index

  // The parameters that a host sets, each as its first input.
  std::vector<ZebinInput> parameters() const;
};

struct Zebin {
  std::vector<ZebinKernel> kernels;
  std::map<std::string, std::string> sections;  // .text.KERNEL, and the data
  std::vector<ZebinRelocation> relocations;
};

// Both throw support::ToolchainError.
Zebin readZebin(std::string_view file);
void checkAgainstContract(const Zebin& zebin, const CmContract& contract);

}  // namespace cl2cm

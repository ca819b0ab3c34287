// Reads the parts of a CISA container that the media driver binds a kernel by.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/cm_contract.h"

namespace cl2cm {

struct CisaInput {
  enum Kind : uint8_t { Value = 0, Sampler = 1, Surface = 2, LocalSize = 0x08, GroupCount = 0x10, LocalId = 0x18 };

  Kind kind = Value;
  uint32_t size = 0;
  uint32_t offset = 0;  // in the thread's registers
};

struct CisaKernel {
  std::string name;
  std::vector<CisaInput> inputs;
  std::vector<CisaInput> implicitInputs;  // which the driver fills in
  uint32_t inputBytes = 0;                // of both
  uint32_t slmBytes = 0;
  bool hasBarrier = true;
  std::map<uint32_t, std::string> machineCode;  // by vISA's number for a platform
};

// Throws support::ToolchainError.
std::vector<CisaKernel> readCisa(std::string_view container);

// Throws support::ToolchainError unless the container has the contract's kernel, with its parameters and enough SLM.
void checkAgainstContract(const std::vector<CisaKernel>& kernels, const CmContract& contract);

}  // namespace cl2cm

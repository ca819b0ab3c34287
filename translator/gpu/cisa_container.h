// Reads the parts of a CISA container that the media driver binds a kernel by.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/cm_contract.h"

namespace cl2cm::toolchain {

struct CisaInput {
  bool isSurface = false;
  uint32_t size = 0;
  uint32_t offset = 0;  // in the thread's registers
};

struct CisaKernel {
  std::string name;
  std::vector<CisaInput> inputs;  // without those that the driver fills in
  uint32_t inputBytes = 0;        // with them
  uint32_t slmBytes = 0;
  uint32_t machineCodeBytes = 0;
};

// Throws ToolchainError.
std::vector<CisaKernel> readCisa(std::string_view container);

// Throws ToolchainError unless the container has the contract's kernel, with its parameters and enough SLM.
void checkAgainstContract(const std::vector<CisaKernel>& kernels, const CmContract& contract);

}  // namespace cl2cm::toolchain

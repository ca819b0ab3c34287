// A launch as the test hands it to the emulated program: this header, then the arguments' bytes.
#pragma once

#include <array>

#include "common/contract/cpu_kernel_abi.h"

namespace cl2cm::test {

struct LaunchFile {
  struct Argument {
    uint64_t start = 0;  // in the file
    CpuImage image{};    // its width is zero for a buffer or a value
  };

  CpuLaunch launch{};
  std::array<Argument, 64> arguments{};
};

}  // namespace cl2cm::test

// One kernel launch with all that is needed to repeat it in another process, on any OpenCL implementation.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/contract/compiler_protocol.h"

namespace cl2cm::diff {

// Pixels are tightly packed. Array layers count as depth, and unused extents are 1.
struct ImageShape {
  uint32_t channelOrder = 0;
  uint32_t channelType = 0;
  std::array<uint32_t, 3> extent{1, 1, 1};
};

struct CaseArgument {
  std::string value;
  uint32_t sampler = 0;           // SamplerBits
  std::optional<uint32_t> block;  // where a buffer or image lies; nothing for a null buffer
  uint64_t offset = 0;
  uint64_t size = 0;  // also of a local argument
  ImageShape image;
};

struct LaunchCase {
  std::string backend;
  BuildRequest program;  // with every included file among the headers
  KernelSignature signature;
  Specialization specialization;
  uint32_t workDim = 1;
  std::array<uint64_t, 3> globalSize{1, 1, 1};
  std::array<uint64_t, 3> globalOffset{};
  std::array<uint64_t, 3> localSize{};  // zeros leave it to the implementation
  std::vector<CaseArgument> args;
  std::vector<std::string> blocks;  // memory before the launch; arguments that overlap share a block

  bool mayWrite(size_t arg) const;
  bool mayWriteBlock(size_t block) const;
};

struct Outcome {
  std::string failure;  // why there is no result
  uint64_t nanoseconds = 0;
  std::vector<std::string> blocks;  // memory after the launch; empty where the kernel may not write

  // Whether this is a result that the launch could have given.
  bool fits(const LaunchCase& launch) const;
};

struct Tolerance {
  uint64_t ulp = 16;
  // When absent, it is `ulp` units in the last place of the argument's median magnitude. Cancellation leaves small
  // results with the rounding error of large operands.
  std::optional<double> absolute;
  uint64_t levels = 1;   // of normalised pixels
  uint64_t integer = 0;  // of all other integers
};

// What `cl2cm diff --save` writes and `cl2cm replay` reads.
struct SavedCase {
  LaunchCase launch;
  uint64_t number = 0;  // of the launch in its run
  std::string reference;
  Outcome expected;
  Tolerance tolerance;
};

// Zero for a format that OpenCL does not have.
uint32_t pixelBytes(uint32_t channelOrder, uint32_t channelType);
// For example "RG/UNORM_INT8".
std::string imageFormatName(const ImageShape& image);

}  // namespace cl2cm::diff

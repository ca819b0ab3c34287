// One kernel launch with all that is needed to repeat it in another process, on any OpenCL implementation.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/compiler_protocol.h"
#include "tools/replay_case/shared_memory.h"

namespace cl2cm::diff {

// Pixels are tightly packed. Array layers count as depth, and unused extents are 1.
struct ImageShape {
  uint32_t channelOrder = 0;
  uint32_t channelType = 0;
  std::array<uint32_t, 3> extent{1, 1, 1};
};

struct CaseArgument {
  std::string value;              // also of a pointer that lies in no allocation
  uint32_t sampler = 0;           // SamplerBits
  std::optional<uint32_t> block;  // where a buffer or image lies; nothing for a null buffer
  uint64_t offset = 0;
  uint64_t size = 0;  // also of a local argument
  ImageShape image;
  // A pointer into shared memory lies this far past `offset`. The arguments in one allocation divide it among them.
  uint64_t lead = 0;
  // It is none of the kernel's, but stands for a shared allocation to which those lead.
  bool isReached = false;
};

// The memory of one argument, or of several that overlap.
struct CaseBlock {
  uint64_t size = 0;
  // The bytes that the launch may touch. No others are copied, compared or stored.
  uint64_t begin = 0;
  uint64_t end = size;
  // A guess, which only decides whether a runner copies the block before the launch or after it has seen a change.
  bool expectsWrites = true;
  uint64_t place = 0;  // in the memory of the case, and of each outcome
  // Of a shared allocation, in the host. Pointers in the case and in its outcomes have the host's addresses.
  uint64_t address = 0;
};

struct LaunchCase {
  std::string backend;
  std::shared_ptr<const BuildRequest> program;  // with every included file among the headers
  std::string programId;                        // equal for equal programs
  KernelSignature signature;
  Specialization specialization;
  uint32_t workDim = 1;
  std::array<uint64_t, 3> globalSize{1, 1, 1};
  std::array<uint64_t, 3> globalOffset{};
  std::array<uint64_t, 3> localSize{};  // zeros leave it to the implementation
  std::vector<CaseArgument> args;
  std::vector<CaseBlock> blocks;
  std::shared_ptr<SharedMemory> memory;  // before the launch
  bool hasInitialVariables = true;       // the program's own still hold what they started with

  std::optional<uint32_t> variablesBlock() const;
  // Whether buffers cannot stand in for its shared memory.
  bool needsAddresses() const;
  bool mayWrite(size_t arg) const;
  bool mayWriteBlock(size_t block) const;
  // From the arguments' qualifiers.
  void guessWrites();
  // Gives each block its place.
  void layOut();
  // Of the memory that holds all blocks.
  uint64_t memoryBytes() const;
};

// Memory after a launch.
struct Outcome {
  std::string failure;  // why there is no result
  uint64_t nanoseconds = 0;
  std::shared_ptr<SharedMemory> memory;
  std::vector<bool> changed;  // the blocks that `memory` holds; the others are as in the case
  // Set in place of those two where the result stays in the host. Its bytes last until the next call.
  std::function<std::string_view(size_t block, uint64_t offset, uint64_t size)> fetch;

  std::string_view read(const LaunchCase& launch, size_t block, uint64_t offset, uint64_t size) const;
};

struct Tolerance {
  uint64_t ulp = 16;
  // When absent, it is `ulp` units in the last place of the argument's median magnitude. Cancellation leaves small
  // results with the rounding error of large operands.
  std::optional<double> absolute;
  uint64_t levels = 1;   // of normalised pixels
  uint64_t integer = 0;  // of all other integers
  uint64_t halfUlp = 16;
  bool flushesDenormals = false;
  std::string basis;  // what makes it wider than the default

  bool operator==(const Tolerance&) const = default;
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

#pragma once

#include <span>
#include <string>

#include "common/observer/launch.h"
#include "runtime_shim/core/host_memory.h"

namespace cl2cm::runtime {

class ComputeDevice;

// CL_DEVICE_PRINTF_BUFFER_SIZE. The real buffer is larger, since its records are wider than the values that they hold.
inline constexpr size_t kPrintfBytes = 1 << 20;

// Formats the records of a printf buffer, and writes them to stdout.
void printRecords(const KernelSignature& kernel, std::span<const uint64_t> slots);

// The printf buffer of one launch on a GPU.
class PrintfBuffer {
 public:
  explicit PrintfBuffer(ComputeDevice& device);
  ~PrintfBuffer();

  LaunchArg argument() { return {.allocation = &allocation_, .size = allocation_.size}; }
  void print(const KernelSignature& kernel);

 private:
  ComputeDevice& device_;
  HostBlock block_;
  Allocation allocation_;
};

}  // namespace cl2cm::runtime

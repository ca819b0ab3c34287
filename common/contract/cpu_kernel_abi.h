// How the runtime calls a kernel variant that was compiled into a shared object.
#pragma once

#include <cstdint>

namespace cl2cm {

inline constexpr uint32_t kCpuAbiVersion = 1;
inline constexpr const char* kCpuKernelSymbol = "cl2cm_kernel";
inline constexpr uint64_t kCpuScratchAlignment = 128;
// A kernel loads a table of up to this many bytes whole, if it lies within one page.
inline constexpr uint64_t kCpuLargestTable = 1024;

// Array layers count as depth; those of a 1-D array lie slicePitch apart too. Unused extents are 1.
struct CpuImage {
  void* data;
  int32_t width;
  int32_t height;
  int32_t depth;
  int32_t rowPitch;
  int64_t slicePitch;
};

struct CpuLaunch {
  // Per argument: the address of a value's bytes, a buffer's own address, or the address of a CpuImage.
  // Entries of samplers and local arguments are ignored.
  void* const* args;
  uint64_t globalSize[3];
  uint64_t globalOffset[3];
  uint64_t unitCount[3];  // the global size divided by CpuKernel::unitSize, rounded up
  uint32_t workDim;
};

// The object exports one of these under kCpuKernelSymbol. A unit is a box of work-items that one thread runs whole:
// a work-group if its items cooperate, and a gang otherwise.
struct CpuKernel {
  uint32_t abiVersion;
  uint32_t unitSize[3];
  uint64_t scratchBytes;  // per thread: local memory, private arrays and values that cross barriers
  // Runs units [begin, end), in a numbering of its own choice.
  void (*run)(const CpuLaunch* launch, uint64_t begin, uint64_t end, void* scratch);
};

}  // namespace cl2cm

// A kernel launch as back ends and observers see it.
#pragma once

#include <CL/cl.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <span>

#include "common/contract/compiler_protocol.h"
#include "common/contract/cpu_kernel_abi.h"

namespace cl2cm::runtime {

// Nanoseconds on the clock that profiling and observers use (CLOCK_MONOTONIC).
inline uint64_t now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec;
}

// The host memory behind a buffer or image and all views of it.
struct Allocation {
  std::byte* data = nullptr;
  size_t size = 0;
  // Ours starts on a page when DeviceInfo::pageAlignedMemory is set, and may be read up to the end of the page that
  // holds byte size + 63. A host's pointer (CL_MEM_USE_HOST_PTR) promises nothing.
  bool ownedByHost = false;
  // For the back end. While it is null, Backend::syncToHost and Backend::releaseMemory are not called.
  std::atomic<void*> deviceState = nullptr;
};

struct LaunchArg {
  const void* value = nullptr;       // a value's bytes
  Allocation* allocation = nullptr;  // buffers and images; null for a null buffer
  size_t offset = 0;                 // of the sub-buffer or image within the allocation
  size_t size = 0;                   // bytes of the value, buffer, image or local argument
  CpuImage image{};
  cl_image_format format{};
  uint32_t sampler = 0;  // SamplerBits

  std::byte* data() const { return allocation ? allocation->data + offset : nullptr; }
};

// An executable program. It never changes.
struct BuiltProgram {
  BuildRequest request;  // as the host made it; result.includedFiles completes it
  BuildResult result;
  std::string key;  // programKey(result.ir)
};

struct Launch {
  const BuiltProgram* program = nullptr;
  const KernelSignature* signature = nullptr;
  const Specialization* specialization = nullptr;
  uint32_t workDim = 1;
  std::array<uint64_t, 3> globalSize{1, 1, 1};
  std::array<uint64_t, 3> globalOffset{};
  std::array<uint32_t, 3> localSize{1, 1, 1};  // the host's, or the one chosen for it
  bool localSizeGiven = false;
  // One per argument of the signature, and then the printf buffer if the kernel uses one.
  std::span<const LaunchArg> args;
  uint32_t rival = 0;  // the variant's plan, as in VariantTarget; known once the launch has run
};

}  // namespace cl2cm::runtime

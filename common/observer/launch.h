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

// Who may use an allocation's own address. The host reaches DeviceOnly memory through commands alone.
enum class Sharing : uint8_t { None, DeviceOnly, WithHost };

// The host memory behind a buffer, an image or a shared allocation, and all views of it.
struct Allocation {
  std::byte* data = nullptr;
  size_t size = 0;
  // Ours starts on a page when DeviceInfo::pageAlignedMemory is set, and may be read up to the end of the page that
  // holds byte size + 63. A host's pointer (CL_MEM_USE_HOST_PTR) promises nothing.
  bool ownedByHost = false;
  Sharing sharing = Sharing::None;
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
  size_t lead = 0;       // of a pointer into shared memory: the bytes before it, which the kernel may reach too

  std::byte* data() const { return allocation ? allocation->data + offset : nullptr; }
  std::byte* firstByte() const { return data() - lead; }
  size_t reach() const { return lead + size; }
  // Of a pointer that lies in no allocation of ours.
  bool isUnbounded() const { return allocation && allocation->size == 0; }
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
  uint32_t maxThreads = UINT32_MAX;
  // For a kernel that follows pointers. The list is in the order of addresses, and is made only while the launch runs
  // on a GPU or before an observer that wants memory.
  bool mayReachLargeAllocation = false;
  std::span<Allocation* const> sharedAllocations;
};

}  // namespace cl2cm::runtime

// Where the device finds the memory arguments of one launch.
#pragma once

#include <map>
#include <vector>

#include "common/contract/cm_contract.h"
#include "runtime_shim/gpu_backend/residence.h"

namespace cl2cm::runtime::gpu {

// The memory of one alias class.
struct AliasRegion {
  std::byte* data = nullptr;  // on the GPU; null for a null buffer
  size_t size = 0;
  std::map<uint32_t, size_t> offsets;  // by argument
};

// Memory is used where it lies. Only what no surface can start at, or span, is copied for the launch.
class ArgumentPlacement {
 public:
  // Edited CM may write to memory that the OpenCL kernel only reads.
  ArgumentPlacement(Gpu& gpu, const CmContract& contract, const Launch& launch, bool mayWriteAll)
      : gpu_(gpu), contract_(contract), launch_(launch), mayWriteAll_(mayWriteAll) {}
  ArgumentPlacement(const ArgumentPlacement&) = delete;
  ~ArgumentPlacement();

  // The number after the last argument stands for the printf buffer.
  const AliasRegion& regionOf(uint32_t arg);
  uint32_t aliasClass(uint32_t arg) const;

  // These two are for a kernel that takes addresses. Shared memory has the host's own.
  std::byte* addressOf(uint32_t arg);
  void exposeSharedMemory();

  // Brings back what the kernel wrote to copies.
  void finish();

 private:
  struct Copy {
    GpuBlock block;
    const AliasRegion* region;
  };

  bool isWritten(uint32_t arg) const;
  bool overlapsAnotherAllocation(uint32_t arg) const;
  bool takesOffsets(const std::vector<uint32_t>& members) const;
  bool placeInPlace(const std::vector<uint32_t>& members, AliasRegion& region);
  void placeInCopy(std::vector<uint32_t> members, AliasRegion& region);

  Gpu& gpu_;
  const CmContract& contract_;
  const Launch& launch_;
  bool mayWriteAll_;
  std::map<uint32_t, AliasRegion> regions_;
  std::vector<Copy> copies_;
  std::vector<std::pair<Allocation*, Reach>> writtenInPlace_;
};

}  // namespace cl2cm::runtime::gpu

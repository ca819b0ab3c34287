// Runs the thread groups of one launch on the host's cores, as a GPU's walker hands them out.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "common/contract/simulator_abi.h"
#include "emulators/simulator/code.h"

namespace cl2cm::sim {

struct Dispatch {
  const Code* code = nullptr;
  std::array<uint32_t, 3> groups{1, 1, 1};
  std::vector<std::string> payloads;  // for each thread of a group, what its registers start with from r1 on
  uint32_t laneMask = ~0u;
  uint32_t lastLaneMask = ~0u;  // of a group's last thread
  bool hasBarrier = true;
  uint32_t slmBytes = 0;
  uint32_t scratchBytes = 0;  // for each thread, as is the next
  uint32_t privateBytes = 0;  // at kPrivateAddress
  std::string indirectData;   // the payload that a thread of Xe-HPG or later loads for itself
  std::vector<SurfaceState> bindingTable;
  std::vector<SurfaceState> bindless;  // kSurfaceStateBytes apart
  std::vector<uint32_t> samplers;      // SamplerBits
  std::vector<MappedRange> resident;   // what a 64-bit address may reach; it is the host's own
};

inline constexpr uint32_t kSurfaceStateBytes = 64;
inline constexpr uint32_t kSamplerStateBytes = 16;
inline constexpr uint32_t kSamplerAddressingBits = 0xe;
// Every thread has the hardware id 0, and finds memory of its own here.
inline constexpr uint64_t kPrivateAddress = uint64_t{0xffff} << 40;

// Throws Fault, with the kernel's name and the instruction.
ExecutedCost execute(const Dispatch& dispatch);

}  // namespace cl2cm::sim

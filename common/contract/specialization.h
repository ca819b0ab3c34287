// The facts of a launch that a kernel variant is compiled for.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace cl2cm {

// The bits of a sampler value, as OpenCL C's CLK_* constants define them.
enum SamplerBits : uint32_t {
  kSamplerNormalized = 0x01,
  kSamplerClampToEdge = 0x02,
  kSamplerClamp = 0x04,
  kSamplerRepeat = 0x06,
  kSamplerMirroredRepeat = 0x08,
  kSamplerNearest = 0x10,
  kSamplerLinear = 0x20,
};

struct ArgSpecialization {
  uint32_t channelOrder = 0;  // images: CL_R, CL_RGBA, ...
  uint32_t channelType = 0;   // images: CL_UNORM_INT8, ...
  uint32_t sampler = 0;       // SamplerBits
  uint32_t localBytes = 0;    // an upper bound on a local argument's size
  // Buffers and images of different classes do not overlap. The class is the lowest index among those that do.
  uint32_t aliasClass = 0;
  std::optional<int64_t> value;  // the value of an integer argument, where the variant fixes it

  bool operator==(const ArgSpecialization&) const = default;
};

// Below this, ids and byte offsets are computed in 32 bits.
inline constexpr uint64_t kLargeLaunchLimit = uint64_t{1} << 30;
inline constexpr uint32_t kMaxExtentHint = 64;

struct Specialization {
  std::array<uint32_t, 3> localSize{1, 1, 1};  // left at ones unless the kernel observes its group
  // The global size rounded up to a power of two and capped. It guides the gang's shape and never affects results.
  std::array<uint32_t, 2> extentHint{kMaxExtentHint, kMaxExtentHint};
  bool hasGlobalOffset = false;
  bool large = false;  // a memory object's size, or a global size plus its offset, reaches kLargeLaunchLimit
  std::vector<ArgSpecialization> args;
  bool hasPartialGroups = false;  // the last work-group along some axis is smaller than the others

  bool operator==(const Specialization&) const = default;
};

}  // namespace cl2cm

// What the compiler accepts, and so what a device reports.
#pragma once

#include <array>
#include <vector>

#include "common/contract/kernel_signature.h"

namespace cl2cm {

std::vector<const char*> languageExtensions(bool doubles);
// The optional features of OpenCL C 3.0.
std::vector<const char*> languageFeatures(bool doubles);

inline constexpr uint64_t kMaxVariableBytes = uint64_t{256} << 20;  // of all constant and global variables together
inline constexpr std::array<size_t, 3> kSubGroupSizes{8, 16, 32};

// From intel_reqd_sub_group_size, or zero.
uint32_t requiredSubGroupSize(const KernelSignature& kernel);
uint32_t subGroupSizeOf(const KernelSignature& kernel);

}  // namespace cl2cm

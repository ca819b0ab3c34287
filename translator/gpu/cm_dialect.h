// How Clang is given a CM file, on the way to a GPU and to the software device alike.
#pragma once

#include <string>
#include <vector>

#include "common/contract/cm_source.h"
#include "common/contract/gpu_target.h"

namespace cl2cm::toolchain {

using support::ToolchainError;

// The text, followed by checks that each kernel's parameters are those of its contract.
std::string checkedText(const CmSource& source);

// The options that Clang's driver and its front end spell alike.
std::vector<std::string> dialectOptions(const CmSource& source, const GpuTarget& target);

}  // namespace cl2cm::toolchain

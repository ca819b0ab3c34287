#pragma once

#include "translator/cm/translate.h"

namespace cl2cm::cm {

// A small C++ program that launches each kernel once through CmDevice, as its contract asks.
std::string hostProgram(const std::vector<KernelSummary>& kernels);

}  // namespace cl2cm::cm

// What `cl2cm run --cost` writes and prints.
#pragma once

#include <string>
#include <vector>

#include "common/contract/cost_log.h"

namespace cl2cm::cli {

std::string costsAsJson(const std::vector<KernelCost>& kernels, const std::string& gpu);
std::string costsAsTable(const std::vector<KernelCost>& kernels, const std::string& gpu);

}  // namespace cl2cm::cli

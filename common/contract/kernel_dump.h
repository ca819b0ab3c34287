// The files of --dump, which --override reads back.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/contract/compiler_protocol.h"

namespace cl2cm {

// Writes KERNEL.cl and KERNEL.cpp. A file is never replaced: where another variant or an edited file has the name,
// the pair is called KERNEL.HASH instead. Throws std::system_error.
void dumpKernel(const std::string& directory, const std::string& kernel, const BuildRequest& source,
                const std::string& programKey, const std::string& cmText);

// The key of the program that a dumped CM file came from, if the file still says.
std::optional<std::string> dumpedProgramKey(std::string_view cmText);

}  // namespace cl2cm

// The files of --dump, which --override reads back.
#pragma once

#include <cstdint>
#include <string>

#include "common/contract/compiler_protocol.h"

namespace cl2cm {

// Writes KERNEL.cl and KERNEL.cpp. A file is never replaced: where another variant or an edited file has the name,
// the pair is called KERNEL.HASH instead. Throws std::system_error.
void dumpKernel(const std::string& directory, const std::string& kernel, const BuildRequest& source,
                const BuildResult& built, const std::string& cmText);

// The kernel's name, unless no file could have it, as with the mangled names of SYCL.
std::string fileNameOf(const std::string& kernel);

enum class DumpOrigin : uint8_t { ThisProgram, AnotherProgram, Unknown };

// A file that names no program serves any. One from release 0.1.0 is judged by the OpenCL file beside it.
DumpOrigin originOfDump(const SourceFile& cm, const BuildRequest& source, const BuildResult& built);
// The text without the line that names its program.
std::string withoutOrigin(std::string cmText);

}  // namespace cl2cm

// What CL_PROGRAM_BINARIES returns. It holds the sources, so any release can rebuild it for any device.
#pragma once

#include <CL/cl.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/compiler_protocol.h"

namespace cl2cm::storage {

struct ProgramBinary {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::vector<SourceUnit> units;  // with every file that they include
};

std::string writeProgramBinary(const ProgramBinary& binary);
// Nothing if the bytes are damaged, foreign or of a later version.
std::optional<ProgramBinary> readProgramBinary(std::string_view bytes);

}  // namespace cl2cm::storage

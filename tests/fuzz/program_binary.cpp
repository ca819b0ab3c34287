#include "common/storage/program_binary.h"

#include "common/contract/serialization.h"
#include "tests/fuzz/target.h"

namespace cl2cm::fuzz {

std::vector<std::string> seeds() {
  const std::vector<SourceUnit> units{
      {.source = "kernel void k() {}", .options = "-DN=1", .headers = {{"a.h", "int a;"}}}};
  return {storage::writeProgramBinary({CL_PROGRAM_BINARY_TYPE_EXECUTABLE, units}),
          encode(BuildRequest{.units = units})};
}

void parse(std::string_view input) {
  storage::readProgramBinary(input);
  // The checksum stops nearly every mutation, so the payload is also tried alone.
  try {
    const std::vector<SourceUnit> units = decode<BuildRequest>(input).units;
    const auto reread =
        storage::readProgramBinary(storage::writeProgramBinary({CL_PROGRAM_BINARY_TYPE_LIBRARY, units}));
    expect(reread && reread->units.size() == units.size(), "a written binary can be read");
  } catch (const DecodeError&) {
  }
}

}  // namespace cl2cm::fuzz

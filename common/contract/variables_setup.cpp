#include "common/contract/variables_setup.h"

#include <fmt/format.h>

#include <cstring>

namespace cl2cm {

void setUpVariables(const ProgramVariables& variables, void* memory) {
  auto* bytes = static_cast<char*>(memory);
  variables.bytes.copy(bytes, variables.bytes.size());
  for (const uint64_t at : variables.pointers) {
    uintptr_t pointer = 0;
    std::memcpy(&pointer, bytes + at, sizeof pointer);
    pointer += reinterpret_cast<uintptr_t>(memory);
    std::memcpy(bytes + at, &pointer, sizeof pointer);
  }
}

std::string printVariablesSetup(const std::string& prefix, const ProgramVariables& variables) {
  constexpr size_t kBytesInLine = 24;
  std::string values;
  for (size_t i = 0; i < variables.bytes.size(); ++i)
    values += fmt::format("{}{},", i % kBytesInLine == 0 ? "\n    " : " ", static_cast<uint8_t>(variables.bytes[i]));
  std::string pointers;
  for (const uint64_t at : variables.pointers)
    pointers += fmt::format("  *(size_t*)(bytes + {}) += (size_t)bytes;\n", at);
  return fmt::format(
      R"(/* The argument program_variables: memory of this size, aligned to 128 bytes, which this function fills before the
 * first launch. */
enum {{ {0}variables_size = {1} }};
static inline void {0}set_up_variables(void* memory) {{
  static const unsigned char first[] = {{{2} 0}};
  unsigned char* bytes = (unsigned char*)memory;
  for (size_t i = 0; i < {1}; ++i) bytes[i] = i < sizeof first ? first[i] : 0;
{3}}}
)",
      prefix, variables.size, values, pointers);
}

}  // namespace cl2cm

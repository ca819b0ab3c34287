// The little that the runtime knows of a SPIR-V module. The compiler reads and validates the rest.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cl2cm {

inline constexpr size_t kSpirvHeaderWords = 5;
inline constexpr uint32_t kLastSpirvMinorVersion = 4;

bool isSpirv(std::string_view bytes);
// Whether it also is a header and whole instructions.
bool isWholeSpirv(std::string_view bytes);

// The bytes of a specialisation constant, if the whole module has one of that id. A boolean has one.
std::optional<size_t> sizeOfSpecializationConstant(std::string_view module, uint32_t id);
// Makes a value of that size the constant's default.
void setSpecializationConstant(std::string& module, uint32_t id, std::string_view value);

}  // namespace cl2cm

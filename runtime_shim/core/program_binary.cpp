#include "runtime_shim/core/program_binary.h"

#include <cstring>

#include "common/contract/serialization.h"
#include "common/system/hash.h"

namespace cl2cm::runtime {
namespace {

constexpr std::string_view kMagic = "CL2CMBIN";
constexpr uint32_t kVersion = 1;

struct Header {
  char magic[8];
  uint32_t version;
  uint32_t type;
  uint64_t payloadBytes;
  uint64_t checksum;
};

}  // namespace

std::string writeProgramBinary(const ProgramBinary& binary) {
  const std::string payload = encode(BuildRequest{.units = binary.units});
  Header header{{}, kVersion, binary.type, payload.size(), support::hash64(payload)};
  kMagic.copy(header.magic, sizeof header.magic);
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + payload;
}

std::optional<ProgramBinary> readProgramBinary(std::string_view bytes) {
  Header header;
  if (bytes.size() < sizeof header || !bytes.starts_with(kMagic)) return std::nullopt;
  std::memcpy(&header, bytes.data(), sizeof header);
  const std::string_view payload = bytes.substr(sizeof header, header.payloadBytes);
  const bool knownType = header.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                         header.type == CL_PROGRAM_BINARY_TYPE_LIBRARY ||
                         header.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  if (header.version != kVersion || !knownType || payload.size() != header.payloadBytes ||
      support::hash64(payload) != header.checksum) {
    return std::nullopt;
  }
  try {
    return ProgramBinary{header.type, decode<BuildRequest>(payload).units};
  } catch (const DecodeError&) {
    return std::nullopt;
  }
}

}  // namespace cl2cm::runtime

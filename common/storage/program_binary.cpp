#include "common/storage/program_binary.h"

#include <cstring>

#include "common/contract/serialization.h"
#include "common/storage/container.h"
#include "common/system/hash.h"

namespace cl2cm::storage {
namespace {

constexpr Format kFormat{"binary", 2};
constexpr std::string_view kVersion1Magic = "CL2CMBIN";

template <typename T>
T readAs(std::string_view bytes) {
  T value;
  if (bytes.size() < sizeof value) throw DecodeError("it is cut short");
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

ProgramBinary readVersion1(std::string_view bytes) {
  struct Version1Header {
    char magic[8];
    uint32_t version;
    uint32_t type;
    uint64_t payloadBytes;
    uint64_t checksum;
  };
  const auto header = readAs<Version1Header>(bytes);
  const std::string_view payload = bytes.substr(sizeof header, header.payloadBytes);
  if (header.version != 1 || payload.size() != header.payloadBytes || support::hash64(payload) != header.checksum) {
    throw DecodeError("it is damaged");
  }
  return {header.type, decode<BuildRequest>(payload).units};
}

ProgramBinary readSealed(std::string_view bytes) {
  std::string_view body = kFormat.unseal(bytes);
  const auto type = readAs<cl_program_binary_type>(takePart(body));
  return {type, decode<BuildRequest>(takePart(body)).units};
}

}  // namespace

std::string writeProgramBinary(const ProgramBinary& binary) {
  std::string body;
  appendPart(body, {reinterpret_cast<const char*>(&binary.type), sizeof binary.type});
  appendPart(body, encode(BuildRequest{.units = binary.units}));
  return kFormat.seal(body);
}

std::optional<ProgramBinary> readProgramBinary(std::string_view bytes) {
  try {
    ProgramBinary binary = bytes.starts_with(kVersion1Magic) ? readVersion1(bytes) : readSealed(bytes);
    const bool knownType = binary.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                           binary.type == CL_PROGRAM_BINARY_TYPE_LIBRARY ||
                           binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return knownType ? std::optional(std::move(binary)) : std::nullopt;
  } catch (const DecodeError&) {
    return std::nullopt;
  }
}

}  // namespace cl2cm::storage

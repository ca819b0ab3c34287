// The frame of every file that cl2cm stores: a line "cl2cm KIND VERSION SIZE CHECKSUM", then a body of parts that each
// follow their 64-bit little-endian length. The readers throw DecodeError.
#pragma once

#include <string>
#include <string_view>

namespace cl2cm::storage {

struct Format {
  std::string_view kind;
  unsigned version;

  std::string magic() const { return "cl2cm " + std::string(kind) + " "; }
  std::string seal(std::string_view body) const;
  // The body. Bytes that follow it are ignored.
  std::string_view unseal(std::string_view bytes) const;
};

void appendPart(std::string& body, std::string_view part);
std::string_view takePart(std::string_view& body);

}  // namespace cl2cm::storage

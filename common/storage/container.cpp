#include "common/storage/container.h"

#include <cstdint>
#include <cstdio>
#include <cstring>

#include "common/contract/serialization.h"
#include "common/system/hash.h"

namespace cl2cm::storage {
namespace {

constexpr size_t kMaxLineBytes = 128;

std::string firstLine(const Format& format, std::string_view body) {
  return format.magic() + std::to_string(format.version) + " " + std::to_string(body.size()) + " " +
         support::hashHex({body}) + "\n";
}

std::string_view take(std::string_view& bytes, uint64_t count) {
  if (count > bytes.size()) throw DecodeError("it is cut short");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

}  // namespace

std::string Format::seal(std::string_view body) const { return firstLine(*this, body).append(body); }

std::string_view Format::unseal(std::string_view bytes) const {
  if (!bytes.starts_with(magic())) throw DecodeError("it is not a cl2cm " + std::string(kind));
  const std::string line(take(bytes, bytes.substr(0, kMaxLineBytes).find('\n') + 1));
  Format found{kind, 0};
  uint64_t size = 0;
  std::sscanf(line.c_str(), "%*s %*s %9u %18lu", &found.version, &size);
  if (found.version > version) {
    throw DecodeError("it has format version " + std::to_string(found.version) + ", which needs a later cl2cm");
  }
  const std::string_view body = take(bytes, size);
  if (line != firstLine(found, body)) throw DecodeError("it is damaged");
  return body;
}

void appendPart(std::string& body, std::string_view part) {
  const uint64_t size = part.size();
  body.append(reinterpret_cast<const char*>(&size), sizeof size).append(part);
}

std::string_view takePart(std::string_view& body) {
  uint64_t size = 0;
  std::memcpy(&size, take(body, sizeof size).data(), sizeof size);
  return take(body, size);
}

}  // namespace cl2cm::storage

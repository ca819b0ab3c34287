#include "common/system/hash.h"

#include <xxhash.h>

#include <cinttypes>
#include <cstdio>
#include <vector>

namespace cl2cm::support {

uint64_t hash64(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string hashHex(std::initializer_list<std::string_view> parts) {
  std::vector<XXH128_hash_t> hashes;
  for (const std::string_view part : parts) hashes.push_back(XXH3_128bits(part.data(), part.size()));
  const XXH128_hash_t hash = XXH3_128bits(hashes.data(), hashes.size() * sizeof(XXH128_hash_t));
  char text[33];
  std::snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  return text;
}

}  // namespace cl2cm::support

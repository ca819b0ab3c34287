#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cl2cm::runtime {

// A directory of checksummed entries that any number of processes may share. It never fails: whatever is damaged,
// unwritable or not safely the user's own is a miss. Keys are results of support::hashHex.
class DiskCache {
 public:
  // A limit of zero, or an empty path, turns it off.
  DiskCache(std::string directory, uint64_t limitBytes);
  // Follows CL2CM_CACHE_DIR, CL2CM_CACHE_LIMIT and the XDG rules.
  static DiskCache fromEnvironment();

  std::optional<std::string> load(const std::string& key);
  void store(const std::string& key, std::string_view value);

 private:
  bool isUsable(bool create);
  std::string entryPath(const std::string& key) const;
  void recordGrowth(uint64_t bytes);
  void trim();

  std::string directory_;
  uint64_t limitBytes_;
  std::atomic<bool> warned_ = false;
};

// Whether a file of this size can be written without passing the process's limit, which would raise SIGXFSZ.
bool fitsFileSizeLimit(uint64_t bytes);

}  // namespace cl2cm::runtime

#include "runtime_shim/core/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <system_error>
#include <vector>

#include "common/contract/serialization.h"
#include "common/storage/container.h"
#include "common/system/files.h"
#include "common/system/settings.h"

namespace cl2cm::runtime {
namespace {

constexpr storage::Format kFormat{"cache", 1};
constexpr uint64_t kDefaultLimitMiB = 512;
constexpr uint64_t kBlockBytes = 4096;
constexpr size_t kHashLength = 32;
constexpr std::string_view kSuffix = ".cl2cm";
constexpr time_t kTouchInterval = 600;

// With per-user groups a directory is often writable by its owner's own group.
bool isPrivate(const struct stat& status) {
  return status.st_uid == geteuid() && !(status.st_mode & S_IWOTH) &&
         (!(status.st_mode & S_IWGRP) || status.st_gid == status.st_uid);
}

// Also matches what an interrupted write left behind.
bool isEntryName(std::string_view name) {
  return name.size() > kHashLength && name.substr(kHashLength).starts_with(kSuffix);
}

uint64_t blocksFor(uint64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes; }

std::string defaultDirectory() {
  if (const char* cache = secure_getenv("XDG_CACHE_HOME"); cache && *cache == '/') return std::string(cache) + "/cl2cm";
  if (const char* home = secure_getenv("HOME"); home && *home) return std::string(home) + "/.cache/cl2cm";
  return "";
}

}  // namespace

bool fitsFileSizeLimit(uint64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

DiskCache::DiskCache(std::string directory, uint64_t limitBytes)
    : directory_(std::move(directory)), limitBytes_(limitBytes) {
  if (!directory_.empty() && directory_[0] != '/') directory_ = support::currentDirectory() + "/" + directory_;
}

DiskCache DiskCache::fromEnvironment() {
  const std::string chosen = support::setting(support::Setting::CacheDir);
  const uint64_t limit = support::numericSetting(support::Setting::CacheLimit).value_or(kDefaultLimitMiB);
  return {chosen.empty() ? defaultDirectory() : chosen, std::min(limit, UINT64_MAX >> 21) << 20};
}

std::string DiskCache::entryPath(const std::string& key) const { return directory_ + "/" + key + std::string(kSuffix); }

bool DiskCache::isUsable(bool create) {
  if (directory_.empty() || limitBytes_ == 0) return false;
  if (create) support::makeDirectories(directory_, 0700);
  struct stat status{};
  if (stat(directory_.c_str(), &status) != 0) return false;
  if (isPrivate(status)) return true;
  if (!warned_.exchange(true)) support::warn("not using the cache " + directory_ + ", which other users can write to");
  return false;
}

std::optional<std::string> DiskCache::load(const std::string& key) {
  if (!isUsable(false)) return std::nullopt;
  const support::Descriptor file(open(entryPath(key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) || !isPrivate(status)) return std::nullopt;
  if (static_cast<uint64_t>(status.st_size) > limitBytes_) return std::nullopt;
  try {
    const std::string bytes = support::readAll(file.get()).value_or("");
    std::string_view body = kFormat.unseal(bytes);
    if (storage::takePart(body) != key) return std::nullopt;
    if (time(nullptr) - status.st_mtime > kTouchInterval) futimens(file.get(), nullptr);
    return std::string(storage::takePart(body));
  } catch (const DecodeError&) {
    return std::nullopt;
  }
}

void DiskCache::store(const std::string& key, std::string_view value) {
  std::string body;
  storage::appendPart(body, key);
  storage::appendPart(body, value);
  const std::string entry = kFormat.seal(body);
  const uint64_t bytes = entry.size();
  if (bytes > limitBytes_ / 2 || !fitsFileSizeLimit(bytes)) return;
  try {
    if (!isUsable(true)) return;
    const std::string path = entryPath(key);
    // Whatever lies there is damaged or stale, and must not be written through if it is a link or a pipe.
    unlink(path.c_str());
    support::writeFileAtomically(path, entry, 0600);
    recordGrowth(bytes);
  } catch (const std::system_error& error) {
    if (!warned_.exchange(true))
      support::warn(std::string(error.what()) + "; kernels will be compiled again next time");
  }
}

// The ledger grows by a byte per block stored, so all processes together scan the directory once per eighth of the
// limit.
void DiskCache::recordGrowth(uint64_t bytes) {
  const std::string path = directory_ + "/growth" + std::string(kSuffix);
  const support::Descriptor ledger(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600));
  const uint64_t blocks = blocksFor(bytes);
  const uint64_t total = ledger ? lseek(ledger.get(), 0, SEEK_END) + blocks : UINT64_MAX;
  if (total < blocksFor(limitBytes_) / 8 && fitsFileSizeLimit(total) &&
      support::writeAll(ledger.get(), std::string(blocks, '.'))) {
    return;
  }
  unlink(path.c_str());
  trim();
}

void DiskCache::trim() {
  struct Entry {
    std::pair<time_t, long> used;
    uint64_t blocks;
    std::string name;
  };
  const auto closeFolder = [](DIR* folder) { closedir(folder); };
  const std::unique_ptr<DIR, decltype(closeFolder)> folder(opendir(directory_.c_str()));
  if (!folder) return;
  std::vector<Entry> entries;
  while (const dirent* entry = readdir(folder.get())) {
    struct stat status{};
    if (!isEntryName(entry->d_name) || fstatat(dirfd(folder.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW))
      continue;
    entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, blocksFor(status.st_size), entry->d_name});
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  uint64_t kept = 0;
  for (const Entry& entry : entries) {
    kept += entry.blocks;
    if (kept > blocksFor(limitBytes_) / 8 * 7) unlinkat(dirfd(folder.get()), entry.name.c_str(), 0);
  }
}

}  // namespace cl2cm::runtime

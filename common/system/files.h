// Files and directories. Functions that return nothing throw std::system_error, whose message names the path.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "common/system/leftovers.h"

namespace cl2cm::support {

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

// On failure these return nothing, and errno says why.
std::optional<std::string> readFile(const std::string& path);
std::optional<std::string> readAll(int fd);
bool writeAll(int fd, std::string_view bytes);

// Readers see the old file or the new one, and a failure leaves the old one whole. Devices and pipes are written in
// place. The umask applies to `mode`.
void writeFileAtomically(const std::string& path, std::string_view bytes, unsigned mode = 0666);
void makeDirectories(const std::string& path, unsigned mode = 0777);
bool fileExists(const std::string& path);
// Empty when the directory has been removed.
std::string currentDirectory();
// An empty path stays empty.
std::string absolutePath(const std::string& path);

// A private directory under $TMPDIR that is removed with its contents.
class TempDirectory {
 public:
  TempDirectory();
  TempDirectory(const TempDirectory&) = delete;
  TempDirectory& operator=(const TempDirectory&) = delete;
  ~TempDirectory();

  const std::string& path() const { return path_; }
  std::string file(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
  Leftover leftover_;
};

}  // namespace cl2cm::support

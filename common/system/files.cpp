#include "common/system/files.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace cl2cm::support {
namespace {

[[noreturn]] void fail(int error, const std::string& what) {
  throw std::system_error(error, std::generic_category(), what);
}

std::string followLinks(const std::string& path) {
  char resolved[PATH_MAX];
  return realpath(path.c_str(), resolved) ? resolved : path;
}

std::string makeTempDirectory() {
  const char* parent = std::getenv("TMPDIR");
  std::string path = std::string(parent && *parent ? parent : "/tmp") + "/cl2cm-XXXXXX";
  if (!mkdtemp(path.data())) fail(errno, "cannot create directory " + path);
  return path;
}

void removeTree(const std::string& root) {
  const auto removeEntry = [](const char* path, const struct stat*, int, FTW*) {
    std::remove(path);
    return 0;
  };
  // A tool that has just been killed may still add a file.
  for (int attempt = 0; attempt < 3 && fileExists(root); ++attempt)
    nftw(root.c_str(), removeEntry, 16, FTW_DEPTH | FTW_PHYS);
}

}  // namespace

Descriptor::~Descriptor() {
  const int error = errno;
  if (fd_ >= 0) close(fd_);
  errno = error;
}

std::optional<std::string> readAll(int fd) {
  struct stat status{};
  std::string bytes(fstat(fd, &status) == 0 && status.st_size > 0 ? status.st_size + 1 : 4096, '\0');
  for (size_t used = 0;;) {
    if (used == bytes.size()) bytes.resize(2 * used);
    const ssize_t count = read(fd, bytes.data() + used, bytes.size() - used);
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) used += count;
    if (count == 0) {
      bytes.resize(used);
      return bytes;
    }
  }
}

std::optional<std::string> readFile(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file ? readAll(file.get()) : std::nullopt;
}

bool writeAll(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

void writeFileAtomically(const std::string& path, std::string_view bytes, unsigned mode) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    const Descriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!device || !writeAll(device.get(), bytes)) fail(errno, "cannot write " + path);
    return;
  }
  static std::atomic<unsigned> counter;
  const std::string target = followLinks(path);
  std::string temporary;
  Descriptor file;
  do {
    temporary = target + ".tmp" + std::to_string(getpid()) + "-" + std::to_string(counter++);
    file = Descriptor(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  } while (!file && errno == EEXIST);
  if (!file) fail(errno, "cannot write " + path);
  if (!writeAll(file.get(), bytes) || close(file.release()) != 0 || rename(temporary.c_str(), target.c_str()) != 0) {
    const int error = errno;
    unlink(temporary.c_str());
    fail(error, "cannot write " + path);
  }
}

void makeDirectories(const std::string& path, unsigned mode) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const std::string part = path.substr(0, end);
    if (mkdir(part.c_str(), mode) == 0) continue;
    const int error = errno;
    struct stat status{};
    if (stat(part.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) fail(error, "cannot create directory " + part);
  }
}

bool fileExists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string currentDirectory() {
  char path[PATH_MAX];
  return getcwd(path, sizeof path) ? path : "";
}

std::string absolutePath(const std::string& path) {
  return path.empty() || path[0] == '/' ? path : currentDirectory() + "/" + path;
}

TempDirectory::TempDirectory() : path_(makeTempDirectory()), leftover_([this] { removeTree(path_); }) {}

TempDirectory::~TempDirectory() { removeTree(path_); }

}  // namespace cl2cm::support

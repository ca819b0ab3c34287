#include "tests/support/files.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>

namespace cl2cm::test {
namespace {

std::string makeUniqueFolder(const std::filesystem::path& parent) {
  std::string path = parent / "cl2cm-test-XXXXXX";
  if (!mkdtemp(path.data())) throw std::runtime_error("cannot create " + path);
  return path;
}

struct ScratchRoot {
  ~ScratchRoot() {
    std::error_code ignored;
    if (getpid() == owner) std::filesystem::remove_all(path, ignored);
  }

  pid_t owner = getpid();  // a forked child must leave the folder to its parent
  std::string path = makeUniqueFolder(std::filesystem::temp_directory_path());
};

}  // namespace

std::string sourcePath(std::string_view relative) { return CL2CM_SOURCE_DIR "/" + std::string(relative); }

// The variable lets a long run use a copy of the build while the original is rebuilt.
std::string buildPath(std::string_view relative) {
  const char* chosen = std::getenv("CL2CM_BUILD_DIR");
  return (chosen ? chosen : CL2CM_BUILD_DIR) + ("/" + std::string(relative));
}

std::string makeScratchFolder() {
  static const ScratchRoot root;
  return makeUniqueFolder(root.path);
}

std::string readFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

void writeFile(const std::string& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents).flush()) throw std::runtime_error("cannot write " + path);
}

std::vector<std::string> listFiles(const std::string& folder, std::string_view extension) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace cl2cm::test

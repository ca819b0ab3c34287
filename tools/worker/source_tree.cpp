#include "tools/worker/source_tree.h"

#include <algorithm>
#include <filesystem>

#include "common/system/files.h"

namespace cl2cm::diff {
namespace {

bool isAbsolute(const SourceFile& file) { return file.name.starts_with('/'); }

// No number of ".." leads out of `root`.
std::filesystem::path below(const std::string& root, const std::string& path) {
  return root + std::filesystem::path("/" + path).lexically_normal().string();
}

void write(const std::filesystem::path& path, const std::string& text) {
  std::filesystem::create_directories(path.parent_path());
  support::writeFileAtomically(path, text);
}

// Puts `root` before each absolute path that follows `marker`, past blanks and an opening quote.
std::string reroot(std::string text, std::string_view marker, const std::string& root) {
  for (size_t at = text.find(marker); at != std::string::npos; at = text.find(marker, at + 1)) {
    const size_t path = text.find_first_not_of(" \t\"'<", at + marker.size());
    const bool startsWord = at == 0 || std::string_view(" \t\n#").find(text[at - 1]) != std::string_view::npos;
    if (!startsWord || path == std::string::npos || text[path] != '/') continue;
    text.insert(path, root);
    at = path + root.size();
  }
  return text;
}

}  // namespace

SourceUnit layOutHeaders(SourceUnit unit, const std::string& root) {
  const bool unchanged = std::ranges::all_of(unit.headers, [](const SourceFile& file) {
    std::error_code ignored;
    return !isAbsolute(file) ||
           (std::filesystem::is_regular_file(file.name, ignored) && support::readFile(file.name) == file.text);
  });
  if (!unchanged) {
    const std::string files = root + "/files";
    for (const SourceFile& file : unit.headers) {
      if (isAbsolute(file)) write(below(files, file.name), reroot(file.text, "include", files));
    }
    unit.source = reroot(unit.source, "include", files);
    unit.options = reroot(unit.options, "-I", files);
    unit.workingDirectory = below(files, unit.workingDirectory);
    std::filesystem::create_directories(unit.workingDirectory);
  }
  if (!std::ranges::all_of(unit.headers, isAbsolute)) {
    const std::string named = root + "/named";
    for (const SourceFile& file : unit.headers) {
      if (!isAbsolute(file)) write(below(named, file.name), file.text);
    }
    unit.options = (named.find(' ') == std::string::npos ? "-I " + named : "-I \"" + named + "\"") + " " + unit.options;
  }
  return unit;
}

}  // namespace cl2cm::diff

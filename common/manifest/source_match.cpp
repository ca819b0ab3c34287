#include "common/manifest/source_match.h"

#include <algorithm>

#include "common/contract/build_options.h"
#include "common/system/files.h"

namespace cl2cm::library {
namespace {

std::string plainText(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  text = text.substr(0, text.find_last_not_of(std::string_view(" \t\r\n\0", 5)) + 1);
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") plain += text[i];
  }
  return plain;
}

bool isSameText(std::string_view a, std::string_view b) { return a == b || plainText(a) == plainText(b); }

std::vector<SourceFile> namedHeaders(const SourceUnit& unit) {
  std::vector<SourceFile> headers = unit.headers;
  std::erase_if(headers, [](const SourceFile& header) { return header.name.starts_with('/'); });
  return headers;
}

// How the file was spelled in its #include is not known, so each tail of its path is tried in each directory.
bool findsOnlyOtherText(const SourceFile& file, const SourceUnit& unit, const std::vector<SourceFile>& known) {
  if (const auto saved = std::ranges::find(unit.headers, file.name, &SourceFile::name); saved != unit.headers.end()) {
    return !isSameText(saved->text, file.text);
  }
  std::vector<std::string> directories = parseBuildOptions(unit.options).includeDirectories;
  directories.emplace_back(".");
  for (std::string directory : directories) {
    if (!directory.starts_with('/')) directory.insert(0, unit.workingDirectory + "/");
    for (size_t slash = file.name.find('/'); slash != std::string::npos; slash = file.name.find('/', slash + 1)) {
      const std::string tail = file.name.substr(slash);
      const std::optional<std::string> text = support::readFile(directory + tail);
      if (!text) continue;
      return std::ranges::none_of(
          known, [&](const SourceFile& other) { return other.name.ends_with(tail) && isSameText(other.text, *text); });
    }
  }
  return !isSameText(support::readFile(file.name).value_or(file.text), file.text);
}

}  // namespace

bool isSameProgram(const StoredProgram& program, const BuildRequest& request) {
  const BuildRequest& stored = program.request;
  if (stored.link != request.link || stored.features.doubles != request.features.doubles) return false;
  return std::ranges::equal(stored.units, request.units, [&](const SourceUnit& have, const SourceUnit& wanted) {
    if (parseBuildOptions(have.options).meaningful != parseBuildOptions(wanted.options).meaningful) return false;
    if (!isSameText(have.source, wanted.source) || namedHeaders(have) != namedHeaders(wanted)) return false;
    const std::vector<SourceFile>& files = program.result.includedFiles;
    return std::ranges::none_of(files, [&](const SourceFile& file) { return findsOnlyOtherText(file, wanted, files); });
  });
}

}  // namespace cl2cm::library

#include "common/contract/kernel_dump.h"

#include "common/system/files.h"
#include "common/system/hash.h"

namespace cl2cm {
namespace {

constexpr std::string_view kKeyLine = "// cl2cm program ";

std::string openClText(const BuildRequest& source) {
  std::string text;
  for (const SourceUnit& unit : source.units) {
    text += unit.source;
    if (!text.ends_with('\n')) text += '\n';
    if (unit.options.empty()) continue;
    text += "// Build options: ";
    for (const char c : unit.options) text += c == '\n' || c == '\r' ? ' ' : c;
    text += '\n';
  }
  return text;
}

}  // namespace

void dumpKernel(const std::string& directory, const std::string& kernel, const BuildRequest& source,
                const std::string& programKey, const std::string& cmText) {
  const std::string openCl = openClText(source);
  const std::string cm = cmText + "\n" + std::string(kKeyLine) + programKey + "\n";
  support::makeDirectories(directory);
  std::string stem = directory + "/" + kernel;
  if (support::readFile(stem + ".cpp").value_or(cm) != cm ||
      support::readFile(stem + ".cl").value_or(openCl) != openCl) {
    stem += "." + support::hashHex({cm}).substr(0, 8);
  }
  if (!support::fileExists(stem + ".cl")) support::writeFileAtomically(stem + ".cl", openCl);
  if (!support::fileExists(stem + ".cpp")) support::writeFileAtomically(stem + ".cpp", cm);
}

std::optional<std::string> dumpedProgramKey(std::string_view cmText) {
  const size_t line = cmText.rfind(kKeyLine);
  if (line == std::string_view::npos) return std::nullopt;
  cmText.remove_prefix(line + kKeyLine.size());
  return std::string(cmText.substr(0, cmText.find_first_of(" \r\n")));
}

}  // namespace cl2cm

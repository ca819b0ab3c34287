#include "common/contract/kernel_dump.h"

#include <set>

#include "common/contract/build_options.h"
#include "common/contract/spirv_module.h"
#include "common/system/files.h"
#include "common/system/hash.h"

namespace cl2cm {
namespace {

constexpr std::string_view kKeyLine = "// cl2cm source ";
// Release 0.1.0 wrote a hash of its own IR, which no other release can compute.
constexpr std::string_view kIrKeyLine = "// cl2cm program ";

// It depends neither on the release nor on where the included files lie.
std::string sourceKey(const BuildRequest& source, const BuildResult& built) {
  std::string key;
  std::set<std::string_view> headers;
  for (const SourceFile& file : built.includedFiles) headers.insert(file.text);
  for (const SourceUnit& unit : source.units) {
    key = support::hashHex({key, unit.source, joinOptions(parseBuildOptions(unit.options).meaningful)});
    for (const SourceFile& file : unit.headers) headers.insert(file.text);
  }
  for (const std::string_view text : headers) key = support::hashHex({key, text});
  return key;
}

std::string fileNameOf(const SourceUnit& module) { return support::hashHex({module.source}).substr(0, 8) + ".spv"; }

std::string openClText(const BuildRequest& source) {
  std::string text;
  for (const SourceUnit& unit : source.units) {
    text +=
        isSpirv(unit.source) ? "// A SPIR-V module, which lies beside this file as " + fileNameOf(unit) : unit.source;
    if (!text.ends_with('\n')) text += '\n';
    if (unit.options.empty()) continue;
    text += "// Build options: ";
    for (const char c : unit.options) text += c == '\n' || c == '\r' ? ' ' : c;
    text += '\n';
  }
  return text;
}

}  // namespace

std::string fileNameOf(const std::string& kernel) {
  constexpr size_t kMaxBytes = 120;
  const size_t usable = std::min(kernel.find('/'), kMaxBytes);
  return kernel.size() <= usable ? kernel : kernel.substr(0, usable) + "_" + support::hashHex({kernel}).substr(0, 8);
}

void dumpKernel(const std::string& directory, const std::string& kernel, const BuildRequest& source,
                const BuildResult& built, const std::string& cmText) {
  const std::string openCl = openClText(source);
  const std::string cm = cmText + "\n" + std::string(kKeyLine) + sourceKey(source, built) + "\n";
  support::makeDirectories(directory);
  for (const SourceUnit& unit : source.units) {
    if (!isSpirv(unit.source)) continue;
    const std::string path = directory + "/" + fileNameOf(unit);
    if (!support::fileExists(path)) support::writeFileAtomically(path, unit.source);
  }
  std::string stem = directory + "/" + fileNameOf(kernel);
  if (support::readFile(stem + ".cpp").value_or(cm) != cm ||
      support::readFile(stem + ".cl").value_or(openCl) != openCl) {
    stem += "." + support::hashHex({cm}).substr(0, 8);
  }
  if (!support::fileExists(stem + ".cl")) support::writeFileAtomically(stem + ".cl", openCl);
  if (!support::fileExists(stem + ".cpp")) support::writeFileAtomically(stem + ".cpp", cm);
}

DumpOrigin originOfDump(const SourceFile& cm, const BuildRequest& source, const BuildResult& built) {
  const auto verdict = [](bool isSame) { return isSame ? DumpOrigin::ThisProgram : DumpOrigin::AnotherProgram; };
  if (const size_t line = cm.text.rfind(kKeyLine); line != std::string::npos)
    return verdict(std::string_view(cm.text).substr(line + kKeyLine.size()).starts_with(sourceKey(source, built)));
  if (cm.text.find(kIrKeyLine) == std::string::npos) return DumpOrigin::ThisProgram;
  const std::optional<std::string> openCl = support::readFile(cm.name.substr(0, cm.name.rfind('.')) + ".cl");
  return openCl ? verdict(*openCl == openClText(source)) : DumpOrigin::Unknown;
}

std::string withoutOrigin(std::string cmText) {
  for (const std::string_view start : {kKeyLine, kIrKeyLine}) {
    for (size_t line; (line = cmText.find(start)) != std::string::npos;)
      cmText.erase(line, cmText.find('\n', line) - line);
  }
  return cmText;
}

}  // namespace cl2cm

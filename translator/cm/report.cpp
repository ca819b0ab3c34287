#include "translator/cm/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace cl2cm::cm {
namespace {

std::string_view nameOf(passes::Remark::Kind kind) {
  constexpr std::string_view kNames[] = {"uniform", "block", "select", "gather", "guard", "divergence"};
  return kNames[static_cast<size_t>(kind)];
}

std::vector<std::string> trimmedLines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    const size_t first = std::min(text.find_first_not_of(" \t"), end);
    lines.emplace_back(text.substr(first, end - first));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string summaryOf(const KernelSummary& kernel) {
  const unsigned registers = (kernel.peakBytes + kernel.device.registerBytes - 1) / kernel.device.registerBytes;
  std::string text =
      fmt::format("kernel {}\n  thread: {} x {} work-items\n", kernel.signature.name, kernel.gangCols, kernel.gangRows);
  if (kernel.contract.threadsPerGroup > 1 || kernel.contract.slmBytes != 0) {
    text += fmt::format("  group: {} threads, {} bytes of SLM\n", kernel.contract.threadsPerGroup,
                        kernel.contract.slmBytes);
  }
  text += fmt::format("  registers: variables take up to {} of {}\n", registers, kernel.device.registerCount);
  if (registers > kernel.device.registerCount) text += "    to improve: they will spill; try a smaller --tile\n";
  return text;
}

}  // namespace

std::string formatReport(const KernelSummary& kernel,
                         const std::function<std::string(const std::string&)>& readSource) {
  // Unrolling repeats a line's remarks.
  std::map<std::pair<uint32_t, uint32_t>, std::vector<std::pair<const passes::Remark*, unsigned>>> byLine;
  for (const passes::Remark& remark : kernel.remarks) {
    auto& listed = byLine[{remark.location.file, remark.location.line}];
    const auto same = std::ranges::find_if(listed, [&](const auto& each) { return each.first->text == remark.text; });
    if (same != listed.end()) {
      ++same->second;
    } else {
      listed.emplace_back(&remark, 1);
    }
  }

  std::string text = summaryOf(kernel);
  std::map<uint32_t, std::vector<std::string>> sources;
  for (const auto& [place, remarks] : byLine) {
    const auto [file, line] = place;
    if (line != 0 && file < kernel.files.size()) {
      if (!sources.contains(file)) sources[file] = trimmedLines(readSource(kernel.files[file]));
      const std::vector<std::string>& source = sources[file];
      text += fmt::format("{}:{}: {}\n", kernel.files[file], line, line <= source.size() ? source[line - 1] : "");
    }
    for (const auto& [remark, count] : remarks) {
      text += fmt::format("  {}: {}{}\n", nameOf(remark->kind), remark->text,
                          count > 1 ? fmt::format(" ({} times)", count) : "");
      if (!remark->advice.empty()) text += "    to improve: " + remark->advice + "\n";
    }
  }
  return text;
}

}  // namespace cl2cm::cm

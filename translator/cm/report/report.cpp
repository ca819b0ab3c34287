#include "translator/cm/report/report.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace cl2cm::cm {
namespace {

using Line = std::pair<uint32_t, uint32_t>;  // of a file

constexpr size_t kMostLinesListed = 8;

std::map<std::string, std::set<Line>> linesByAdvice(const KernelSummary& kernel) {
  std::map<std::string, std::set<Line>> lines;
  for (const passes::Remark& remark : kernel.remarks) {
    if (!remark.advice.empty()) lines[remark.advice].emplace(remark.location.file, remark.location.line);
  }
  return lines;
}

}  // namespace

std::string_view nameOf(passes::Remark::Kind kind) {
  switch (kind) {
    case passes::Remark::Kind::Uniform: return "uniform";
    case passes::Remark::Kind::Block: return "block";
    case passes::Remark::Kind::Select: return "select";
    case passes::Remark::Kind::Gather: return "gather";
    case passes::Remark::Kind::Guard: return "guard";
    default: return "divergence";
  }
}

std::string summarize(const KernelSummary& kernel) {
  const CmContract& contract = kernel.contract;
  const unsigned registers = (kernel.peakBytes + kernel.device.registerBytes - 1) / kernel.device.registerBytes;
  std::string text = fmt::format("kernel {}\n  thread: {} x {} work-items\n", kernel.signature.name, kernel.gang.cols,
                                 kernel.gang.rows);
  if (contract.threadsPerGroup > 1 || contract.slmBytes != 0) {
    text += fmt::format("  group: {}{} threads, {} bytes of SLM\n", contract.lanes != 0 ? "up to " : "",
                        contract.threadsPerGroup, contract.slmBytes);
  }
  text += fmt::format("  registers: variables take up to {} of {}\n", registers, kernel.device.registerCount);
  if (registers > kernel.device.registerCount) text += "    to improve: they will spill; try a smaller --tile\n";
  const auto count = [&](AccessSummary::Kind kind) {
    return std::ranges::count(kernel.accesses, kind, &AccessSummary::kind);
  };
  text += fmt::format("  accesses on the main path: {} by blocks, {} scattered, {} scalar\n",
                      count(AccessSummary::Kind::Block), count(AccessSummary::Kind::Scattered),
                      count(AccessSummary::Kind::Scalar));
  for (const auto& [advice, lines] : linesByAdvice(kernel)) {
    if (lines.size() == 1) continue;
    std::vector<uint32_t> listed;
    for (const Line& line : lines) listed.push_back(line.second);
    listed.resize(std::min(lines.size(), kMostLinesListed));
    text += fmt::format("  to improve {} lines ({}{}): {}\n", lines.size(), fmt::join(listed, ", "),
                        listed.size() < lines.size() ? ", ..." : "", advice);
  }
  return text;
}

std::string formatReport(const KernelSummary& kernel, const SourceReader& readSource) {
  // Unrolling repeats a line's remarks.
  std::map<Line, std::vector<std::pair<const passes::Remark*, unsigned>>> byLine;
  for (const passes::Remark& remark : kernel.remarks) {
    auto& listed = byLine[{remark.location.file, remark.location.line}];
    const auto same = std::ranges::find_if(listed, [&](const auto& each) { return each.first->text == remark.text; });
    ++(same != listed.end() ? *same : listed.emplace_back(&remark, 0)).second;
  }

  std::string text = summarize(kernel);
  std::map<std::string, std::set<Line>> untold = linesByAdvice(kernel);
  std::map<uint32_t, std::string> sources;
  for (const auto& [place, remarks] : byLine) {
    const auto [file, line] = place;
    if (line != 0 && file < kernel.files.size()) {
      if (!sources.contains(file)) sources[file] = readSource(kernel.files[file]);
      llvm::StringRef rest = sources[file];
      for (uint32_t skipped = 1; skipped < line; ++skipped) rest = rest.split('\n').second;
      text += fmt::format("{}:{}: {}\n", kernel.files[file], line, rest.split('\n').first.trim().str());
    }
    for (const auto& [remark, count] : remarks) {
      text += fmt::format("  {}: {}{}\n", nameOf(remark->kind), remark->text,
                          count > 1 ? fmt::format(" ({} times)", count) : "");
      if (const auto advice = untold.extract(remark->advice); advice && advice.mapped().size() == 1)
        text += "    to improve: " + remark->advice + "\n";
    }
  }
  return text;
}

}  // namespace cl2cm::cm

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <map>
#include <set>

#include "translator/cm/report/report.h"

namespace cl2cm::cm {
namespace {

constexpr std::string_view kOpening = R"(<!DOCTYPE html>
<meta charset="utf-8">
<title>OpenCL and CM</title>
<style>
  :root { color-scheme: light dark; font: 13px/1.45 ui-monospace, monospace; }
  body { margin: 0; height: 100vh; display: grid; grid-template-columns: 2fr 3fr; }
  section { overflow: auto; padding: 0 1em 2em; border-right: 1px solid #8886; }
  h2 { font: bold 15px system-ui, sans-serif; }
  pre { white-space: pre-wrap; background: #8881; padding: .6em; }
  .line { white-space: pre-wrap; padding-left: 6ch; text-indent: -6ch; }
  .line::before { content: attr(data-number); display: inline-block; width: 4ch; margin-right: 2ch; text-indent: 0;
                  text-align: right; color: #888; }
  [data-source] { cursor: pointer; }
  [data-source]::before { color: #27d; }
  .chosen { background: #fc05; }
  .remark { margin: 2px 0 2px 8ch; padding-left: 1ch; border-left: 3px solid #3a6; font: 12px/1.4 system-ui, sans-serif; }
  .gather, .divergence { border-color: #e73; }
  .cost { border-color: #888; color: #888; }
</style>
)";

constexpr std::string_view kClosing = R"(</section>
<script>
  for (const line of document.querySelectorAll("[data-source]")) line.onclick = () => {
    for (const other of document.querySelectorAll(".chosen")) other.classList.remove("chosen");
    const linked = [...document.querySelectorAll(`[data-source="${line.dataset.source}"]`)];
    for (const other of linked) other.classList.add("chosen");
    linked.find(other => other.parentNode != line.parentNode)?.scrollIntoView({block: "center"});
  };
</script>
)";

using Line = std::pair<uint32_t, uint32_t>;  // of a file

std::string escaped(llvm::StringRef text) {
  std::string html;
  llvm::raw_string_ostream stream(html);
  llvm::printHTMLEscaped(llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text), stream);
  return html;
}

std::string lineOf(llvm::StringRef text, size_t number, Line source) {
  return fmt::format("<div class=\"line\" data-number=\"{}\"{}>{}</div>\n", number,
                     source.second != 0 ? fmt::format(" data-source=\"{}:{}\"", source.first, source.second) : "",
                     escaped(text.rtrim()));
}

std::string remarkOf(std::string_view kind, const std::string& text) {
  return fmt::format("<div class=\"remark {}\">{}</div>\n", kind, escaped(text));
}

}  // namespace

std::string formatHtmlReport(const Translation& translation, const SourceReader& readSource) {
  std::map<Line, unsigned> cmLines;
  for (const ir::Location& origin : translation.origins) ++cmLines[{origin.file, origin.line}];
  std::map<Line, unsigned> accesses;
  std::map<Line, std::set<std::string>> remarks;
  std::string page = std::string(kOpening) + "<section>\n<h2>Click a line to see its counterpart</h2>\n";
  for (const KernelSummary& kernel : translation.kernels) {
    page += "<pre>" + escaped(summarize(kernel)) + "</pre>\n";
    for (const AccessSummary& access : kernel.accesses) ++accesses[{access.location.file, access.location.line}];
    for (const passes::Remark& remark : kernel.remarks) {
      remarks[{remark.location.file, remark.location.line}].insert(
          remarkOf(nameOf(remark.kind), remark.text + (remark.advice.empty() ? "" : ". To improve: " + remark.advice)));
    }
  }
  const std::vector<std::string>& files = translation.kernels.at(0).files;
  for (uint32_t file = 0; file < files.size(); ++file) {
    const auto first = cmLines.upper_bound({file, 0});
    if (first == cmLines.end() || first->first.first != file) continue;
    page += "<h2>" + escaped(files[file]) + "</h2>\n";
    const std::string source = readSource(files[file]);
    Line line{file, 0};
    for (const llvm::StringRef text : llvm::split(llvm::StringRef(source).rtrim(), '\n')) {
      ++line.second;
      page += lineOf(text, line.second, cmLines.contains(line) ? line : Line());
      for (const std::string& remark : remarks[line]) page += remark;
      if (accesses.contains(line))
        page += remarkOf("cost",
                         fmt::format("lines of CM: {}; accesses on the main path: {}", cmLines[line], accesses[line]));
    }
  }
  page += "</section>\n<section>\n<h2>CM</h2>\n";
  size_t number = 0;
  for (const llvm::StringRef text : llvm::split(llvm::StringRef(translation.text).rtrim(), '\n')) {
    const ir::Location origin = translation.origins.at(number);
    page += lineOf(text, ++number, {origin.file, origin.line});
  }
  return page + std::string(kClosing);
}

}  // namespace cl2cm::cm

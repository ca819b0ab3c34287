#include <algorithm>
#include <cctype>

#include "common/contract/spirv_module.h"
#include "tools/diff/report.h"

namespace cl2cm::diff {
namespace {

// The policy forbids scripts and requests, whatever a kernel's text holds.
constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>cl2cm diff</title>
<style>
:root { color-scheme: light dark; --line: #8884; --soft: #8881; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1280px; margin: 0 auto; padding: 16px 24px; }
h1 { font-size: 22px; margin: 0 0 8px; }
.status { padding: 8px 12px; margin: 8px 0; border-left: 5px solid; font-weight: 600; }
.exit0 { border-color: #2a9d54; background: #2a9d5418; }
.exit1 { border-color: #d93636; background: #d9363618; }
.exit2 { border-color: #d9932e; background: #d9932e18; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 16px; margin: 8px 0; }
dt, figcaption, .note { opacity: .7; }
dd { margin: 0; overflow-wrap: anywhere; }
table { border-collapse: collapse; margin: 12px 0 20px; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 14px; text-align: right; border-bottom: 1px solid var(--line); }
th:first-child, td:first-child { text-align: left; padding-left: 0; }
details { border-top: 1px solid var(--line); padding: 6px 0; }
summary { cursor: pointer; font-weight: 600; }
p, ul { margin: 6px 0; }
.columns { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); gap: 12px; }
.pictures { align-items: end; }
figure { margin: 6px 0; }
figure details { border: 0; padding: 0; }
figure summary { padding: 2px 8px; font-weight: normal; background: var(--line); }
img { width: 100%; max-height: 480px; object-fit: contain; object-position: left; image-rendering: pixelated; }
pre, code { font: 12.5px/1.4 ui-monospace, monospace; }
pre { margin: 0; padding: 8px; max-height: 560px; overflow: auto; background: var(--soft); tab-size: 4; }
</style>
<h1>cl2cm diff</h1>
)";

constexpr ptrdiff_t kMaxLinesShownWhole = 150;

std::string escape(std::string_view text) {
  std::string html;
  for (const char character : text) {
    switch (character) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      case '\0': break;
      default: html += character;
    }
  }
  return html;
}

std::string element(const std::string& tag, std::string_view text) {
  return "<" + tag + ">" + escape(text) + "</" + tag.substr(0, tag.find(' ')) + ">";
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t i = 0; i < bytes.size(); i += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - i);
    uint32_t group = 0;
    for (size_t j = 0; j < count; ++j) group |= static_cast<uint8_t>(bytes[i + j]) << (16 - 8 * j);
    for (size_t j = 0; j < 4; ++j) text += j <= count ? kDigits[(group >> (18 - 6 * j)) & 63] : '=';
  }
  return text;
}

std::string figure(std::string_view caption, const std::string& content) {
  return "<figure>" + element("figcaption", caption) + content + "</figure>\n";
}

std::string picture(std::string_view caption, std::string_view png) {
  return figure(caption, "<img alt=\"" + escape(caption) + "\" src=\"data:image/png;base64," + base64(png) + "\">");
}

std::string sourceOf(const BuildRequest& program) {
  std::string source;
  for (const SourceUnit& unit : program.units)
    source += (source.empty() ? "" : "\n") + (isSpirv(unit.source) ? "A SPIR-V module." : unit.source);
  return source;
}

// The lines from the kernel's name to the brace that closes it, or nothing if macros hide them.
std::string_view findKernel(std::string_view source, const std::string& name) {
  for (size_t at = source.find(name, 1); at != std::string_view::npos; at = source.find(name, at + 1)) {
    const size_t next = source.find_first_not_of(" \t\r\n", at + name.size());
    const size_t body = source.find_first_of("{;", at);
    if (body == std::string_view::npos) break;
    if (!std::isspace(static_cast<uint8_t>(source[at - 1])) || source[next] != '(' || source[body] != '{') continue;
    const size_t begin = source.rfind('\n', at) + 1;
    int depth = 0;
    for (size_t end = body; end < source.size(); ++end) {
      depth += (source[end] == '{') - (source[end] == '}');
      if (depth == 0) return source.substr(begin, end + 1 - begin);
    }
  }
  return {};
}

// The kernel comes first into view: its contract and helpers are folded away.
std::string cmListing(std::string_view cm) {
  const size_t kernel = cm.find("_GENX_MAIN_");
  const size_t gap = kernel == std::string_view::npos ? kernel : cm.rfind("\n\n", kernel);
  if (gap == std::string_view::npos) return element("pre", cm);
  return "<details>" + element("summary", "contract and helpers") + element("pre", cm.substr(0, gap)) + "</details>" +
         element("pre", cm.substr(gap + 2));
}

class Page {
 public:
  explicit Page(const Report& report) : report_(report), html_(kHead) {}

  std::string write() {
    addSummary();
    addTable();
    for (const KernelReport* kernel : report_.sortedKernels()) addKernel(*kernel);
    for (size_t i = 0; i < longSources_.size(); ++i) {
      html_ += "<details>" + element("summary", "Source " + std::to_string(i + 1)) + element("pre", longSources_[i]) +
               "</details>\n";
    }
    return html_ + "</html>\n";
  }

 private:
  void addSummary() {
    html_ += element("p class=\"status exit" + std::to_string(report_.exitStatus()) + "\"", report_.summary());
    for (const std::string& problem : report_.problems) html_ += element("p class=\"status exit2\"", problem);
    std::string command;
    for (const std::string& word : report_.command) command += word + " ";
    html_ += "\n<dl><dt>command</dt><dd>" + element("code", command) + "</dd><dt>reference</dt>" +
             element("dd", report_.reference) + "\n";
    for (const std::string& line : report_.describeTolerances()) html_ += "<dt>tolerance</dt>" + element("dd", line);
    html_ += "</dl>\n";
  }

  void addTable() {
    if (report_.kernels.empty()) return;
    html_ += "<table>";
    const char* tag = "th";
    for (const auto& row : report_.kernelTable()) {
      html_ += "<tr>";
      for (const std::string& cell : row) html_ += element(tag, cell);
      html_ += "</tr>\n";
      tag = "td";
    }
    html_ += "</table>\n";
  }

  void addKernel(const KernelReport& kernel) {
    const bool open = !kernel.findings.empty() || report_.kernels.size() == 1;
    html_ += (open ? "<details open>" : "<details>") + element("summary", kernel.label) + "<ul>";
    for (const std::string& note : kernel.notes) html_ += element("li", note);
    for (const Finding& finding : kernel.findings) {
      std::string lines;
      for (const std::string& line : describe(finding)) lines += (lines.empty() ? "" : "<br>") + element("code", line);
      html_ += "<li>Launch " + std::to_string(finding.launch) + ", " + verdictName(finding.verdict) + ": " + lines;
    }
    html_ += "</ul>\n";
    if (kernel.exhibit) addExhibit(kernel, *kernel.exhibit);
    html_ += "</details>\n";
  }

  void addExhibit(const KernelReport& kernel, const Exhibit& exhibit) {
    if (const auto& pictures = exhibit.pictures) {
      html_ += element("p class=\"note\"", "Launch " + std::to_string(exhibit.launch) + ", " + pictures->caption);
      html_ += "<div class=\"columns pictures\">" + picture("cl2cm", pictures->actual) +
               picture("reference", pictures->expected) +
               picture("difference (blue is within tolerance)", pictures->heatMap) + "</div>\n";
    }
    const std::string source = sourceOf(*kernel.program);
    const bool isLong = std::ranges::count(source, '\n') > kMaxLinesShownWhole;
    const std::string_view excerpt = isLong ? findKernel(source, kernel.name) : "";
    std::string caption = "OpenCL";
    if (!excerpt.empty()) {
      if (std::ranges::count(longSources_, source) == 0) longSources_.push_back(source);
      const size_t number = std::ranges::find(longSources_, source) - longSources_.begin() + 1;
      caption += ", from source " + std::to_string(number) + " below";
    }
    const std::string& options = kernel.program->units[0].options;
    if (!options.empty()) html_ += "<p class=\"note\">Options: " + element("code", options) + "</p>";
    html_ += "<div class=\"columns\">" + figure(caption, element("pre", excerpt.empty() ? source : excerpt)) +
             figure("CM", cmListing(exhibit.cm)) + "</div>\n";
  }

  const Report& report_;
  std::string html_;
  std::vector<std::string> longSources_;
};

}  // namespace

std::string formatHtml(const Report& report) { return Page(report).write(); }

}  // namespace cl2cm::diff

#include "common/system/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace cl2cm::support {

std::string counted(uint64_t count, const char* singular, const char* plural) {
  const std::string number = std::to_string(count) + " ";
  if (count == 1) return number + singular;
  return plural ? number + plural : number + singular + "s";
}

std::string formatDuration(uint64_t nanoseconds) {
  if (nanoseconds < 1'000'000) return fmt::format("{:.1f} us", nanoseconds / 1e3);
  return nanoseconds < 1'000'000'000 ? fmt::format("{:.2f} ms", nanoseconds / 1e6)
                                     : fmt::format("{:.2f} s", nanoseconds / 1e9);
}

std::string formatBytes(uint64_t bytes) {
  if (bytes < 1000) return counted(bytes, "byte");
  return bytes < 1'000'000 ? fmt::format("{:.1f} kB", bytes / 1e3) : fmt::format("{:.1f} MB", bytes / 1e6);
}

std::string formatTable(const Table& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      text += "  " + (i == 0 ? row[i] + padding : padding + row[i]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace cl2cm::support

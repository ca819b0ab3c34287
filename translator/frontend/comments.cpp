#include "translator/frontend/comments.h"

#include <algorithm>

namespace cl2cm::frontend {
namespace {

constexpr std::string_view kBlank = " \t\n\f\v";

std::string_view trim(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

std::string withoutMarkers(std::string_view comment) {
  const bool isBlock = comment.starts_with("/*");
  comment = isBlock ? trim(comment.substr(2, comment.size() - 4), "*") : comment.substr(2);
  if (!isBlock && (comment.starts_with('/') || comment.starts_with('!'))) comment.remove_prefix(1);
  std::string text;
  while (!comment.empty()) {
    const size_t end = std::min(comment.find('\n'), comment.size());
    std::string_view line = trim(comment.substr(0, end), kBlank);
    if (isBlock && (line == "*" || line.starts_with("* "))) line = trim(line.substr(1), kBlank);
    text.append(line).push_back('\n');
    comment.remove_prefix(std::min(end + 1, comment.size()));
  }
  return std::string(trim(text, kBlank));
}

}  // namespace

void attachComments(std::string_view text, uint32_t file, const std::vector<TextRange>& ranges,
                    std::vector<ir::Comment>& comments) {
  size_t position = 0;
  uint32_t line = 1;
  const auto lineOf = [&](size_t offset) {
    line += std::ranges::count(text.substr(position, offset - position), '\n');
    position = offset;
    return line;
  };
  const auto add = [&](TextRange range, uint32_t described) {
    std::string words = withoutMarkers(text.substr(range.begin, range.end - range.begin));
    if (!words.empty()) comments.push_back({{file, described, 1}, std::move(words)});
  };
  for (size_t i = 0; i < ranges.size();) {
    const size_t before = text.substr(0, ranges[i].begin).find_last_not_of(" \t");
    if (before != std::string_view::npos && text[before] != '\n') {
      add(ranges[i], lineOf(ranges[i].begin));
      ++i;
      continue;
    }
    const size_t first = i;
    size_t code = 0;
    do {
      code = std::min(text.find_first_not_of(kBlank, ranges[i++].end), text.size());
    } while (i < ranges.size() && ranges[i].begin == code);
    for (size_t j = first; j < i; ++j) add(ranges[j], lineOf(code));
  }
}

}  // namespace cl2cm::frontend

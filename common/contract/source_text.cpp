#include "common/contract/source_text.h"

#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace cl2cm {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string refusal(std::string_view cause) { return "#error \"" + std::string(cause) + "; save it as UTF-8\"\n"; }

std::optional<std::string> fromUtf16(std::string_view bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text(bytes.size() * 2, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t inLeft = bytes.size();
  size_t outLeft = text.size();
  const bool valid = iconv(converter, &in, &inLeft, &out, &outLeft) != static_cast<size_t>(-1);
  iconv_close(converter);
  text.resize(text.size() - outLeft);
  return valid ? std::optional(std::move(text)) : std::nullopt;
}

// Dropping the NULs of such text would leave halves of characters, which can be line ends or backslashes.
bool hasUnmarkedWideCharacters(std::string_view bytes) {
  return std::ranges::count(bytes.substr(0, 4), '\0') >= 2 &&
         static_cast<size_t>(std::ranges::count(bytes, '\0')) < bytes.size() / 2;
}

}  // namespace

std::string normalizeSource(std::string_view bytes) {
  std::optional<std::string> converted;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    if (bytes.size() % 2 != 0 && bytes.back() == '\0') bytes.remove_suffix(1);  // a host's terminator
    converted = fromUtf16(bytes);
    if (!converted) return refusal("the file starts as UTF-16, but is damaged or cut short");
    bytes = *converted;
  }
  if (hasUnmarkedWideCharacters(bytes)) return refusal("the file is UTF-16 without a byte-order mark, or UTF-32");
  bytes = bytes.substr(0, bytes.find_last_not_of(std::string_view("\0\x1A", 2)) + 1);

  std::string text;
  text.reserve(bytes.size() + 1);
  bool mayBeInString = false;
  // A host may join several files, so byte-order marks and NULs also turn up in the middle.
  for (size_t i = 0; i < bytes.size(); ++i) {
    const char c = bytes[i];
    if (!mayBeInString && bytes.substr(i).starts_with(kByteOrderMark)) {
      i += kByteOrderMark.size() - 1;
    } else if (c == '\r' || c == '\n') {
      if (!bytes.substr(i).starts_with("\r\n")) text += '\n';
      mayBeInString = false;
    } else if (c != '\0') {
      text += c;
      mayBeInString |= c == '"';
    }
  }
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

}  // namespace cl2cm

// Source text as people save it.
#include <iconv.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "translator/frontend/frontend.h"

namespace cl2cm::frontend {
namespace {

bool isHigh(char c) { return static_cast<unsigned char>(c) >= 0x80; }
bool isLetter(char c) { return !isHigh(c) && std::isalpha(c) != 0; }

// Nothing if the bytes are not valid in that encoding.
std::optional<std::string> toUtf8(std::string_view bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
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

std::optional<std::string> fromUtf16(std::string_view bytes) {
  if (bytes.size() < 4) return std::nullopt;
  const bool little =
      bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0);
  const bool big = bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0 && bytes[3] != 0);
  if (!little && !big) return std::nullopt;
  return toUtf8(bytes.substr(0, bytes.size() & ~size_t{1}), little ? "UTF-16LE" : "UTF-16BE");
}

// Latin-1 is often valid GBK too, but its high bytes stand inside words of ASCII letters.
bool looksLatin(std::string_view bytes) {
  size_t pairs = 0;
  size_t insideWords = 0;
  for (size_t i = 0; i + 1 < bytes.size(); ++i) {
    if (!isHigh(bytes[i])) continue;
    ++pairs;
    if (isLetter(bytes[i + 1]) || (i > 0 && isLetter(bytes[i - 1]))) ++insideWords;
    ++i;
  }
  return insideWords * 2 > pairs;
}

std::string fromLatin1(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto code = static_cast<unsigned char>(c);
    if (isHigh(c)) text += static_cast<char>(0xC0 | code >> 6);
    text += isHigh(c) ? static_cast<char>(0x80 | (code & 0x3F)) : c;
  }
  return text;
}

std::string decode(std::string_view bytes) {
  if (auto text = fromUtf16(bytes)) return std::move(*text);
  if (std::ranges::none_of(bytes, isHigh) || toUtf8(bytes, "UTF-8")) return std::string(bytes);
  if (bytes.starts_with("\xEF\xBB\xBF")) return decode(bytes.substr(3));
  // GBK must be decoded, because a character's second byte can be a backslash, which would join two lines.
  if (auto text = looksLatin(bytes) ? std::nullopt : toUtf8(bytes, "GB18030")) return std::move(*text);
  return fromLatin1(bytes);
}

}  // namespace

std::string normalizeSource(std::string_view bytes) {
  const std::string decoded = decode(bytes);
  std::string text;
  text.reserve(decoded.size() + 1);
  // A host may join several files, so byte-order marks and NULs also turn up in the middle.
  for (size_t i = 0; i < decoded.size(); ++i) {
    const char c = decoded[i];
    if (c == '\xEF' && decoded.compare(i, 3, "\xEF\xBB\xBF") == 0) {
      i += 2;
    } else if (c == '\r') {
      if (decoded[i + 1] != '\n') text += '\n';
    } else if (c != '\0' && c != '\x1A') {
      text += c;
    }
  }
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

}  // namespace cl2cm::frontend

#include "translator/gpu/llvm_text.h"

#include <charconv>

namespace cl2cm::toolchain {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  return first == npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

// The first `wanted` character outside brackets and quotes.
size_t findOutside(std::string_view text, char wanted) {
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == wanted && depth == 0) return i;
    if (c == '<' || c == '(' || c == '[' || c == '{') ++depth;
    if (c == '>' || c == ')' || c == ']' || c == '}') --depth;
  }
  return npos;
}

}  // namespace

LlvmType LlvmType::parse(std::string_view text) {
  if (!text.starts_with('<') || !text.ends_with('>')) return {std::string(text)};
  LlvmType type;
  std::from_chars(text.data() + 1, text.data() + text.size(), type.lanes);
  const size_t element = text.rfind(' ') + 1;
  type.element = text.substr(element, text.size() - 1 - element);
  return type;
}

std::string LlvmType::text() const {
  return lanes == 0 ? element : "<" + std::to_string(lanes) + " x " + element + ">";
}

std::string LlvmType::mangled() const {
  return (lanes == 0 ? "" : "v" + std::to_string(lanes)) +
         (isFloat() ? "f" + std::to_string(8 * elementBytes()) : element);
}

unsigned LlvmType::elementBytes() const {
  if (element == "i8") return 1;
  if (element == "i16" || element == "half") return 2;
  return element == "i64" || element == "double" ? 8 : 4;
}

LlvmValue LlvmValue::parse(std::string_view text) {
  const size_t end = std::min(findOutside(text, ' '), text.size());
  std::string_view rest = trim(text.substr(end));
  for (const std::string_view attribute : {"noundef ", "nonnull ", "signext ", "zeroext "}) {
    if (rest.starts_with(attribute)) rest.remove_prefix(attribute.size());
  }
  return {LlvmType::parse(text.substr(0, end)), std::string(rest)};
}

std::optional<int> LlvmValue::constant() const {
  int value = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), value);
  return error == std::errc() && end == name.data() + name.size() ? std::optional(value) : std::nullopt;
}

std::vector<std::string_view> splitOperands(std::string_view text) {
  std::vector<std::string_view> pieces;
  for (size_t comma; (comma = findOutside(text, ',')) != npos; text.remove_prefix(comma + 1)) {
    pieces.push_back(trim(text.substr(0, comma)));
  }
  if (!trim(text).empty()) pieces.push_back(trim(text));
  return pieces;
}

std::optional<LlvmCall> parseCall(std::string_view line) {
  line = trim(line);
  LlvmCall call;
  if (const size_t equals = line.find(" = "); line.starts_with('%') && equals != npos) {
    call.result = line.substr(0, equals);
    line.remove_prefix(equals + 3);
  }
  if (line.starts_with("tail ")) line.remove_prefix(5);
  const size_t name = line.find(" @");
  const size_t open = line.find('(', name);
  if ((!line.starts_with("call ") && !line.starts_with("define ")) || open == npos) return std::nullopt;
  const std::string_view head = line.substr(0, name);
  call.type = LlvmType::parse(head.substr(head.ends_with('>') ? head.rfind('<') : head.rfind(' ') + 1));
  call.callee = line.substr(name + 2, open - name - 2);
  const std::string_view rest = line.substr(open + 1);
  for (const std::string_view argument : splitOperands(rest.substr(0, findOutside(rest, ')')))) {
    call.arguments.push_back(LlvmValue::parse(argument));
  }
  return call;
}

}  // namespace cl2cm::toolchain

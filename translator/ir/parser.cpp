#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>
#include <unordered_map>

#include "translator/ir/text.h"
#include "translator/ir/text_format.h"
#include "translator/ir/validator.h"

namespace cl2cm::ir {
namespace {

constexpr unsigned kMaxNesting = 20000;

template <format::Spelled Enum>
std::optional<Enum> meaningOf(std::string_view word) {
  static constexpr auto kWords = format::wordsOf(Enum{});
  const auto found = std::ranges::find(kWords, word, &format::Word<Enum>::text);
  return found == kWords.end() ? std::nullopt : std::optional(found->value);
}

// Tokens are line ends, punctuation, quoted strings and words.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) { next(); }

  std::string_view peek() const { return token_; }

  std::string_view next() {
    const std::string_view taken = token_;
    if (taken == "\n") ++line_;
    while (!rest_.empty() && rest_[0] == ' ') rest_.remove_prefix(1);
    size_t length = std::min<size_t>(1, rest_.size());
    if (length != 0 && rest_[0] == '"') {
      length = rest_.find('"', 1) + 1;
      if (length == 0) fail("unterminated string");
    } else if (length != 0 && !isDelimiter(rest_[0])) {
      while (length < rest_.size() && !isDelimiter(rest_[length])) ++length;
    }
    token_ = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return taken;
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    next();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail("expected '" + std::string(token) + "'");
  }

  template <typename Number, typename... Base>
  Number number(std::string_view word, Base... base) const {
    Number value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, base...);
    if (error != std::errc() || end != word.data() + word.size()) fail("expected a number");
    return value;
  }

  [[noreturn]] void fail(const std::string& message) const {
    throw std::runtime_error("IR line " + std::to_string(line_) + ": " + message);
  }

 private:
  static bool isDelimiter(char c) {
    switch (c) {
      case ' ':
      case '\n':
      case ',':
      case ':':
      case '=':
      case '(':
      case ')':
      case '[':
      case ']':
      case '{':
      case '}': return true;
      default: return false;
    }
  }

  std::string_view rest_;
  std::string_view token_;
  size_t line_ = 1;
};

class Parser : Lexer {
 public:
  explicit Parser(std::string_view text) : Lexer(text) {}

  Module module() {
    Module module;
    while (!peek().empty()) {
      const std::string_view keyword = next();
      if (keyword == "file") {
        fields(module.files.emplace_back());
      } else if (keyword == "comment") {
        field(module.comments.emplace_back());
      } else if (keyword == "number") {
        field(module.numbers.emplace_back());
      } else if (keyword == "data") {
        field(module.globals.emplace_back());
      } else if (keyword == "kernel") {
        field(module.kernels.emplace_back());
      } else if (keyword == "func") {
        function(module.addFunction(""));
      } else if (keyword != "\n") {
        fail("expected a declaration");
      }
    }
    return module;
  }

  template <typename... Fields>
  void fields(Fields&... values) {
    (field(values), ...);
  }

  template <typename Field>
  void named(std::string_view name, Field& value, const std::type_identity_t<Field>& /*usual*/ = {}) {
    if (!accept(name)) return;
    if constexpr (std::is_same_v<Field, bool>) {
      value = true;
    } else {
      field(value);
    }
  }

 private:
  bool atString() const { return peek().starts_with('"'); }

  template <typename Field>
  void field(Field& value) {
    if constexpr (format::Spelled<Field>) {
      const std::optional<Field> meaning = meaningOf<Field>(peek());
      if (!meaning) fail("unexpected '" + std::string(peek()) + "'");
      value = *meaning;
      next();
    } else if constexpr (!std::is_class_v<Field>) {
      value = static_cast<Field>(number<int64_t>(next()));
    } else if constexpr (format::Text<Field>) {
      if (!atString()) fail("expected a string");
      const std::string_view text = next();
      for (size_t i = 1; i + 1 < text.size(); ++i) {
        const bool escaped = text[i] == '\\';
        value.push_back(escaped ? number<uint8_t>(text.substr(i + 1, 2), 16) : text[i]);
        if (escaped) i += 2;
      }
    } else if constexpr (std::ranges::range<Field>) {
      expect("[");
      while (!accept("]")) field(value.emplace_back());
    } else if constexpr (requires { value.has_value(); }) {
      field(value.emplace());
    } else {
      format::describe(*this, value);
    }
  }

  std::optional<Scalar> scalarAhead() const { return meaningOf<Scalar>(peek().substr(0, peek().find('x'))); }
  bool atType() const { return scalarAhead().has_value(); }

  Type type() {
    if (!atType()) fail("expected a type");
    const Scalar scalar = *scalarAhead();
    const std::string_view word = next();
    const size_t first = word.find('x');
    if (first == std::string_view::npos) return scalar;
    const size_t second = word.rfind('x');
    return {scalar, number<uint16_t>(word.substr(first + 1, second - first - 1)),
            number<uint16_t>(word.substr(second + 1))};
  }

  void function(Function& function) {
    function_ = &function;
    values_.clear();
    field(function);
    while (atType()) function.resultTypes.push_back(type());
    named("at", function.location);
    block(*function.body, 0);
  }

  template <typename Add>
  void definitions(const Add& add) {
    do {
      const std::string_view label = next();
      std::string name;
      if (atString()) field(name);
      expect(":");
      Value* value = add(type());
      value->name = std::move(name);
      if (!label.starts_with('%') || !values_.emplace(label, value).second) fail("expected a new value");
    } while (accept(","));
  }

  uint64_t element(Scalar scalar) {
    const std::string_view word = next();
    if (word.starts_with('#')) return number<uint64_t>(word.substr(1), 16);
    if (!isFloat(scalar)) return static_cast<uint64_t>(number<int64_t>(word));
    return fromDouble(scalar == Scalar::F32 ? number<float>(word) : number<double>(word), scalar);
  }

  Value* operand() {
    if (peek().starts_with('%')) {
      const auto found = values_.find(next());
      if (found == values_.end()) fail("undefined value");
      return found->second;
    }
    const Type constantType = type();
    if (!accept("[")) return function_->constant(constantType, element(constantType.scalar));
    std::vector<uint64_t> elements;
    while (!accept("]")) elements.push_back(element(constantType.scalar));
    if (elements.empty() || elements.size() != constantType.count()) fail("wrong number of elements");
    return function_->constant(constantType, std::move(elements));
  }

  void block(Block& block, unsigned depth) {
    if (depth > kMaxNesting) fail("blocks nest too deeply");
    if (accept("(")) {
      definitions([&](Type paramType) { return block.addParam(paramType); });
      expect(")");
    }
    expect("{");
    while (!accept("}")) {
      if (accept("\n")) continue;
      Instruction& instruction = *block.instructions.emplace_back(std::make_unique<Instruction>());
      instruction.parent = &block;
      this->instruction(instruction, depth);
    }
  }

  void instruction(Instruction& instruction, unsigned depth) {
    if (peek().starts_with('%')) {
      definitions([&](Type resultType) { return instruction.addResult(resultType); });
      expect("=");
    }
    field(instruction.op);
    if (peek().starts_with('%') || atType()) {
      do {
        instruction.operands.push_back(operand());
      } while (accept(","));
    }
    instruction.attrs = defaultAttributes(instruction.op);
    std::visit([&](auto& attrs) { field(attrs); }, instruction.attrs);
    named("at", instruction.location);
    while (peek() == "(" || peek() == "{") block(instruction.addBlock(), depth + 1);
  }

  std::unordered_map<std::string_view, Value*> values_;
  Function* function_ = nullptr;
};

}  // namespace

Module parse(std::string_view text) {
  Module module = Parser(text).module();
  try {
    validate(module);
  } catch (const std::logic_error& error) {
    throw std::runtime_error(error.what());
  }
  return module;
}

}  // namespace cl2cm::ir

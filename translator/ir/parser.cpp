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

template <size_t N>
std::optional<size_t> indexIn(const std::array<std::string_view, N>& words, std::string_view word) {
  const auto found = std::find(words.begin(), words.end(), word);
  return found == words.end() ? std::nullopt : std::optional<size_t>(found - words.begin());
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
  explicit Parser(std::string_view text) : Lexer(text) {
    for (size_t i = 0; i < allOps().size(); ++i) ops_[allOps()[i].spelling] = static_cast<Op>(i);
  }

  Module module() {
    Module module;
    while (!peek().empty()) {
      const std::string_view keyword = next();
      if (keyword == "file") {
        fields(module.files.emplace_back());
      } else if (keyword == "comment") {
        Comment& comment = module.comments.emplace_back();
        fields(comment.location.file, comment.location.line, comment.location.column, comment.text);
      } else if (keyword == "data") {
        GlobalVariable& global = module.globals.emplace_back();
        format::globalFields(*this, global);
      } else if (keyword == "kernel") {
        KernelSignature& kernel = module.kernels.emplace_back();
        format::signatureFields(*this, kernel);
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

  template <typename Item, typename Each>
  void list(std::vector<Item>& items, const Each& each) {
    expect("[");
    while (!accept("]")) each(items.emplace_back());
  }

 private:
  using Definitions = std::vector<std::pair<std::string_view, Value*>>;

  bool atString() const { return peek().starts_with('"'); }

  template <typename Field>
  void field(Field& value) {
    if constexpr (std::is_class_v<Field>) {
      if (!atString()) fail("expected a string");
      const std::string_view text = next();
      for (size_t i = 1; i + 1 < text.size(); ++i) {
        const bool escaped = text[i] == '\\';
        value.push_back(escaped ? number<uint8_t>(text.substr(i + 1, 2), 16) : text[i]);
        if (escaped) i += 2;
      }
    } else {
      value = static_cast<Field>(number<uint64_t>(next()));
    }
  }

  bool atType() const { return indexIn(format::kScalars, peek().substr(0, peek().find('x'))).has_value(); }

  Type type() {
    if (!atType()) fail("expected a type");
    const std::string_view word = next();
    const size_t first = word.find('x');
    const auto scalar = static_cast<Scalar>(*indexIn(format::kScalars, word.substr(0, first)));
    if (first == std::string_view::npos) return scalar;
    const size_t second = word.rfind('x');
    return {scalar, number<uint16_t>(word.substr(first + 1, second - first - 1)),
            number<uint16_t>(word.substr(second + 1))};
  }

  void location(Location& at) {
    if (accept("at")) fields(at.file, at.line, at.column);
  }

  void function(Function& function) {
    function_ = &function;
    values_.clear();
    fields(function.name);
    if (atString()) fields(function.sourceName);
    function.internal = accept("internal");
    while (atType()) function.resultTypes.push_back(type());
    location(function.location);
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
    if (peek() != "[") return function_->constant(constantType, element(constantType.scalar));
    std::vector<uint64_t> elements;
    list(elements, [&](uint64_t& bits) { bits = element(constantType.scalar); });
    if (elements.empty() || elements.size() != constantType.count()) fail("wrong number of elements");
    return function_->constant(constantType, std::move(elements));
  }

  void attributes(Attributes& attrs) {
    if (accept("index")) attrs.index = number<int64_t>(next());
    if (accept("offset")) attrs.offset = number<int64_t>(next());
    if (const auto space = indexIn(format::kSpaces, peek())) {
      attrs.space = static_cast<Space>(*space);
      next();
    }
    for (; const auto bit = indexIn(format::kFlags, peek()); next()) attrs.flags |= 1U << *bit;
    if (atString()) field(attrs.symbol);
    if (peek() == "[") list(attrs.pattern, [&](int32_t& lane) { lane = number<int32_t>(next()); });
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
    const auto op = ops_.find(next());
    if (op == ops_.end()) fail("expected an operation");
    instruction.op = op->second;
    if (peek().starts_with('%') || atType()) {
      do {
        instruction.operands.push_back(operand());
      } while (accept(","));
    }
    attributes(instruction.attrs);
    location(instruction.location);
    while (peek() == "(" || peek() == "{") block(instruction.addBlock(), depth + 1);
  }

  std::unordered_map<std::string_view, Op> ops_;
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

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "translator/ir/text.h"
#include "translator/ir/text_format.h"

namespace cl2cm::ir {
namespace {

template <format::Spelled Enum>
std::string_view spell(Enum value) {
  static constexpr auto kWords = format::wordsOf(Enum{});
  return std::ranges::find(kWords, value, &format::Word<Enum>::value)->text;
}

class Printer {
 public:
  explicit Printer(bool withLocations) : withLocations_(withLocations) {}

  std::string take() { return std::move(out_); }

  void module(const Module& module) {
    lines("file", module.files);
    lines("comment", module.comments);
    lines("number", module.numbers);
    lines("data", module.globals);
    lines("kernel", module.kernels);
    for (const auto& each : module.functions) function(*each);
  }

  void function(const Function& function) {
    numbers_.clear();
    out_ += "func";
    field(function);
    for (const Type type : function.resultTypes) out_ += " " + print(type);
    location(function.location);
    block(*function.body, 0);
    out_ += '\n';
  }

  template <typename... Fields>
  void fields(const Fields&... values) {
    (field(values), ...);
  }

  template <typename Field>
  void named(std::string_view name, const Field& value, const std::type_identity_t<Field>& usual = {}) {
    if (value == usual) return;
    (out_ += ' ') += name;
    if constexpr (!std::is_same_v<Field, bool>) field(value);
  }

 private:
  template <typename Item>
  void lines(std::string_view keyword, const std::vector<Item>& items) {
    for (const Item& item : items) {
      out_ += keyword;
      field(item);
      out_ += '\n';
    }
  }

  template <typename Field>
  void field(const Field& value) {
    if constexpr (format::Spelled<Field>) {
      (out_ += ' ') += spell(value);
    } else if constexpr (!std::is_class_v<Field>) {
      out_ += " " + std::to_string(static_cast<int64_t>(value));
    } else if constexpr (format::Text<Field>) {
      out_ += " \"";
      for (const auto element : value) character(static_cast<unsigned char>(element));
      out_ += '"';
    } else if constexpr (std::ranges::range<Field>) {
      out_ += " [";
      for (const auto& item : value) field(item);
      out_ += " ]";
    } else if constexpr (requires { value.has_value(); }) {
      field(*value);
    } else {
      format::describe(*this, value);
    }
  }

  void character(unsigned char c) {
    constexpr std::string_view kHex = "0123456789abcdef";
    if (c < ' ' || c > '~' || c == '"' || c == '\\') {
      out_ += {'\\', kHex[c >> 4], kHex[c & 15]};
    } else {
      out_ += static_cast<char>(c);
    }
  }

  void location(const Location& at) {
    if (withLocations_) named("at", at);
  }

  void definitions(const std::vector<std::unique_ptr<Value>>& values) {
    for (const auto& value : values) {
      if (value != values.front()) out_ += ", ";
      const size_t number = numbers_.size();
      numbers_[value.get()] = number;
      out_ += "%" + std::to_string(number);
      if (!value->name.empty()) field(value->name);
      out_ += ": " + print(value->type);
    }
  }

  void element(uint64_t bits, Scalar scalar) {
    char text[40];
    char* end = nullptr;
    if (!isFloat(scalar)) {
      end = std::to_chars(text, std::end(text), scalar == Scalar::Bool ? bits != 0 : signExtend(bits, scalar)).ptr;
    } else if (const double number = toDouble(bits, scalar); !std::isfinite(number)) {
      out_ += '#';
      end = std::to_chars(text, std::end(text), bits, 16).ptr;
    } else if (scalar == Scalar::F32) {
      end = std::to_chars(text, std::end(text), static_cast<float>(number)).ptr;
    } else {
      end = std::to_chars(text, std::end(text), number).ptr;
    }
    out_.append(text, end);
  }

  void operand(const Value* value) {
    if (value == nullptr || !value->isConstant()) {
      const auto found = numbers_.find(value);
      out_ += found == numbers_.end() ? "%?" : "%" + std::to_string(found->second);
      return;
    }
    out_ += print(value->type) + (value->isSplat() ? "" : " [");
    for (const uint64_t bits : value->bits) {
      out_ += ' ';
      element(bits, value->type.scalar);
    }
    if (!value->isSplat()) out_ += " ]";
  }

  void block(const Block& block, size_t indent) {
    if (!block.params.empty()) {
      out_ += " (";
      definitions(block.params);
      out_ += ')';
    }
    out_ += " {\n";
    for (const auto& each : block.instructions) instruction(*each, indent + 2);
    out_.append(indent, ' ') += '}';
  }

  void instruction(const Instruction& instruction, size_t indent) {
    out_.append(indent, ' ');
    definitions(instruction.results);
    if (!instruction.results.empty()) out_ += " = ";
    out_ += infoOf(instruction.op).spelling;
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      out_ += i == 0 ? " " : ", ";
      operand(instruction.operands[i]);
    }
    std::visit([&](const auto& attrs) { field(attrs); }, instruction.attrs);
    location(instruction.location);
    for (const auto& nested : instruction.blocks) block(*nested, indent);
    out_ += '\n';
  }

  bool withLocations_;
  std::string out_;
  std::unordered_map<const Value*, size_t> numbers_;
};

}  // namespace

std::string print(Type type) {
  std::string text(spell(type.scalar));
  return type.isScalar() ? text : text + "x" + std::to_string(type.rows) + "x" + std::to_string(type.cols);
}

std::string print(const Function& function, bool withLocations) {
  Printer printer(withLocations);
  printer.function(function);
  return printer.take();
}

std::string print(const Module& module, bool withLocations) {
  Printer printer(withLocations);
  printer.module(module);
  return printer.take();
}

}  // namespace cl2cm::ir

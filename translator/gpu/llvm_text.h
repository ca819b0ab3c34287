// Just enough of LLVM 14's assembly syntax to rewrite calls in it. The library that we link is of another release,
// whose files Intel's back end cannot read.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cl2cm::toolchain {

struct LlvmType {
  std::string element;  // i32, float, i8*, void, ...
  unsigned lanes = 0;   // zero for a scalar

  static LlvmType parse(std::string_view text);
  std::string text() const;
  std::string mangled() const;  // as in an intrinsic's name
  unsigned elementBytes() const;
  bool isFloat() const { return element == "half" || element == "float" || element == "double"; }
  bool operator==(const LlvmType&) const = default;
};

struct LlvmValue {
  LlvmType type;
  std::string name;  // or a constant

  // Reads "TYPE [attributes] VALUE".
  static LlvmValue parse(std::string_view text);
  std::string text() const { return type.text() + " " + name; }
  std::optional<int> constant() const;
};

// A call, or the head of a definition.
struct LlvmCall {
  std::string result;  // empty for void
  LlvmType type;
  std::string callee;
  std::vector<LlvmValue> arguments;
};

std::optional<LlvmCall> parseCall(std::string_view line);

// Splits at the commas that no bracket encloses, and trims the pieces.
std::vector<std::string_view> splitOperands(std::string_view text);

}  // namespace cl2cm::toolchain

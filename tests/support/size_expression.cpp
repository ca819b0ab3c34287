#include "tests/support/size_expression.h"

#include <charconv>
#include <stdexcept>
#include <string>

namespace cl2cm::test {
namespace {

struct Parser {
  std::string_view rest;
  const SizeVariables& variables;

  bool take(char expected) {
    if (!rest.starts_with(expected)) return false;
    rest.remove_prefix(1);
    return true;
  }

  int64_t factor() {
    for (const auto& [name, value] : variables) {
      if (take(name)) return value;
    }
    int64_t value = 0;
    if (take('(')) {
      value = sum();
      if (!take(')')) throw std::runtime_error("expected ) before '" + std::string(rest) + "'");
      return value;
    }
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (error != std::errc()) throw std::runtime_error("expected a number at '" + std::string(rest) + "'");
    rest.remove_prefix(end - rest.data());
    return value;
  }

  int64_t product() {
    int64_t value = factor();
    while (true) {
      if (take('*')) {
        value *= factor();
      } else if (take('/')) {
        value /= factor();
      } else {
        return value;
      }
    }
  }

  int64_t sum() {
    int64_t value = product();
    while (true) {
      if (take('+')) {
        value += product();
      } else if (take('-')) {
        value -= product();
      } else {
        return value;
      }
    }
  }
};

}  // namespace

int64_t evaluateSize(std::string_view expression, const SizeVariables& variables) {
  Parser parser{expression, variables};
  const int64_t value = parser.sum();
  if (!parser.rest.empty()) throw std::runtime_error("unexpected '" + std::string(parser.rest) + "'");
  return value;
}

}  // namespace cl2cm::test

// The syntax tree of CM, and the C types that give the IR's signless integers a meaning.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "translator/ir/ir.h"

namespace cl2cm::cm {

enum class CType : uint8_t { Bool, Char, UChar, Short, UShort, Int, UInt, Long, ULong, Float, Double };

// The lanes of a function that is a template on its width.
inline constexpr unsigned kAnyWidth = UINT16_MAX;

CType cTypeOf(ir::Scalar scalar, bool isSigned);
// The element type that holds values of this type. A matrix of Bool is one of ushort.
CType elementOf(ir::Type type, bool isSigned);
unsigned bitsOf(CType type);
bool isUnsigned(CType type);
bool isReal(CType type);
// The result of C's usual arithmetic conversions.
CType commonType(CType a, CType b);
std::string_view spell(CType type);
// A scalar, vector or matrix type. A row and a column are both vectors.
std::string spell(CType element, ir::Type shape, std::string_view suffix = "");
std::string spellCount(ir::Type shape);
inline bool isMatrix(ir::Type shape) { return shape.rows > 1 && shape.cols > 1; }

// The name of a template with its arguments.
template <typename... Arguments>
std::string instance(std::string_view name, const Arguments&... arguments) {
  return fmt::format("{}<{}>", name, fmt::join(std::tie(arguments...), ", "));
}

struct Bounds {
  int64_t lo = 0;
  int64_t hi = 0;
  bool operator==(const Bounds&) const = default;
};

// An integer expression agrees with its IR value in the low bits. Its C type may be wider or narrower than that.
struct Expression {
  enum class Kind : uint8_t {
    Word,    // a name, or any constant but a Number
    Number,  // a decimal int or uint, which is its `literal`
    Prefix,
    Binary,
    Assignment,
    Conditional,
    Cast,
    Call,
    Member,   // a call on the first operand
    Element,  // of the first operand, by one index or two
  };
  Kind kind = Kind::Word;
  std::string spelling;  // the word, operator, type or function
  std::vector<Expression> operands;
  CType type = CType::Int;
  bool isScalar = true;             // the expression is, even if its value is a matrix
  std::optional<uint64_t> literal;  // the bits of an integer constant
  std::optional<Bounds> bounds;     // where they are tighter than the type's

  bool is(Kind wanted, std::string_view text) const { return kind == wanted && spelling == text; }
  bool isNegated() const { return is(Kind::Prefix, "-"); }
  bool operator==(const Expression&) const = default;
};
using Expressions = std::vector<Expression>;

struct Statement {
  enum class Kind : uint8_t { Plain, Jump, If, Loop, UnrolledLoop };
  Kind kind = Kind::Plain;
  std::string prefix;  // the type of what the first expression declares, or the keyword of a jump
  Expressions head;    // a loop has none, a condition, or a start, a condition and a step
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
  std::vector<std::string> comments;
  ir::Location location;

  bool operator==(const Statement&) const = default;
};
using Statements = std::vector<Statement>;

struct Definition {
  std::vector<std::string> comments;
  std::string specifiers;  // all that stands before the name
  std::string name;
  std::vector<std::string> parameters;
  Statements body;
  ir::Location location;
  bool isTemplate = false;  // on its width

  bool operator==(const Definition&) const = default;
};

Expression word(std::string text, CType type = CType::Int, bool isScalar = true);
Expression number(int64_t value);
Expression literal(uint64_t bits, ir::Scalar scalar, bool isSigned);
Expression hexLiteral(uint64_t bits, ir::Scalar scalar);
// Floats must be finite.
Expression floatLiteral(uint64_t bits, ir::Scalar scalar);

Expression binary(Expression a, std::string_view symbol, Expression b);
Expression unary(std::string_view symbol, Expression a);
Expression negation(Expression condition);
// A compound one where the source allows.
Expression assignmentOf(Expression target, Expression source);
Expression call(std::string function, Expressions arguments, CType type = CType::Int, bool isScalar = false);
// These two give a part of the object, with its type.
Expression member(Expression object, std::string function, Expressions arguments = {});
Expression element(Expression object, Expressions indices);
// The object's bytes as a vector of another type.
Expression formatted(Expression object, CType type);

Expression cast(Expression a, CType to, ir::Type shape);
// Makes a scalar expression a vector or matrix, if its value is one.
Expression shaped(Expression a, ir::Type shape);
// An expression whose mathematical value is the signed or the unsigned reading of the IR value.
Expression exact(Expression a, ir::Type type, bool isSigned);
// For a place that converts to `to` by itself.
Expression converted(Expression a, CType to);

// start + step * counter
Expression stepping(const std::string& counter, int64_t start, int64_t step);
Statement unrolledLoop(const std::string& counter, int64_t first, int64_t end, Statements body);

}  // namespace cl2cm::cm

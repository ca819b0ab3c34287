// CM expressions, and the C types that give the IR's signless integers a meaning.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "translator/ir/type.h"

namespace cl2cm::cm {

enum class CType : uint8_t { Bool, Char, UChar, Short, UShort, Int, UInt, Long, ULong, Float, Double };

CType cTypeOf(ir::Scalar scalar, bool isSigned);
// The element type that holds values of this type. A matrix of Bool is one of ushort.
CType elementOf(ir::Type type, bool isSigned);
unsigned bitsOf(CType type);
bool isUnsigned(CType type);
// The result of C's usual arithmetic conversions.
CType commonType(CType a, CType b);
std::string_view spell(CType type);
// A scalar, vector or matrix type. A row and a column are both vectors.
std::string spell(CType element, ir::Type shape, std::string_view suffix = "");
inline bool isMatrix(ir::Type shape) { return shape.rows > 1 && shape.cols > 1; }

enum class Precedence : uint8_t {
  Conditional,
  LogicalOr,
  LogicalAnd,
  Bitwise,
  Comparison,
  Shift,
  Sum,
  Product,
  Unary,
  Primary,
};

struct Bounds {
  int64_t lo = 0;
  int64_t hi = 0;
};

// The text of an integer agrees with its IR value in the low bits. Its C type may be wider or narrower than that.
struct Expression {
  std::string text;
  CType type = CType::Int;
  Precedence precedence = Precedence::Primary;
  bool isScalar = false;              // the text is, even if the value is a matrix
  bool isProduct = false;             // of floats, which a compiler may fuse with an addition
  std::optional<uint64_t> literal{};  // the bits of an integer constant
  std::optional<Bounds> bounds{};     // of the text's value, where they are tighter than its type's
  std::string uncast{};               // of a cast: the operand, for places that convert by themselves
  std::string saturated{};            // of a constructor with SAT: the operand
  std::string opposite{};             // of a comparison or a negation: the text of its own negation
  std::string symbol{};               // of a binary operator, with its operands
  std::string left{};
  std::string right{};

  // In parentheses if it binds less tightly than `least`.
  std::string at(Precedence least) const { return precedence < least ? "(" + text + ")" : text; }
};

Expression literal(uint64_t bits, ir::Scalar scalar, bool isSigned);
Expression hexLiteral(uint64_t bits, ir::Scalar scalar);
// Floats must be finite.
Expression floatLiteral(uint64_t bits, ir::Scalar scalar);

Expression binary(const Expression& a, std::string_view symbol, const Expression& b);
Expression unary(std::string_view symbol, const Expression& a);
Expression negation(const Expression& condition);
Expression cast(const Expression& a, CType to, ir::Type shape);
// Makes a scalar's text a vector or matrix, if the value is one.
Expression shaped(const Expression& a, ir::Type shape);
// An expression whose mathematical value is the signed or the unsigned reading of the IR value.
Expression exact(const Expression& a, ir::Type type, bool isSigned);
// The text for a place that converts to `to` by itself.
std::string converted(const Expression& a, CType to);

}  // namespace cl2cm::cm

#include "translator/cm/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace cl2cm::cm {
namespace {

using ir::Scalar;

struct TypeInfo {
  std::string_view spelling;
  unsigned bits;
  bool isUnsigned;
};
constexpr TypeInfo kTypes[] = {
    {"bool", 1, true},    {"char", 8, false},       {"uchar", 8, true},
    {"short", 16, false}, {"ushort", 16, true},     {"int", 32, false},
    {"uint", 32, true},   {"long long", 64, false}, {"unsigned long long", 64, true},
    {"float", 32, false}, {"double", 64, false},
};

struct OperatorInfo {
  std::string_view symbol;
  Precedence precedence;
  std::string_view opposite;  // for integers
};
constexpr OperatorInfo kOperators[] = {
    {"*", Precedence::Product},
    {"/", Precedence::Product},
    {"%", Precedence::Product},
    {"+", Precedence::Sum},
    {"-", Precedence::Sum},
    {"<<", Precedence::Shift},
    {">>", Precedence::Shift},
    {"<", Precedence::Comparison, ">="},
    {"<=", Precedence::Comparison, ">"},
    {">", Precedence::Comparison, "<="},
    {">=", Precedence::Comparison, "<"},
    {"==", Precedence::Comparison, "!="},
    {"!=", Precedence::Comparison, "=="},
    {"&", Precedence::Bitwise},
    {"|", Precedence::Bitwise},
    {"^", Precedence::Bitwise},
    {"&&", Precedence::LogicalAnd},
    {"||", Precedence::LogicalOr},
};

Expression number(std::string text, CType type, std::optional<uint64_t> bits) {
  const Precedence precedence = text[0] == '-' ? Precedence::Unary : Precedence::Primary;
  return {.text = std::move(text), .type = type, .precedence = precedence, .isScalar = true, .literal = bits};
}

Bounds limitsOf(CType type) {
  const int64_t count = int64_t{1} << bitsOf(type);
  return isUnsigned(type) ? Bounds{0, count - 1} : Bounds{-count / 2, count / 2 - 1};
}

bool fits(const std::optional<Bounds>& bounds, CType type) {
  return bounds && bounds->lo >= limitsOf(type).lo && bounds->hi <= limitsOf(type).hi;
}

std::optional<Bounds> boundsOf(const Expression& a) {
  return a.bounds || bitsOf(a.type) > 16 ? a.bounds : limitsOf(a.type);
}

std::optional<Bounds> boundsOf(const Expression& left, std::string_view symbol, const Expression& right) {
  const std::optional<Bounds> a = boundsOf(left);
  const std::optional<Bounds> b = boundsOf(right);
  if (!a || !b || commonType(left.type, right.type) != CType::Int) return {};
  std::optional<Bounds> result;
  if (symbol == "+") result = {a->lo + b->lo, a->hi + b->hi};
  if (symbol == "-") result = {a->lo - b->hi, a->hi - b->lo};
  if (symbol == "*") {
    const auto [lo, hi] = std::minmax({a->lo * b->lo, a->lo * b->hi, a->hi * b->lo, a->hi * b->hi});
    result = {lo, hi};
  }
  return fits(result, CType::Int) ? result : std::nullopt;
}

// What an operand must bind like. Readers know the order of arithmetic, but seldom that of the other operators.
Precedence operandPrecedence(Precedence of) {
  switch (of) {
    case Precedence::Bitwise:
    case Precedence::Shift: return Precedence::Unary;
    case Precedence::Comparison: return Precedence::Sum;
    case Precedence::LogicalOr:
    case Precedence::LogicalAnd: return Precedence::Comparison;
    default: return static_cast<Precedence>(static_cast<int>(of) + 1);
  }
}

}  // namespace

CType cTypeOf(Scalar scalar, bool isSigned) {
  switch (scalar) {
    case Scalar::Bool: return CType::Bool;
    case Scalar::I8: return isSigned ? CType::Char : CType::UChar;
    case Scalar::I16: return isSigned ? CType::Short : CType::UShort;
    case Scalar::I32: return isSigned ? CType::Int : CType::UInt;
    case Scalar::I64: return isSigned ? CType::Long : CType::ULong;
    case Scalar::F32: return CType::Float;
    default: return CType::Double;
  }
}

CType elementOf(ir::Type type, bool isSigned) {
  return type.scalar == Scalar::Bool && !type.isScalar() ? CType::UShort : cTypeOf(type.scalar, isSigned);
}

unsigned bitsOf(CType type) { return kTypes[static_cast<size_t>(type)].bits; }
bool isUnsigned(CType type) { return kTypes[static_cast<size_t>(type)].isUnsigned; }
CType commonType(CType a, CType b) { return std::max({a, b, CType::Int}); }
std::string_view spell(CType type) { return kTypes[static_cast<size_t>(type)].spelling; }

std::string spell(CType element, ir::Type shape, std::string_view suffix) {
  if (shape.isScalar()) return std::string(spell(element));
  if (isMatrix(shape)) return fmt::format("matrix{}<{}, {}, {}>", suffix, spell(element), shape.rows, shape.cols);
  return fmt::format("vector{}<{}, {}>", suffix, spell(element), shape.count());
}

Expression literal(uint64_t bits, Scalar scalar, bool isSigned) {
  const bool isLong = scalar == Scalar::I64;
  const int64_t value = isSigned ? ir::signExtend(bits, scalar) : static_cast<int64_t>(bits);
  if (!isSigned && bits > static_cast<uint64_t>(isLong ? INT64_MAX : INT32_MAX)) return hexLiteral(bits, scalar);
  const std::string_view suffix = isLong ? "LL" : "";
  const bool isLowest = value == (isLong ? INT64_MIN : INT32_MIN);
  Expression result =
      number(isLowest ? fmt::format("({}{} - 1)", value + 1, suffix) : fmt::format("{}{}", value, suffix),
             isLong ? CType::Long : CType::Int, bits);
  if (!isLong) result.bounds = {value, value};
  return result;
}

Expression hexLiteral(uint64_t bits, Scalar scalar) {
  if (scalar == Scalar::I64) return number(fmt::format("{:#x}ULL", bits), CType::ULong, bits);
  const bool fits = bits <= INT32_MAX;
  return number(fmt::format("{:#x}{}", bits, fits ? "" : "u"), fits ? CType::Int : CType::UInt, bits);
}

Expression floatLiteral(uint64_t bits, Scalar scalar) {
  const bool isSingle = scalar == Scalar::F32;
  std::string text = isSingle ? fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)))
                              : fmt::format("{}", std::bit_cast<double>(bits));
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return number(isSingle ? text + "f" : text, cTypeOf(scalar, true), std::nullopt);
}

Expression binary(const Expression& a, std::string_view symbol, const Expression& b) {
  const OperatorInfo& info = *std::ranges::find(kOperators, symbol, &OperatorInfo::symbol);
  const Precedence least = operandPrecedence(info.precedence);
  const bool isArithmetic = info.precedence >= Precedence::Sum;
  const bool chains = a.precedence == info.precedence && info.opposite.empty() && (isArithmetic || a.symbol == symbol);
  const std::string left = chains ? a.text : a.at(least);
  const bool isAssociative = info.precedence <= Precedence::Bitwise && b.symbol == symbol &&
                             b.precedence == info.precedence && a.type == b.type;
  const std::string right = isAssociative ? b.text : b.at(least);

  Expression result{
      .text = fmt::format("{} {} {}", left, symbol, right),
      .type = info.precedence == Precedence::Shift ? commonType(a.type, a.type) : commonType(a.type, b.type),
      .precedence = info.precedence,
      .isScalar = a.isScalar && b.isScalar,
      .bounds = boundsOf(a, symbol, b),
      .symbol = std::string(symbol),
      .left = left,
      .right = b.text};
  const bool isFloat = result.type >= CType::Float;
  result.isProduct = isFloat && symbol == "*";
  if (!info.opposite.empty() && (!isFloat || symbol == "==" || symbol == "!=")) {
    result.opposite = fmt::format("{} {} {}", left, info.opposite, right);
  }
  if (!info.opposite.empty() || info.precedence <= Precedence::LogicalAnd) {
    result.type = result.isScalar ? CType::Bool : CType::UShort;
  }
  return result;
}

Expression unary(std::string_view symbol, const Expression& a) {
  return {.text = std::string(symbol) + a.at(Precedence::Primary),
          .type = commonType(a.type, a.type),
          .precedence = Precedence::Unary,
          .isScalar = a.isScalar,
          .isProduct = a.isProduct,
          .opposite = symbol == "!" ? a.text : ""};
}

Expression negation(const Expression& condition) {
  if (!condition.opposite.empty()) {
    const bool wasNot = condition.precedence == Precedence::Unary;
    return {.text = condition.opposite,
            .type = condition.type,
            .precedence = !wasNot                    ? condition.precedence
                          : condition.text[1] == '(' ? Precedence::Conditional
                                                     : Precedence::Primary,
            .isScalar = condition.isScalar,
            .opposite = wasNot ? "" : condition.text};
  }
  if (!condition.isScalar) return binary(condition, "==", literal(0, Scalar::I32, true));
  Expression result = unary("!", condition);
  result.type = CType::Bool;
  return result;
}

Expression cast(const Expression& a, CType to, ir::Type shape) {
  // Intel's emulator gives a vector that is made from a bool another meaning, so such a cast must stay.
  const std::string uncast = a.type == CType::Bool ? "" : a.text;
  if (!a.isScalar) return {.text = fmt::format("{}({})", spell(to, shape), a.text), .type = to, .uncast = uncast};
  return {.text = fmt::format("({}){}", spell(to), a.at(Precedence::Unary)),
          .type = to,
          .precedence = Precedence::Unary,
          .isScalar = true,
          .uncast = uncast};
}

Expression shaped(const Expression& a, ir::Type shape) {
  if (!a.isScalar || shape.isScalar()) return a;
  return {.text = fmt::format("{}({})", spell(a.type, shape), a.text), .type = a.type, .uncast = a.text};
}

Expression exact(const Expression& a, ir::Type type, bool isSigned) {
  if (a.literal) return literal(*a.literal, type.scalar, isSigned);
  const CType wanted = cTypeOf(type.scalar, isSigned);
  // C promotes to int by itself, but not to 64 bits.
  const bool promotes = bitsOf(a.type) < bitsOf(wanted) && bitsOf(wanted) <= 32 && (isSigned || isUnsigned(a.type));
  if (a.type == wanted || promotes || (bitsOf(wanted) < 32 && fits(a.bounds, wanted))) return a;
  return cast(a, wanted, type);
}

std::string converted(const Expression& a, CType to) {
  if (a.literal && (to == CType::UChar || to == CType::UShort)) return std::to_string(*a.literal);
  return a.type == to && !a.uncast.empty() ? a.uncast : a.text;
}

}  // namespace cl2cm::cm

#include "translator/cm/printing/syntax.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace cl2cm::cm {
namespace {

using ir::Scalar;
using Kind = Expression::Kind;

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

// Nothing unless the operator compares.
std::string_view oppositeOf(std::string_view symbol) {
  for (const auto& [one, other] : {std::pair("<", ">="), std::pair("<=", ">"), std::pair("==", "!=")}) {
    if (symbol == one || symbol == other) return symbol == one ? other : one;
  }
  return "";
}

Expression node(Kind kind, std::string_view spelling, Expression first, Expressions rest = {}) {
  Expression result{kind, std::string(spelling), std::move(rest), first.type, first.isScalar};
  result.operands.insert(result.operands.begin(), std::move(first));
  return result;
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

}  // namespace

CType cTypeOf(Scalar scalar, bool isSigned) {
  switch (scalar) {
    case Scalar::Bool: return CType::Bool;
    case Scalar::I8: return isSigned ? CType::Char : CType::UChar;
    case Scalar::I16: return isSigned ? CType::Short : CType::UShort;
    case Scalar::I32: return isSigned ? CType::Int : CType::UInt;
    case Scalar::F32: return CType::Float;
    case Scalar::F64: return CType::Double;
    default: return isSigned ? CType::Long : CType::ULong;
  }
}

CType elementOf(ir::Type type, bool isSigned) {
  return type.scalar == Scalar::Bool && !type.isScalar() ? CType::UShort : cTypeOf(type.scalar, isSigned);
}

unsigned bitsOf(CType type) { return kTypes[static_cast<size_t>(type)].bits; }
bool isUnsigned(CType type) { return kTypes[static_cast<size_t>(type)].isUnsigned; }
bool isReal(CType type) { return type == CType::Float || type == CType::Double; }
std::string_view spell(CType type) { return kTypes[static_cast<size_t>(type)].spelling; }

CType commonType(CType a, CType b) {
  const auto rank = [](CType type) { return std::tuple(isReal(type), bitsOf(type), isUnsigned(type)); };
  return std::ranges::max({a, b, CType::Int}, {}, rank);
}

std::string spellCount(ir::Type shape) { return shape.count() == kAnyWidth ? "N" : std::to_string(shape.count()); }

std::string spell(CType element, ir::Type shape, std::string_view suffix) {
  if (shape.isScalar()) return std::string(spell(element));
  if (isMatrix(shape)) return instance(fmt::format("matrix{}", suffix), spell(element), shape.rows, shape.cols);
  return instance(fmt::format("vector{}", suffix), spell(element), spellCount(shape));
}

Expression word(std::string text, CType type, bool isScalar) {
  return {Kind::Word, std::move(text), {}, type, isScalar};
}

Expression number(int64_t value) { return literal(value & UINT32_MAX, Scalar::I32, true); }

Expression literal(uint64_t bits, Scalar scalar, bool isSigned) {
  const bool isLong = ir::bitsOf(scalar) == 64;
  const int64_t most = isLong ? INT64_MAX : INT32_MAX;
  if (!isSigned && bits > static_cast<uint64_t>(most)) return hexLiteral(bits, scalar);
  const int64_t value = isSigned ? ir::signExtend(bits, scalar) : static_cast<int64_t>(bits);
  const std::string_view suffix = isLong ? "LL" : "";
  const CType type = isLong ? CType::Long : CType::Int;
  Expression result;
  if (value < -most) {
    result = word(fmt::format("(-{}{} - 1)", most, suffix), type);
  } else if (value < 0) {
    result = unary("-", literal(-value, isLong ? Scalar::I64 : Scalar::I32, true));
  } else {
    result = {isLong ? Kind::Word : Kind::Number, fmt::format("{}{}", value, suffix), {}, type};
  }
  result.literal = bits;
  if (!isLong) result.bounds = {value, value};
  return result;
}

Expression hexLiteral(uint64_t bits, Scalar scalar) {
  const CType type = ir::bitsOf(scalar) == 64 ? CType::ULong : bits <= INT32_MAX ? CType::Int : CType::UInt;
  Expression result = word(fmt::format("{:#x}{}", bits,
                                       type == CType::Int    ? ""
                                       : type == CType::UInt ? "u"
                                                             : "ULL"),
                           type);
  result.literal = bits;
  return result;
}

Expression floatLiteral(uint64_t bits, Scalar scalar) {
  const bool isSingle = scalar == Scalar::F32;
  const double value = ir::toDouble(bits, scalar);
  std::string text =
      isSingle ? fmt::format("{}", std::abs(static_cast<float>(value))) : fmt::format("{}", std::abs(value));
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  const Expression size = word(isSingle ? text + "f" : text, cTypeOf(scalar, true));
  return std::signbit(value) ? unary("-", size) : size;
}

Expression binary(Expression a, std::string_view symbol, Expression b) {
  const bool isScalar = a.isScalar && b.isScalar;
  const bool isTest = !oppositeOf(symbol).empty() || symbol == "&&" || symbol == "||";
  const CType type = isTest ? (isScalar ? CType::Bool : CType::UShort)
                            : commonType(a.type, symbol == "<<" || symbol == ">>" ? a.type : b.type);
  Expression result{Kind::Binary, std::string(symbol), {}, type, isScalar, {}, boundsOf(a, symbol, b)};
  result.operands.push_back(std::move(a));
  result.operands.push_back(std::move(b));
  return result;
}

Expression unary(std::string_view symbol, Expression a) {
  Expression result = node(Kind::Prefix, symbol, std::move(a));
  result.type = symbol == "!" ? CType::Bool : commonType(result.type, result.type);
  return result;
}

Expression negation(Expression condition) {
  if (condition.is(Kind::Prefix, "!")) return condition.operands[0];
  const auto isTest = [](const Expression& each) {
    return each.kind == Kind::Binary && !oppositeOf(each.spelling).empty();
  };
  if ((condition.is(Kind::Binary, "&&") || condition.is(Kind::Binary, "||")) && isTest(condition.operands[1]))
    return binary(negation(condition.operands[0]), condition.spelling == "&&" ? "||" : "&&",
                  negation(condition.operands[1]));
  const std::string_view opposite = condition.kind == Kind::Binary ? oppositeOf(condition.spelling) : "";
  // A NaN fails an ordering and its opposite alike.
  const bool isOrdered = std::ranges::none_of(condition.operands, isReal, &Expression::type);
  if (!opposite.empty() && (isOrdered || opposite == "==" || opposite == "!=")) {
    condition.spelling = opposite;
    return condition;
  }
  return condition.isScalar ? unary("!", std::move(condition)) : binary(std::move(condition), "==", number(0));
}

Expression assignmentOf(Expression target, Expression source) {
  const auto isTarget = [&](size_t i) { return source.operands[i].is(Kind::Word, target.spelling); };
  if (source.kind == Kind::Binary && source.type != CType::Bool && oppositeOf(source.spelling).empty()) {
    if (source.spelling == "+" && isTarget(1)) std::swap(source.operands[0], source.operands[1]);
    const bool steps = (source.spelling == "+" || source.spelling == "-") && source.operands[1].spelling == "1";
    if (isTarget(0) && steps && target.isScalar) return unary(source.spelling + source.spelling, std::move(target));
    if (isTarget(0)) return node(Kind::Assignment, source.spelling + "=", std::move(target), {source.operands[1]});
  }
  const CType type = target.type;
  return node(Kind::Assignment, "=", std::move(target), {converted(std::move(source), type)});
}

Expression call(std::string function, Expressions arguments, CType type, bool isScalar) {
  return {Kind::Call, std::move(function), std::move(arguments), type, isScalar};
}

Expression member(Expression object, std::string function, Expressions arguments) {
  Expression result = node(Kind::Member, function, std::move(object), std::move(arguments));
  result.bounds = result.operands[0].bounds;
  return result;
}

Expression element(Expression object, Expressions indices) {
  Expression result = member(std::move(object), "", std::move(indices));
  result.kind = Kind::Element;
  result.isScalar = true;
  return result;
}

Expression formatted(Expression object, CType type) {
  Expression result = member(std::move(object), instance("format", spell(type)));
  if (std::exchange(result.type, type) != type) result.bounds.reset();
  return result;
}

Expression cast(Expression a, CType to, ir::Type shape) {
  const std::string type = spell(to, a.isScalar ? ir::Type() : shape);
  Expression result = node(Kind::Cast, type, std::move(a));
  result.type = to;
  return result;
}

Expression shaped(Expression a, ir::Type shape) {
  if (!a.isScalar || shape.isScalar()) return a;
  const std::string type = spell(a.type, shape);
  Expression result = node(Kind::Cast, type, std::move(a));
  result.isScalar = false;
  return result;
}

Expression exact(Expression a, ir::Type type, bool isSigned) {
  if (a.literal) return literal(*a.literal, type.scalar, isSigned);
  const CType wanted = cTypeOf(type.scalar, isSigned);
  // C promotes to int by itself, but not to 64 bits.
  const bool promotes = bitsOf(a.type) < bitsOf(wanted) && bitsOf(wanted) <= 32 && (isSigned || isUnsigned(a.type));
  if (a.type == wanted || promotes || (bitsOf(wanted) < 32 && fits(a.bounds, wanted))) return a;
  return cast(std::move(a), wanted, type);
}

Expression converted(Expression a, CType to) {
  if (a.literal && (to == CType::UChar || to == CType::UShort)) return number(*a.literal & UINT16_MAX);
  // Intel's emulator gives a vector that is made from a bool another meaning, so such a cast must stay.
  return a.kind == Kind::Cast && a.type == to && a.operands[0].type != CType::Bool ? a.operands[0] : a;
}

Expression stepping(const std::string& counter, int64_t start, int64_t step) {
  if (step == 0) return number(start);
  const Expression term = std::abs(step) == 1 ? word(counter) : binary(word(counter), "*", number(std::abs(step)));
  if (step < 0) return binary(number(start), "-", term);
  return start == 0 ? term : binary(term, "+", number(start));
}

Statement unrolledLoop(const std::string& counter, int64_t first, int64_t end, Statements body) {
  const Expression name = word(counter);
  return {Statement::Kind::UnrolledLoop,
          "int",
          {assignmentOf(name, number(first)), binary(name, "<", number(end)), unary("++", name)},
          std::move(body)};
}

}  // namespace cl2cm::cm

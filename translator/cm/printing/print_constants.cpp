// Constants. CM takes a constant vector only as the initialiser of a variable.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "translator/cm/printing/function_printer.h"

namespace cl2cm::cm {

using ir::Scalar;

namespace {

using Bits = std::vector<uint64_t>;

// Larger numbers are more often bit patterns than amounts.
constexpr int64_t kLargestDecimal = int64_t{1} << 24;
// The length of kLanes in cl2cm_helpers.h. An initialiser may be longer than its variable.
constexpr size_t kLanesInHeader = 128;

bool areFinite(const Bits& bits, Scalar scalar) {
  return !ir::isFloat(scalar) ||
         std::ranges::all_of(bits, [&](uint64_t each) { return std::isfinite(ir::toDouble(each, scalar)); });
}

bool follows(const Bits& bits, const std::function<uint64_t(size_t)>& rule) {
  for (size_t i = 0; i < bits.size(); ++i) {
    if (bits[i] != rule(i)) return false;
  }
  return true;
}

Expression scalarConstant(uint64_t bits, Scalar scalar) {
  if (!ir::isFloat(scalar)) {
    const int64_t value = ir::signExtend(bits, scalar);
    return value > kLargestDecimal || value < -kLargestDecimal ? hexLiteral(bits, scalar) : literal(bits, scalar, true);
  }
  if (areFinite({bits}, scalar)) return floatLiteral(bits, scalar);
  const CType type = cTypeOf(scalar, true);
  if (const double value = ir::toDouble(bits, scalar); std::isinf(value)) {
    const Expression size = call(instance("infinity", spell(type)), {}, type, true);
    return value < 0 ? unary("-", size) : size;
  }
  const Scalar integer = ir::integerOfBytes(ir::bytesOf(scalar));
  return call(instance("bitCast", spell(type), spell(cTypeOf(integer, false))), {hexLiteral(bits, integer)}, type,
              true);
}

Expression arrayFor(CmFile& file, Scalar scalar, CType type, const Bits& bits, const std::string& name) {
  if (type == CType::Int && bits.size() <= kLanesInHeader && follows(bits, std::identity())) return word("kLanes");
  Expressions elements;
  for (const uint64_t each : bits)
    elements.push_back(ir::isFloat(scalar) ? floatLiteral(each, scalar) : literal(each, scalar, !isUnsigned(type)));
  return word(file.addArray("k" + capitalized(name), type, std::move(elements)));
}

}  // namespace

std::multimap<std::string, const ir::NamedNumber*> numbersBySpelling(const ir::Module& module) {
  std::multimap<std::string, const ir::NamedNumber*> numbers;
  for (const ir::NamedNumber& named : module.numbers) {
    if (named.scalar == Scalar::F16 || named.scalar == Scalar::Bool) continue;
    const Expression value = scalarConstant(named.bits, named.scalar);
    const Expression& size = value.isNegated() ? value.operands[0] : value;
    if (size.operands.empty() && size.kind != Expression::Kind::Call) numbers.emplace(size.spelling, &named);
  }
  return numbers;
}

// A number takes the name that the source has for it in the same operation. One of many digits takes it anywhere.
void FunctionPrinter::nameNumbers(Expressions& expressions, std::optional<ir::Location> user) {
  constexpr ptrdiff_t kTellingDigits = 4;
  if (context_.numbers.empty() || function_.isLibrary()) return;
  for (Expression& expression : expressions) {
    if (!user || expression.kind == Expression::Kind::Cast) nameNumbers(expression.operands, user);
    Expression& size = expression.isNegated() && user ? expression.operands[0] : expression;
    std::string digits = size.spelling;
    const bool isWrapping = size.kind == Expression::Kind::Number && digits.ends_with('u');
    if (isWrapping) digits.pop_back();
    const auto isTelling = [](char c) { return c >= '1' && c <= '9'; };
    if (!user && std::ranges::count_if(digits, isTelling) < kTellingDigits) continue;
    const auto [first, last] = context_.numbers.equal_range(digits);
    const auto found = std::find_if(first, last, [&](const auto& each) {
      const ir::Location at = each.second->location;
      return !user || (at.file == user->file && at.line == user->line && at.column == user->column);
    });
    if (found == last) continue;
    const Expression value = scalarConstant(found->second->bits, found->second->scalar);
    const bool isWhole = value.isNegated() && expression.isNegated() && &size != &expression;
    if (value.isNegated() && !isWhole) continue;
    Expression name = word(context_.file.addNumber(found->second->name, value), value.type);
    name.bounds = value.bounds;
    (isWhole ? expression : size) = isWrapping ? cast(name, CType::UInt, {}) : name;
  }
}

Expression FunctionPrinter::declareConstant(ir::Type type, CType element, const Bits& bits, const std::string& name) {
  const std::string key = fmt::format("{} {}", spell(element, type), fmt::join(bits, " "));
  for (const auto& scope : constantScopes_) {
    if (const auto known = scope.find(key); known != scope.end()) return known->second;
  }
  const ir::Type integers = type.with(ir::integerOfBytes(ir::bytesOf(type.scalar)));
  const bool isFinite = areFinite(bits, type.scalar);
  const Expression source =
      isFinite ? arrayFor(context_.file, type.scalar, element, bits, name)
               : formatted(declareConstant(integers, elementOf(integers, false), bits, "bits"), element);
  const Expression variable = word(names_.scoped({name, name == "lanes" ? "elements" : name}), element, false);
  add({.prefix = spell(element, type),
       .head = {isFinite ? call(variable.spelling, {source}) : assignmentOf(variable, source)},
       .location = location_});
  return constantScopes_.back()[key] = variable;
}

Expression FunctionPrinter::constant(ir::Type type, const Bits& bits) {
  if (bits.size() == 1 && type.scalar == Scalar::Bool)
    return type.isScalar() ? word(bits[0] != 0 ? "true" : "false", CType::Bool) : word(bits[0] != 0 ? "1" : "0");
  if (bits.size() == 1) return scalarConstant(bits[0], type.scalar);
  const uint64_t step = (bits[1] - bits[0]) & UINT32_MAX;
  if (type.scalar != Scalar::I32 || !follows(bits, [&](size_t i) { return (bits[0] + i * step) & UINT32_MAX; }))
    return constantPattern(type, bits);
  Bits lanes(bits.size());
  std::iota(lanes.begin(), lanes.end(), 0);
  Expression ramp = constantPattern(type, lanes);
  if (step != 1) ramp = binary(ramp, "*", literal(step, type.scalar, true));
  return bits[0] == 0 ? ramp : binary(literal(bits[0], type.scalar, true), "+", ramp);
}

Expression FunctionPrinter::constantPattern(ir::Type type, const Bits& bits) {
  const size_t cols = type.cols;
  if (isMatrix(type) && follows(bits, [&](size_t i) { return bits[i % cols]; })) {
    return member(constantPattern({type.scalar, 1, type.cols}, {bits.begin(), bits.begin() + type.cols}),
                  instance("replicate", type.rows));
  }
  if (isMatrix(type) && follows(bits, [&](size_t i) { return bits[i - i % cols]; })) {
    Bits firsts;
    for (size_t i = 0; i < bits.size(); i += cols) firsts.push_back(bits[i]);
    return member(constantPattern({type.scalar, type.rows, 1}, firsts), instance("replicate", type.rows, 1, cols, 0),
                  {number(0)});
  }
  // Such as a factor for each channel of a row of pixels.
  for (uint16_t period = 2; period <= 16 && 4 * period <= cols && !isMatrix(type); period *= 2) {
    if (cols % period != 0 || !follows(bits, [&](size_t i) { return bits[i % period]; })) continue;
    return member(constantPattern({type.scalar, 1, period}, {bits.begin(), bits.begin() + period}),
                  instance("replicate", cols / period));
  }
  const char* name = !follows(bits, std::identity()) ? "pattern" : type.cols == 1 ? "rows" : "lanes";
  return declareConstant(type, elementOf(type, type.scalar != Scalar::I8), bits, name);
}

// A constant of the source that lives in registers.
const Expression& FunctionPrinter::constantTable(const ir::Value* object) {
  const ir::GlobalVariable& global = kernel_.simd.module.globalAt(object);
  const auto [table, isNew] = constantTables_.try_emplace(global.name);
  if (!isNew) return table->second;

  const ir::Placement place = kernel_.placeOf(object);
  const unsigned size = ir::bytesOf(place.element);
  Bits bits(place.size / size);
  for (size_t i = 0; i < global.bytes.size(); ++i) bits[i / size] |= uint64_t{global.bytes[i]} << (i % size * 8);
  const Scalar scalar = areFinite(bits, place.element) ? place.element : ir::integerOfBytes(size);
  const CType type = cTypeOf(scalar, scalar != Scalar::I8);
  const std::string wanted = global.sourceName.empty() ? "table" : global.sourceName;
  const Expression array = arrayFor(context_.file, scalar, type, bits, wanted);
  table->second = word(names_.local(wanted), type, false);
  prologue_.push_back(
      {.prefix = instance("vector", spell(type), bits.size()), .head = {call(table->second.spelling, {array})}});
  takeComments(object->def->location.file, object->def->location.line, prologue_.back().comments);
  return table->second;
}

}  // namespace cl2cm::cm

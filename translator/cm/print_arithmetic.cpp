// Expressions. C's promotions do most conversions, and a cast appears only where the result would differ without it.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/cm/function_printer.h"

namespace cl2cm::cm {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Value;

namespace {

// Larger numbers are more often bit patterns than amounts.
constexpr int64_t kLargestDecimal = int64_t{1} << 24;

bool isSignedOp(Op op) { return ir::hasTrait(op, ir::kSigned) || op == Op::FToS; }

bool isFinite(uint64_t bits, Scalar scalar) {
  return !ir::isFloat(scalar) || std::isfinite(ir::toDouble(bits, scalar));
}

bool repeats(const std::vector<uint64_t>& bits, const std::function<size_t(size_t)>& original) {
  for (size_t i = 0; i < bits.size(); ++i) {
    if (bits[i] != bits[original(i)]) return false;
  }
  return true;
}

bool isRamp(const std::vector<uint64_t>& bits, uint64_t first, uint64_t step) {
  for (size_t i = 0; i < bits.size(); ++i) {
    if (bits[i] != ((first + i * step) & UINT32_MAX)) return false;
  }
  return true;
}

bool isNegated(const Expression& a) { return a.text.starts_with('-') && a.precedence == Precedence::Unary; }

// An int that meets a float is converted without a cast.
Expression besideFloat(const Value* value, const Expression& own, const Expression& other) {
  const bool isConverted = value->isOp(Op::SToF) || value->isOp(Op::UToF);
  const bool isSimple = own.uncast.find_first_of("+-*/%&|^?=!") == std::string::npos &&
                        own.uncast.find("<<") == std::string::npos && own.uncast.find(" >") == std::string::npos &&
                        own.uncast.find(" <") == std::string::npos;
  if (!isConverted || own.uncast.empty() || !other.uncast.empty() || !isSimple) return own;
  return {.text = own.uncast, .type = own.type, .precedence = Precedence::Unary, .isScalar = own.isScalar};
}

}  // namespace

Expression FunctionPrinter::expression(const Value* value) {
  if (value->isConstant()) return constant(value->type, value->bits);
  if (const Variable* variable = variables_.variableOf(value)) {
    const Declared& declared = declared_.at(variable);
    return {.text = declared.name,
            .type = declared.type,
            .isScalar = value->type.isScalar(),
            .bounds = boundsOf(value, declared.type)};
  }
  noteLine(value->def->location);
  Expression result = compute(*value->def);
  // A scalar that stands for a matrix must not be a bool: see cast().
  const bool needsCast = result.type == CType::Bool && !value->type.isScalar();
  return needsCast ? cast(result, CType::UShort, value->type) : result;
}

// Known bounds spare the casts that 16-bit arithmetic would otherwise need.
std::optional<Bounds> FunctionPrinter::boundsOf(const Value* value, CType type) {
  if (value->type.scalar != Scalar::I16) return {};

  const analysis::Range range = scalars_.range(value);
  if (isUnsigned(type) && !range.isNonNegative()) return {};
  return Bounds{range.lo, range.hi};
}

// C widens the other operand of a 64-bit scalar by itself.
std::pair<Expression, Expression> FunctionPrinter::wrappingOperands(const Instruction& instruction) {
  const Value* first = instruction.operands[0];
  const Value* second = instruction.operands[1];
  if (first->type != ir::Type(Scalar::I64)) {
    Expression a = wrappingOperand(first);
    return {std::move(a), wrappingOperand(second)};
  }
  Expression a = expression(first);
  Expression b = expression(second);
  if (bitsOf(a.type) < 64 && bitsOf(b.type) < 64) a = cast(a, CType::Long, first->type);
  return {std::move(a), std::move(b)};
}

Expression FunctionPrinter::exactOperand(const Value* value, bool isSigned) {
  return exact(expression(value), value->type, isSigned);
}

Expression FunctionPrinter::wrappingOperand(const Value* value) {
  const Expression operand = expression(value);
  const bool isTooNarrow = value->type.scalar == Scalar::I64 && bitsOf(operand.type) < 64;
  return isTooNarrow ? cast(operand, CType::Long, value->type) : operand;
}

Expression FunctionPrinter::scalarConstant(uint64_t bits, Scalar scalar) {
  if (ir::isInteger(scalar)) {
    const int64_t number = ir::signExtend(bits, scalar);
    return number > kLargestDecimal || number < -kLargestDecimal ? hexLiteral(bits, scalar)
                                                                 : literal(bits, scalar, true);
  }
  if (isFinite(bits, scalar)) return floatLiteral(bits, scalar);
  const CType type = cTypeOf(scalar, true);
  const Scalar integer = ir::integerOfBytes(ir::bytesOf(scalar));
  return {.text = fmt::format("{}<{}, {}>({})", context_.file.helpers.use("bitCast"), spell(type),
                              spell(cTypeOf(integer, false)), hexLiteral(bits, integer).text),
          .type = type,
          .isScalar = true};
}

std::string FunctionPrinter::constantArray(Scalar scalar, CType element, const std::vector<uint64_t>& bits,
                                           std::string_view name) {
  SourceFile& file = context_.file;
  if (element == CType::Int && isRamp(bits, 0, 1)) {
    if (file.laneCount == 0) file.laneArrayName = names_.global("kLanes");
    file.laneCount = std::max(file.laneCount, bits.size());
    return file.laneArrayName;
  }
  std::vector<std::string> elements;
  for (const uint64_t each : bits) {
    elements.push_back(ir::isFloat(scalar) ? floatLiteral(each, scalar).text
                                           : literal(each, scalar, !isUnsigned(element)).text);
  }
  const std::string contents = fmt::format("[{}] = {{{}}};\n", bits.size(), fmt::join(elements, ", "));
  std::string& array = file.arrayNames[std::string(spell(element)) + contents];
  if (array.empty()) {
    array = names_.global("k" + capitalized(name));
    file.arrays += fmt::format("const {} {}{}", spell(element), array, contents);
  }
  return array;
}

// CM takes a constant vector only as the initialiser of a variable.
std::string FunctionPrinter::declareConstant(ir::Type type, CType element, const std::vector<uint64_t>& bits,
                                             std::string_view name) {
  const std::string key = fmt::format("{} {}", spell(element, type), fmt::join(bits, " "));
  for (const auto& scope : constantScopes_) {
    if (const auto known = scope.find(key); known != scope.end()) return known->second;
  }
  const auto pending = std::exchange(pendingLines_, {});
  std::string variable;
  if (std::ranges::all_of(bits, [&](uint64_t each) { return isFinite(each, type.scalar); })) {
    const std::string array = constantArray(type.scalar, element, bits, name);
    variable = names_.scoped(name);
    line(fmt::format("{} {}({});", spell(element, type), variable, array));
  } else {
    const ir::Type integers = type.with(ir::integerOfBytes(ir::bytesOf(type.scalar)));
    const std::string raw = declareConstant(integers, elementOf(integers, false), bits, "bits");
    variable = names_.scoped(name);
    line(fmt::format("{} {} = {}.format<{}>();", spell(element, type), variable, raw, spell(element)));
  }
  pendingLines_ = pending;
  return constantScopes_.back()[key] = variable;
}

Expression FunctionPrinter::constant(ir::Type type, const std::vector<uint64_t>& bits) {
  if (bits.size() == 1 && type.scalar == Scalar::Bool) {
    if (!type.isScalar()) return {.text = bits[0] != 0 ? "1" : "0", .isScalar = true};
    return {.text = bits[0] != 0 ? "true" : "false", .type = CType::Bool, .isScalar = true};
  }
  if (bits.size() == 1) return scalarConstant(bits[0], type.scalar);
  const uint64_t step = (bits[1] - bits[0]) & ir::maskOf(type.scalar);
  if (type.scalar != Scalar::I32 || !isRamp(bits, bits[0], step)) return constantPattern(type, bits);
  std::vector<uint64_t> lanes(bits.size());
  std::iota(lanes.begin(), lanes.end(), 0);
  Expression ramp = constantPattern(type, lanes);
  if (step != 1) ramp = binary(ramp, "*", literal(step, type.scalar, true));
  return bits[0] == 0 ? ramp : binary(literal(bits[0], type.scalar, true), "+", ramp);
}

Expression FunctionPrinter::constantPattern(ir::Type type, const std::vector<uint64_t>& bits) {
  const size_t cols = type.cols;
  if (isMatrix(type) && repeats(bits, [&](size_t i) { return i % cols; })) {
    Expression row = constantPattern({type.scalar, 1, type.cols}, {bits.begin(), bits.begin() + type.cols});
    row.text += fmt::format(".replicate<{}>()", type.rows);
    return row;
  }
  if (isMatrix(type) && repeats(bits, [&](size_t i) { return i - i % cols; })) {
    std::vector<uint64_t> firsts;
    for (size_t i = 0; i < bits.size(); i += cols) firsts.push_back(bits[i]);
    Expression column = constantPattern({type.scalar, type.rows, 1}, firsts);
    column.text += fmt::format(".replicate<{}, 1, {}, 0>(0)", type.rows, type.cols);
    return column;
  }
  const CType element = elementOf(type, type.scalar != Scalar::I8);
  const char* name = !isRamp(bits, 0, 1) ? "pattern" : type.cols == 1 ? "rows" : "lanes";
  return {.text = declareConstant(type, element, bits, name), .type = element};
}

Expression FunctionPrinter::input(const Instruction& instruction) {
  const auto named = [](std::string text, CType type) {
    return Expression{std::move(text), type, Precedence::Primary, true};
  };
  const Scalar scalar = instruction.result()->type.scalar;
  if (instruction.op == Op::ScratchStart) {
    return binary(named(fmt::format("{}()", context_.file.helpers.use("threadNumber")), CType::Int), "*",
                  literal(kernel_.scratchBytesPerThread, Scalar::I32, true));
  }

  if (analysis::isQuery(instruction.result(), ir::Query::GangId)) {
    return cast(named("cm_local_id(0)", CType::UInt), cTypeOf(scalar, true), {});
  }
  const Input& found = context_.interface.scalar(instruction);
  Expression value = named(use(found), found.type);
  if (analysis::isQuery(instruction.result(), ir::Query::UnitId)) {
    value = binary(value, "+",
                   named(fmt::format("cm_group_id({})", instruction.as<ir::QueryAttrs>().dimension), CType::UInt));
  }
  return value;
}

Expression FunctionPrinter::integerArithmetic(const Instruction& instruction) {
  const Value* b = instruction.operands[1];
  const auto [left, right] = wrappingOperands(instruction);
  if (instruction.op == Op::Mul) return binary(left, "*", right);
  if (instruction.op == Op::Sub && left.literal == 0 && bitsOf(right.type) >= 32) return unary("-", right);
  const bool adds = instruction.op == Op::Add;
  if (right.literal && right.text[0] == '-') {
    return binary(left, adds ? "-" : "+", literal(-*right.literal & ir::maskOf(b->type.scalar), b->type.scalar, false));
  }
  return binary(left, adds ? "+" : "-", right);
}

Expression FunctionPrinter::bitwise(const Instruction& instruction) {
  const ir::Type type = instruction.result()->type;
  const Op op = instruction.op;
  const std::string_view symbol = op == Op::And ? "&" : op == Op::Or ? "|" : "^";
  if (type.scalar == Scalar::Bool) {
    const Expression a = expression(instruction.operands[0]);
    if (op == Op::Xor && instruction.operands[1]->is(1)) return negation(a);
    const Expression b = expression(instruction.operands[1]);
    if (!a.isScalar || !b.isScalar) return binary(a, symbol, b);
    return binary(a, op == Op::And ? "&&" : op == Op::Or ? "||" : "!=", b);
  }
  // Intel's emulator does not promote the operands of these.
  const auto operand = [&](const Value* value) {
    const Expression own = wrappingOperand(value);
    const int64_t number = own.literal ? ir::signExtend(*own.literal, type.scalar) : 0;
    if (number < 0 && number >= -256 && op == Op::And) return unary("~", literal(~number, type.scalar, true));
    if (own.literal) return *own.literal > 255 ? hexLiteral(*own.literal, type.scalar) : exact(own, type, false);
    const bool isTooNarrow = !own.isScalar && bitsOf(own.type) < ir::bitsOf(type.scalar);
    return isTooNarrow ? cast(own, cTypeOf(type.scalar, true), type) : own;
  };
  const Expression a = operand(instruction.operands[0]);
  if (op == Op::Xor && instruction.operands[1]->is(-1)) return unary("~", a);
  return binary(a, symbol, operand(instruction.operands[1]));
}

// Whether a value goes straight into a variable, so that the sign of its text's type cannot matter.
bool FunctionPrinter::isStoredAtOnce(const Value* value) const {
  if (variables_.variableOf(value) != nullptr) return true;
  const Instruction* user = variables_.firstUserOf(value);
  return user != nullptr && user->op == Op::Trunc && isStoredAtOnce(user->result());
}

Expression FunctionPrinter::shift(const Instruction& instruction) {
  const Value* a = instruction.operands[0];
  const Value* b = instruction.operands[1];
  Expression left =
      instruction.op == Op::Shl ? wrappingOperand(a) : exactOperand(a, readsSigned(instruction, scalars_));
  if (const auto* note = std::get_if<ir::ShiftAttrs>(&instruction.attrs); note != nullptr && note->divisor != 0)
    notes_.insert(fmt::format("The product and the shift divide by {}.", note->divisor));
  // Scaling by an element size reads better as what the source meant.
  if (instruction.op == Op::Shl && b->isSplat() && b->bits[0] <= 8) {
    return binary(left, "*", literal(uint64_t{1} << b->bits[0], Scalar::I32, true));
  }
  // Dialects differ on narrow vectors, and on whether the count's type has a say in the result's.
  if (!left.isScalar && bitsOf(left.type) < 32 && !(b->isSplat() && isStoredAtOnce(instruction.result())))
    left = cast(left, CType::Int, a->type);
  Expression count =
      b->isSplat() ? literal(b->bits[0] & 63, Scalar::I32, true) : exactOperand(b, !isUnsigned(left.type));
  if (left.isScalar && !count.isScalar)
    left = shaped(bitsOf(left.type) < 32 ? cast(left, CType::Int, {}) : left, a->type);
  return binary(left, instruction.op == Op::Shl ? "<<" : ">>", count);
}

Expression FunctionPrinter::division(const Instruction& instruction) {
  const bool isSigned = isSignedOp(instruction.op);
  const bool isQuotient = instruction.op == Op::SDiv || instruction.op == Op::UDiv;
  const Value* divisor = instruction.operands[1];
  const ir::Type type = divisor->type;
  const Expression a = exactOperand(instruction.operands[0], isSigned);
  const Expression b = exactOperand(divisor, isSigned);
  const auto isSafe = [&](uint64_t bits) { return bits != 0 && (!isSigned || bits != ir::maskOf(type.scalar)); };
  if (divisor->isConstant() && std::ranges::all_of(divisor->bits, isSafe)) return binary(a, isQuotient ? "/" : "%", b);
  return laneHelper(isQuotient ? "divide" : "modulo", cTypeOf(type.scalar, isSigned), type, {a, b});
}

Expression FunctionPrinter::comparison(const Instruction& instruction) {
  const Op op = instruction.op;
  const ir::Type type = instruction.operands[0]->type;
  auto [a, b] = wrappingOperands(instruction);
  const bool isEquality = op == Op::Eq || op == Op::Ne || op == Op::FEq || op == Op::FNe;
  const bool widensAsSigned = isSignedOp(op) && commonType(a.type, b.type) == CType::Long;
  if (ir::isInteger(type.scalar) && !(widensAsSigned && type.scalar == Scalar::I64) &&
      (!isEquality || ir::bitsOf(type.scalar) < 32)) {
    const bool isSigned = isEquality ? !isUnsigned((a.literal ? b : a).type) : isSignedOp(op);
    a = exact(a, type, isSigned);
    b = exact(b, type, isSigned);
  }
  if (isEquality) return binary(a, op == Op::Eq || op == Op::FEq ? "==" : "!=", b);
  const bool isStrict = op == Op::SLt || op == Op::ULt || op == Op::FLt;
  // What changes goes on the left, as in `i < count`.
  const auto changes = [](const Value* value, const Expression& text) {
    return value->isConstant()                                 ? 0
           : !text.isScalar                                    ? 3
           : value->block != nullptr                           ? 2
           : value->isOp(Op::Arg) || value->isOp(Op::ViewRows) ? 0
                                                               : 1;
  };
  if (instruction.operands[0]->isSplat() || changes(instruction.operands[0], a) < changes(instruction.operands[1], b))
    return binary(b, isStrict ? ">" : ">=", a);
  return binary(a, isStrict ? "<" : "<=", b);
}

Expression FunctionPrinter::conversion(const Instruction& instruction) {
  const Value* operand = instruction.operands[0];
  const ir::Type to = instruction.result()->type;
  const bool isSigned = isSignedOp(instruction.op);
  Expression source = expression(operand);
  if (operand->type.scalar == Scalar::Bool) {
    if (isSigned || source.type == CType::Bool || ir::isFloat(to.scalar))
      source = cast(source, cTypeOf(to.scalar, true), to);
    source.opposite.clear();
    return isSigned ? unary("-", source) : source;
  }
  switch (instruction.op) {
    case Op::ZExt:
    case Op::SExt:
      source = exact(source, operand->type, isSigned);
      source.literal.reset();
      return source;
    case Op::Trunc: source.literal.reset(); return bitsOf(source.type) == 64 ? cast(source, CType::Int, to) : source;
    case Op::SToF:
    case Op::UToF: {
      const bool signIsClear =
          operand->type.scalar == Scalar::I32 && bitsOf(source.type) == 32 && scalars_.range(operand).isNonNegative();
      return cast(signIsClear ? source : exact(source, operand->type, isSigned), cTypeOf(to.scalar, true), to);
    }
    case Op::Bitcast: {
      if (ir::isFloat(to.scalar) == ir::isFloat(operand->type.scalar)) return source;
      const CType type = typeFor(instruction.result(), CType::UInt);
      if (!source.isScalar) return {.text = fmt::format("{}.format<{}>()", source.text, spell(type)), .type = type};
      const CType from = storedType(source, operand->type);
      return {.text = fmt::format("{}<{}, {}>({})", context_.file.helpers.use("bitCast"), spell(type), spell(from),
                                  source.text),
              .type = type,
              .isScalar = true};
    }
    default: return cast(source, cTypeOf(to.scalar, isSigned), to);
  }
}

Expression FunctionPrinter::floatArithmetic(const Instruction& instruction) {
  const Expression first = expression(instruction.operands[0]);
  if (instruction.op == Op::FNeg) return unary("-", first);
  const Expression second = expression(instruction.operands[1]);
  const Expression a = besideFloat(instruction.operands[0], first, second);
  const Expression b = besideFloat(instruction.operands[1], second, first);
  const auto add = [](const Expression& left, const Expression& right) {
    if (!isNegated(right)) return binary(left, "+", right);
    Expression positive = right;
    positive.text.erase(0, 1);
    return binary(left, "-", positive);
  };
  switch (instruction.op) {
    case Op::FAdd: return add(a, b);
    case Op::FSub: return binary(a, "-", b);
    case Op::FMul: return binary(a, "*", b);
    case Op::FDiv: return binary(a, "/", b);
    default: break;
  }
  // Of two products in a sum, compilers fuse the left one.
  const Expression product = binary(a, "*", b);
  const Expression addend = expression(instruction.operands[2]);
  const bool productFirst = addend.isProduct || instruction.operands[2]->isConstant() || isNegated(addend);
  return productFirst ? add(product, addend) : binary(addend, "+", product);
}

Expression FunctionPrinter::builtin(std::string_view name, CType result, ir::Type shape,
                                    std::vector<Expression> arguments) {
  // Built-ins take a scalar only after a vector.
  if (arguments.size() == 2 && arguments[0].isScalar && !arguments[1].isScalar)
    arguments[0] = shaped(arguments[0], shape);
  std::vector<std::string> texts;
  for (const Expression& argument : arguments) texts.push_back(argument.text);
  return {
      .text = fmt::format("{}({})", name, fmt::join(texts, ", ")), .type = result, .isScalar = arguments[0].isScalar};
}

Expression FunctionPrinter::laneHelper(std::string_view name, CType type, ir::Type shape,
                                       const std::vector<Expression>& arguments) {
  std::vector<std::string> texts;
  for (const Expression& argument : arguments) texts.push_back(converted(argument, type));
  return {.text = fmt::format("{}<{}, {}>({}){}", context_.file.helpers.use(name), spell(type), shape.count(),
                              fmt::join(texts, ", "), shape.isScalar() ? "[0]" : ""),
          .type = type,
          .isScalar = shape.isScalar()};
}

Expression FunctionPrinter::idiom(const Instruction& call) {
  const Value* operand = call.operands[0];
  const ir::Type shape = call.result()->type;
  const CType type = cTypeOf(shape.scalar, call.as<ir::SaturateAttrs>().toSigned);
  const Expression lanes = ir::isFloat(operand->type.scalar) ? expression(operand) : exactOperand(operand, true);
  const std::string source = shaped(lanes, operand->type).text;
  if (call.as<ir::SaturateAttrs>().rounds)
    return {.text = fmt::format("cm_rnde<{}>({}, SAT)", spell(type), source), .type = type};
  return {.text = fmt::format("{}({}, SAT)", spell(type, shape), source), .type = type, .saturated = source};
}

Expression FunctionPrinter::reduction(const Instruction& instruction) {
  const Value* operand = instruction.operands[0];
  const auto op = instruction.as<ir::ReduceAttrs>().combiner;
  const bool isSum = op == Op::Add;
  const CType type = isSum || isSignedOp(op) ? CType::Int : CType::UInt;
  const Expression lanes = isSum ? expression(operand) : exactOperand(operand, isSignedOp(op));
  const char* name = isSum ? "sum" : op == Op::SMin || op == Op::UMin ? "reduced_min" : "reduced_max";
  return {.text = fmt::format("cm_{}<{}>({})", name, spell(type), shaped(lanes, operand->type).text),
          .type = type,
          .isScalar = true};
}

Expression FunctionPrinter::floatBuiltin(const Instruction& instruction) {
  const ir::Type shape = instruction.result()->type;
  const CType type = cTypeOf(shape.scalar, true);
  std::vector<Expression> arguments;
  for (const Value* operand : instruction.operands) arguments.push_back(expression(operand));
  const auto typed = [&](std::string_view name) {
    return builtin(fmt::format("{}<{}>", name, spell(type)), type, shape, arguments);
  };
  switch (instruction.op) {
    case Op::Floor: return typed("cm_rndd");
    case Op::Ceil: return typed("cm_rndu");
    case Op::RoundToZero: return laneHelper("roundToZero", type, shape, arguments);
    case Op::RoundToEven: return laneHelper("roundToEven", type, shape, arguments);
    case Op::NativeExp2: return builtin("cm_exp", type, shape, arguments);
    case Op::NativeLog2: return builtin("cm_log", type, shape, arguments);
    case Op::NativeSin: return builtin("cm_sin", type, shape, arguments);
    case Op::NativeCos: return builtin("cm_cos", type, shape, arguments);
    case Op::FAbs: return laneHelper("absolute", type, shape, arguments);
    case Op::Fma: return laneHelper("fusedMultiplyAdd", type, shape, arguments);
    case Op::Sqrt: {
      if (type == CType::Float) return builtin("cm_sqrt", type, shape, arguments);
      return {.text = fmt::format("cm_sqrt_ieee(vector<double, {}>({})){}", shape.count(), arguments[0].text,
                                  shape.isScalar() ? "[0]" : ""),
              .type = type,
              .isScalar = shape.isScalar()};
    }
    default: break;
  }
  const auto isNumber = [&](size_t i) {
    return instruction.operands[i]->isSplat() &&
           !std::isnan(ir::toDouble(instruction.operands[i]->bits[0], shape.scalar));
  };
  const bool isMin = instruction.op == Op::FMin;
  if (isNumber(0)) std::swap(arguments[0], arguments[1]);
  if (isNumber(0) || isNumber(1) || instruction.isRelaxed()) return typed(isMin ? "cm_min" : "cm_max");
  return laneHelper(isMin ? "minNumber" : "maxNumber", type, shape, arguments);
}

Expression FunctionPrinter::compute(const Instruction& instruction) {
  const Op op = instruction.op;
  const ir::Type type = instruction.result()->type;
  if (ir::hasTrait(op, ir::kCompare)) return comparison(instruction);
  if (ir::hasTrait(op, ir::kConvert)) return conversion(instruction);
  switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return integerArithmetic(instruction);
    case Op::SDiv:
    case Op::UDiv:
    case Op::SRem:
    case Op::URem: return division(instruction);
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise(instruction);
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return shift(instruction);
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax: {
      const CType result = cTypeOf(type.scalar, isSignedOp(op));
      return builtin(fmt::format("cm_{}<{}>", op == Op::SMin || op == Op::UMin ? "min" : "max", spell(result)), result,
                     type,
                     {exactOperand(instruction.operands[0], isSignedOp(op)),
                      exactOperand(instruction.operands[1], isSignedOp(op))});
    }
    case Op::Abs: {
      const CType result = cTypeOf(type.scalar, type.scalar == Scalar::I32);
      Expression size = builtin(fmt::format("cm_abs<{}>", spell(result)), result, type,
                                {exactOperand(instruction.operands[0], true)});
      size.bounds = boundsOf(instruction.result(), result);
      return size;
    }
    case Op::Clz:
    case Op::Popcount: {
      const Expression operand = expression(instruction.operands[0]);
      return builtin(op == Op::Clz ? "cm_lzd<uint>" : "cm_cbit", CType::UInt, type,
                     {operand.type == CType::UInt ? operand : cast(operand, CType::UInt, type)});
    }
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::FDiv:
    case Op::Mad:
    case Op::FNeg: return floatArithmetic(instruction);
    case Op::Select: {
      const Expression condition = expression(instruction.operands[0]);
      const Expression a = wrappingOperand(instruction.operands[1]);
      const Expression b = wrappingOperand(instruction.operands[2]);
      return {
          .text = fmt::format("{} ? {} : {}", condition.at(Precedence::LogicalOr), a.at(Precedence::LogicalOr), b.text),
          .type = a.type == b.type ? a.type : commonType(a.type, b.type),
          .precedence = Precedence::Conditional,
          .isScalar = true};
    }
    case Op::Bounded:
    case Op::Precondition: return expression(instruction.operands[0]);
    case Op::BufferStart:
    case Op::ViewRows:
    case Op::ScratchStart:
    case Op::Arg:
    case Op::Buffer:
    case Op::ImageInfo:
    case Op::Query: return input(instruction);
    case Op::Global:
    case Op::Variable: throw std::logic_error("the address of a variable reached the CM printer");
    case Op::Load:
    case Op::LoadRow:
    case Op::LoadBlock: return load(instruction);
    case Op::Permute: return permute(instruction);
    case Op::Broadcast:
    case Op::Shuffle: return region(instruction);
    case Op::Any:
    case Op::All: {
      Expression lanes = expression(instruction.operands[0]);
      if (lanes.isScalar) return binary(lanes, "!=", literal(0, Scalar::I32, true));
      return {.text = lanes.at(Precedence::Primary) + (op == Op::Any ? ".any()" : ".all()"),
              .type = CType::Bool,
              .isScalar = true};
    }
    case Op::Reduce: return reduction(instruction);
    case Op::Saturate: return idiom(instruction);
    case Op::Call: return call(instruction);
    default: return floatBuiltin(instruction);
  }
}

}  // namespace cl2cm::cm

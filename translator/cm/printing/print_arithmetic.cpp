// Expressions. C's promotions do most conversions, and a cast appears only where the result would differ without it.
#include <algorithm>
#include <cmath>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/cm/printing/function_printer.h"

namespace cl2cm::cm {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Value;
using Kind = Expression::Kind;

namespace {

bool isSignedOp(Op op) { return ir::hasTrait(op, ir::kSigned) || op == Op::FToS; }
bool isFromInteger(const Value* value) { return value->isOp(Op::SToF) || value->isOp(Op::UToF); }

bool isLocalSize(const Value* value) {
  return value->isOp(Op::Broadcast) ? isLocalSize(value->operand(0)) : analysis::isQuery(value, ir::Query::LocalSize);
}

// An int that meets a float is converted without a cast.
Expression besideFloat(const Value* value, const Expression& own, const Expression& other) {
  if (!isFromInteger(value) || own.kind != Kind::Cast || other.kind == Kind::Cast) return own;
  Expression plain = converted(own, own.type);
  if (plain.kind == Kind::Binary || plain.kind == Kind::Conditional) return own;
  plain.type = own.type;
  return plain;
}

// Built-ins take a scalar only after a vector.
Expression builtin(std::string name, CType result, ir::Type shape, Expressions arguments) {
  if (arguments.size() == 2 && !arguments[1].isScalar) arguments[0] = shaped(arguments[0], shape);
  const bool isScalar = arguments[0].isScalar;
  return call(std::move(name), std::move(arguments), result, isScalar);
}

// A function of cl2cm_helpers.h that works on each lane.
Expression laneHelper(std::string_view name, CType type, ir::Type shape, Expressions arguments) {
  for (Expression& argument : arguments) argument = converted(argument, type);
  return call(shape.isScalar() ? instance(name, spell(type)) : instance(name, spell(type), spellCount(shape)),
              std::move(arguments), type, shape.isScalar());
}

// A GPU multiplies by the reciprocal, which must be neither infinite nor denormal where the quotient is not.
bool hasNormalReciprocal(const Value* divisor) {
  while (divisor->isOp(Op::Broadcast)) divisor = divisor->operand(0);
  return isFromInteger(divisor) || divisor->isOp(Op::Sqrt) ||
         (divisor->isConstant() && std::ranges::all_of(divisor->bits, [](uint64_t bits) {
            const double size = std::abs(ir::toDouble(bits, Scalar::F32));
            return size >= 0x1p-126 && size <= 0x1p126;
          }));
}

}  // namespace

Expression FunctionPrinter::expression(const Value* value) {
  if (value->isConstant()) return constant(value->type, value->bits);
  if (const Variable* variable = variables_.variableOf(value)) {
    Expression name = declared_.at(variable);
    name.bounds = boundsOf(value, name.type);
    return name;
  }
  noteLine(value->def->location);
  Expression result = compute(*value->def);
  // A scalar that stands for a matrix must not be a bool: see converted().
  return result.type == CType::Bool && !value->type.isScalar() ? cast(result, CType::UShort, value->type) : result;
}

Expression FunctionPrinter::argument(const Value* value, CType type) {
  const Expression source = expression(value);
  return source.type == CType::Bool && type != CType::Bool ? cast(source, type, {}) : converted(source, type);
}

Expression FunctionPrinter::exactOperand(const Value* value, bool isSigned) {
  return exact(expression(value), value->type, isSigned);
}

Expression FunctionPrinter::widened(const Value* value) {
  const Expression operand = expression(value);
  return ir::bitsOf(value->type.scalar) == 64 && bitsOf(operand.type) < 64 ? cast(operand, CType::Long, value->type)
                                                                           : operand;
}

// C widens the other operand of a 64-bit scalar by itself.
std::pair<Expression, Expression> FunctionPrinter::widenedOperands(const Instruction& instruction) {
  const Value* first = instruction.operands[0];
  const Value* second = instruction.operands[1];
  if (first->type != ir::Type(Scalar::I64)) return {widened(first), widened(second)};
  std::pair operands{expression(first), expression(second)};
  if (bitsOf(commonType(operands.first.type, operands.second.type)) < 64)
    operands.first = cast(operands.first, CType::Long, {});
  return operands;
}

// Known bounds spare the casts that 16-bit arithmetic would otherwise need.
std::optional<Bounds> FunctionPrinter::boundsOf(const Value* value, CType type) {
  if (value->type.scalar != Scalar::I16) return {};
  const analysis::Range range = scalars_.range(value);
  if (isUnsigned(type) && !range.isNonNegative()) return {};
  return Bounds{range.lo, range.hi};
}

// Whether the operation stays within a signed C type.
bool FunctionPrinter::cannotOverflow(const Instruction& instruction, CType type) {
  if (bitsOf(type) != ir::bitsOf(instruction.result()->type.scalar)) return false;
  if (instruction.noSignedWrap() || scalars_.cannotWrap(instruction.op, instruction.operands)) return true;
  const std::optional<analysis::Counter> counter = analysis::counterOf(instruction.operands[0]);
  return counter && counter->next == instruction.result() && scalars_.neverWraps(*counter, true);
}

// Vectors wrap in CM. A scalar does only if it is unsigned, so one operand becomes that where it may matter.
Expression FunctionPrinter::wrapping(const Instruction& instruction, Expression a, std::string_view symbol,
                                     Expression b) {
  const Expression plain = binary(a, symbol, b);
  if (!plain.isScalar || isUnsigned(plain.type) || plain.bounds || cannotOverflow(instruction, plain.type))
    return plain;
  const CType type = plain.type == CType::Int ? CType::UInt : CType::ULong;
  Expression& changed = b.kind == Kind::Binary && a.kind != Kind::Binary ? a : b;
  if (changed.kind == Kind::Number && type == CType::UInt) {
    changed = {Kind::Number, changed.spelling + "u", {}, type, true, changed.literal};
  } else {
    changed = cast(changed, type, {});
  }
  return binary(std::move(a), symbol, std::move(b));
}

Expression FunctionPrinter::input(const Instruction& instruction) {
  const Value* value = instruction.result();
  if (instruction.op == Op::ScratchStart)
    return binary(call("threadNumber", {}, CType::UInt, true), "*", number(kernel_.scratchBytesPerThread));
  const auto id = [&](const char* name, int64_t dimension) {
    return call(name, {number(dimension)}, CType::UInt, true);
  };
  if (analysis::isQuery(value, ir::Query::GangId)) return id("cm_local_id", 0);
  if (!analysis::isQuery(value, ir::Query::UnitId)) {
    const Input& input = context_.interface.scalar(instruction);
    if (input.elements == 1) return use(input);
    return element(use(input), {number(instruction.as<ir::ArgAttrs>().offset / ir::bytesOf(value->type.scalar))});
  }
  const Expression group = id("cm_group_id", instruction.as<ir::QueryAttrs>().dimension);
  return context_.file.splitsRange(kernel_) ? binary(use(context_.interface.scalar(instruction)), "+", group) : group;
}

Expression FunctionPrinter::integerArithmetic(const Instruction& instruction) {
  const Scalar scalar = instruction.result()->type.scalar;
  auto [left, right] = widenedOperands(instruction);
  // A negation has no other operand that could widen this one.
  const auto negates = [&](const Expression& operand) {
    return std::cmp_greater_equal(bitsOf(operand.type), std::max(32U, ir::bitsOf(scalar)));
  };
  if (instruction.op == Op::Mul && instruction.operands[1]->is(-1) && negates(left))
    return unary("-", wrapping(instruction, number(0), "-", left).operands[1]);
  if (instruction.op == Op::Mul) return wrapping(instruction, left, "*", right);
  if (instruction.op == Op::Sub && left.literal == 0 && negates(right))
    return unary("-", wrapping(instruction, left, "-", right).operands[1]);
  bool adds = instruction.op == Op::Add;
  if (right.literal && right.isNegated()) {
    right = literal(-*right.literal & ir::maskOf(scalar), scalar, false);
    adds = !adds;
  }
  return wrapping(instruction, left, adds ? "+" : "-", right);
}

Expression FunctionPrinter::bitwise(const Instruction& instruction) {
  const ir::Type type = instruction.result()->type;
  const Op op = instruction.op;
  const std::string_view symbol = op == Op::And ? "&" : op == Op::Or ? "|" : "^";
  if (type.scalar == Scalar::Bool) {
    const Expression a = expression(instruction.operands[0]);
    if (op == Op::Xor && instruction.operands[1]->is(1)) return negation(a);
    const Expression b = expression(instruction.operands[1]);
    return binary(a, !a.isScalar || !b.isScalar ? symbol : op == Op::And ? "&&" : op == Op::Or ? "||" : "!=", b);
  }
  // Intel's emulator does not promote the operands of these.
  const auto operand = [&](const Value* value) {
    const Expression own = widened(value);
    const int64_t mask = own.literal ? ir::signExtend(*own.literal, type.scalar) : 0;
    if (mask < 0 && mask >= -256 && op == Op::And) return unary("~", literal(~mask, type.scalar, true));
    if (own.literal) return *own.literal > 255 ? hexLiteral(*own.literal, type.scalar) : exact(own, type, false);
    const bool isTooNarrow = !own.isScalar && bitsOf(own.type) < ir::bitsOf(type.scalar);
    return isTooNarrow ? cast(own, cTypeOf(type.scalar, true), type) : own;
  };
  const Expression a = operand(instruction.operands[0]);
  if (op == Op::Xor && instruction.operands[1]->is(-1)) return unary("~", a);
  return binary(a, symbol, operand(instruction.operands[1]));
}

// Whether a value goes straight into a variable, so that the sign of its expression's type cannot matter.
bool FunctionPrinter::isStoredAtOnce(const Value* value) const {
  if (variables_.variableOf(value) != nullptr) return true;
  const Instruction* user = variables_.firstUserOf(value);
  return user != nullptr && user->op == Op::Trunc && isStoredAtOnce(user->result());
}

Expression FunctionPrinter::shift(const Instruction& instruction) {
  const Value* a = instruction.operands[0];
  const Value* b = instruction.operands[1];
  Expression left = instruction.op == Op::Shl ? widened(a) : exactOperand(a, readsSigned(instruction, scalars_));
  if (const auto* note = std::get_if<ir::ShiftAttrs>(&instruction.attrs); note != nullptr && note->divisor != 0)
    notes_.insert(fmt::format("The product and the shift divide by {}.", note->divisor));
  // Scaling by an element size reads better as what the source meant.
  if (instruction.op == Op::Shl && b->isSplat() && b->bits[0] <= 8)
    return wrapping(instruction, left, "*", number(int64_t{1} << b->bits[0]));
  // Dialects differ on narrow vectors, and on whether the count's type has a say in the result's.
  if (!left.isScalar && bitsOf(left.type) < 32 && !(b->isSplat() && isStoredAtOnce(instruction.result())))
    left = cast(left, CType::Int, a->type);
  const Expression count = b->isSplat() ? number(b->asSigned() & 63) : exactOperand(b, !isUnsigned(left.type));
  if (left.isScalar && !count.isScalar)
    left = shaped(bitsOf(left.type) < 32 ? cast(left, CType::Int, {}) : left, a->type);
  // Before C++20 a signed scalar may not be shifted out of its range either.
  if (instruction.op == Op::Shl && left.isScalar && !isUnsigned(commonType(left.type, left.type)) &&
      !scalars_.range(instruction.result()).isNonNegative())
    left = cast(left, bitsOf(left.type) == 64 ? CType::ULong : CType::UInt, {});
  return binary(left, instruction.op == Op::Shl ? "<<" : ">>", count);
}

Expression FunctionPrinter::division(const Instruction& instruction) {
  const bool isSigned = isSignedOp(instruction.op);
  const bool isQuotient = instruction.op == Op::SDiv || instruction.op == Op::UDiv;
  const Value* divisor = instruction.operands[1];
  const Expressions operands{exactOperand(instruction.operands[0], isSigned), exactOperand(divisor, isSigned)};
  const auto isSafe = [&](uint64_t bits) {
    return bits != 0 && (!isSigned || bits != ir::maskOf(divisor->type.scalar));
  };
  if (divisor->isConstant() ? std::ranges::all_of(divisor->bits, isSafe) : isLocalSize(divisor))
    return binary(operands[0], isQuotient ? "/" : "%", operands[1]);
  return laneHelper(isQuotient ? "divide" : "modulo", cTypeOf(divisor->type.scalar, isSigned), divisor->type, operands);
}

Expression FunctionPrinter::comparison(const Instruction& instruction) {
  const Op op = instruction.op;
  const Value* first = instruction.operands[0];
  const ir::Type type = first->type;
  auto [a, b] = widenedOperands(instruction);
  const bool isEquality = ir::hasTrait(op, ir::kCommutative);
  const bool widensAsSigned = isSignedOp(op) && commonType(a.type, b.type) == CType::Long && type.scalar == Scalar::I64;
  if (ir::isInteger(type.scalar) && !widensAsSigned && (!isEquality || ir::bitsOf(type.scalar) < 32)) {
    const bool isSigned = isEquality ? !isUnsigned((a.literal ? b : a).type) : isSignedOp(op);
    a = exact(a, type, isSigned);
    b = exact(b, type, isSigned);
  }
  if (isEquality) return binary(a, op == Op::Eq || op == Op::FEq ? "==" : "!=", b);
  const bool isStrict = op == Op::SLt || op == Op::ULt || op == Op::FLt;
  // What changes goes on the left, as in `i < count`.
  const auto changes = [](const Value* value, const Expression& own) {
    const bool isGiven = value->isConstant() || value->isOp(Op::Arg) || value->isOp(Op::ViewRows);
    return isGiven ? 0 : !own.isScalar ? 3 : value->block != nullptr ? 2 : 1;
  };
  if (first->isSplat() || changes(first, a) < changes(instruction.operands[1], b))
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
      if (!source.isScalar) return formatted(source, type);
      return call(instance("bitCast", spell(type), spell(storedType(source, operand->type))), {source}, type, true);
    }
    default: return cast(source, cTypeOf(to.scalar, isSigned), to);
  }
}

Expression FunctionPrinter::integerBuiltin(const Instruction& instruction) {
  const Value* first = instruction.operands[0];
  const ir::Type shape = instruction.result()->type;
  const Op op = instruction.op == Op::Reduce ? instruction.as<ir::ReduceAttrs>().combiner : instruction.op;
  const std::string extreme = op == Op::SMin || op == Op::UMin ? "min" : "max";
  if (instruction.op == Op::Reduce) {
    const CType type = op == Op::Add || isSignedOp(op) ? CType::Int : CType::UInt;
    const Expression lanes = op == Op::Add ? expression(first) : exactOperand(first, isSignedOp(op));
    return call(instance(op == Op::Add ? "cm_sum" : "cm_reduced_" + extreme, spell(type)), {shaped(lanes, first->type)},
                type, true);
  }
  if (op == Op::Saturate) {
    const auto [toSigned, rounds] = instruction.as<ir::SaturateAttrs>();
    const CType type = cTypeOf(shape.scalar, toSigned);
    const Expression lanes = ir::isFloat(first->type.scalar) ? expression(first) : exactOperand(first, true);
    return call(rounds ? instance("cm_rnde", spell(type)) : spell(type, shape),
                {shaped(lanes, first->type), word("SAT")}, type);
  }
  if (op == Op::Abs) {
    const CType type = cTypeOf(shape.scalar, shape.scalar == Scalar::I32);
    Expression size = builtin(instance("cm_abs", spell(type)), type, shape, {exactOperand(first, true)});
    size.bounds = boundsOf(instruction.result(), type);
    return size;
  }
  if (ir::hasTrait(op, ir::kExtreme)) {
    const CType type = cTypeOf(shape.scalar, isSignedOp(op));
    return builtin(instance("cm_" + extreme, spell(type)), type, shape,
                   {exactOperand(first, isSignedOp(op)), exactOperand(instruction.operands[1], isSignedOp(op))});
  }
  const Expression bits = expression(first);
  return builtin(op == Op::Clz ? "cm_lzd<uint>" : "cm_cbit", CType::UInt, shape,
                 {bits.type == CType::UInt ? bits : cast(bits, CType::UInt, shape)});
}

Expression FunctionPrinter::choice(const Instruction& select) {
  const ir::Type shape = select.result()->type;
  if (shape.isScalar()) {
    Expressions parts{expression(select.operands[0]), widened(select.operands[1]), widened(select.operands[2])};
    const CType type = parts[1].type == parts[2].type ? parts[1].type : commonType(parts[1].type, parts[2].type);
    return {Kind::Conditional, "?", std::move(parts), type};
  }
  if (const std::optional<CountedMask> counted = asCountedSelect(select)) {
    const Expression values = expression(select.operands[1]);
    const CType type = typeFor(select.result(), values.type);
    return call(instance("keepFirst", spell(type), shape.cols),
                {exactOperand(counted->count, true), converted(values, type), argument(select.operands[2], type)},
                type);
  }
  const Expression condition = argument(select.operands[0], CType::UShort);
  const Expression a = expression(select.operands[1]);
  const Expression b = expression(select.operands[2]);
  const CType type = typeFor(select.result(), b.literal ? a.type : b.type);
  Expression result = call(instance("choose", spell(type), spellCount(shape)),
                           {condition, converted(a, type), converted(b, type)}, type);
  result.bounds = boundsOf(select.result(), type);
  return result;
}

// Compilers fuse a product with the sum that it stands in.
Expression FunctionPrinter::summand(const Instruction& sum, size_t position) {
  const Expression operand = expression(sum.operands[position]);
  const bool mayFuse = sum.op == Op::FAdd || sum.op == Op::FSub || sum.op == Op::FNeg;
  if (!mayFuse || sum.isRelaxed() || !operand.is(Kind::Binary, "*")) return operand;
  return laneHelper("rounded", operand.type, operand.isScalar ? ir::Type() : sum.result()->type, {operand});
}

Expression FunctionPrinter::floatArithmetic(const Instruction& instruction) {
  const ir::Type shape = instruction.result()->type;
  const Expression first = summand(instruction, 0);
  if (instruction.op == Op::FNeg) return unary("-", first);
  const Expression second = summand(instruction, 1);
  if (instruction.op == Op::FDiv && shape.scalar == Scalar::F64 && !instruction.isRelaxed())
    return laneHelper("roundedQuotient", CType::Double, shape, {first, second});
  if (instruction.op == Op::FDiv && shape.scalar == Scalar::F32) {
    if (instruction.as<ir::FloatAttrs>().correctlyRounded)
      return laneHelper("roundedQuotient", CType::Float, shape, {first, second});
    // A reciprocal needs no scaling, as it is the quotient itself.
    if (first.spelling == "1.0f") {
      return instruction.isRelaxed() && second.is(Kind::Call, "cm_sqrt")
                 ? builtin("cm_rsqrt", CType::Float, shape, second.operands)
                 : builtin("cm_inv", CType::Float, shape, {second});
    }
    if (!instruction.isRelaxed() && !hasNormalReciprocal(instruction.operands[1]))
      return laneHelper("quotient", CType::Float, shape, {first, second});
  }
  const Expression a = besideFloat(instruction.operands[0], first, second);
  const Expression b = besideFloat(instruction.operands[1], second, first);
  const auto sum = [](const Expression& left, const Expression& right) {
    return right.isNegated() && isReal(right.operands[0].type) ? binary(left, "-", right.operands[0])
                                                               : binary(left, "+", right);
  };
  if (instruction.op == Op::FAdd) return sum(a, b);
  if (instruction.op != Op::Mad)
    return binary(a, instruction.op == Op::FSub ? "-" : instruction.op == Op::FMul ? "*" : "/", b);
  // Of two products in a sum, compilers fuse the left one.
  const Expression product = binary(a, "*", b);
  const Expression addend = expression(instruction.operands[2]);
  if (a.isNegated() && isReal(a.operands[0].type) && !addend.is(Kind::Binary, "*"))
    return binary(addend, "-", binary(a.operands[0], "*", b));
  const bool productFirst = addend.is(Kind::Binary, "*") || instruction.operands[2]->isConstant() || addend.isNegated();
  return productFirst ? sum(product, addend) : binary(addend, "+", product);
}

Expression FunctionPrinter::floatBuiltin(const Instruction& instruction) {
  const ir::Type shape = instruction.result()->type;
  const CType type = cTypeOf(shape.scalar, true);
  Expressions arguments;
  for (const Value* operand : instruction.operands) arguments.push_back(expression(operand));
  switch (instruction.op) {
    case Op::Floor: return builtin(instance("cm_rndd", spell(type)), type, shape, arguments);
    case Op::Ceil: return builtin(instance("cm_rndu", spell(type)), type, shape, arguments);
    case Op::RoundToZero: return laneHelper("roundToZero", type, shape, arguments);
    case Op::RoundToEven: return laneHelper("roundToEven", type, shape, arguments);
    case Op::NativeExp2: return builtin("cm_exp", type, shape, arguments);
    case Op::NativeLog2: return builtin("cm_log", type, shape, arguments);
    case Op::NativeSin: return builtin("cm_sin", type, shape, arguments);
    case Op::NativeCos: return builtin("cm_cos", type, shape, arguments);
    case Op::FAbs: return laneHelper("absolute", type, shape, arguments);
    case Op::Fma: return laneHelper("fusedMultiplyAdd", type, shape, arguments);
    case Op::Sqrt:
      return type == CType::Double || instruction.as<ir::FloatAttrs>().correctlyRounded
                 ? laneHelper("roundedRoot", type, shape, arguments)
                 : builtin("cm_sqrt", type, shape, arguments);
    case Op::FMin:
    case Op::FMax: break;
    default: throw std::logic_error(fmt::format("{} reached the CM printer", ir::infoOf(instruction.op).spelling));
  }
  const auto isNumber = [&](size_t i) {
    return instruction.operands[i]->isSplat() &&
           !std::isnan(ir::toDouble(instruction.operands[i]->bits[0], shape.scalar));
  };
  const bool isMin = instruction.op == Op::FMin;
  if (isNumber(0)) std::swap(arguments[0], arguments[1]);
  if (isNumber(0) || isNumber(1) || instruction.isRelaxed())
    return builtin(instance(isMin ? "cm_min" : "cm_max", spell(type)), type, shape, arguments);
  return laneHelper(isMin ? "minNumber" : "maxNumber", type, shape, arguments);
}

Expression FunctionPrinter::compute(const Instruction& instruction) {
  Expression result = operation(instruction);
  nameNumbers(result.operands, instruction.location);
  // A multiply-add is one operation.
  for (size_t i = 0; instruction.op == Op::Mad && i < result.operands.size(); ++i)
    nameNumbers(result.operands[i].operands, instruction.location);
  return result;
}

Expression FunctionPrinter::operation(const Instruction& instruction) {
  const Op op = instruction.op;
  const ir::Values& operands = instruction.operands;
  if (ir::hasTrait(op, ir::kCompare)) return comparison(instruction);
  if (ir::hasTrait(op, ir::kConvert)) return conversion(instruction);
  if (ir::hasTrait(op, ir::kModular)) return integerArithmetic(instruction);
  if (ir::hasTrait(op, ir::kDivision)) return division(instruction);
  if (ir::hasTrait(op, ir::kBitwise)) return bitwise(instruction);
  if (ir::hasTrait(op, ir::kShift)) return shift(instruction);
  if (ir::hasTrait(op, ir::kExtreme)) return integerBuiltin(instruction);
  if (ir::hasTrait(op, ir::kInput)) return input(instruction);
  if (ir::hasTrait(op, ir::kAccess)) return accessCall(instruction);
  switch (op) {
    case Op::Abs:
    case Op::Clz:
    case Op::Popcount:
    case Op::Reduce:
    case Op::Saturate: return integerBuiltin(instruction);
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::FDiv:
    case Op::Mad:
    case Op::FNeg: return floatArithmetic(instruction);
    case Op::Select: return choice(instruction);
    case Op::Bounded:
    case Op::Precondition: return expression(operands[0]);
    case Op::PrefixSum: return laneHelper("prefixSums", CType::Int, operands[0]->type, {expression(operands[0])});
    case Op::Permute: return permute(instruction);
    case Op::Broadcast:
    case Op::Shuffle: return region(instruction);
    case Op::Any:
    case Op::All: {
      const Expression lanes = expression(operands[0]);
      if (lanes.isScalar) return binary(lanes, "!=", number(0));
      return {Kind::Member, op == Op::Any ? "any" : "all", {lanes}, CType::Bool};
    }
    case Op::Call: return callOf(instruction);
    case Op::SampleChannels: {
      const auto& attrs = instruction.as<ir::SampleAttrs>();
      const ir::Type rows = instruction.result()->type;
      const Expression samples = call(instance("sampleLinear", rows.rows, rows.cols),
                                      {use(context_.interface.picture(attrs)), use(context_.interface.sampler(attrs)),
                                       argument(operands[0], CType::Float), argument(operands[1], CType::Float)},
                                      CType::Float, false);
      return rows.isScalar() ? element(samples, {number(0)}) : samples;
    }
    default: return floatBuiltin(instruction);
  }
}

}  // namespace cl2cm::cm

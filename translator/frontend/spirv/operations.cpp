// SPIR-V's arithmetic, comparisons, conversions and composites.
#include <algorithm>
#include <cmath>

#include "translator/frontend/spirv/function_reader.h"

namespace cl2cm::frontend {
namespace {

using ir::Scalar;
using ir::Value;
using ir::Values;
using spv::Op;
using Ir = ir::Op;

// An instruction that is one operation on each component.
struct Direct {
  Op spirv;
  Ir op;
  bool swaps = false;
  bool negates = false;
};

constexpr Direct kDirect[] = {
    {Op::OpIAdd, Ir::Add},
    {Op::OpISub, Ir::Sub},
    {Op::OpIMul, Ir::Mul},
    {Op::OpSDiv, Ir::SDiv},
    {Op::OpUDiv, Ir::UDiv},
    {Op::OpSRem, Ir::SRem},
    {Op::OpUMod, Ir::URem},
    {Op::OpBitwiseAnd, Ir::And},
    {Op::OpBitwiseOr, Ir::Or},
    {Op::OpBitwiseXor, Ir::Xor},
    {Op::OpShiftLeftLogical, Ir::Shl},
    {Op::OpShiftRightLogical, Ir::LShr},
    {Op::OpShiftRightArithmetic, Ir::AShr},
    {Op::OpFAdd, Ir::FAdd},
    {Op::OpFSub, Ir::FSub},
    {Op::OpFMul, Ir::FMul},
    {Op::OpVectorTimesScalar, Ir::FMul},
    {Op::OpFDiv, Ir::FDiv},
    {Op::OpFNegate, Ir::FNeg},
    {Op::OpLogicalAnd, Ir::And},
    {Op::OpLogicalOr, Ir::Or},
    {Op::OpLogicalEqual, Ir::Eq},
    {Op::OpLogicalNotEqual, Ir::Ne},
    {Op::OpIEqual, Ir::Eq},
    {Op::OpINotEqual, Ir::Ne},
    {Op::OpPtrEqual, Ir::Eq},
    {Op::OpPtrNotEqual, Ir::Ne},
    {Op::OpSLessThan, Ir::SLt},
    {Op::OpSLessThanEqual, Ir::SLe},
    {Op::OpSGreaterThan, Ir::SLt, true},
    {Op::OpSGreaterThanEqual, Ir::SLe, true},
    {Op::OpULessThan, Ir::ULt},
    {Op::OpULessThanEqual, Ir::ULe},
    {Op::OpUGreaterThan, Ir::ULt, true},
    {Op::OpUGreaterThanEqual, Ir::ULe, true},
    {Op::OpFOrdEqual, Ir::FEq},
    {Op::OpFUnordNotEqual, Ir::FNe},
    {Op::OpFOrdLessThan, Ir::FLt},
    {Op::OpFOrdLessThanEqual, Ir::FLe},
    {Op::OpFOrdGreaterThan, Ir::FLt, true},
    {Op::OpFOrdGreaterThanEqual, Ir::FLe, true},
    {Op::OpFUnordLessThan, Ir::FLe, true, true},
    {Op::OpFUnordLessThanEqual, Ir::FLt, true, true},
    {Op::OpFUnordGreaterThan, Ir::FLe, false, true},
    {Op::OpFUnordGreaterThanEqual, Ir::FLt, false, true},
};

// The other instructions that treat each component by itself, and their operand counts.
constexpr std::pair<Op, size_t> kComposed[] = {
    {Op::OpSNegate, 1},   {Op::OpNot, 1},          {Op::OpLogicalNot, 1},  {Op::OpBitCount, 1},      {Op::OpIsNan, 1},
    {Op::OpIsInf, 1},     {Op::OpIsFinite, 1},     {Op::OpSignBitSet, 1},  {Op::OpSMod, 2},          {Op::OpOrdered, 2},
    {Op::OpUnordered, 2}, {Op::OpFOrdNotEqual, 2}, {Op::OpFUnordEqual, 2}, {Op::OpLessOrGreater, 2},
};

struct Conversion {
  Op op;
  bool fromSigned;
  bool toSigned;
  bool saturates = false;
};

constexpr Conversion kConversions[] = {
    {Op::OpUConvert, false, false},
    {Op::OpSConvert, true, true},
    {Op::OpFConvert, true, true},
    {Op::OpConvertFToU, true, false},
    {Op::OpConvertFToS, true, true},
    {Op::OpConvertUToF, false, true},
    {Op::OpConvertSToF, true, true},
    {Op::OpSatConvertSToU, true, false, true},
    {Op::OpSatConvertUToS, false, true, true},
};

bool hasFastMath(const SpirvBinary& binary, SpirvId id, spv::FPFastMathModeMask flags) {
  const std::optional<SpirvWords> mode = binary.decoration(id, spv::Decoration::FPFastMathMode);
  return mode && ((*mode)[0] & static_cast<uint32_t>(flags)) != 0;
}

// Optimisers write a remainder as x - x / d * d. Null for any other difference.
Value* asRemainder(Emitter& b, Value* x, const Value* product) {
  for (size_t side = 0; side < 2 && product->isOp(Ir::Mul); ++side) {
    const Value* quotient = product->operand(side);
    Value* divisor = product->operand(1 - side);
    if ((quotient->isOp(Ir::SDiv) || quotient->isOp(Ir::UDiv)) && quotient->def->operands == Values{x, divisor})
      return b.binary(quotient->isOp(Ir::SDiv) ? Ir::SRem : Ir::URem, x, divisor);
  }
  return nullptr;
}

// The first scalar of a part of a composite, and the part's type.
std::pair<size_t, const SpirvType*> findPart(const SpirvType* type, SpirvWords indices) {
  size_t first = 0;
  for (const uint32_t index : indices) {
    const SpirvType* part = type->part(index).second;
    if (type->element != nullptr) first += index * part->leafCount;
    for (size_t i = 0; type->element == nullptr && i < index; ++i) first += type->members[i].second->leafCount;
    type = part;
  }
  return {first, type};
}

}  // namespace

// A product that only this sum uses, where both allow it.
Value* FunctionReader::fuse(In in, size_t i) {
  const auto contracts = spv::FPFastMathModeMask::Fast | spv::FPFastMathModeMask::AllowContractFastINTEL;
  if ((in.op != Op::OpFAdd && in.op != Op::OpFSub) || !hasFastMath(binary_, in.result, contracts)) return nullptr;
  for (const size_t side : {0, 1}) {
    In product = binary_.definition(in[side]);
    if (product.op != Op::OpFMul || product.type != in.type || binary_.useCount(in[side]) != 1 ||
        !hasFastMath(binary_, in[side], contracts)) {
      continue;
    }
    Values x{components(product, 0)[i], components(product, 1)[i], components(in, 1 - side)[i]};
    Value*& subtracted = x[side == 0 ? 2 : 0];
    if (in.op == Op::OpFSub) subtracted = b_.unary(Ir::FNeg, subtracted);
    return b_.emit(Ir::Mad, x[0]->type, x);
  }
  return nullptr;
}

Value* FunctionReader::component(In in, const Values& x) {
  const Scalar type = x[0]->type.scalar;
  const auto isNumber = [&](Value* value) { return b_.binary(Ir::FEq, value, value); };
  const auto isLessOrGreater = [&] {
    Value* isLess = b_.binary(Ir::FLt, x[0], x[1]);
    return b_.binary(Ir::Or, isLess, b_.binary(Ir::FLt, x[1], x[0]));
  };
  switch (in.op) {
    case Op::OpSNegate: return b_.binary(Ir::Sub, b_.zero(type), x[0]);
    case Op::OpNot:
    case Op::OpLogicalNot: return b_.binary(Ir::Xor, x[0], -1);
    case Op::OpBitCount: return b_.resize(b_.unary(Ir::Popcount, x[0]), types_[in.type].scalar, false);
    case Op::OpIsNan: return b_.binary(Ir::FNe, x[0], x[0]);
    case Op::OpIsInf:
    case Op::OpIsFinite:
      in.require(ir::isFloat(type), "a floating-point number was expected");
      return b_.binary(in.op == Op::OpIsInf ? Ir::FEq : Ir::FLt, b_.unary(Ir::FAbs, x[0]), b_.real(type, INFINITY));
    case Op::OpSignBitSet: return b_.isNegative(b_.bitcast(x[0], ir::integerOfBytes(ir::bytesOf(type))));
    case Op::OpSMod: {
      Value* rest = b_.binary(Ir::SRem, x[0], x[1]);
      Value* differs = b_.isNegative(b_.binary(Ir::Xor, rest, x[1]));
      Value* wraps = b_.binary(Ir::And, differs, b_.isNonZero(rest));
      return b_.select(wraps, b_.binary(Ir::Add, rest, x[1]), rest);
    }
    case Op::OpOrdered:
    case Op::OpUnordered: {
      Value* first = isNumber(x[0]);
      Value* both = b_.binary(Ir::And, first, isNumber(x[1]));
      return in.op == Op::OpOrdered ? both : b_.negate(both);
    }
    case Op::OpFUnordEqual: return b_.negate(isLessOrGreater());
    default: return isLessOrGreater();
  }
}

Values FunctionReader::select(In in) {
  const Values conditions = values(in[0]);
  Values results = components(in, 1);
  const Values others = components(in, 2);
  in.require(conditions.size() == 1 || conditions.size() == results.size(), "the condition has a wrong type");
  for (size_t i = 0; i < results.size(); ++i) {
    Value* condition = conditions[conditions.size() == 1 ? 0 : i];
    const Scalar type = results[i]->type.scalar;
    // This is how SPIR-V extends a truth.
    const bool extends = ir::isInteger(type) && others[i]->is(0) && (results[i]->is(1) || results[i]->is(-1));
    results[i] =
        extends ? b_.fromTruth(condition, type, results[i]->is(-1)) : b_.select(condition, results[i], others[i]);
  }
  return results;
}

// The low halves, then the high halves or the carries.
Values FunctionReader::extendedArithmetic(In in) {
  const SpirvType& type = types_.of(in[0]);
  in.require(&type == &types_.of(in[1]), "the operands differ in type");
  const Values x = values(in[0]);
  const Values y = values(in[1]);
  const bool multiplies = in.op == Op::OpUMulExtended || in.op == Op::OpSMulExtended;
  Values low;
  Values high = multiplies ? builtin("mul_hi", in.operands, type, in.op == Op::OpSMulExtended ? "s" : "u") : Values{};
  for (size_t i = 0; i < x.size(); ++i) {
    low.push_back(b_.binary(multiplies ? Ir::Mul : in.op == Op::OpIAddCarry ? Ir::Add : Ir::Sub, x[i], y[i]));
    if (multiplies) continue;
    high.push_back(b_.fromTruth(b_.binary(Ir::ULt, in.op == Op::OpIAddCarry ? low[i] : x[i], y[i]), type.scalar));
  }
  low.insert(low.end(), high.begin(), high.end());
  return low;
}

Values FunctionReader::dotProduct(In in) {
  const SpirvType& type = types_[in.type];
  const bool isReal = in.op == Op::OpDot;
  if (isReal && types_.of(in[0]).count <= 4) return builtin("dot", in.operands, type);
  const bool isUnsigned = in.op == Op::OpUDot || in.op == Op::OpUDotAccSat;
  const auto widened = [&](size_t operand, bool isSigned) {
    Values all = values(in[operand]);
    if (all.size() == 1) all = b_.reinterpret(all, {Scalar::I8, false, 4});
    for (Value*& value : all) value = b_.resize(value, type.scalar, isSigned);
    return all;
  };
  const Values x = widened(0, !isUnsigned);
  const Values y = widened(1, in.op == Op::OpSDot || in.op == Op::OpSDotAccSat);
  in.require(x.size() == y.size() && !x.empty(), "the operands differ in type");
  Value* sum = b_.binary(isReal ? Ir::FMul : Ir::Mul, x[0], y[0]);
  for (size_t i = 1; i < x.size(); ++i)
    sum = isReal ? b_.emit(Ir::Mad, type.scalar, {x[i], y[i], sum})
                 : b_.binary(Ir::Add, sum, b_.binary(Ir::Mul, x[i], y[i]));
  if (in.op != Op::OpSDotAccSat && in.op != Op::OpUDotAccSat && in.op != Op::OpSUDotAccSat) return {sum};
  const SourceValue addend = argument(in[2], !isUnsigned);
  return builtin("add_sat", {addend, {addend.type, {sum}}}, type, !isUnsigned);
}

FunctionReader::MaybeValues FunctionReader::arithmetic(In in) {
  switch (in.op) {
    case Op::OpSelect: return select(in);
    case Op::OpIsNormal: return builtin("isnormal", in.operands, types_[in.type]);
    case Op::OpFRem: return builtin("fmod", in.operands, types_[in.type]);
    case Op::OpFMod: {
      SourceValue rest = argument(in[1]);
      rest.values = builtin("fmod", in.operands, types_[in.type]);
      return builtin("copysign", {rest, argument(in[1])}, types_[in.type], true);
    }
    case Op::OpBitReverse: return builtin("bit_reverse", in.operands, types_[in.type]);
    case Op::OpBitFieldInsert:
    case Op::OpBitFieldSExtract:
    case Op::OpBitFieldUExtract: {
      std::vector<SourceValue> args;
      for (const SpirvId id : in.operands) args.push_back(argument(id));
      for (SourceValue& field : std::span(args).last(2))
        field = {{SourceType::Kind::Number}, {b_.resize(field.values.at(0), Scalar::I32, false)}};
      const char* name = in.op == Op::OpBitFieldInsert     ? "bitfield_insert"
                         : in.op == Op::OpBitFieldSExtract ? "bitfield_extract_signed"
                                                           : "bitfield_extract_unsigned";
      return builtin(name, std::move(args), types_[in.type], false);
    }
    case Op::OpIAddCarry:
    case Op::OpISubBorrow:
    case Op::OpUMulExtended:
    case Op::OpSMulExtended: return extendedArithmetic(in);
    case Op::OpDot:
    case Op::OpSDot:
    case Op::OpUDot:
    case Op::OpSUDot:
    case Op::OpSDotAccSat:
    case Op::OpUDotAccSat:
    case Op::OpSUDotAccSat: return dotProduct(in);
    case Op::OpAny:
    case Op::OpAll: {
      Value* truth = b_.boolean(in.op == Op::OpAll);
      for (Value* each : values(in[0])) truth = b_.binary(in.op == Op::OpAll ? Ir::And : Ir::Or, truth, each);
      return Values{truth};
    }
    default: break;
  }
  const auto* direct = std::ranges::find(kDirect, in.op, &Direct::spirv);
  const auto* composed = std::ranges::find(kComposed, in.op, &std::pair<Op, size_t>::first);
  const bool isDirect = direct != std::end(kDirect);
  if (!isDirect && composed == std::end(kComposed)) return std::nullopt;
  Values results = components(in, 0);
  const bool isBinary = (isDirect ? infoOf(direct->op).operandCount : composed->second) == 2;
  const Values others = in.op == Op::OpVectorTimesScalar ? Values(results.size(), scalar(in[1]))
                        : isBinary                       ? components(in, 1)
                                                         : Values{};
  for (size_t i = 0; i < results.size(); ++i) {
    Values x{results[i]};
    if (isBinary) x.push_back(others[i]);
    if (Value* made = in.op == Op::OpISub ? asRemainder(b_, x[0], x[1]) : isDirect ? fuse(in, i) : component(in, x)) {
      results[i] = made;
      continue;
    }
    for (Value*& operand : x)
      operand = ir::isPointer(operand->type.scalar) ? b_.bitcast(operand, Scalar::I64) : operand;
    if (hasTrait(direct->op, ir::kShift)) x[1] = b_.cast(x[1], {x[1]->type.scalar}, {x[0]->type.scalar});
    // LLVM's back end truncates to an odd width so, though the types must be equal.
    if (in.op == Op::OpBitwiseAnd && x[1]->isConstant() && ir::isInteger(x[0]->type.scalar))
      x[0] = b_.resize(x[0], x[1]->type.scalar, false);
    if (direct->swaps) std::swap(x[0], x[1]);
    const bool compares = hasTrait(direct->op, ir::kCompare);
    const bool isRelaxed = !compares && hasFastMath(binary_, in.result, spv::FPFastMathModeMask::Fast) &&
                           hasTrait(direct->op, ir::kOnFloats);
    results[i] = b_.emit(direct->op, compares ? Scalar::Bool : x[0]->type.scalar, x,
                         isRelaxed ? ir::Attributes(ir::FloatAttrs{.relaxed = true}) : ir::Attributes());
    if (direct->negates) results[i] = b_.negate(results[i]);
  }
  return results;
}

FunctionReader::MaybeValues FunctionReader::conversion(In in) {
  if (const auto* found = std::ranges::find(kConversions, in.op, &Conversion::op); found != std::end(kConversions)) {
    constexpr const char* kRoundings[] = {"_rte", "_rtz", "_rtp", "_rtn"};
    const SpirvType& type = types_[in.type];
    if (type.scalar == Scalar::Bool && ir::isInteger(types_.of(in[0]).scalar)) {
      // llvm-spirv truncates to one bit so, though the result must be an integer.
      Values truths = components(in, 0);
      for (Value*& value : truths) value = b_.isNonZero(b_.binary(Ir::And, value, 1));
      return truths;
    }
    std::string name = "convert_" + type.number(found->toSigned).element().spelling();
    if (found->saturates || binary_.decoration(in.result, spv::Decoration::SaturatedConversion)) name += "_sat";
    if (const auto mode = binary_.decoration(in.result, spv::Decoration::FPRoundingMode))
      name += kRoundings[(*mode)[0]];
    return builtin(name, {argument(in[0], found->fromSigned)}, type, found->toSigned);
  }
  switch (in.op) {
    case Op::OpBitcast:
    case Op::OpConvertPtrToU:
    case Op::OpConvertUToPtr:
    case Op::OpPtrCastToGeneric:
    case Op::OpGenericCastToPtr:
    case Op::OpGenericCastToPtrExplicit:
    case Op::OpPtrCastToCrossWorkgroupINTEL:
    case Op::OpCrossWorkgroupCastToPtrINTEL: break;
    default: return std::nullopt;
  }
  const SpirvType& from = types_.of(in[0]);
  const SpirvType& to = types_[in.type];
  in.require(!from.isAggregate() && !to.isAggregate() && from.leafCount != 0, "a number or a pointer was expected");
  Values all = values(in[0]);
  // A built-in input is a private variable, whatever its storage class, and stays one.
  if (from.scalar == to.scalar) return all;
  if (in.op == Op::OpBitcast) return b_.reinterpret(all, to.number());
  for (Value*& value : all) {
    const bool staysPointer = ir::isPointer(from.scalar) && ir::isPointer(to.scalar);
    value = staysPointer ? b_.bitcast(value, to.scalar) : b_.cast(value, {value->type.scalar}, {to.scalar});
  }
  return all;
}

FunctionReader::MaybeValues FunctionReader::composite(In in) {
  Values all;
  const auto join = [&](SpirvWords ids) {
    for (const SpirvId id : ids) std::ranges::copy(values(id), std::back_inserter(all));
  };
  switch (in.op) {
    case Op::OpCopyObject:
    case Op::OpCopyLogical:
    case Op::OpExpectKHR: return values(in[0]);
    case Op::OpCompositeConstruct:
    case Op::OpSampledImage: join(in.operands); return all;
    case Op::OpCompositeExtract: {
      const auto [first, part] = findPart(&types_.of(in[0]), in.from(1));
      all = values(in[0]);
      return Values(all.data() + first, all.data() + first + part->leafCount);
    }
    case Op::OpCompositeInsert: {
      const auto [first, part] = findPart(&types_.of(in[1]), in.from(2));
      all = values(in[1]);
      in.require(types_.of(in[0]).leafCount == part->leafCount, "the part has another type");
      std::ranges::copy(values(in[0]), all.data() + first);
      return all;
    }
    case Op::OpVectorShuffle: {
      join(in.operands.first(2));
      Values picked;
      for (const uint32_t i : in.from(2)) picked.push_back(i < all.size() ? all[i] : b_.zero(types_[in.type].scalar));
      return picked;
    }
    case Op::OpVectorExtractDynamic:
      in.require(types_.of(in[0]).is(Op::OpTypeVector), "a vector was expected");
      all = values(in[0]);
      return Values{b_.pick(all, scalar(in[1]))};
    case Op::OpVectorInsertDynamic:
      all = values(in[0]);
      for (int64_t i = 0; i < std::ssize(all); ++i) {
        Value* isMeant = b_.binary(Ir::Eq, scalar(in[2]), i);
        all[i] = b_.select(isMeant, scalar(in[1]), all[i]);
      }
      return all;
    default: return std::nullopt;
  }
}

}  // namespace cl2cm::frontend

// The instructions that are OpenCL C's built-in functions by another name: the OpenCL.std set, and images.
#include <CL/cl.h>

#include <algorithm>
#include <ranges>

#include "translator/frontend/spirv/function_reader.h"

namespace cl2cm::frontend {
namespace {

using ir::Scalar;
using ir::Value;
using ir::Values;
using spv::Op;
using Kind = SourceType::Kind;

// The set's instructions are numbered in three runs.
constexpr std::pair<uint32_t, std::string_view> kOpenClSet[] = {
    {0,
     "acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos cosh cospi erfc erf "
     "exp "
     "exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma lgamma_r log log2 log10 "
     "log1p logb mad maxmag minmag modf u_nan nextafter pow pown powr remainder remquo rint rootn round rsqrt sin "
     "sincos "
     "sinh sinpi sqrt tan tanh tanpi tgamma trunc half_cos half_divide half_exp half_exp2 half_exp10 half_log "
     "half_log2 "
     "half_log10 half_powr half_recip half_rsqrt half_sin half_sqrt half_tan native_cos native_divide native_exp "
     "native_exp2 native_exp10 native_log native_log2 native_log10 native_powr native_recip native_rsqrt native_sin "
     "native_sqrt native_tan clamp degrees max min mix radians step smoothstep sign cross distance length normalize "
     "fast_distance fast_length fast_normalize"},
    {141,
     "abs abs_diff add_sat u_add_sat hadd u_hadd rhadd u_rhadd clamp u_clamp clz ctz mad_hi u_mad_sat mad_sat max "
     "u_max "
     "min u_min mul_hi rotate sub_sat u_sub_sat u_upsample upsample popcount mad24 u_mad24 mul24 u_mul24 vloadn "
     "vstoren "
     "vload_half vload_halfn vstore_half vstore_half_r vstore_halfn vstore_halfn_r vloada_halfn vstorea_halfn "
     "vstorea_halfn_r shuffle shuffle2 printf prefetch bitselect select"},
    {201, "u_abs u_abs_diff u_mul_hi u_mad_hi"},
};

std::string_view nameInOpenClSet(uint32_t number) {
  for (auto [next, names] : kOpenClSet) {
    for (const auto name : std::views::split(names, ' ')) {
      if (next++ == number) return {name.begin(), name.end()};
    }
  }
  return {};
}

SourceValue handle(std::string name, Value* value) {
  return {{.kind = Kind::Opaque, .name = std::move(name)}, {value}};
}

}  // namespace

// A truth becomes an int, as OpenCL C's functions take it.
SourceValue FunctionReader::argument(SpirvId id, bool isSigned) {
  const SpirvType& type = types_.of(id);
  type.definition->require(!type.isAggregate() && type.leafCount == type.count, "this type cannot be an operand here");
  if (type.is(Op::OpTypeImage)) return handle(nameOfImage(type), scalar(id));
  SourceValue given{{Kind::Number, type.number(isSigned)}, values(id)};
  if (type.is(Op::OpTypePointer)) {
    const SpirvType& pointee = types_.pointee(type);
    given.type = {
        Kind::Pointer, {given[0]->type.scalar}, pointee.isNumber() ? pointee.number(isSigned) : Number{Scalar::I8}};
  } else if (type.scalar == Scalar::Bool) {
    given.type.number = {Scalar::I32, true, given.type.number.count};
    for (Value*& value : given.values) value = b_.fromTruth(value, Scalar::I32);
  }
  return given;
}

Values FunctionReader::builtin(std::string_view name, SpirvWords operands, const SpirvType& result,
                               std::string_view signs) {
  std::vector<SourceValue> args;
  for (const SpirvId id : operands) args.push_back(argument(id, signs[std::min(args.size(), signs.size() - 1)] == 's'));
  return builtin(name, std::move(args), result, signs[0] == 's');
}

Values FunctionReader::builtin(std::string_view name, std::vector<SourceValue> args, const SpirvType& result,
                               bool isSigned) {
  const bool isTruth = result.scalar == Scalar::Bool;
  BuiltinCall call{name, std::move(args), {result.leafCount == 0 ? Kind::Void : Kind::Number, result.number(isSigned)}};
  if (isTruth) call.result.number.scalar = Scalar::I32;
  const bool goesByComponent =
      !name.starts_with("shuffle") && name.find("image") == name.npos && !name.starts_with("intel_sub_group_block");
  for (const SourceValue& arg : call.args) {
    result.definition->require(
        !result.isAggregate() && (!goesByComponent || arg.values.size() == 1 || arg.values.size() >= result.count),
        "an operand of an instruction of this type has too few components");
  }
  Values results = emitBuiltin(b_, call);
  for (Value*& value : results) value = isTruth ? b_.isNonZero(value) : value;
  return results;
}

Values FunctionReader::extendedInstruction(In in) {
  std::string_view name = in.isOfOpenClSet ? nameInOpenClSet(in[1]) : "";
  if (name.empty()) in.refuse("this extended instruction");
  if (name == "printf") return {printf(in)};
  if (name == "prefetch") return {};
  if (name.starts_with("vload") || name.starts_with("vstore")) return vectorAccess(in, name);
  const bool isSigned = !name.starts_with("u_");
  if (!isSigned) name.remove_prefix(2);
  const SpirvType& result = types_[in.type];
  std::vector<SourceValue> args;
  for (const SpirvId id : in.from(2)) args.push_back(argument(id, isSigned && (name != "upsample" || args.empty())));
  // The pointer's own type may be only bytes.
  if (SourceType& last = args.back().type; last.isPointer()) {
    last.pointee = result.number(true);
    if (name == "frexp" || name == "remquo" || name == "lgamma_r") last.pointee.scalar = Scalar::I32;
  }
  return builtin(name, std::move(args), result, isSigned);
}

// A load takes (offset, pointer), and a store its data before those. Then may come a count, or a rounding mode.
Values FunctionReader::vectorAccess(In in, std::string_view name) {
  constexpr const char* kRoundings[] = {"_rte", "_rtz", "_rtp", "_rtn"};
  const size_t pointer = name.starts_with("vload") ? 3 : 4;
  std::vector<SourceValue> args;
  for (size_t i = 2; i <= pointer; ++i) args.push_back(argument(in[i]));
  in.require(args.back().type.isPointer() && types_.of(in[pointer - 1]).scalar == Scalar::I64,
             "an operand has a wrong type");
  const std::string rounding = name.ends_with("_r") ? kRoundings[in[pointer + 1]] : "";
  return builtin(std::string(name) + rounding, std::move(args), types_[in.type], false);
}

Value* FunctionReader::printedText(In in, Value* address) {
  while (address->isOp(ir::Op::Bitcast)) address = address->operand(0);
  if (address->isOp(ir::Op::Select)) {
    Value* first = printedText(in, address->operand(1));
    return b_.select(address->operand(0), first, printedText(in, address->operand(2)));
  }
  const std::optional<FixedValue> fixed = fixedValueOf(address);
  const std::optional<std::string> text = fixed ? module_.textAt(*fixed) : std::nullopt;
  if (!text) in.refuse("printf with a string that is no constant");
  return module_.printfTable.emitIndex(b_, *text);
}

Value* FunctionReader::printf(In in) {
  Value* format = scalar(in[2]);
  const std::optional<FixedValue> fixed = fixedValueOf(format);
  const std::string conversions = conversionsOf(fixed ? module_.textAt(*fixed).value_or("") : "");
  std::vector<SourceValue> args;
  for (const SpirvId id : in.from(3)) {
    const char letter = args.size() < conversions.size() ? conversions[args.size()] : '\0';
    args.push_back(letter == 's' ? SourceValue{{Kind::Number}, {printedText(in, scalar(id))}}
                                 : argument(id, letter == 'd' || letter == 'i'));
  }
  return emitPrintf(b_, printedText(in, format), args);
}

// The arguments end with the coordinates, or for a write with the colour after them.
Values FunctionReader::imageAccess(In in, std::vector<SourceValue> args, const SpirvType& color) {
  const bool writes = in.op == Op::OpImageWrite;
  in.require(color.isNumber() && color.count == 4 && args[0].type.kind == Kind::Opaque, "an operand has a wrong type");
  SourceValue& at = args[args.size() - (writes ? 2 : 1)];
  if (at.values.size() == 3) at.values.push_back(b_.zero(at.type.number.scalar));
  at.type.number.count = at.values.size();
  const auto access = [&](const char* suffix, bool isSigned) {
    if (writes) args.back().type.number.isSigned = isSigned;
    const SourceType result = writes ? SourceType{} : SourceType{Kind::Number, color.number(isSigned)};
    return emitBuiltin(b_, {(writes ? "write_image" : "read_image") + std::string(suffix), args, result});
  };
  if (ir::isFloat(color.scalar)) return access(color.scalar == Scalar::F16 ? "h" : "f", true);
  // Integers have no sign here, so the image's format says. A launch fixes that.
  Value* format = b_.emit(ir::Op::ImageInfo, Scalar::I32, {args[0][0]}, ir::ImageAttrs{ir::ImageField::ChannelType});
  Value* isSigned =
      b_.binary(ir::Op::ULe, b_.binary(ir::Op::Sub, format, CL_SIGNED_INT8), CL_SIGNED_INT32 - CL_SIGNED_INT8);
  return b_.ifElse(isSigned, [&] { return access("i", true); }, [&] { return access("ui", false); }).resultValues();
}

FunctionReader::MaybeValues FunctionReader::image(In in) {
  const auto ask = [&](const char* name, Scalar type) {
    in.require(types_.of(in[0]).is(Op::OpTypeImage), "an image was expected");
    return emitBuiltin(b_, {name, {argument(in[0])}, {Kind::Number, {type}}})[0];
  };
  switch (in.op) {
    case Op::OpImage: return Values{values(in[0]).at(0)};
    case Op::OpImageRead: return imageAccess(in, {argument(in[0]), argument(in[1], true)}, types_[in.type]);
    case Op::OpImageWrite:
      return imageAccess(in, {argument(in[0]), argument(in[1], true), argument(in[2])}, types_.of(in[2]));
    case Op::OpImageSampleExplicitLod: {
      const SpirvType& sampled = types_.of(in[0]);
      in.require(sampled.is(Op::OpTypeSampledImage), "a sampled image was expected");
      const Values both = values(in[0]);
      return imageAccess(in,
                         {handle(nameOfImage(types_[(*sampled.definition)[0]]), both[0]), handle("sampler", both[1]),
                          argument(in[1], true)},
                         types_[in.type]);
    }
    case Op::OpImageQueryFormat:
      return Values{b_.binary(ir::Op::Sub, ask("get_image_channel_data_type", Scalar::I32), CL_SNORM_INT8)};
    case Op::OpImageQueryOrder:
      return Values{b_.binary(ir::Op::Sub, ask("get_image_channel_order", Scalar::I32), CL_R)};
    case Op::OpImageQuerySize:
    case Op::OpImageQuerySizeLod: {
      const std::string name = nameOfImage(types_.of(in[0]));
      Values sizes{ask("get_image_width", Scalar::I32)};
      if (!name.starts_with("image1d")) sizes.push_back(ask("get_image_height", Scalar::I32));
      if (name == "image3d") sizes.push_back(ask("get_image_depth", Scalar::I32));
      if (name.ends_with("_array")) sizes.push_back(ask("get_image_array_size", Scalar::I64));
      for (Value*& size : sizes) size = b_.resize(size, types_[in.type].scalar, false);
      return sizes;
    }
    default: return std::nullopt;
  }
}

}  // namespace cl2cm::frontend

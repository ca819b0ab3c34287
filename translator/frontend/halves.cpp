#include "translator/frontend/halves.h"

#include <algorithm>
#include <array>

namespace cl2cm::frontend {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;

constexpr int64_t kOne = 0x3c00;

bool isHalf(const Value* value) { return value->type.scalar == Scalar::F16; }

Value* callOnBits(Emitter& b, std::string symbol, Values halves) {
  for (Value*& half : halves) {
    half = b.bitcast(half, Scalar::I16);
    symbol += ".ushort";
  }
  return b.bitcast(b.call(std::move(symbol), std::move(halves), {Scalar::I16})[0], Scalar::F16);
}

// The functions whose result is not that of a float, rounded.
Value* emitOwnFunction(Emitter& b, const BuiltinCall& call, unsigned i) {
  if (call.name == "nan") return b.integer(Scalar::F16, 0x7e00);
  if (call.name == "nextafter") return callOnBits(b, "__half_nextafter", {call.args[0][i], call.args[1][i]});
  if (call.name != "isnormal") return nullptr;
  Value* exponent = b.binary(Op::And, b.bitcast(call.args[0][i], Scalar::I16), 0x7c00);
  Value* isNormal = b.binary(Op::ULt, b.binary(Op::Sub, exponent, 1), 0x7bff);
  return b.fromTruth(isNormal, call.result.number.scalar, call.result.number.count > 1);
}

// A signalling NaN would not survive the way through a float.
Values moveAsBits(Emitter& b, BuiltinCall call) {
  for (SourceValue& arg : call.args) {
    if (!isHalf(arg[0])) continue;
    arg.type.number = {Scalar::I16, false, arg.type.number.count};
    for (Value*& value : arg.values) value = b.bitcast(value, Scalar::I16);
  }
  call.result = call.args[0].type;
  Values results = emitBuiltin(b, call);
  for (Value*& result : results) result = b.bitcast(result, Scalar::F16);
  return results;
}

}  // namespace

Value* halfToFloat(Emitter& b, Value* half) {
  if (half->isConstant()) return b.real(Scalar::F32, ir::toDouble(half->bits[0], Scalar::F16));
  return b.call("__half_to_float.ushort", {b.bitcast(half, Scalar::I16)}, {Scalar::F32})[0];
}

Value* roundToHalf(Emitter& b, Value* real, std::string_view mode) {
  const std::string symbol = "__float_to_half" + std::string(mode) + "." + Number{real->type.scalar}.spelling();
  return b.bitcast(b.call(symbol, {real}, {Scalar::I16})[0], Scalar::F16);
}

Value* emitHalfOperation(Emitter& b, Op op, Scalar type, const Values& halves, const ir::Attributes& attrs) {
  if (!hasTrait(op, ir::kOnFloats | ir::kConvert) || op == Op::Bitcast) return nullptr;
  if (type != Scalar::F16 && !isHalf(halves[0])) return nullptr;
  Values operands = halves;
  if (op == Op::FNeg || op == Op::FAbs) {
    Value* bits = b.bitcast(operands[0], Scalar::I16);
    return b.bitcast(op == Op::FNeg ? b.binary(Op::Xor, bits, 0x8000) : b.binary(Op::And, bits, 0x7fff), type);
  }
  if (op == Op::Fma) return callOnBits(b, "__half_fma", std::move(operands));
  for (Value*& operand : operands) operand = isHalf(operand) ? halfToFloat(b, operand) : operand;
  const Scalar wide = type == Scalar::F16 ? Scalar::F32 : type;
  Value* result = op == Op::FToF && wide == Scalar::F32 ? operands[0] : b.emit(op, wide, std::move(operands), attrs);
  return type == Scalar::F16 ? roundToHalf(b, result) : result;
}

std::optional<Values> emitHalfBuiltin(Emitter& b, const BuiltinCall& original) {
  const bool givesHalves = original.result.number.scalar == Scalar::F16;
  if (!givesHalves && std::ranges::none_of(original.args, [](const SourceValue& arg) { return isHalf(arg[0]); }))
    return {};
  BuiltinCall call = original;
  // These need only operations.
  if (call.name == "fma" || call.name == "fabs" || call.name.ends_with("select")) return {};
  const auto isPartOfName = [&](const char* word) { return call.name.find(word) != call.name.npos; };
  if (std::ranges::any_of(std::array{"_broadcast", "_shuffle", "_rotate"}, isPartOfName)) return moveAsBits(b, call);
  Values results;
  while (results.size() < call.result.number.count) {
    Value* own = emitOwnFunction(b, call, results.size());
    if (own == nullptr) break;
    results.push_back(own);
  }
  if (!results.empty()) return results;

  const std::string_view name = call.name;
  const bool converts = name.starts_with("convert_half");
  const std::string_view mode = converts && name.find("_rt") != name.npos ? name.substr(name.rfind('_')) : "_rte";
  if (name.ends_with("_imageh")) call.name = name.starts_with("read") ? "read_imagef" : "write_imagef";
  std::optional<Place> output;
  for (SourceValue& arg : call.args) {
    if (arg.type.isPointer() && arg.type.pointee.scalar == Scalar::F16) {
      output = Place{arg[0]};
      arg.type.pointee.scalar = Scalar::F32;
      arg.values = {b.allocate(sizeof(float) * arg.type.pointee.count, sizeof(float)).base};
    } else if (isHalf(arg[0])) {
      arg.type.number.scalar = Scalar::F32;
      for (Value*& value : arg.values) value = halfToFloat(b, value);
    }
  }
  if (givesHalves) call.result.number.scalar = Scalar::F32;
  // A float holds each integer that does not overflow a half.
  if (converts) call.name = "convert_float";
  results = converts && call.args[0].type.number.isFloat() ? call.args[0].values : emitBuiltin(b, call);
  if (!givesHalves) return results;
  for (Value*& result : results) {
    result = roundToHalf(b, result, mode);
    if (name != "fract") continue;
    Value* isOne = b.binary(Op::Eq, b.bitcast(result, Scalar::I16), kOne);
    result = b.select(isOne, b.integer(Scalar::F16, kOne - 1), result);
  }
  if (output) {
    Values values = b.read(call.pointee(call.args.size() - 1), call.args.back().type.pointee);
    for (Value*& value : values) value = roundToHalf(b, value);
    b.write(*output, values);
  }
  return results;
}

void retypeHalves(ir::Module& module) {
  const auto retype = [](const auto& values) {
    for (const auto& value : values) {
      if (isHalf(value.get())) value->type = Scalar::I16;
    }
  };
  for (ir::GlobalVariable& global : module.globals) {
    if (global.element == Scalar::F16) global.element = Scalar::I16;
  }
  for (const auto& function : module.functions) {
    retype(function->body->params);
    std::ranges::replace(function->resultTypes, ir::Type(Scalar::F16), ir::Type(Scalar::I16));
    ir::walk(*function->body, [&](ir::Instruction& in) {
      retype(in.results);
      for (const auto& nested : in.blocks) retype(nested->params);
      for (Value*& operand : in.operands) {
        if (isHalf(operand) && operand->isConstant()) operand = function->constant(Scalar::I16, operand->bits);
      }
    });
  }
}

}  // namespace cl2cm::frontend

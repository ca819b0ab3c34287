#include "translator/frontend/builtin_calls.h"

#include <algorithm>

#include "translator/frontend/halves.h"
#include "translator/ir/error.h"

namespace cl2cm::frontend {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;

// One operation, chosen by the type of the first argument.
struct SimpleBuiltin {
  std::string_view name;
  Op onSigned;
  Op onUnsigned;
  Op onFloat;
};

constexpr SimpleBuiltin always(std::string_view name, Op op) { return {name, op, op, op}; }

constexpr SimpleBuiltin kMin{"min", Op::SMin, Op::UMin, Op::FMin};
constexpr SimpleBuiltin kMax{"max", Op::SMax, Op::UMax, Op::FMax};
constexpr SimpleBuiltin kSimpleBuiltins[] = {
    kMin,
    kMax,
    always("clz", Op::Clz),
    always("popcount", Op::Popcount),
    always("fabs", Op::FAbs),
    always("fmin", Op::FMin),
    always("fmax", Op::FMax),
    always("fma", Op::Fma),
    always("mad", Op::Mad),
    always("sqrt", Op::Sqrt),
    always("floor", Op::Floor),
    always("ceil", Op::Ceil),
    always("trunc", Op::RoundToZero),
    always("rint", Op::RoundToEven),
};

Op opFor(const SimpleBuiltin& builtin, Number type) {
  return type.isFloat() ? builtin.onFloat : type.isSigned ? builtin.onSigned : builtin.onUnsigned;
}

bool isCalledWhole(std::string_view name) {
  static constexpr std::string_view kGeometric[] = {"dot", "dot_acc_sat", "cross", "length", "distance", "normalize"};
  if (name.starts_with("fast_")) name.remove_prefix(5);
  return std::ranges::count(kGeometric, name) != 0 || name.starts_with("read_image") ||
         name.starts_with("write_image") || name.starts_with("get_image_") || name.starts_with("__") ||
         name.find("_ballot") != std::string_view::npos;
}

// The native_ and half_ forms of division and roots.
Value* emitInexact(Emitter& b, std::string_view name, const Values& x) {
  if (!name.starts_with("native_") && !name.starts_with("half_")) return nullptr;
  // It must be accurate for every divisor, and a GPU's reciprocal is not.
  if (name == "half_divide") return b.binary(Op::FDiv, x[0], x[1]);
  name.remove_prefix(name.find('_') + 1);
  const ir::FloatAttrs relaxed{.relaxed = true};
  const auto root = [&] { return b.emit(Op::Sqrt, x[0]->type, {x[0]}, relaxed); };
  const auto reciprocal = [&](Value* of) { return b.binary(Op::FDiv, b.real(of->type, 1), of, relaxed); };
  if (name == "divide") return b.binary(Op::FDiv, x[0], x[1], relaxed);
  if (name == "recip") return reciprocal(x[0]);
  if (name == "sqrt") return root();
  if (name == "rsqrt") return reciprocal(root());
  return nullptr;
}

Value* emitConversion(Emitter& b, const BuiltinCall& call, Value* x) {
  const Number from = call.args[0].type.number.element();
  const Number to = call.result.number.element();
  const size_t suffixAt = call.name.find('_', std::string_view("convert_").size());
  const std::string_view suffix = suffixAt == std::string_view::npos ? "" : call.name.substr(suffixAt);
  const bool isExact = from.scalar == to.scalar || (!from.isFloat() && !to.isFloat());
  const bool roundsAsCast = suffix.empty() || isExact || suffix == (to.isFloat() ? "_rte" : "_rtz");
  if (!suffix.starts_with("_sat") && roundsAsCast) return b.cast(x, from, to);
  return b.call("convert_" + to.spelling() + std::string(suffix) + "." + from.spelling(), {x}, {to.scalar})[0];
}

// One component of a function that needs no library, or null.
Value* emitComponentInLine(Emitter& b, const BuiltinCall& call, const Values& x) {
  const std::string_view name = call.name;
  const Number type = call.args[0].type.number;
  if (const auto* simple = std::ranges::find(kSimpleBuiltins, name, &SimpleBuiltin::name);
      simple != std::end(kSimpleBuiltins)) {
    return b.emit(opFor(*simple, type), type.scalar, x);
  }
  if (name == "clamp") return b.binary(opFor(kMin, type), b.binary(opFor(kMax, type), x[0], x[1]), x[2]);
  if (name == "abs") return type.isSigned ? b.unary(Op::Abs, x[0]) : x[0];
  if (name == "mul24" || name == "mad24") {
    Value* product = b.binary(Op::Mul, x[0], x[1]);
    return name == "mul24" ? product : b.binary(Op::Add, product, x[2]);
  }
  if (name == "select") return b.select(type.count == 1 ? b.isNonZero(x[2]) : b.isNegative(x[2]), x[1], x[0]);
  if (name == "bitselect") {
    const auto bits = [&](size_t i) { return b.bitcast(x[i], ir::integerOfBytes(ir::bytesOf(type.scalar))); };
    Value* first = bits(0);
    Value* changed = b.binary(Op::Xor, first, bits(1));
    return b.bitcast(b.binary(Op::Xor, first, b.binary(Op::And, changed, bits(2))), type.scalar);
  }
  if (name.starts_with("convert_")) return emitConversion(b, call, x[0]);
  if (name == "__permute") return b.emit(Op::Permute, type.scalar, x);
  return emitInexact(b, name, x);
}

Value* callScalarVersion(Emitter& b, const BuiltinCall& call, Values x, unsigned component) {
  std::string symbol(call.name);
  size_t output = x.size();
  for (size_t i = 0; i < x.size(); ++i) {
    const SourceType& type = call.args[i].type;
    symbol += type.isPointer() ? ".p" + type.pointee.element().spelling() : "." + type.number.element().spelling();
    if (!type.isPointer()) continue;
    output = i;
    x[i] = b.allocate(type.pointee.elementBytes(), type.pointee.elementBytes()).base;
  }
  const Number result = call.result.number;
  const bool isVectorTest = result.count > 1 && (call.name.starts_with("is") || call.name == "signbit");
  Value* value = b.call(std::move(symbol), x, {isVectorTest ? Scalar::I32 : result.scalar})[0];
  if (output != x.size()) {
    const Number type = call.args[output].type.pointee;
    b.write(call.pointee(output).at(component * type.elementBytes()), b.read({x[output]}, type.scalar));
  }
  return isVectorTest ? b.fromTruth(b.isNonZero(value), result.scalar, true) : value;
}

Values callWhole(Emitter& b, const BuiltinCall& call) {
  std::string symbol(call.name);
  Values arguments;
  for (const SourceValue& arg : call.args) {
    symbol += "." + arg.type.spelling();
    arguments.insert(arguments.end(), arg.values.begin(), arg.values.end());
  }
  const unsigned count = call.result.kind == SourceType::Kind::Void ? 0 : call.result.number.count;
  return b.call(std::move(symbol), std::move(arguments), std::vector<ir::Type>(count, call.result.number.scalar));
}

Values emitShuffle(Emitter& b, const BuiltinCall& call) {
  Values sources = call.args[0].values;
  if (call.args.size() == 3) sources.insert(sources.end(), call.args[1].values.begin(), call.args[1].values.end());
  const auto mask = static_cast<int64_t>(sources.size() - 1);
  Values results;
  for (Value* index : call.args.back().values) {
    Value* wrapped =
        index->isConstant() ? b.integer(index->type, index->asSigned() & mask) : b.binary(Op::And, index, mask);
    results.push_back(b.pick(sources, wrapped));
  }
  return results;
}

Value* emitAnyOrAll(Emitter& b, const BuiltinCall& call) {
  Value* truth = nullptr;
  for (Value* component : call.args[0].values) {
    Value* isSet = b.isNegative(component);
    truth = truth == nullptr ? isSet : b.binary(call.name == "any" ? Op::Or : Op::And, truth, isSet);
  }
  return b.fromTruth(truth, Scalar::I32);
}

Value* emitImageInfo(Emitter& b, const BuiltinCall& call) {
  const Value* field = call.args[1][0];
  if (!field->isConstant()) throw ir::CompileError(b.location, "the image field must be a constant");
  return b.emit(Op::ImageInfo, call.result.number.scalar, {call.args[0][0]},
                ir::ImageAttrs{static_cast<ir::ImageField>(field->asSigned())});
}

}  // namespace

Values emitBuiltin(Emitter& b, const BuiltinCall& call) {
  if (auto values = emitWorkItemBuiltin(b, call)) return *values;
  if (auto values = emitMemoryBuiltin(b, call)) return *values;
  const std::string_view name = call.name;
  if (name == "shuffle" || name == "shuffle2") return emitShuffle(b, call);
  if (auto values = emitHalfBuiltin(b, call)) return *values;
  // These are Khronos's functions for further types, or with a further operand.
  if (name.starts_with("intel_")) return emitBuiltin(b, {name.substr(name.find('_') + 1), call.args, call.result});
  if (name == "__sum_of_active_lanes") return {b.emit(Op::Vote, Scalar::I32, call.args[0].values)};
  if (name == "any" || name == "all") return {emitAnyOrAll(b, call)};
  if (name == "__image_info" || name == "__image_info64") return {emitImageInfo(b, call)};
  if (name == "__sampler_bits") return call.args[0].values;
  if (call.args.empty() || call.result.kind != SourceType::Kind::Number ||
      (isCalledWhole(name) && name != "__permute")) {
    return callWhole(b, call);
  }
  Values results;
  for (unsigned i = 0; i < call.result.number.count; ++i) {
    Values x;
    for (const SourceValue& arg : call.args) x.push_back(arg[i]);
    Value* value = emitComponentInLine(b, call, x);
    results.push_back(value != nullptr ? value : callScalarVersion(b, call, std::move(x), i));
  }
  return results;
}

}  // namespace cl2cm::frontend

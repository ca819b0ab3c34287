// Built-in functions that work through a pointer: vector loads and stores, and atomics.
#include <algorithm>

#include "translator/frontend/builtin_calls.h"

namespace cl2cm::frontend {
namespace {

using ir::AtomicOp;
using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;

bool isHalfForm(std::string_view name) { return name.find("_half") != std::string_view::npos; }

// The pointer is the last argument and the index comes before it.
Place vectorPlace(Emitter& b, const BuiltinCall& call, Number type) {
  const size_t pointer = call.args.size() - 1;
  const bool isAligned = call.name.find("a_half") != std::string_view::npos;
  const int64_t stride = (isAligned ? type.paddedCount() : type.count) * type.elementBytes();
  return b.element(call.pointee(pointer), call.args[pointer - 1][0], stride);
}

Values emitVectorLoad(Emitter& b, const BuiltinCall& call) {
  Number stored = call.result.number;
  if (isHalfForm(call.name)) stored.scalar = Scalar::I16;
  Values values = b.read(vectorPlace(b, call, stored), stored);
  if (isHalfForm(call.name)) {
    for (Value*& value : values) value = b.call("__half_to_float.ushort", {value}, {Scalar::F32})[0];
  }
  return values;
}

void emitVectorStore(Emitter& b, const BuiltinCall& call) {
  Number stored = call.args[0].type.number;
  Values values = call.args[0].values;
  if (isHalfForm(call.name)) {
    const size_t modeAt = call.name.find("_rt");
    const std::string mode(modeAt == std::string_view::npos ? "_rte" : call.name.substr(modeAt));
    const std::string symbol = "__float_to_half" + mode + "." + stored.element().spelling();
    for (Value*& value : values) value = b.call(symbol, {value}, {Scalar::I16})[0];
    stored.scalar = Scalar::I16;
  }
  b.write(vectorPlace(b, call, stored), values);
}

struct AtomicFunction {
  std::string_view name;
  AtomicOp onSigned;
  AtomicOp onUnsigned = onSigned;
};

constexpr AtomicFunction kAtomicFunctions[] = {
    {"add", AtomicOp::Add},
    {"sub", AtomicOp::Sub},
    {"inc", AtomicOp::Add},
    {"dec", AtomicOp::Sub},
    {"xchg", AtomicOp::Exchange},
    {"exchange", AtomicOp::Exchange},
    {"min", AtomicOp::SMin, AtomicOp::UMin},
    {"max", AtomicOp::SMax, AtomicOp::UMax},
    {"and", AtomicOp::And},
    {"or", AtomicOp::Or},
    {"xor", AtomicOp::Xor},
};

// Orders and scopes are ignored, since every atomic operation gives the strongest that the device reports.
std::optional<Values> emitAtomic(Emitter& b, const BuiltinCall& call) {
  std::string_view name = call.name.substr(call.name.find('_') + 1);
  if (name.ends_with("_explicit")) name = name.substr(0, name.rfind('_'));
  if (name.starts_with("fetch_")) name = name.substr(name.find('_') + 1);
  const Place object = call.pointee(0);
  const Number type = call.args[0].type.pointee;
  const Scalar bits = ir::integerOfBytes(ir::bytesOf(type.scalar));
  const auto operand = [&](size_t i) {
    const Number given = call.args[i].type.number;
    return b.bitcast(b.cast(call.args[i][0], given, type), bits);
  };
  Value* one = b.integer(bits, 1);

  if (const auto* function = std::ranges::find(kAtomicFunctions, name, &AtomicFunction::name);
      function != std::end(kAtomicFunctions)) {
    const AtomicOp op = type.isSigned ? function->onSigned : function->onUnsigned;
    return Values{b.bitcast(b.atomic(op, object, call.args.size() == 1 ? one : operand(1)), type.scalar)};
  }
  if (name == "cmpxchg") {
    Value* expected = operand(1);
    return Values{b.atomic(AtomicOp::CompareExchange, object, operand(2), expected)};
  }
  if (name.starts_with("compare_exchange_")) {
    Value* expected = b.bitcast(b.read(call.pointee(1), type.scalar), bits);
    Value* old = b.atomic(AtomicOp::CompareExchange, object, operand(2), expected);
    Value* matched = b.binary(Op::Eq, old, expected);
    b.when(b.negate(matched), [&] { b.write(call.pointee(1), b.bitcast(old, type.scalar)); });
    return Values{b.fromTruth(matched, Scalar::I8)};
  }
  if (name == "flag_test_and_set") {
    return Values{b.fromTruth(b.isNonZero(b.atomic(AtomicOp::Exchange, object, one)), Scalar::I8)};
  }
  if (name == "load") return b.read(object, type);
  if (name == "store" || name == "init" || name == "flag_clear") {
    b.write(object, name == "flag_clear" ? b.zero(bits) : call.args[1][0]);
    return Values{};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Values> emitMemoryBuiltin(Emitter& b, const BuiltinCall& call) {
  if (call.name.starts_with("vload")) return emitVectorLoad(b, call);
  if (call.name.starts_with("vstore")) {
    emitVectorStore(b, call);
    return Values{};
  }
  if (call.name == "prefetch") return Values{};
  if (call.name.starts_with("atomic_") || call.name.starts_with("atom_")) return emitAtomic(b, call);
  return std::nullopt;
}

}  // namespace cl2cm::frontend

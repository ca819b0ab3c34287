// Built-in functions that work through a pointer: vector loads and stores, and atomics.
#include <algorithm>

#include "translator/frontend/builtin_calls.h"
#include "translator/frontend/halves.h"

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
  if (isHalfForm(call.name)) stored.scalar = Scalar::F16;
  Values values = b.read(vectorPlace(b, call, stored), stored);
  if (isHalfForm(call.name)) {
    for (Value*& value : values) value = halfToFloat(b, value);
  }
  return values;
}

void emitVectorStore(Emitter& b, const BuiltinCall& call) {
  Number stored = call.args[0].type.number;
  Values values = call.args[0].values;
  if (isHalfForm(call.name)) {
    const size_t modeAt = call.name.find("_rt");
    const std::string_view mode = modeAt == std::string_view::npos ? "_rte" : call.name.substr(modeAt);
    for (Value*& value : values) value = roundToHalf(b, value, mode);
    stored.scalar = Scalar::F16;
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

Value* updateReal(Emitter& b, const Place& object, AtomicOp update, Value* operand) {
  const Op op = update == AtomicOp::Add    ? Op::FAdd
                : update == AtomicOp::Sub  ? Op::FSub
                : update == AtomicOp::SMin ? Op::FMin
                                           : Op::FMax;
  const Scalar type = operand->type.scalar;
  const Scalar bits = ir::integerOfBytes(ir::bytesOf(type));
  const ir::Instruction& loop = b.loop({b.read(object, bits)}, [&](const Values& expected) {
    Value* wanted = b.bitcast(b.binary(op, b.bitcast(expected[0], type), operand), bits);
    Value* old = b.atomic(AtomicOp::CompareExchange, object, wanted, expected[0]);
    b.breakIf(b.binary(Op::Eq, old, expected[0]), {old});
    return Values{old};
  });
  return b.bitcast(loop.result(), type);
}

// Beyond the work-group a plain access may stay in a cache, so loads and stores become updates there.
std::optional<Values> emitRelaxedAtomic(Emitter& b, const BuiltinCall& call, std::string_view name,
                                        bool crossesGroups) {
  // Volatile local memory would ask for lock-step, and its accesses stay in order without that.
  Place object = call.pointee(0);
  object.isVolatile &=
      object.space() != ir::Space::Local && (name == "load" || name == "store" || name == "flag_clear");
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
    if (type.isFloat() && op != AtomicOp::Exchange) return Values{updateReal(b, object, op, call.args[1][0])};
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
  if (name == "load") {
    return Values{crossesGroups ? b.bitcast(b.atomic(AtomicOp::Or, object, b.zero(bits)), type.scalar)
                                : b.read(object, type.scalar)};
  }
  if (name != "store" && name != "init" && name != "flag_clear") return std::nullopt;
  Value* value = name == "flag_clear" ? b.zero(bits) : operand(1);
  crossesGroups ? void(b.atomic(AtomicOp::Exchange, object, value)) : b.write(object, value);
  return Values{};
}

// Any order but the relaxed one counts as sequentially consistent.
std::optional<Values> emitAtomic(Emitter& b, const BuiltinCall& call) {
  constexpr int64_t kRelaxed = 0;
  constexpr int64_t kWorkGroupScope = 1;
  std::string_view name = call.name.substr(call.name.find('_') + 1);
  const bool isExplicit = name.ends_with("_explicit");
  if (isExplicit) name = name.substr(0, name.rfind('_'));
  const bool compares = name.starts_with("compare_exchange_");
  const bool hasNoValue = name == "load" || name.starts_with("flag_");
  const bool isOfC11 = compares || hasNoValue || name == "store" || name == "exchange" || name.starts_with("fetch_");
  if (name.starts_with("fetch_")) name = name.substr(name.find('_') + 1);

  const size_t order = compares ? 3 : hasNoValue ? 1 : 2;
  const size_t scope = compares ? 5 : order + 1;
  const bool isLocal = call.pointee(0).space() == ir::Space::Local;
  const bool staysInGroup = isLocal || (scope < call.args.size() && call.args[scope][0]->is(kWorkGroupScope));
  const bool isOrdered = isOfC11 && !(isExplicit && call.args[order][0]->is(kRelaxed));
  if (isOrdered) b.append(Op::Fence, {});
  std::optional<Values> results = emitRelaxedAtomic(b, call, name, isOfC11 && !staysInGroup);
  if (isOrdered) b.append(Op::Fence, {});
  return results;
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

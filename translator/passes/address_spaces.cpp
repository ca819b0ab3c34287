// A bitcast from a generic pointer to a named address space gives null if it points elsewhere, until this has run.
#include "translator/passes/address_spaces.h"

#include <algorithm>

#include "translator/analysis/objects.h"
#include "translator/analysis/structure.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

bool isGeneric(const Value* value) { return value->type.scalar == Scalar::GenericPointer; }

bool usesGenericPointers(const Function& function) {
  return analysis::contains(*function.body,
                            [](const Instruction& in) { return std::ranges::any_of(in.operands, isGeneric); });
}

class SpaceFinder : public Rewriter {
 public:
  SpaceFinder(const Module& module, Function& function, bool testsTheRest)
      : Rewriter(module, function), module_(module), testsTheRest_(testsTheRest) {
    walk(*function.body, [&](const Instruction& in) {
      for (Value* operand : std::span(in.operands).subspan(in.isAccess() ? 1 : 0)) {
        if (analysis::isObject(operand) && std::ranges::count(escaped_, operand) == 0) escaped_.push_back(operand);
      }
    });
  }

 private:
  // The pointer that a generic one was made from, or null.
  static Value* named(Value* pointer) {
    return pointer->isOp(Op::Bitcast) && isPointer(pointer->operand(0)->type.scalar) ? pointer->operand(0) : nullptr;
  }

  static std::optional<Scalar> soleType(const Value* old) {
    if (!isGeneric(old)) return std::nullopt;
    const analysis::Origins origins = analysis::originsOf({const_cast<Value*>(old)});
    if (!origins.complete || origins.objects.empty()) return std::nullopt;
    const Type type = origins.objects[0]->type;
    const bool isSole = std::ranges::all_of(origins.objects, [&](const Value* each) { return each->type == type; });
    return isSole ? std::optional(type.scalar) : std::nullopt;
  }

  Value* generic(Value* pointer) { return b.convert(Op::Bitcast, pointer, Scalar::GenericPointer); }

  Value* narrowed(Value* pointer, Scalar type) {
    const Value* source = named(pointer);
    if (source != nullptr && source->type != type) return b.integer(type, 0);
    Value* cast = b.convert(Op::Bitcast, pointer, type);
    if (source != nullptr || pointer->isConstant() || !testsTheRest_) return cast;
    return b.select(pointsInto(pointer, spaceOf(type)), cast, b.integer(type, 0));
  }

  // What lies in none of the kernel's own objects is global.
  Value* pointsInto(Value* pointer, Space space) {
    if (space != Space::Private && space != Space::Local)
      return b.negate(b.binary(Op::Or, pointsInto(pointer, Space::Private), pointsInto(pointer, Space::Local)));
    Value* inside = b.boolean(false);
    for (Value* object : escaped_) {
      const Instruction& def = *object->def;
      const bool isVariable = def.op == Op::Variable;
      if (spaceOf(object->type.scalar) != space) continue;
      if (isVariable && (!mapping.contains(object) || !analysis::isWithin(block_, *def.parent))) continue;
      Value* start = isVariable ? map(object) : b.emit(def.op, object->type, {}, def.attrs);
      const auto bytes =
          isVariable ? def.as<VariableAttrs>().bytes : static_cast<int64_t>(module_.globalAt(object).size);
      Value* offset =
          b.binary(Op::Sub, b.convert(Op::Bitcast, pointer, Scalar::I64), b.convert(Op::Bitcast, start, Scalar::I64));
      inside = b.binary(Op::Or, inside, b.binary(Op::ULe, offset, bytes));
    }
    return inside;
  }

  Values accessIn(std::span<const Space> spaces, const Instruction& old) {
    Values operands = map(old.operands);
    Value* pointer = operands[kBaseOperand];
    const auto first = [&] {
      operands[kBaseOperand] = b.convert(Op::Bitcast, pointer, pointerTo(spaces[0]));
      return b.access(old.op, old.dataType(), operands, old.attrs);
    };
    if (spaces.size() == 1) return first();
    const auto rest = [&] { return accessIn(spaces.subspan(1), old); };
    Value* inside =
        pointsInto(b.binary(Op::PtrAdd, pointer, b.resize(operands[kOffsetOperand], Scalar::I64, true)), spaces[0]);
    return inside->is(0) ? rest() : b.ifElse(inside, first, rest).resultValues();
  }

  void rewrite(const Instruction& old) override {
    block_ = old.parent;
    if (const std::optional<Scalar> type = old.op == Op::Select ? soleType(old.result()) : std::nullopt) {
      Value* whenTrue = narrowed(map(old.operands[1]), *type);
      Value* whenFalse = narrowed(map(old.operands[2]), *type);
      return bind(old.result(), generic(b.select(map(old.operands[0]), whenTrue, whenFalse)));
    }
    if (old.operands.empty() || !isGeneric(old.operands[0])) return copy(old);
    Values operands = map(old.operands);
    Value* source = named(operands[0]);
    if (old.op == Op::Bitcast && isPointer(old.result()->type.scalar))
      return bind(old.result(), narrowed(operands[0], old.result()->type.scalar));
    if (old.op == Op::PtrAdd && source != nullptr)
      return bind(old.result(), generic(b.binary(Op::PtrAdd, source, operands[1])));
    if (!old.isAccess() || (source == nullptr && !testsTheRest_)) return copy(old);
    if (source != nullptr) {
      operands[kBaseOperand] = source;
      return copyWith(old, std::move(operands), old.attrs);
    }
    static constexpr Space kSpaces[] = {Space::Private, Space::Local, Space::Global};
    bind(old.results, accessIn(std::span(kSpaces).subspan(old.op == Op::Atomic ? 1 : 0), old));
  }

  Values split(const Value* merge, Value* incoming) override {
    const std::optional<Scalar> type = soleType(merge);
    return {type ? narrowed(map(incoming), *type) : map(incoming)};
  }

  Value* join(const Value* merge, std::span<Value* const> parts) override {
    if (!isGeneric(merge)) return parts[0];
    if (!parts[0]->isConstant() && parts[0]->name.empty()) parts[0]->name = merge->name;
    return generic(parts[0]);
  }

  const Module& module_;
  bool testsTheRest_;
  Values escaped_;  // objects whose address is used as a value
  const Block* block_ = nullptr;
};

}  // namespace

void inferSpaces(const PassContext& context, Function& function) {
  // A variable that no longer escapes may hold further pointers.
  while (usesGenericPointers(function)) {
    SpaceFinder(context.module, function, false).run();
    simplify(context, function);
    if (!promoteOnce(context.module, function)) break;
    promoteVariables(context, function);
    simplify(context, function);
  }
}

void resolveSpaces(const PassContext& context, Function& function) {
  inferSpaces(context, function);
  if (usesGenericPointers(function)) SpaceFinder(context.module, function, true).run();
}

}  // namespace cl2cm::passes

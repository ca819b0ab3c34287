#include <algorithm>

#include "translator/analysis/objects.h"
#include "translator/analysis/structure.h"
#include "translator/passes/flat_memory.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::isObject;

namespace {

// Objects lie 4 GB apart. The host numbers the buffers from 1; variables follow from here.
constexpr int64_t kFirstVariableNumber = 0x10000;
constexpr int64_t kLargestObject = int64_t{1} << 31;

bool mayHold(const Value* object, Space space) {
  const Space own = spaceOf(object->type.scalar);
  return own == space || space == Space::Generic;
}

class Resolver : public Rewriter {
 public:
  Resolver(const PassContext& context, Function& function, std::optional<uint32_t> knownBuffer)
      : Rewriter(context.module, function),
        module_(context.module),
        isFlat_(usesFlatMemory(context.device, context.specialization)),
        argumentCount_(context.kernel.signature().args.size()) {
    for (const Scalar type : {Scalar::GlobalPointer, Scalar::ConstantPointer}) {
      if (knownBuffer) escaped_.push_back(Builder(unused_).emit(Op::Buffer, type, {}, BufferAttrs{*knownBuffer}));
    }
    const auto isAddress = [](const auto& value) { return isPointer(value->type.scalar) && !isObject(&*value); };
    hasWork = std::ranges::any_of(function.body->params, isAddress);
    walk(*function.body, [&](const Instruction& in) {
      hasWork |= std::ranges::any_of(in.results, isAddress) || std::ranges::any_of(in.operands, isAddress);
      for (Value* operand : std::span(in.operands).subspan(in.isAccess() ? 1 : 0)) {
        if (isObject(operand) && std::ranges::count(escaped_, operand) == 0) escaped_.push_back(operand);
      }
    });
    hasWork |= !escaped_.empty() || isFlat_;
    walk(*function.body, [&](const Instruction& access) {
      if (!access.isAccess() || isObject(access.operands[kBaseOperand])) return;
      const analysis::Origins origins = analysis::originsOf({access.operands[kBaseOperand]});
      Values& objects = candidates_[&access] = origins.complete ? origins.objects : escaped_;
      std::erase_if(objects, [&](const Value* object) { return !mayHold(object, access.space()) || liesFlat(object); });
    });
  }

  // Gives every pointer but the objects themselves the type of a number.
  void retype() {
    Function& function = b.function();
    const auto change = [](const auto& values) {
      for (const auto& value : values) {
        if (isPointer(value->type.scalar) && !isObject(value.get())) value->type = Scalar::I64;
      }
    };
    change(function.body->params);
    std::ranges::replace_if(function.resultTypes, [](Type type) { return isPointer(type.scalar); }, Scalar::I64);
    walk(*function.body, [&](Instruction& in) {
      change(in.results);
      for (const auto& nested : in.blocks) change(nested->params);
      for (Value*& operand : in.operands) {
        if (operand->isConstant() && isPointer(operand->type.scalar))
          operand = function.constant(Scalar::I64, operand->bits);
      }
      if (in.op == Op::PtrAdd) {
        in.op = Op::Add;
        in.attrs = WrapAttrs{};
      }
    });
  }

  bool hasWork = false;

 private:
  bool liesFlat(const Value* object) const {
    return isFlat_ && object->isOp(Op::Buffer) && object->def->as<BufferAttrs>().argument < argumentCount_;
  }
  bool mayLieFlat(const Instruction& access) const {
    return isFlat_ && access.space() != Space::Local && access.space() != Space::Private;
  }

  void rewrite(const Instruction& old) override {
    if (old.isAccess()) return access(old);
    copy(old);
    if (old.results.size() != 1 || !isObject(old.result())) return;
    objects_[old.result()] = map(old.result());
    mapping[old.result()] = addressOf(old.result(), map(old.result()));
  }

  Value* addressOf(const Value* old, Value* object) {
    if (old->isOp(Op::Buffer)) return b.convert(Op::Bitcast, object, Scalar::I64);
    const int64_t number = old->isOp(Op::Global)
                               ? &module_.globalAt(old) - module_.globals.data()
                               : std::ssize(module_.globals) + (std::ranges::find(escaped_, old) - escaped_.begin());
    return b.integer(Scalar::I64, (kFirstVariableNumber + number) << 32);
  }

  void access(const Instruction& old) {
    Values operands = map(old.operands);
    const auto found = candidates_.find(&old);
    if (found == candidates_.end() && !liesFlat(old.operands[kBaseOperand])) {
      operands[kBaseOperand] = objects_.at(old.operands[kBaseOperand]);
      operands[kOffsetOperand] = b.resize(operands[kOffsetOperand], Scalar::I32, true);
      return copyWith(old, std::move(operands), old.attrs);
    }
    Values objects = found != candidates_.end() ? found->second : Values();
    std::erase_if(objects, [&](const Value* object) {
      return object->isOp(Op::Variable) &&
             (!objects_.contains(object) || !analysis::isWithin(old.parent, *object->def->parent));
    });
    // Only a null pointer has no object.
    if (objects.empty() && !mayLieFlat(old)) return bind(old.results, {b.integer(old.dataType(), 0)});
    Value* address = b.binary(Op::Add, operands[kBaseOperand], b.resize(operands[kOffsetOperand], Scalar::I64, true));
    bind(old.results, dispatch(old, operands, address, objects));
  }

  Values dispatch(const Instruction& old, Values operands, Value* address, std::span<Value* const> objects) {
    if (objects.empty()) {
      operands[kBaseOperand] = b.emit(Op::Buffer, Scalar::GlobalPointer, {}, BufferAttrs{kFlatMemory});
      operands[kOffsetOperand] = address;
      return b.access(old.op, old.dataType(), operands, old.attrs);
    }
    const Instruction& first = *objects[0]->def;
    operands[kBaseOperand] =
        first.op == Op::Variable ? objects_.at(objects[0]) : b.emit(first.op, objects[0]->type, {}, first.attrs);
    Value* offset = b.binary(Op::Sub, address, addressOf(objects[0], operands[kBaseOperand]));
    const auto accessFirst = [&] {
      operands[kOffsetOperand] = b.resize(offset, Scalar::I32, true);
      return b.access(old.op, old.dataType(), operands, old.attrs);
    };
    if (objects.size() == 1 && !mayLieFlat(old)) return accessFirst();
    const auto accessRest = [&] { return dispatch(old, operands, address, objects.subspan(1)); };
    return b.ifElse(b.binary(Op::ULt, offset, kLargestObject), accessFirst, accessRest).resultValues();
  }

  const Module& module_;
  bool isFlat_;
  size_t argumentCount_;
  Function unused_;  // holds the objects that the code does not name
  Values escaped_;   // objects whose address is used as a value
  std::unordered_map<const Instruction*, Values> candidates_;
  std::unordered_map<const Value*, Value*> objects_;
};

}  // namespace

void resolvePointers(const PassContext& context, Function& function) {
  if (!context.device.hasSurfaces) return;
  const KernelSignature& kernel = context.kernel.signature();
  // An earlier launch may have stored an address among the program's variables.
  const bool findsVariables = kernel.followsPointers && kernel.hostArgCount() != kernel.args.size();
  Resolver resolver(context, function, findsVariables ? std::optional(kernel.hostArgCount()) : std::nullopt);
  if (!resolver.hasWork) return;
  resolver.retype();
  resolver.run();
}

}  // namespace cl2cm::passes

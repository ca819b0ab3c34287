#include <unordered_set>

#include "translator/analysis/objects.h"
#include "translator/passes/flat_memory.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

// An address that passes through a merge travels as a base and an offset. A base that never changes then drops out.
class AddressSplitter : public Rewriter {
 public:
  AddressSplitter(const PassContext& context, Function& function)
      : Rewriter(context.module, function),
        offsetType_(usesFlatMemory(context.device, context.specialization) ? Scalar::I64 : context.offsetType()),
        scalesAddresses_(!context.device.hasSurfaces) {
    Values bases;
    walk(*function.body, [&](const Instruction& instruction) {
      if (instruction.isAccess()) bases.push_back(instruction.operands[kBaseOperand]);
    });
    const Values steps = analysis::originsOf(std::move(bases)).steps;
    addresses_.insert(steps.begin(), steps.end());
  }

 private:
  void rewrite(const Instruction& old) override {
    if (old.isAccess()) {
      Values operands = map(old.operands);
      operands[kOffsetOperand] = narrowed(operands[kOffsetOperand]);
      return copyWith(old, std::move(operands), old.attrs);
    }
    if (old.op != Op::Select || !addresses_.contains(old.result())) return copy(old);
    Values parts = split(old.result(), old.operands[1]);
    const Values others = split(old.result(), old.operands[2]);
    for (size_t i = 0; i < parts.size(); ++i) parts[i] = b.select(map(old.operands[0]), parts[i], others[i]);
    bind(old.result(), join(old.result(), parts));
  }

  // An index that was scaled in 64 bits and reaches its object is scaled in 32 bits without a wrap. A processor can
  // then scale it within the address.
  Value* narrowed(Value* offset) {
    const auto scaling =
        scalesAddresses_ && offset->type.scalar != offsetType_ ? analysis::asScaling(offset) : std::nullopt;
    if (!scaling || !b.range(scaling->first).within(INT32_MIN, UINT32_MAX)) return b.resize(offset, offsetType_, true);
    return b.binary(Op::Mul, b.resize(scaling->first, offsetType_, true), scaling->second, kNoSignedWrap);
  }

  size_t partCount(const Value* merge) override { return addresses_.contains(merge) ? 2 : 1; }

  Values split(const Value* merge, Value* incoming) override {
    Value* address = map(incoming);
    if (!addresses_.contains(merge)) return {address};
    if (!address->isOp(Op::PtrAdd)) return {address, b.integer(offsetType_, 0)};
    return {address->operand(0), b.resize(address->operand(1), offsetType_, true)};
  }

  Value* join(const Value* merge, std::span<Value* const> parts) override {
    if (parts.size() == 1) return parts[0];
    if (!parts[1]->isConstant() && parts[1]->name.empty()) parts[1]->name = merge->name;
    return b.binary(Op::PtrAdd, parts[0], b.resize(parts[1], Scalar::I64, true));
  }

  Scalar offsetType_;
  bool scalesAddresses_;
  std::unordered_set<const Value*> addresses_;
};

}  // namespace

void splitAddresses(const PassContext& context, Function& function) { AddressSplitter(context, function).run(); }

}  // namespace cl2cm::passes

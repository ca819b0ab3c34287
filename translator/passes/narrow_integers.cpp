#include <algorithm>
#include <unordered_set>

#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::Range;

namespace {

bool isWidenedData(const Value* value) {
  if (!value->isOp(Op::ZExt) && !value->isOp(Op::SExt)) return false;
  const Scalar from = value->operand(0)->type.scalar;
  return from == Scalar::I8 || from == Scalar::I16;
}

Op unsignedForm(Op op) {
  switch (op) {
    case Op::SMin: return Op::UMin;
    case Op::SMax: return Op::UMax;
    case Op::SLt: return Op::ULt;
    case Op::SLe: return Op::ULe;
    case Op::AShr: return Op::LShr;
    case Op::SDiv: return Op::UDiv;
    case Op::SRem: return Op::URem;
    default: return op;
  }
}

// Narrow values spread from the widened loads. Offsets keep their form, in which neighbours can be recognised.
class Narrowing : public Rewriter {
 public:
  Narrowing(const Module& module, Function& function) : Rewriter(module, function) {
    walk(*function.body, [&](const Instruction& in) {
      if (in.isAccess()) markIndex(in.operands[kOffsetOperand]);
    });
  }

 private:
  void markIndex(const Value* value) {
    const bool isPolynomial = value->hasTrait(kModular) || value->isOp(Op::Shl);
    if (!isPolynomial || !indices_.insert(value->def).second) return;
    for (const Value* operand : value->def->operands) markIndex(operand);
  }

  void rewrite(const Instruction& old) override {
    const bool isCandidate = hasTrait(old.op, kModular | kDivision | kBitwise | kShift | kExtreme | kCompare) ||
                             old.op == Op::Abs || old.op == Op::Select;
    if (isCandidate && old.operands.back()->type.scalar == Scalar::I32 && !indices_.contains(&old)) {
      const Values operands = map(old.operands);
      if (Value* narrow = narrowed(old.op, operands)) {
        // Narrow users look through the extension, so the name would be lost with it.
        if (isWidenedData(narrow) && narrow->operand(0)->name.empty()) narrow->operand(0)->name = old.result()->name;
        return bind(old.result(), narrow);
      }
    }
    copy(old);
  }

  Value* narrowed(Op op, const Values& operands) {
    const auto data = std::span(operands).subspan(op == Op::Select ? 1 : 0);
    if (std::ranges::none_of(data, isWidenedData)) return nullptr;
    const bool isShift = hasTrait(op, kShift);
    if (isShift && !(operands[1]->isSplat() && b.range(operands[1]).within(0, 15))) return nullptr;

    std::vector<Range> ranges;
    for (const Value* operand : data) ranges.push_back(b.range(operand));
    if (!hasTrait(op, kCompare)) ranges.push_back(b.scalars.range(op, Scalar::I32, operands));
    // The low bits of these do not depend on the high bits of their operands.
    if (hasTrait(op, kModular | kBitwise) || op == Op::Shl) ranges.erase(ranges.begin(), ranges.end() - 1);
    const auto allFit = [&](bool (Range::*fits)(Scalar) const, Scalar type) {
      return std::ranges::all_of(ranges, [&](const Range& range) { return (range.*fits)(type); });
    };

    const auto isByte = [](const Value* value) {
      return value->isConstant() || (isWidenedData(value) && value->operand(0)->type.scalar == Scalar::I8);
    };
    const bool hasByteForm =
        !hasTrait(op, kShift | kDivision) && op != Op::Abs && op != Op::Mul && std::ranges::all_of(data, isByte);
    if (hasByteForm && allFit(&Range::fitsUnsigned, Scalar::I8))
      return compute(unsignedForm(op), operands, Scalar::I8, false);
    const bool signedFits = allFit(&Range::fits, Scalar::I16);
    const bool unsignedFits = allFit(&Range::fitsUnsigned, Scalar::I16);
    if (signedFits && (unsignedFits || !hasTrait(op, kUnsigned)))
      return compute(op, operands, Scalar::I16, !ranges.back().isNonNegative());
    return unsignedFits && op != Op::Abs ? compute(unsignedForm(op), operands, Scalar::I16, false) : nullptr;
  }

  Value* compute(Op op, Values operands, Scalar type, bool isSigned) {
    for (Value*& operand : std::span(operands).subspan(op == Op::Select ? 1 : 0))
      operand = b.resize(operand, type, true);
    if (hasTrait(op, kCompare)) return b.binary(op, operands[0], operands[1]);
    return b.resize(b.emit(op, type, std::move(operands)), Scalar::I32, isSigned);
  }

  std::unordered_set<const Instruction*> indices_;
};

}  // namespace

void narrowIntegers(const PassContext& context, Function& function) { Narrowing(context.module, function).run(); }

}  // namespace cl2cm::passes

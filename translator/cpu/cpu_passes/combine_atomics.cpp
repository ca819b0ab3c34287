#include <numeric>

#include "translator/analysis/structure.h"
#include "translator/cpu/cpu_passes/cpu_passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cpu {

using namespace ir;

namespace {

bool addsToOneCounter(const Instruction& in) {
  if (in.op != Op::Atomic || in.result()->type.isScalar() || in.as<AtomicAttrs>().resultUnused) return false;
  return combinerOf(in.as<AtomicAttrs>().operation) == Op::Add && in.operands[kBaseOperand]->type.isScalar() &&
         analysis::isSameInAllLanes(in.operands[kOffsetOperand]);
}

class CounterCombiner : public passes::Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  // Each lane sees what the lanes before it have added.
  void rewrite(const Instruction& old) override {
    if (!addsToOneCounter(old)) return copy(old);
    const Type type = old.result()->type;
    const auto count = static_cast<int32_t>(type.count());
    const Values operands = map(old.operands);
    Value* zeros = b.integer(type, 0);
    Value* own = b.select(operands[kMaskOperand], operands[kValueOperand], zeros);
    Value* sums = own;
    for (int32_t step = 1; step < count; step *= 2) {
      std::vector<int32_t> shifted(count);
      std::iota(shifted.begin(), shifted.end(), count - step);
      sums = b.binary(Op::Add, sums, b.shuffle({zeros, sums}, type, std::move(shifted)));
    }
    Value* total = b.shuffle({sums}, type.scalar, {count - 1});
    Value* offset = b.shuffle({operands[kOffsetOperand]}, type.scalar, {0});
    Value* isAnyActive = b.emit(Op::Any, Scalar::Bool, {operands[kMaskOperand]});
    Value* first =
        b.emit(Op::Atomic, type.scalar, {operands[kBaseOperand], offset, isAnyActive, total, total}, old.attrs);
    const Op op = old.as<AtomicAttrs>().operation == AtomicOp::Add ? Op::Add : Op::Sub;
    bind(old.result(), b.combine(op, first, b.binary(Op::Sub, sums, own)));
  }
};

}  // namespace

void combineAtomics(const PassContext& context, Function& function) {
  if (!analysis::containsOp(*function.body, Op::Atomic)) return;
  const auto uses = analysis::countUses(function);
  walk(*function.body, [&](Instruction& in) {
    if (in.op == Op::Atomic) in.as<AtomicAttrs>().resultUnused = !uses.contains(in.result());
  });
  if (analysis::contains(*function.body, addsToOneCounter)) CounterCombiner(context.module, function).run();
}

}  // namespace cl2cm::cpu

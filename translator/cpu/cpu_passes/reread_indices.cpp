#include <numeric>

#include "translator/analysis/structure.h"
#include "translator/cpu/cpu_passes/cpu_passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cpu {

using namespace ir;

namespace {

constexpr int kMaxSteps = 5;
// Each lane costs compile time, so a function gets only so many.
constexpr unsigned kMaxLanes = 192;

bool isCheapStep(const Value* value) {
  if (value->isOp(Op::ZExt) || value->isOp(Op::SExt) || value->isOp(Op::Trunc)) return true;
  return value->hasTrait(kModular | kBitwise | kShift) && analysis::isSameInAllLanes(value->operand(1));
}

bool picksFromMemory(const Instruction& gather) {
  const bool isPlain =
      gather.op == Op::Load || (gather.op == Op::Gather && gather.as<GatherAttrs>().way == GatherAttrs::Way::Shorts);
  if (!isPlain || gather.result()->type.rows > 1 || gather.result()->type.cols < 4 || gather.isMasked()) return false;
  if (gather.access().compact || gather.access().isVolatile || !gather.operands[kBaseOperand]->type.isScalar())
    return false;
  const Value* indices = gather.operands[kOffsetOperand];
  for (int steps = 0; steps < kMaxSteps && isCheapStep(indices); ++steps) indices = indices->operand(0);
  if (indices->isOp(Op::Shuffle) && indices->def->operands.size() == 1) indices = indices->operand(0);
  return indices->isOp(Op::LoadBlock) && indices->type.rows == 1 && indices->def->access().unchanging &&
         !indices->def->isMasked() && indices->def->parent == gather.parent;
}

class IndexRereader : public passes::Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& old) override {
    if (!picksFromMemory(old) || lanes_ + old.result()->type.cols > kMaxLanes) return copy(old);
    const Type type = old.result()->type;
    lanes_ += type.cols;
    Values elements;
    for (int32_t lane = 0; lane < type.cols; ++lane)
      elements.push_back(b.load(type.scalar, map(old.operands[kBaseOperand]),
                                inLane(old.operands[kOffsetOperand], lane), old.access()));
    std::vector<int32_t> inOrder(type.cols);
    std::iota(inOrder.begin(), inOrder.end(), 0);
    bind(old.result(), b.shuffle(std::move(elements), type, std::move(inOrder)));
  }

  Value* inLane(Value* old, int32_t lane) {
    const Scalar type = old->type.scalar;
    if (old->isSplat()) return b.function().constant(type, old->bits);
    if (old->isOp(Op::Broadcast)) return map(old->operand(0));
    if (old->isOp(Op::Shuffle)) return inLane(old->operand(0), std::max(0, old->def->pattern()[lane]));
    if (old->isOp(Op::LoadBlock)) {
      Value* offset = b.binary(Op::Add, map(old->operand(kOffsetOperand)), int64_t{lane} * bytesOf(type));
      return b.load(type, map(old->operand(kBaseOperand)), offset, old->def->access());
    }
    Values operands;
    for (Value* operand : old->def->operands) operands.push_back(inLane(operand, lane));
    return b.emit(old->def->op, type, std::move(operands));
  }

  unsigned lanes_ = 0;
};

}  // namespace

void rereadIndices(const PassContext& context, Function& function) {
  if (!context.device.hasFastGathers && analysis::contains(*function.body, picksFromMemory))
    IndexRereader(context.module, function).run();
}

}  // namespace cl2cm::cpu

#include <algorithm>

#include "translator/analysis/structure.h"
#include "translator/ir/error.h"
#include "translator/passes/expressions.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

constexpr int64_t kMaxGangBytes = int64_t{1} << 30;

class PrivateLayout : public Rewriter {
 public:
  PrivateLayout(const Module& module, Function& function, analysis::GangShape gang,
                std::span<const analysis::Shape> paramShapes)
      : Rewriter(module, function), gang_(gang) {
    const analysis::LaneShapes shapes(function, gang, paramShapes);

    walk(*function.body, [&](const Instruction& instruction) {
      for (size_t i = 0; i < instruction.operands.size(); ++i) {
        if (!instruction.operands[i]->isOp(Op::Variable) || shapes.of(instruction.operands[i]) == analysis::kUniform)
          continue;
        unsigned bytes = i == kBaseOperand && instruction.isAccess() ? bytesOf(instruction.dataType().scalar) : 0;
        if (bytes != 0 && before.range(instruction.operands[kOffsetOperand]).alignment(bytes) < bytes) bytes = 0;
        const auto entry = granules_.emplace(instruction.operands[i], bytes).first;
        if (entry->second != bytes) entry->second = 0;
      }
    });
  }

 private:
  Value* laneNumber(Scalar type) {
    Value* rowStart = b.binary(Op::Mul, emitLane(b, gang_, 1), gang_.cols);
    return b.resize(b.binary(Op::Add, rowStart, emitLane(b, gang_, 0)), type, true);
  }

  void rewrite(const Instruction& old) override {
    if (old.op == Op::Variable) return declare(old);
    const auto granule = old.isAccess() ? granules_.find(old.operands[kBaseOperand]) : granules_.end();
    if (granule == granules_.end() || granule->second == 0) return copy(old);
    Values operands = map(old.operands);
    Value*& offset = operands[kOffsetOperand];
    Value* laneOffset = b.binary(Op::Mul, laneNumber(offset->type.scalar), granule->second);
    offset = b.binary(Op::Add, b.binary(Op::Mul, offset, gang_.lanes()), laneOffset);
    copyWith(old, std::move(operands), old.attrs);
  }

  void declare(const Instruction& old) {
    const int64_t alignment = std::max<int64_t>(1, old.as<VariableAttrs>().alignment);
    const int64_t size = (old.as<VariableAttrs>().bytes + alignment - 1) / alignment * alignment;
    const auto granule = granules_.find(old.result());
    const int64_t copies = granule != granules_.end() ? gang_.lanes() : 1;
    if (size > kMaxGangBytes / copies) {
      throw CompileError(b.location, "a private variable of " + std::to_string(size) + " bytes is too large");
    }
    Value* address = b.variable(size * copies, static_cast<unsigned>(alignment));
    address->name = old.result()->name;
    address->def->as<VariableAttrs>().laidOut = true;
    if (copies > 1 && granule->second == 0)
      address = b.binary(Op::PtrAdd, address, b.binary(Op::Mul, laneNumber(Scalar::I64), size));
    bind(old.result(), address);
  }

  analysis::GangShape gang_;
  // For the variables that differ between lanes: the size of all their accesses. It is 0 if they differ or the address
  // escapes: lanes then lie end to end.
  std::unordered_map<const Value*, unsigned> granules_;
};

}  // namespace

void layOutPrivateMemory(const Module& module, Function& function, analysis::GangShape gang,
                         std::span<const analysis::Shape> paramShapes) {
  if (analysis::containsOp(*function.body, Op::Variable)) PrivateLayout(module, function, gang, paramShapes).run();
}

void layOutPrivateMemory(const PassContext& context, Function& function) {
  layOutPrivateMemory(context.module, function, context.gangOf(function), {});
}

}  // namespace cl2cm::passes

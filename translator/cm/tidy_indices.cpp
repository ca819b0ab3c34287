#include "translator/cm/tidy_indices.h"

#include <algorithm>

#include "translator/analysis/structure.h"
#include "translator/cm/editor.h"

namespace cl2cm::cm {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Value;

// Whether a value is `op` with a constant, and has no name that would be lost by looking into it.
bool isUnnamedStep(const Value* value, Op op) {
  return value->isOp(op) && value->name.empty() && value->operand(1)->isSplat();
}

class IndexTidier {
 public:
  IndexTidier(const LoweredKernel& kernel, ir::Function& function)
      : kernel_(kernel), editor_(function), ranges_(rangesOf(function)) {}

  void run() {
    editor_.run([&](ir::Instruction& instruction) {
      if (instruction.operands.size() != 2 || !ir::hasTrait(instruction.op, ir::kElementwise)) return false;
      const Scalar scalar = instruction.result()->type.scalar;
      if (scalar != Scalar::I32 && scalar != Scalar::I64) return false;
      Value* tidier = tidy(instruction.op, instruction.operands[0], instruction.operands[1]);
      return tidier != nullptr && editor_.replace(instruction.result(), tidier);
    });
  }

 private:
  Value* tidy(Op op, Value* a, Value* b) {
    switch (op) {
      case Op::Mul: return b->isSplat() ? product(a, b) : nullptr;
      case Op::Add: return sum(a, b);
      case Op::LShr: return ranges_.of(a).isNonNegative() ? editor_.binary(Op::AShr, a, b) : nullptr;
      case Op::And: return isCorner(a, b) ? a : nullptr;
      default: return nullptr;
    }
  }

  // Whether a mask keeps every bit of the edge function's column or row in the gang.
  bool isCorner(const Value* value, const Value* mask) const {
    const ir::Function& function = editor_.function();
    if (!kernel_.isEdge(function) || value->block != function.body.get()) return false;
    const int64_t extent = value->position == 0 ? kernel_.simd.gangCols : kernel_.simd.gangRows;
    return analysis::contains(*kernel_.simd.entry().body, [&](const ir::Instruction& call) {
      if (call.op != Op::Call || call.attrs.symbol != function.name) return false;
      const unsigned zeroBits = std::min(analysis::Ranges().of(call.operands[value->position]).zeroBits, 32U);
      return mask->is((extent - 1) >> zeroBits << zeroBits);
    });
  }

  Value* product(Value* a, Value* factor) {
    if (isUnnamedStep(a, Op::Mul) && !isOrigin(a)) {
      factor = editor_.binary(Op::Mul, a->operand(1), factor);
      a = a->operand(0);
      Value* fromOrigin = product(a, factor);
      return fromOrigin != nullptr ? fromOrigin : editor_.binary(Op::Mul, a, factor);
    }
    Value* unit = a->isOp(Op::SExt) ? a->operand(0) : a;
    const int64_t size = unitSizeOf(unit);
    if (size <= 1 || factor->asSigned() % size != 0 || (unit == a && factor->is(size))) return nullptr;
    Value* origin = editor_.resize(editor_.binary(Op::Mul, unit, size), a->type.scalar, true);
    return editor_.binary(Op::Mul, origin, factor->asSigned() / size);
  }

  Value* sum(Value* a, Value* b) {
    if (isUnnamedStep(b, Op::Mul) && b->operand(1)->is(-1)) return editor_.binary(Op::Sub, a, b->operand(0));
    if (!b->isSplat()) return nullptr;
    if (isUnnamedStep(a, Op::Add))
      return editor_.binary(Op::Add, a->operand(0), editor_.binary(Op::Add, a->operand(1), b));
    if (!isUnnamedStep(a, Op::Mul) || !isUnnamedStep(a->operand(0), Op::Add)) return nullptr;
    const Value* shifted = a->operand(0);
    Value* rest = editor_.binary(Op::Add, editor_.binary(Op::Mul, shifted->operand(1), a->operand(1)), b);
    return rest->is(0) ? editor_.binary(Op::Mul, shifted->operand(0), a->operand(1)) : nullptr;
  }

  int64_t unitSizeOf(const Value* value) const {
    return analysis::isQuery(value, ir::Query::UnitId) ? kernel_.simd.unitSize.at(value->def->attrs.offset) : 0;
  }

  bool isOrigin(const Value* product) const {
    const int64_t size = unitSizeOf(product->operand(0));
    return size > 1 && product->operand(1)->is(size);
  }

  const LoweredKernel& kernel_;
  Editor editor_;
  analysis::Ranges ranges_;
};

}  // namespace

void tidyIndices(const LoweredKernel& kernel, ir::Function& function) { IndexTidier(kernel, function).run(); }

void dropIdleCorners(LoweredKernel& kernel) {
  for (ir::Function* function : kernel.functions) {
    if (!kernel.isEdge(*function)) continue;
    const auto uses = analysis::countUses(*function);
    auto& params = function->body->params;
    for (auto i = std::ssize(params); i-- > 0;) {
      if (uses.contains(params[i].get())) continue;
      params.erase(params.begin() + i);
      ir::walk(*kernel.simd.entry().body, [&](ir::Instruction& call) {
        if (call.op == Op::Call && call.attrs.symbol == function->name) call.operands.erase(call.operands.begin() + i);
      });
    }
    for (unsigned i = 0; i < params.size(); ++i) params[i]->position = i;
  }
}

}  // namespace cl2cm::cm

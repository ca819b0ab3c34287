#include "translator/analysis/strides.h"
#include "translator/analysis/structure.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::Strides;

namespace {

bool isRelaxedDivision(const Instruction& in) { return in.op == Op::FDiv && in.isRelaxed(); }

// This changes roundings, so it must not depend on the plan.
class DivisorInverter : public Rewriter {
 public:
  DivisorInverter(const Module& module, Function& function)
      : Rewriter(module, function),
        x_(Strides::alongDimension(function, 0)),
        y_(Strides::alongDimension(function, 1)) {}

 private:
  bool isShared(const Value* value) const { return x_.of(value).isZero() && y_.of(value).isZero(); }

  void rewrite(const Instruction& old) override {
    if (!isRelaxedDivision(old) || isShared(old.operands[0]) || !isShared(old.operands[1])) return copy(old);
    Value* inverse = b.binary(Op::FDiv, b.real(old.result()->type, 1), map(old.operands[1]), old.attrs);
    bind(old.result(), b.binary(Op::FMul, map(old.operands[0]), inverse, old.attrs));
  }

  Strides x_;
  Strides y_;
};

}  // namespace

void invertDivisors(const PassContext& context, Function& function) {
  // A maths unit divides in this way by itself.
  if (!context.device.hasMathUnit && analysis::contains(*function.body, isRelaxedDivision))
    DivisorInverter(context.module, function).run();
}

}  // namespace cl2cm::passes

#include <set>
#include <tuple>

#include "translator/analysis/structure.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

class DivisionPairs : public Rewriter {
 public:
  DivisionPairs(const Module& module, Function& function) : Rewriter(module, function) {
    walk(*function.body, [&](const Instruction& in) {
      if (in.op == Op::SDiv || in.op == Op::UDiv) quotients_.emplace(in.op, in.operands[0], in.operands[1]);
    });
  }

  bool isPaired(const Instruction& in) const {
    return (in.op == Op::SRem || in.op == Op::URem) &&
           quotients_.contains({divisionOf(in), in.operands[0], in.operands[1]});
  }

 private:
  static Op divisionOf(const Instruction& remainder) { return remainder.op == Op::SRem ? Op::SDiv : Op::UDiv; }

  void rewrite(const Instruction& old) override {
    if (!isPaired(old)) return copy(old);
    Value* dividend = map(old.operands[0]);
    Value* divisor = map(old.operands[1]);
    bind(old.result(),
         b.binary(Op::Sub, dividend, b.binary(Op::Mul, b.binary(divisionOf(old), dividend, divisor), divisor)));
  }

  std::set<std::tuple<Op, const Value*, const Value*>> quotients_;
};

}  // namespace

void pairDivisions(const PassContext& context, Function& function) {
  DivisionPairs pairs(context.module, function);
  if (analysis::contains(*function.body, [&](const Instruction& in) { return pairs.isPaired(in); })) pairs.run();
}

}  // namespace cl2cm::passes

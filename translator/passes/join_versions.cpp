#include "translator/analysis/structure.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

constexpr unsigned kSmallKernelCost = 600;
constexpr unsigned kGatherPenalty = 12;
constexpr unsigned kMaskPenalty = 3;
constexpr double kLeastGain = 1.25;

double runningCost(const Function& function) {
  double cost = analysis::costOf(*function.body);
  walk(*function.body, [&](const Instruction& in) {
    if (!in.isAccess()) return;
    if (!in.operands[kOffsetOperand]->type.isScalar()) cost += kGatherPenalty;
    if (in.isMasked()) cost += kMaskPenalty;
  });
  return cost;
}

class Joiner : public Rewriter {
 public:
  Joiner(const Context& context, Function& interior, const Function& test, const Function& edge,
         const GangLayout& layout)
      : Rewriter(context.module, interior),
        test_(test),
        edge_(edge),
        layout_(layout),
        callsWithBarriers_(context.target.keepHelpers) {}

 private:
  Values rewriteBody(const Block& interior) override {
    Value* isInterior = rewriteBlock(*test_.body)[0];
    if (!isInterior->isConstant()) isInterior->name = "interior";
    b.ifElse(isInterior, [&] { return rewriteBlock(interior); }, [&] { return runEdge(); }).attrs.flags = kInteriorTest;
    return {};
  }

  Values runEdge() {
    b.location = {};
    if (!callsWithBarriers_ && analysis::containsOp(*edge_.body, Op::Barrier)) return rewriteBlock(*edge_.body);
    const auto call = [&](Values corner) { b.append(Op::Call, std::move(corner), {}, {.symbol = edge_.name}); };
    if (layout_.edgeShape == layout_.shape) {
      call({});
      return {};
    }
    count("row", layout_.shape.rows, layout_.edgeShape.rows, [&](Value* row) {
      count("column", layout_.shape.cols, layout_.edgeShape.cols, [&](Value* column) { call({column, row}); });
    });
    return {};
  }

  void count(const char* name, unsigned end, unsigned step, const std::function<void(Value*)>& body) {
    Value* zero = b.integer(Scalar::I32, 0);
    if (end == step) return body(zero);
    b.loop({zero}, [&](const Values& counter) {
       counter[0]->name = name;
       b.breakIf(b.negate(b.binary(Op::SLt, counter[0], end)), {});
       body(counter[0]);
       return Values{b.binary(Op::Add, counter[0], step, kNoSignedWrap)};
     }).attrs.flags = kNoUnroll;
  }

  const Function& test_;
  const Function& edge_;
  const GangLayout& layout_;
  bool callsWithBarriers_;  // a CPU resumes gangs in the entry function alone
};

}  // namespace

bool isWorthTwoVersions(const Function& interior, const Function& general) {
  return analysis::costOf(*interior.body) <= kSmallKernelCost ||
         runningCost(general) >= kLeastGain * runningCost(interior);
}

void joinVersions(const Context& context, Function& interior, const Function& test, Function& edge,
                  const GangLayout& layout) {
  Joiner(context, interior, test, edge, layout).run();
}

}  // namespace cl2cm::passes

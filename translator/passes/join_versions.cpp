#include "translator/analysis/structure.h"
#include "translator/devices/cost_model.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

constexpr unsigned kSmallKernelCost = 600;

constexpr double kLeastGain = 1.25;

class Joiner : public Rewriter {
 public:
  Joiner(const PassContext& context, Function& interior, const Function& test, const Function& edge)
      : Rewriter(context.module, interior),
        test_(test),
        edge_(edge),
        plan_(context.kernel.plan),
        callsWithBarriers_(!context.device.runsGroupOnOneThread) {}

 private:
  Values rewriteBody(const Block& interior) override {
    Value* isInterior = rewriteBlock(*test_.body)[0];
    if (!isInterior->isConstant()) isInterior->name = "interior";
    b.ifElse(
         isInterior, [&] { return rewriteBlock(interior); }, [&] { return runEdge(); })
        .attrs = IfAttrs{.interiorTest = true};
    return {};
  }

  Values runEdge() {
    b.location = {};
    if (!callsWithBarriers_ && analysis::containsOp(*edge_.body, Op::Barrier)) return rewriteBlock(*edge_.body);
    const auto call = [&](Values corner) { b.append(Op::Call, std::move(corner), {}, CallAttrs{edge_.name}); };
    if (plan_.edgeGang == plan_.gang) {
      call({});
      return {};
    }
    count("row", plan_.gang.rows, plan_.edgeGang.rows, [&](Value* row) {
      count("column", plan_.gang.cols, plan_.edgeGang.cols, [&](Value* column) { call({column, row}); });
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
     }).attrs = LoopAttrs{Unrolling::Never};
  }

  const Function& test_;
  const Function& edge_;
  const Plan& plan_;
  bool callsWithBarriers_;  // a CPU resumes gangs in the entry function alone
};

bool isWorthTwoVersions(const devices::CostModel& model, const Function& interior, const Function& general) {
  return devices::sizeOf(*interior.body) <= kSmallKernelCost || model.of(general) >= kLeastGain * model.of(interior);
}

}  // namespace

void joinVersions(const PassContext& context, Function& interior) {
  if (context.module.findFunction(Role::Edge) == nullptr) return;
  const Plan& plan = context.kernel.plan;
  const Function& edge = *context.module.findFunction(Role::Edge);
  std::vector<Remark>& remarks = context.kernel.remarks;
  const bool keepsBoth =
      plan.edgeGang != plan.gang || isWorthTwoVersions(devices::CostModel(context.device), interior, edge);
  std::erase_if(remarks, [&](const Remark& remark) { return remark.ofEdge == keepsBoth; });
  if (!keepsBoth) {
    interior.body = std::make_unique<Block>();
    return Rewriter(context.module, interior).runFrom(edge);
  }
  Joiner(context, interior, *context.module.findFunction(Role::InteriorTest), edge).run();
  remarks.push_back({Remark::Kind::Guard, interior.location,
                     "one scalar test per gang picks a version without the bounds guards and clamps"});
}

}  // namespace cl2cm::passes

#include "common/contract/language_features.h"
#include "translator/analysis/structure.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

constexpr const char* kFinishedSymbol = "group.finished";

class GroupPadder : public Rewriter {
 public:
  GroupPadder(const PassContext& context, Function& function)
      : Rewriter(context.module, function),
        context_(context),
        full_(context.specialization.localSize),
        subGroupSize_(subGroupSizeOf(context.kernel.signature())),
        packs_(full_[1] * full_[2] > 1 && analysis::contains(*function.body, analysis::observesSubGroup)),
        idlesInBarriers_(!context.device.runsGroupOnOneThread && analysis::containsOp(*function.body, Op::Barrier)) {}

 private:
  Values rewriteBody(const Block& old) override {
    Value* active = b.boolean(true);
    Value* position = b.integer(context_.idType(), 0);
    for (unsigned d = 3; d-- > 0;) {
      sizes_[d] = b.integer(context_.idType(), 1);
      ids_[d] = b.integer(context_.idType(), 0);
      if (full_[d] == 1) continue;
      sizes_[d] = b.binary(Op::SMin, b.binary(Op::Sub, ask(Query::GlobalSize, d), groupStart(d)), full_[d]);
      ids_[d] = b.query(Query::LocalId, d, context_.idType(), full_[d] - 1);
      position = b.binary(Op::Add, b.binary(Op::Mul, position, full_[d]), ids_[d]);
      active = b.binary(Op::And, active, b.binary(Op::SLt, fromStart(d), ask(Query::GlobalSize, d)));
    }
    // Sub-groups are runs of the work-items that exist, so those take the first places.
    if (packs_) {
      active = b.binary(Op::SLt, position, itemCount());
      Value* rest = position;
      for (unsigned d = 0; d < 3; ++d) {
        ids_[d] = b.binary(Op::URem, rest, sizes_[d]);
        rest = b.binary(Op::UDiv, rest, sizes_[d]);
      }
    }
    if (idlesInBarriers_) {
      context_.module.globals.push_back({kFinishedSymbol, "finished", Space::Local, 4, 4, Scalar::I32});
      markFinished(position, 0);
    }
    b.ifElse(active, [&] { return rewriteBlock(old); }, {});
    if (idlesInBarriers_) waitUntilFinished(position);
    return {};
  }

  void markFinished(Value* position, int64_t finished) {
    const auto store = [&] {
      b.store(b.integer(Scalar::I32, finished), b.global(kFinishedSymbol, Space::Local), b.integer(Scalar::I64, 0));
      return Values{};
    };
    b.ifElse(b.binary(Op::Eq, position, int64_t{0}), store, {});
  }

  // A hardware barrier waits for every thread, so one with only idle work-items must take part in each. Barriers come
  // in pairs, and the flag changes only between pairs.
  void waitUntilFinished(Value* position) {
    markFinished(position, 1);
    b.loop({}, [&](const Values&) {
      b.append(Op::Barrier, {});
      Value* finished = b.load(Scalar::I32, b.global(kFinishedSymbol, Space::Local), b.integer(Scalar::I64, 0));
      b.append(Op::Barrier, {});
      b.breakIf(b.binary(Op::Ne, finished, int64_t{0}), {});
      return Values{};
    });
  }

  void rewrite(const Instruction& old) override {
    if (old.op == Op::Barrier && idlesInBarriers_) copy(old);
    Value* own = old.op == Op::Query ? answer(old.as<QueryAttrs>().what, old.as<QueryAttrs>().dimension) : nullptr;
    own != nullptr ? bind(old.result(), b.resize(own, old.result()->type.scalar, true)) : copy(old);
  }

  Value* answer(Query what, unsigned d) {
    switch (what) {
      case Query::LocalSize: return sizes_[d];
      case Query::LocalId: return ids_[d];
      case Query::GlobalId:
        return packs_ ? b.binary(Op::Add, b.binary(Op::Add, groupStart(d), offset(d)), ids_[d]) : nullptr;
      case Query::NumGroups: return divideRoundingUp(ask(Query::GlobalSize, d), full_[d]);
      case Query::NumSubGroups: return divideRoundingUp(itemCount(), subGroupSize_);
      case Query::SubGroupSize: {
        Value* before = b.binary(Op::Mul, ask(Query::SubGroupId, 0), subGroupSize_);
        return b.binary(Op::SMin, b.binary(Op::Sub, itemCount(), before), subGroupSize_);
      }
      default: return nullptr;
    }
  }

  Value* ask(Query what, unsigned d) {
    // The idle work-items lie beyond the range.
    return b.query(
        what, d, context_.idType(),
        context_.specialization.large ? INT64_MAX : kLargeLaunchLimit + (what == Query::GlobalId ? full_[d] : 0) - 1);
  }
  Value* offset(unsigned d) {
    return context_.specialization.hasGlobalOffset ? ask(Query::GlobalOffset, d) : b.integer(context_.idType(), 0);
  }
  Value* fromStart(unsigned d) { return b.binary(Op::Sub, ask(Query::GlobalId, d), offset(d), kNoSignedWrap); }
  Value* groupStart(unsigned d) { return b.binary(Op::Mul, ask(Query::GroupId, d), full_[d], kNoSignedWrap); }
  Value* itemCount() { return b.binary(Op::Mul, b.binary(Op::Mul, sizes_[0], sizes_[1]), sizes_[2]); }
  Value* divideRoundingUp(Value* count, uint32_t by) {
    return b.binary(Op::UDiv, b.binary(Op::Add, count, by - 1), by);
  }

  const PassContext& context_;
  std::array<uint32_t, 3> full_;
  uint32_t subGroupSize_;
  bool packs_;
  bool idlesInBarriers_;
  std::array<Value*, 3> sizes_{};
  std::array<Value*, 3> ids_{};
};

}  // namespace

void padGroups(const PassContext& context, Function& function) {
  if (!context.specialization.hasPartialGroups) return;
  GroupPadder(context, function).run();
}

}  // namespace cl2cm::passes

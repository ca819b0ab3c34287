#include "common/contract/language_features.h"
#include "translator/passes/expressions.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

class GangFormer : public Rewriter {
 public:
  GangFormer(const PassContext& context, Function& function)
      : Rewriter(context.module, function),
        launch_(context.specialization),
        plan_(context.kernel.plan),
        shape_(context.gangOf(function)),
        idType_(context.idType()),
        takesAnyGroup_(context.takesAnyGroup()),
        needsNoBarrier_(context.device.switchesThreads && plan_.gangsPerUnit() == 1),
        subGroupSize_(subGroupSizeOf(context.kernel.signature())) {}

 private:
  Values rewriteBody(const Block& old) override {
    for (const char* name : {"column", "row"}) {
      corner_.push_back(shape_ == plan_.gang ? b.integer(Scalar::I32, 0) : b.block().addParam(Scalar::I32));
      if (!corner_.back()->isConstant()) corner_.back()->name = name;
    }
    Value* active = isActive();
    if (active->is(1)) return rewriteBlock(old);
    b.ifElse(active, [&] { return rewriteBlock(old); }, {});
    return {};
  }

  Value* isActive() {
    if (plan_.linear) return b.binary(Op::SLt, linearId(), itemCount());
    Value* active = b.boolean(true);
    for (unsigned d = 0; d < 2; ++d) {
      if (plan_.unitSize[d] == 1) continue;
      Value* inside = plan_.grouped ? b.binary(Op::SLt, idInUnit(d), plan_.unitSize[d])
                                    : b.binary(Op::SLt, idInRange(d), size(Query::GlobalSize, d));
      active = b.binary(Op::And, active, inside);
    }
    return active;
  }

  void rewrite(const Instruction& old) override {
    if (old.op == Op::Permute && holdsSubGroups()) {
      Value* within = b.binary(Op::And, map(old.operands[1]), subGroupSize_ - 1);
      Value* first = b.binary(Op::And, lane(0), -int64_t{subGroupSize_});
      return copyWith(old, {map(old.operands[0]), b.binary(Op::Or, within, first)}, old.attrs);
    }
    if (old.op == Op::Vote && holdsSubGroups()) {
      Value* zero = b.integer(Scalar::I32, 0);
      Value* sum = zero;
      for (int64_t first = 0; first < shape_.cols; first += subGroupSize_) {
        Value* isMember = b.binary(Op::Eq, b.binary(Op::And, lane(0), -int64_t{subGroupSize_}), first);
        sum = b.select(isMember, b.unary(Op::Vote, b.select(isMember, map(old.operands[0]), zero)), sum);
      }
      return bind(old.result(), sum);
    }
    if (old.op == Op::Barrier && needsNoBarrier_) {
      b.append(Op::Fence, {}, {}, old.attrs);
      return;
    }
    if (old.op != Op::Query) return copy(old);
    const auto& query = old.as<QueryAttrs>();
    bind(old.result(), b.resize(answer(query.what, query.dimension), old.result()->type.scalar, true));
  }

  Value* answer(Query what, unsigned d) {
    switch (what) {
      case Query::GlobalId:
        return launch_.hasGlobalOffset ? add(idInRange(d), size(Query::GlobalOffset, d)) : idInRange(d);
      case Query::LocalId: return plan_.grouped ? idInUnit(d) : b.binary(Op::URem, idInRange(d), groupSize(d));
      case Query::GroupId: return plan_.grouped ? unitId(d) : b.binary(Op::UDiv, idInRange(d), groupSize(d));
      case Query::LocalSize: return groupSize(d);
      case Query::NumGroups: return b.binary(Op::UDiv, size(Query::GlobalSize, d), groupSize(d));
      case Query::SubGroupId: return holdsSubGroups() ? b.binary(Op::UDiv, linearId(), subGroupSize_) : gangId();
      case Query::SubGroupLocalId: return b.binary(Op::URem, lane(0), subGroupSize_);
      case Query::NumSubGroups:
        return b.binary(Op::UDiv, b.binary(Op::Add, itemCount(), subGroupSize_ - 1), subGroupSize_);
      case Query::SubGroupSize: {
        Value* before = b.binary(Op::Mul, answer(Query::SubGroupId, 0), subGroupSize_);
        return b.binary(Op::SMin, b.binary(Op::Sub, itemCount(), before), subGroupSize_);
      }
      default: return size(what, d);
    }
  }

  bool holdsSubGroups() const { return shape_.cols > subGroupSize_; }

  Value* localSize(unsigned d) {
    return takesAnyGroup_ ? b.query(Query::LocalSize, d, Scalar::I32, kLargestAnyGroup)
                          : b.integer(Scalar::I32, launch_.localSize[d]);
  }
  Value* groupSize(unsigned d) { return b.resize(localSize(d), idType_, true); }
  Value* itemCount() { return b.binary(Op::Mul, b.binary(Op::Mul, localSize(0), localSize(1)), localSize(2)); }

  Value* add(Value* x, Value* y) { return b.binary(Op::Add, x, y, kNoSignedWrap); }

  Value* bounded(Query what, unsigned d, Scalar type, uint64_t limit) {
    if (limit == 1) return b.integer(type, 0);
    return b.query(what, d, type, type == Scalar::I32 ? static_cast<int64_t>(limit - 1) : INT64_MAX);
  }

  Value* size(Query what, unsigned d) { return bounded(what, d, idType_, kLargeLaunchLimit); }
  Value* unitId(unsigned d) {
    const uint32_t smallest = plan_.grouped && takesAnyGroup_ ? 1 : plan_.unitSize[d];
    return bounded(Query::UnitId, d, idType_, (kLargeLaunchLimit - 1) / smallest + 1);
  }
  Value* gangId() { return bounded(Query::GangId, 0, Scalar::I32, plan_.gangsPerUnit()); }
  unsigned axisOf(unsigned d) const { return plan_.columnMajor && d < 2 ? 1 - d : d; }
  Value* lane(unsigned d) { return emitLane(b, shape_, axisOf(d)); }
  Value* linearId() { return add(b.binary(Op::Mul, gangId(), shape_.cols), lane(0)); }

  // One digit of a number whose digits count up to `extents`.
  Value* digit(Value* number, const std::array<uint32_t, 3>& extents, unsigned d) {
    for (unsigned lower = 0; lower < d; ++lower) number = b.binary(Op::UDiv, number, extents[lower]);
    return b.binary(Op::URem, number, extents[d]);
  }

  // Where the lanes start in the unit.
  Value* cornerInUnit(unsigned d) {
    const unsigned extent = d == 2 ? 1 : axisOf(d) == 0 ? shape_.cols : shape_.rows;
    const unsigned whole = d == 2 ? 1 : axisOf(d) == 0 ? plan_.gang.cols : plan_.gang.rows;
    Value* corner = b.binary(Op::Mul, digit(gangId(), plan_.gangCounts, d), whole);
    if (whole == extent) return corner;
    return add(corner, b.emit(Op::Bounded, Scalar::I32, {corner_[axisOf(d)]}, BoundAttrs{whole - extent, extent}));
  }

  Value* idInUnit(unsigned d) {
    if (!plan_.linear) return add(cornerInUnit(d), lane(d));
    Value* number = linearId();
    for (unsigned lower = 0; lower < d; ++lower) number = b.binary(Op::UDiv, number, localSize(lower));
    return b.binary(Op::URem, number, localSize(d));
  }

  // The global id without the offset. The lane comes last, so that the rest is one uniform value.
  Value* idInRange(unsigned d) {
    Value* extent = plan_.grouped ? groupSize(d) : b.integer(idType_, plan_.unitSize[d]);
    Value* start = b.binary(Op::Mul, unitId(d), extent, kNoSignedWrap);
    if (plan_.linear) return add(start, b.resize(idInUnit(d), idType_, true));
    start = add(start, b.resize(cornerInUnit(d), idType_, true));
    return add(start, b.resize(lane(d), idType_, true));
  }

  const Specialization& launch_;
  const Plan& plan_;
  analysis::GangShape shape_;
  Scalar idType_;
  bool takesAnyGroup_;
  bool needsNoBarrier_;  // as the group is one thread
  uint32_t subGroupSize_;

  Values corner_;
};

}  // namespace

void formGang(const PassContext& context, Function& function) { GangFormer(context, function).run(); }

}  // namespace cl2cm::passes

#include "translator/passes/expressions.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

class GangFormer : public Rewriter {
 public:
  GangFormer(const Context& context, Function& function, const GangLayout& layout, analysis::GangShape shape)
      : Rewriter(context.module, function),
        launch_(context.specialization),
        layout_(layout),
        shape_(shape),
        idType_(context.offsetType()),
        unitSize_(layout.unitSize(launch_)),
        gangCounts_(layout.gangCounts(launch_)) {}

 private:
  Values rewriteBody(const Block& old) override {
    for (const char* name : {"column", "row"}) {
      corner_.push_back(shape_ == layout_.shape ? b.integer(Scalar::I32, 0) : b.block().addParam(Scalar::I32));
      if (!corner_.back()->isConstant()) corner_.back()->name = name;
    }
    Value* active = isActive();
    if (active->is(1)) return rewriteBlock(old);
    b.ifElse(active, [&] { return rewriteBlock(old); }, {});
    return {};
  }

  Value* isActive() {
    if (layout_.linear) return b.binary(Op::SLt, linearId(), itemCount());
    Value* active = b.boolean(true);
    for (unsigned d = 0; d < 2; ++d) {
      if (unitSize_[d] == 1) continue;
      Value* inside = layout_.grouped ? b.binary(Op::SLt, idInUnit(d), unitSize_[d])
                                      : b.binary(Op::SLt, idInRange(d), size(Query::GlobalSize, d));
      active = b.binary(Op::And, active, inside);
    }
    return active;
  }

  void rewrite(const Instruction& old) override {
    if (old.op != Op::Query) return copy(old);
    const auto dimension = static_cast<unsigned>(old.attrs.offset);
    bind(old.result(),
         b.resize(answer(static_cast<Query>(old.attrs.index), dimension), old.result()->type.scalar, true));
  }

  Value* answer(Query what, unsigned d) {
    const uint32_t localSize = launch_.localSize[d];
    switch (what) {
      case Query::GlobalId:
        return launch_.hasGlobalOffset ? add(idInRange(d), size(Query::GlobalOffset, d)) : idInRange(d);
      case Query::LocalId: return layout_.grouped ? idInUnit(d) : b.binary(Op::URem, idInRange(d), localSize);
      case Query::GroupId: return layout_.grouped ? unitId(d) : b.binary(Op::UDiv, idInRange(d), localSize);
      case Query::NumGroups: return b.binary(Op::UDiv, size(Query::GlobalSize, d), localSize);
      case Query::SubGroupId: return gangId();
      case Query::SubGroupLocalId: return lane(0);
      case Query::NumSubGroups: return b.integer(Scalar::I32, gangCount());
      case Query::SubGroupSize: {
        Value* remaining =
            b.binary(Op::Sub, b.integer(Scalar::I32, itemCount()), b.binary(Op::Mul, gangId(), shape_.cols));
        return b.binary(Op::SMin, remaining, shape_.cols);
      }
      default: return size(what, d);
    }
  }

  uint32_t itemCount() const { return unitSize_[0] * unitSize_[1] * unitSize_[2]; }
  uint32_t gangCount() const { return gangCounts_[0] * gangCounts_[1] * gangCounts_[2]; }
  Value* add(Value* x, Value* y) { return b.binary(Op::Add, x, y, kNoSignedWrap); }

  Value* bounded(Query what, unsigned d, Scalar type, uint64_t limit) {
    if (limit == 1) return b.integer(type, 0);
    Attributes attrs{.index = static_cast<int64_t>(what), .offset = d};
    if (type == Scalar::I32) attrs.pattern = {static_cast<int32_t>(limit - 1)};
    return b.emit(Op::Query, type, {}, std::move(attrs));
  }

  Value* size(Query what, unsigned d) { return bounded(what, d, idType_, kLargeLaunchLimit); }
  Value* unitId(unsigned d) { return bounded(Query::UnitId, d, idType_, kLargeLaunchLimit / unitSize_[d] + 1); }
  Value* gangId() { return bounded(Query::GangId, 0, Scalar::I32, gangCount()); }
  unsigned axisOf(unsigned d) const { return layout_.columnMajor && d < 2 ? 1 - d : d; }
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
    if (layout_.grouped) return b.binary(Op::Mul, digit(gangId(), gangCounts_, d), extent);
    // The mask changes nothing, but shows later passes the corner's bounds and alignment.
    return d < 2 ? b.binary(Op::And, corner_[axisOf(d)], unitSize_[d] - extent) : b.integer(Scalar::I32, 0);
  }

  Value* idInUnit(unsigned d) {
    return layout_.linear ? digit(linearId(), unitSize_, d) : add(cornerInUnit(d), lane(d));
  }

  // The global id without the offset. The lane comes last, so that the rest is one uniform value.
  Value* idInRange(unsigned d) {
    Value* start = b.binary(Op::Mul, unitId(d), unitSize_[d], kNoSignedWrap);
    if (layout_.linear) return add(start, b.resize(idInUnit(d), idType_, true));
    start = add(start, b.resize(cornerInUnit(d), idType_, true));
    return add(start, b.resize(lane(d), idType_, true));
  }

  const Specialization& launch_;
  const GangLayout& layout_;
  analysis::GangShape shape_;
  Scalar idType_;
  std::array<uint32_t, 3> unitSize_;
  std::array<uint32_t, 3> gangCounts_;
  Values corner_;
};

}  // namespace

void formGang(const Context& context, Function& function, const GangLayout& layout, analysis::GangShape shape) {
  GangFormer(context, function, layout, shape).run();
}

}  // namespace cl2cm::passes

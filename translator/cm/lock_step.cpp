#include "translator/cm/lock_step.h"

#include <algorithm>
#include <map>
#include <set>

#include "translator/analysis/scalars.h"
#include "translator/analysis/structure.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

// Bounds stay within this, so that their products neither overflow here nor wrap in the kernel unseen.
constexpr int64_t kLimit = int64_t{1} << 30;
constexpr unsigned kMaxDepth = 64;

struct Interval {
  int64_t lo = -kLimit;
  int64_t hi = kLimit;

  bool isKnown() const { return lo >= 0 && hi < kLimit; }
};

// The values that an integer takes in the lanes of one thread of a group.
class ThreadBounds {
 public:
  ThreadBounds(analysis::Scalars& scalars, int64_t thread) : scalars_(scalars), thread_(thread) {}

  Interval of(const Value* value, unsigned depth = 0) {
    if (const auto known = known_.find(value); known != known_.end()) return known->second;
    const analysis::Range range = scalars_.range(value);
    Interval bounds = value->def != nullptr && depth < kMaxDepth ? derive(*value->def, depth + 1) : Interval{};
    if (!bounds.isKnown() || bitsOf(value->type.scalar) < 32)
      bounds = range.within(0, kLimit - 1) ? Interval{range.lo, range.hi} : Interval{};
    return known_[value] = bounds;
  }

  // The bytes that an access may touch.
  Interval reachOf(const Instruction& access) {
    Interval bytes = of(access.operands[kOffsetOperand]);
    const Type data = access.dataType();
    const size_t fields = access.isStore() ? access.operands.size() - kValueOperand : access.results.size();
    const bool isBlock = hasTrait(access.op, kBlock);
    bytes.hi += static_cast<int64_t>(isBlock ? data.cols : fields) * bytesOf(data.scalar) - 1;
    if (!isBlock || data.rows == 1) return bytes;
    const Interval pitch = of(access.operands.back());
    return pitch.isKnown() ? Interval{bytes.lo, bytes.hi + (data.rows - 1) * pitch.hi} : Interval{};
  }

 private:
  Interval derive(const Instruction& in, unsigned depth) {
    if (in.op == Op::Query && analysis::isQuery(in.result(), Query::GangId)) return {thread_, thread_};
    if (in.op == Op::Broadcast || in.op == Op::Bounded || in.op == Op::ZExt || in.op == Op::SExt || in.op == Op::Trunc)
      return in.operands[0]->type.scalar != Scalar::Bool ? of(in.operands[0], depth) : Interval{};
    if (!hasTrait(in.op, kElementwise) || in.operands.size() != 2 || !isInteger(in.result()->type.scalar)) return {};
    const Interval a = of(in.operands[0], depth);
    const Interval b = of(in.operands[1], depth);
    if (!a.isKnown() || !b.isKnown()) return {};
    const bool areExact = a.lo == a.hi && b.lo == b.hi;
    switch (in.op) {
      case Op::Add: return {a.lo + b.lo, a.hi + b.hi};
      case Op::Sub: return {a.lo - b.hi, a.hi - b.lo};
      case Op::Mul: return {a.lo * b.lo, a.hi * b.hi};
      case Op::Shl: return b.hi < 30 ? Interval{a.lo << b.lo, a.hi << b.hi} : Interval{};
      case Op::LShr:
      case Op::AShr: return b.hi < 30 ? Interval{a.lo >> b.hi, a.hi >> b.lo} : Interval{};
      case Op::UDiv:
      case Op::SDiv: return b.lo > 0 ? Interval{a.lo / b.hi, a.hi / b.lo} : Interval{};
      case Op::URem:
      case Op::SRem: return areExact && b.lo > 0 ? Interval{a.lo % b.lo, a.lo % b.lo} : Interval{};
      case Op::And: return areExact ? Interval{a.lo & b.lo, a.lo & b.lo} : Interval{};
      default: return {};
    }
  }

  analysis::Scalars& scalars_;
  int64_t thread_;
  std::unordered_map<const Value*, Interval> known_;
};

}  // namespace

LockStep lockStepOf(const passes::SimdKernel& kernel) {
  std::map<std::string, std::vector<const Instruction*>> accesses;
  std::set<std::string> arrays;
  for (const auto& function : kernel.module.functions) {
    walk(*function->body, [&](const Instruction& in) {
      if (!in.isAccess() || in.space() != Space::Local) return;
      const std::string& array = in.operands[kBaseOperand]->def->as<GlobalAttrs>().symbol;
      accesses[array].push_back(&in);
      if (in.access().isVolatile && in.op != Op::Atomic) arrays.insert(array);
    });
  }
  if (arrays.empty()) return LockStep::Unneeded;
  analysis::Scalars scalars;
  std::map<std::string, int64_t> ends;  // of what the threads so far may touch
  for (unsigned thread = 0; thread < kernel.plan.gangsPerUnit(); ++thread) {
    ThreadBounds bounds(scalars, thread);
    for (const std::string& array : arrays) {
      const int64_t taken = ends[array];
      for (const Instruction* access : accesses[array]) {
        const Interval bytes = bounds.reachOf(*access);
        if (thread != 0 && bytes.lo < taken) return LockStep::AcrossThreads;
        ends[array] = std::max(ends[array], bytes.hi + 1);
      }
    }
  }
  return LockStep::WithinThreads;
}

}  // namespace cl2cm::cm

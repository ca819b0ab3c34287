// The ranges of Scalars.
#include <algorithm>
#include <bit>

#include "translator/analysis/scalars.h"
#include "translator/analysis/structure.h"

namespace cl2cm::analysis {

using namespace ir;

namespace {

// Hosts and the lowering for CM start every object on such a boundary.
constexpr unsigned kObjectZeroBits = 4;

bool isComplete(const Block& block) { return !block.instructions.empty() && block.yield().op == Op::Yield; }

}  // namespace

struct Scalars::LoopSearch {
  const Block& body;
  std::unordered_map<const Value*, LowBits> assumed;
  int stepsLeft = 64;
};

Range Scalars::range(const Value* value) {
  if (!isInteger(value->type.scalar)) return Range::full(value->type.scalar);
  if (value->isSplat()) return Range::exactly(value->asSigned());
  // The first entry answers for the value while a cycle through a loop is being followed.
  const auto [entry, isNew] = ranges_.try_emplace(value, Range::full(value->type.scalar));
  if (!isNew) return entry->second;
  const Range found = compute(value);
  return ranges_[value] = found;
}

bool Scalars::cannotWrap(Op op, const Values& operands) {
  return analysis::cannotWrap(op, operands[0]->type.scalar, range(operands[0]), range(operands[1]));
}

Range Scalars::range(Op op, Scalar type, const Values& operands, bool noSignedWrap) {
  const auto input = [&](size_t i) { return range(operands[i]); };
  if (hasTrait(op, kModular | kBitwise | kShift | kDivision | kExtreme))
    return rangeOfBinary(op, type, input(0), input(1), noSignedWrap);
  switch (op) {
    case Op::ZExt:
    case Op::SExt:
    case Op::Trunc: return rangeOfResize(op, operands[0]->type.scalar, type, input(0));
    case Op::Clz:
    case Op::Popcount: return {0, bitsOf(type)};
    case Op::Select: return input(1).either(input(2));
    case Op::Broadcast: return input(0);
    case Op::Abs: {
      const Range a = input(0);
      if (a.lo == Range::full(type).lo) return Range::full(type);
      return {0, std::max(-a.lo, a.hi), LowBits::of(0, a.low.zeros())};
    }
    default: return Range::full(type);
  }
}

Range Scalars::compute(const Value* value) {
  const Range full = Range::full(value->type.scalar);
  const auto eitherOf = [&](const Values& values) {
    Range all = values.empty() ? full : range(values[0]);
    for (const Value* each : values) all = all.either(range(each));
    return all;
  };
  if (value->isConstant()) {
    Range all = Range::exactly(value->asSigned());
    for (const uint64_t bits : value->bits) all = all.either(Range::exactly(signExtend(bits, value->type.scalar)));
    return all;
  }
  if (value->def == nullptr) {
    if (value->block->owner == nullptr || !isComplete(*value->block)) return full;
    Range bounds = ranges_[value] = boundsOfCounter(value);
    LoopSearch search{*value->block};
    bounds.low = followLoops(value, search);
    return bounds;
  }
  const Instruction& def = *value->def;
  switch (def.op) {
    case Op::Query: return {0, std::min(full.hi, def.as<QueryAttrs>().maximum)};
    case Op::Bounded: {
      const auto [maximum, multipleOf] = def.as<BoundAttrs>();
      return {0, maximum, LowBits::of(0, std::countr_zero(static_cast<uint64_t>(multipleOf)))};
    }
    case Op::ImageInfo: {
      const ImageField field = def.as<ImageAttrs>().field;
      const bool isSize = field == ImageField::Width || field == ImageField::Height || field == ImageField::Depth;
      return isSize ? Range{1, (1 << 30) - 1} : full;
    }
    case Op::BufferStart:
    case Op::ScratchStart: return {0, full.hi, LowBits::of(0, kObjectZeroBits)};
    case Op::If:
    case Op::Loop: return eitherOf(incomingValues(value));
    case Op::Permute: return {full.lo, full.hi, range(def.operands[0]).low};
    case Op::Shuffle:
    case Op::Insert: {
      const Range all = eitherOf(def.operands);
      return std::ranges::count(def.pattern(), -1) == 0 ? all : Range{full.lo, full.hi, all.low};
    }
    default: return range(def.op, value->type.scalar, def.operands, def.noSignedWrap());
  }
}

// Parameters start as their initial values, and weaken until the back edge agrees.
LowBits Scalars::followLoops(const Value* value, LoopSearch& search) {
  if (const auto assumed = search.assumed.find(value); assumed != search.assumed.end()) return assumed->second;
  if (!isDefinedIn(value, search.body) || --search.stepsLeft < 0) return range(value).low;
  if (value->isOp(Op::Add)) return followLoops(value->operand(0), search).plus(followLoops(value->operand(1), search));
  const Values incoming =
      value->isOp(Op::Select) ? Values{value->operand(1), value->operand(2)} : incomingValues(value);
  if (incoming.empty()) return range(value).low;
  LowBits all = followLoops(incoming[0], search);
  all = LowBits::of(all.value, std::min(all.count, bitsOf(value->type.scalar)));
  for (LowBits before; all != before;) {
    before = all;
    if (value->def == nullptr) search.assumed[value] = all;
    for (const Value* each : std::span(incoming).subspan(1)) all = all.either(followLoops(each, search));
    if (value->def != nullptr) break;
  }
  search.assumed.erase(value);
  return all;
}

// The furthest value with which a counter passes one of its loop's exits, if from there it cannot step out of its type.
std::optional<int64_t> Scalars::lastInside(const Counter& counter, bool stepToo) {
  const int64_t step = counter.constantStep();
  const Range full = Range::full(counter.param->type.scalar);
  if (step == 0 || step == full.lo) return std::nullopt;
  const int64_t edge = step > 0 ? full.hi - step : full.lo - step;
  const std::vector<const Instruction*> exits = exitsOf(*counter.param->block);
  for (const Instruction* exit : exits) {
    const std::optional<Limit> limit = limitOf(*exit);
    if (!limit || limit->counter.param != counter.param || !limit->approaches()) continue;
    const Range bound = range(limit->bound);
    if (!limit->isSigned && (!bound.isNonNegative() || step < 0)) continue;
    const int64_t strict = limit->staysAtBound ? 0 : 1;
    const int64_t last = step > 0 ? std::max(bound.hi, full.lo + 1) - strict : std::min(bound.lo, full.hi - 1) + strict;
    const auto isSafe = [&](int64_t position) { return step > 0 ? position <= edge : position >= edge; };
    if (limit->position == counter.next) {
      // The exit tests what the next round starts with.
      const Range start = range(counter.start);
      if (isSafe(last) && isSafe(step > 0 ? start.hi : start.lo))
        return step > 0 ? std::max(last, start.hi) : std::min(last, start.lo);
      continue;
    }
    if (limit->base != nullptr || (stepToo && !precedes(*exit, *counter.next->def))) continue;
    if (isSafe(last)) return last;
    // A counter that wrapped would meet only values that pass the exit, so no result of the loop could ever be seen.
    if (limit->isSigned && exits.size() == 1 && std::has_single_bit(static_cast<uint64_t>(std::abs(step)))) return edge;
  }
  return counter.next->def->noSignedWrap() ? std::optional(edge) : std::nullopt;
}

bool Scalars::neverWraps(const Counter& counter, bool stepToo) { return lastInside(counter, stepToo).has_value(); }

Range Scalars::boundsOfCounter(const Value* param) {
  const std::optional<Counter> counter = counterOf(param);
  const std::optional<int64_t> last = counter ? lastInside(*counter, false) : std::nullopt;
  if (!last) return Range::full(param->type.scalar);
  const Range start = range(counter->start);
  const int64_t step = counter->constantStep();
  return step > 0 ? Range{start.lo, std::max(start.hi, *last + step)}
                  : Range{std::min(start.lo, *last + step), start.hi};
}

}  // namespace cl2cm::analysis

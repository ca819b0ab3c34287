#include <algorithm>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lane_tests.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

// A row of conditions that holds for lane k while start + k is below every bound.
struct Prefix {
  Value* start = nullptr;
  std::vector<const Instruction*> comparisons;
  Values conditions;  // that hold for all lanes or none
};

Value* repeatedIn(Value* value) {
  return value->isOp(Op::Broadcast) && value->operand(0)->type.isScalar() ? value->operand(0) : nullptr;
}

// How often a row of numbers repeats each of 0, 1, 2 and so on. Zero if it does something else.
template <typename Numbers>
size_t repeatsIn(const Numbers& numbers) {
  const size_t repeats = std::ranges::count(numbers, 0);
  for (size_t i = 0; i < numbers.size() && repeats != 0; ++i) {
    if (std::cmp_not_equal(numbers[i], i / repeats)) return 0;
  }
  return repeats != 0 && numbers.size() % repeats == 0 ? repeats : 0;
}

// Whether each row of a block is active or idle as a whole. An idle one may be read, wherever it lies.
bool takesWholeRows(const Value* mask) {
  if (mask->isOp(Op::And)) return takesWholeRows(mask->operand(0)) && takesWholeRows(mask->operand(1));
  if (mask->isOp(Op::Broadcast)) return mask->operand(0)->type.cols == 1;
  if (!mask->isOp(Op::Shuffle)) return false;
  const std::vector<int32_t>& pattern = mask->def->pattern();
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != pattern[i - i % mask->type.cols]) return false;
  }
  return true;
}

class LaneCounter : public passes::Rewriter {
 public:
  LaneCounter(const PassContext& context, Function& function)
      : Rewriter(context.module, function), module_(context.module), plan_(context.kernel.plan) {}

 private:
  void rewrite(const Instruction& old) override {
    if (old.op == Op::Any) {
      const std::optional<Prefix> prefix = prefixOf(old.operands[0]);
      return prefix ? bind(old.result(), holdsAtStart(*prefix)) : copy(old);
    }
    const bool isBlock = old.op == Op::LoadBlock || old.op == Op::StoreBlock;
    if (!isBlock || !old.isMasked() || !placementOf(module_, old).isSurface()) return copy(old);
    Values operands = map(old.operands);
    Value* mask = old.operands[kMaskOperand];
    if (old.op == Op::LoadBlock && (takesWholeRows(mask) || (old.dataType().rows == 1 && startsActive(mask))))
      operands[kMaskOperand] = b.boolean(true);
    if (Value* counted = old.op == Op::StoreBlock && fillsOwords(old.dataType()) ? countedMask(mask) : nullptr)
      operands[kMaskOperand] = counted;
    if (old.op == Op::StoreBlock && old.dataType().rows > 1 && mask->isOp(Op::Shuffle) &&
        mask->def->operands.size() == 1 && takesWholeRows(mask))
      return storeRows(old, std::move(operands), map(mask->operand(0)));
    copyWith(old, std::move(operands), old.attrs);
  }

  // Mostly every lane has a row to write, and one test of that spares one for each row.
  void storeRows(const Instruction& old, Values operands, Value* lanes) {
    Value* mask = operands[kMaskOperand];
    const auto storeUnder = [&](Value* active) {
      operands[kMaskOperand] = active;
      return b.access(old.op, old.dataType(), operands, old.attrs);
    };
    b.ifElse(
        b.emit(Op::All, Scalar::Bool, {lanes}), [&] { return storeUnder(b.boolean(true)); },
        [&] { return storeUnder(mask); });
  }

  static bool fillsOwords(Type data) {
    return data.rows == 1 && bytesOf(data.scalar) <= 4 && data.cols * bytesOf(data.scalar) % kOwordBytes == 0;
  }

  bool collect(Value* mask, Prefix& prefix) {
    if (mask->isOp(Op::And)) return collect(mask->operand(0), prefix) && collect(mask->operand(1), prefix);
    if (Value* condition = repeatedIn(mask)) {
      prefix.conditions.push_back(condition);
      return true;
    }
    if (!mask->isOp(Op::SLt) && (!mask->isOp(Op::ULt) || prefix.start == nullptr)) return false;
    const Value* lanes = mask->operand(0);
    if (lanes->type.scalar != Scalar::I32 || !lanes->isOp(Op::Add) || lanes->operand(1)->isSplat() ||
        repeatsIn(lanes->operand(1)->bits) != 1)
      return false;
    Value* start = repeatedIn(lanes->operand(0));
    if (start == nullptr || (prefix.start != nullptr && prefix.start != start)) return false;
    prefix.start = start;
    prefix.comparisons.push_back(mask->def);
    return before.range(start).within(0, INT32_MAX - lanes->type.cols) &&
           (mask->operand(1)->isSplat() || repeatedIn(mask->operand(1)) != nullptr);
  }

  std::optional<Prefix> prefixOf(Value* mask) {
    Prefix prefix;
    return mask->type.rows == 1 && collect(mask, prefix) && prefix.start != nullptr ? std::optional(prefix)
                                                                                    : std::nullopt;
  }

  // Whether the first element is active if any is. A block then starts inside its buffer, and may be read whole.
  bool startsActive(Value* mask) {
    if (prefixOf(mask)) return true;
    if (mask->isOp(Op::Shuffle))
      return mask->def->operands.size() == 1 && mask->def->pattern()[0] == 0 && startsActive(mask->operand(0));
    return mask->isOp(Op::And) && startsActive(mask->operand(0)) && startsActive(mask->operand(1));
  }

  Value* boundOf(const Instruction& comparison) {
    Value* bound = comparison.operands[1];
    return bound->isSplat() ? b.integer(Scalar::I32, bound->asSigned()) : map(repeatedIn(bound));
  }

  Value* holdsAtStart(const Prefix& prefix) {
    Value* all = b.boolean(true);
    for (const Instruction* each : prefix.comparisons) {
      if (!startsInRange(map(prefix.start), boundOf(*each), plan_))
        all = b.binary(Op::And, all, b.binary(each->op, map(prefix.start), boundOf(*each)));
    }
    for (Value* each : prefix.conditions) all = b.binary(Op::And, all, map(each));
    return all;
  }

  Value* countOf(const Prefix& prefix) {
    Value* end = nullptr;
    const auto nonNegative = [&](Value* value) {
      return b.range(value).isNonNegative() ? value : b.binary(Op::SMax, value, int64_t{0});
    };
    for (const Instruction* each : prefix.comparisons) {
      end = end == nullptr        ? boundOf(*each)
            : each->op == Op::SLt ? b.binary(Op::SMin, end, boundOf(*each))
                                  : b.binary(Op::UMin, nonNegative(end), boundOf(*each));
    }
    Value* count = b.binary(Op::Sub, nonNegative(end), map(prefix.start), kNoSignedWrap);
    for (Value* each : prefix.conditions) count = b.select(map(each), count, b.integer(Scalar::I32, 0));
    return count;
  }

  Value* countedMask(Value* mask) {
    const Type type = mask->type.with(Scalar::I32);
    size_t fields = 1;
    if (mask->isOp(Op::Shuffle) && mask->def->operands.size() == 1) {
      fields = repeatsIn(mask->def->pattern());
      mask = mask->operand(0);
    }
    const std::optional<Prefix> prefix = prefixOf(mask);
    if (fields == 0 || !prefix) return nullptr;
    std::vector<uint64_t> lanes(type.cols);
    for (size_t i = 0; i < lanes.size(); ++i) lanes[i] = i / fields;
    return b.binary(Op::SLt, b.function().constant(type, std::move(lanes)), b.broadcast(countOf(*prefix), type));
  }

  const Module& module_;
  const passes::Plan& plan_;
};

}  // namespace

std::optional<CountedMask> asCountedMask(const Value* mask) {
  if (!mask->isOp(Op::SLt) || mask->type.rows != 1 || mask->operand(0)->type.scalar != Scalar::I32) return {};
  const auto fields = static_cast<unsigned>(repeatsIn(mask->operand(0)->bits));
  const Value* count = repeatedIn(mask->operand(1));
  if (fields == 0 || count == nullptr || mask->operand(0)->isSplat()) return {};
  return CountedMask{count, fields};
}

void countLanes(const PassContext& context, Function& function) { LaneCounter(context, function).run(); }

}  // namespace cl2cm::cm

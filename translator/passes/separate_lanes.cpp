#include <algorithm>
#include <bit>

#include "translator/analysis/aliasing.h"
#include "translator/analysis/lane_patterns.h"
#include "translator/analysis/structure.h"
#include "translator/passes/expressions.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::kUniform;
using analysis::Polynomial;

namespace {

// Each round can expose the next, as with nested loops.
constexpr int kMaxRounds = 6;

class LaneSeparator : public Rewriter {
 public:
  LaneSeparator(const Context& context, Function& function, analysis::GangShape gang)
      : Rewriter(context.module, function), gang_(gang), shapes_(function, gang), patterns_(shapes_, gang) {
    walk(*function.body, [&](const Instruction& instruction) { plan(instruction); });
  }

  bool hasWork() const { return !plans_.empty(); }

 private:
  enum class Plan : uint8_t { Counter, AffineMerge, Division, Comparison };
  using Terms = std::vector<std::pair<Value*, int>>;

  bool varies(const Value* value) const { return shapes_.of(value) != kUniform; }
  static bool isIndex(const Value* value) {
    return value->type.scalar == Scalar::I32 || value->type.scalar == Scalar::I64;
  }

  void plan(const Instruction& in) {
    if (in.op == Op::Loop) {
      for (const auto& param : in.blocks[0]->params) {
        if (isIndex(param.get()) && varies(param.get()) && uniformStepOf(param.get()))
          plans_[param.get()] = Plan::Counter;
      }
      return;
    }
    for (const auto& result : in.results) {
      if (!varies(result.get())) continue;
      if ((in.op == Op::If || in.op == Op::Select) && isIndex(result.get()) && !varies(in.operands[0])) {
        const Values incoming =
            in.op == Op::If ? analysis::incomingValues(result.get()) : Values{in.operands[1], in.operands[2]};
        if (std::ranges::all_of(incoming, [&](Value* value) { return stridesOf(value).has_value(); }))
          plans_[result.get()] = Plan::AffineMerge;
      } else if (in.op >= Op::Eq && in.op <= Op::SLe) {
        if (isIndex(in.operands[0]) && uniformDifference(in)) plans_[result.get()] = Plan::Comparison;
      } else if (in.op == Op::LShr || in.op == Op::AShr || in.op == Op::And) {
        if (isIndex(result.get()) && splitsEvenly(in)) plans_[result.get()] = Plan::Division;
      }
    }
  }

  std::optional<Polynomial> uniformStepOf(Value* param) {
    Value* next = param->block->yield().operands[param->position];
    const Polynomial step = patterns_.polynomials.of(next).plus(patterns_.polynomials.of(param), -1);
    for (const auto& [monomial, coefficient] : step.terms) {
      if (std::ranges::any_of(monomial, [&](uint32_t atom) { return varies(patterns_.polynomials.atom(atom)); }))
        return std::nullopt;
    }
    return step.terms.empty() ? std::nullopt : std::optional(step);
  }

  // The steps along and across the rows, for a value that is affine in the lane.
  std::optional<std::array<Polynomial, 2>> stridesOf(Value* value) {
    const auto terms = patterns_.termsOf(value, gang_.axes());
    if (!terms) return std::nullopt;
    std::array<Polynomial, 2> strides;
    for (const auto& [monomial, table] : terms->tables) {
      const int64_t along = gang_.cols > 1 ? table[1] - table[0] : 0;
      const int64_t across = gang_.rows > 1 ? table[gang_.cols] - table[0] : 0;
      for (int64_t i = 0; i < std::ssize(table); ++i) {
        if (table[i] != table[0] + i % gang_.cols * along + i / gang_.cols * across) return std::nullopt;
      }
      strides[0].add(monomial, along);
      strides[1].add(monomial, across);
    }
    return strides;
  }

  static void collect(Value* value, int sign, Terms& terms, int depth) {
    const bool isSum = value->isOp(Op::Add) || value->isOp(Op::Sub);
    if (value->isOp(Op::SExt) && isIndex(value->operand(0))) return collect(value->operand(0), sign, terms, depth);
    if (isSum && value->def->has(kNoSignedWrap) && depth > 0) {
      collect(value->operand(0), sign, terms, depth - 1);
      return collect(value->operand(1), value->isOp(Op::Add) ? sign : -sign, terms, depth - 1);
    }
    const auto opposite = std::ranges::find(terms, std::pair(value, -sign));
    if (opposite != terms.end()) {
      terms.erase(opposite);
    } else {
      terms.emplace_back(value, sign);
    }
  }

  // The terms of left - right, if the lanes cancel out, as they do in `for (i = x - r; i <= x + r; ++i)`.
  std::optional<Terms> uniformDifference(const Instruction& compare) {
    constexpr int kDepth = 6;
    Terms terms;
    collect(compare.operands[0], 1, terms, kDepth);
    collect(compare.operands[1], -1, terms, kDepth);
    const bool cancels = std::ranges::none_of(
        terms, [&](const auto& term) { return varies(term.first) || !ranges_.of(term.first).fits(Scalar::I32); });
    return cancels ? std::optional(terms) : std::nullopt;
  }

  static std::optional<unsigned> lowBitsOf(const Instruction& division) {
    const Value* operand = division.operands[1];
    if (!operand->isSplat()) return std::nullopt;
    const uint64_t bits = operand->bits[0];
    if (division.op == Op::And) return bits < (1 << 16) ? std::optional<unsigned>(std::bit_width(bits)) : std::nullopt;
    return bits <= 16 ? std::optional<unsigned>(bits) : std::nullopt;
  }

  // Whether a value is a uniform multiple of the divisor plus a small table, so that each can be divided alone.
  bool splitsEvenly(const Instruction& division) {
    const auto bits = lowBitsOf(division);
    const auto terms = bits ? patterns_.termsOf(division.operands[0], gang_.axes()) : std::nullopt;
    if (!terms || terms->uniform.isConstant() || terms->tables.size() != 1 || !terms->tables.begin()->first.empty())
      return false;
    for (const auto& [monomial, coefficient] : terms->uniform.withoutConstant().terms) {
      unsigned zeroBits = std::countr_zero(static_cast<uint64_t>(coefficient));
      for (const uint32_t atom : monomial) zeroBits += ranges_.of(patterns_.polynomials.atom(atom)).zeroBits;
      if (zeroBits < *bits) return false;
    }
    if (division.op == Op::And) return true;
    // The sum of the two parts must not have wrapped.
    constexpr int64_t kMargin = 1 << 24;
    const auto [least, most] = std::ranges::minmax(terms->tables.begin()->second);
    const analysis::Range range = ranges_.of(division.operands[0]);
    const analysis::Range limits = analysis::Range::full(division.result()->type.scalar);
    const bool clearOfLimits = range.lo >= (division.op == Op::LShr ? 0 : limits.lo + 2 * kMargin) &&
                               (least >= 0 || range.hi <= limits.hi - kMargin);
    return clearOfLimits && least > -kMargin && most < kMargin;
  }

  Value* build(const Polynomial& polynomial, Scalar type) {
    return materialize(b, polynomial, type, [&](uint32_t atom) { return map(patterns_.polynomials.atom(atom)); });
  }

  void rewrite(const Instruction& old) override {
    const auto plan = old.results.empty() || !old.blocks.empty() ? plans_.end() : plans_.find(old.result());
    if (plan == plans_.end()) return copy(old);
    if (plan->second == Plan::Division) return bind(old.result(), divide(old));
    if (plan->second == Plan::Comparison) return bind(old.result(), compare(old));
    Values parts = split(old.result(), old.operands[1]);
    const Values others = split(old.result(), old.operands[2]);
    for (size_t i = 0; i < parts.size(); ++i) parts[i] = b.select(map(old.operands[0]), parts[i], others[i]);
    bind(old.result(), join(old.result(), parts));
  }

  Value* divide(const Instruction& old) {
    const Scalar type = old.result()->type.scalar;
    Polynomial uniform = patterns_.termsOf(old.operands[0], gang_.axes())->uniform;
    uniform.add({}, -(uniform.constantTerm() & ((int64_t{1} << *lowBitsOf(old)) - 1)));
    Value* lanePart = build(patterns_.polynomials.of(old.operands[0]).plus(uniform, -1), type);
    Value* operand = map(old.operands[1]);
    if (old.op == Op::And) return b.binary(Op::And, lanePart, operand);
    Value* start = b.binary(Op::AShr, build(uniform, type), operand);
    return b.binary(Op::Add, start, b.binary(Op::AShr, lanePart, operand), kNoSignedWrap);
  }

  Value* compare(const Instruction& old) {
    std::array sides{b.integer(Scalar::I64, 0), b.integer(Scalar::I64, 0)};
    const Terms terms = *uniformDifference(old);
    for (const auto& [value, sign] : terms) {
      // Constants gather on the right, which leaves a counter alone on the left.
      const bool onLeft = sign > 0 && !value->isConstant();
      Value*& side = sides[onLeft ? 0 : 1];
      side = b.binary(onLeft || sign < 0 ? Op::Add : Op::Sub, side, b.resize(map(value), Scalar::I64, true));
    }
    return b.binary(old.op, sides[0], sides[1]);
  }

  size_t partCount(const Value* merge) override {
    return plans_.contains(merge) && plans_.at(merge) == Plan::AffineMerge ? 3 : 1;
  }

  static uint16_t wrapFlagsOf(const Value* counter) {
    const Value* next = counter->block->yield().operands[counter->position];
    return next->def->operands[0] == counter ? next->def->attrs.flags & kNoSignedWrap : 0;
  }

  Values split(const Value* merge, Value* incoming) override {
    if (!plans_.contains(merge)) return {map(incoming)};
    const Scalar type = merge->type.scalar;
    if (plans_.at(merge) == Plan::AffineMerge) {
      const auto strides = *stridesOf(incoming);
      Value* origin = rebuildAtFirstLane(b, incoming, shapes_, [&](Value* uniform) { return map(uniform); });
      return {origin, build(strides[0], type), build(strides[1], type)};
    }
    if (incoming == merge->block->owner->operands[merge->position]) return {b.integer(type, 0)};
    return {b.binary(Op::Add, distances_.at(merge), build(*uniformStepOf(merge->block->param(merge->position)), type),
                     wrapFlagsOf(merge))};
  }

  Value* join(const Value* merge, std::span<Value* const> parts) override {
    if (!plans_.contains(merge)) return parts[0];
    if (plans_.at(merge) == Plan::Counter) {
      distances_[merge] = parts[0];
      if (!merge->name.empty()) parts[0]->name = merge->name + "_step";
      return b.binary(Op::Add, map(merge->block->owner->operands[merge->position]), parts[0], wrapFlagsOf(merge));
    }
    Value* sum = parts[0];
    for (unsigned axis = 0; axis < 2; ++axis) {
      Value* lane = b.resize(emitLane(b, gang_, axis), merge->type.scalar, true);
      sum = b.binary(Op::Add, sum, b.binary(Op::Mul, lane, parts[1 + axis]));
    }
    return sum;
  }

  analysis::GangShape gang_;
  analysis::LaneShapes shapes_;
  analysis::LanePatterns patterns_;
  analysis::Ranges ranges_;
  std::unordered_map<const Value*, Plan> plans_;
  std::unordered_map<const Value*, Value*> distances_;  // how far each counter is from its start
};

}  // namespace

void separateLanes(const Context& context, Function& function, analysis::GangShape gang) {
  for (int round = 0; round < kMaxRounds; ++round) {
    LaneSeparator separator(context, function, gang);
    if (!separator.hasWork()) return;
    separator.run();
    removeDeadCode(function);
  }
}

}  // namespace cl2cm::passes

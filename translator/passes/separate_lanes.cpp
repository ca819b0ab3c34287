#include <algorithm>
#include <bit>
#include <unordered_set>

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
constexpr unsigned kMaxLowBits = 16;

// What addresses, comparisons and the lanes of permutes are computed from.
std::unordered_set<const Value*> positionsIn(const Function& function) {
  Values pending;
  walk(*function.body, [&](const Instruction& in) {
    if (in.isAccess()) pending.insert(pending.end(), {in.operands[kBaseOperand], in.operands[kOffsetOperand]});
    if (hasTrait(in.op, kCompare) || in.op == Op::Permute)
      pending.insert(pending.end(), in.operands.begin(), in.operands.end());
  });
  std::unordered_set<const Value*> positions;
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    if (!positions.insert(value).second) continue;
    const Values sources = value->hasTrait(kElementwise) ? value->def->operands : analysis::incomingValues(value);
    pending.insert(pending.end(), sources.begin(), sources.end());
  }
  return positions;
}

class LaneSeparator : public Rewriter {
 public:
  LaneSeparator(const PassContext& context, Function& function, analysis::GangShape gang)
      : Rewriter(context.module, function),
        gang_(gang),
        shapes_(function, gang),
        patterns_(shapes_, before, gang),
        positions_(positionsIn(function)) {
    walk(*function.body, [&](const Instruction& instruction) { plan(instruction); });
  }

  bool hasWork() const { return !treatments_.empty(); }

 private:
  enum class Treatment : uint8_t { Counter, AffineMerge, Division, Bits, LowBits, Comparison };

  bool varies(const Value* value) const { return shapes_.of(value) != kUniform; }
  static bool isIndex(const Value* value) {
    return value->type.scalar == Scalar::I32 || value->type.scalar == Scalar::I64;
  }

  void plan(const Instruction& in) {
    if (in.op == Op::Loop) {
      for (const auto& param : in.blocks[0]->params) {
        if (isIndex(param.get()) && varies(param.get()) && uniformStepOf(param.get()))
          treatments_[param.get()] = Treatment::Counter;
      }
      if (const Instruction* exit = exitAfterUniformRounds(*in.blocks[0])) guardedExits_[&in] = exit;
      return;
    }
    for (const auto& result : in.results) {
      if (!varies(result.get())) continue;
      if ((in.op == Op::If || in.op == Op::Select) && isIndex(result.get()) && !varies(in.operands[0])) {
        const Values incoming =
            in.op == Op::If ? analysis::incomingValues(result.get()) : Values{in.operands[1], in.operands[2]};
        if (std::ranges::all_of(incoming, [&](Value* value) { return stridesOf(value).has_value(); }))
          treatments_[result.get()] = Treatment::AffineMerge;
      } else if (hasTrait(in.op, kCompare) && !hasTrait(in.op, kUnsigned)) {
        if (isIndex(in.operands[0]) && uniformDifference(in)) treatments_[result.get()] = Treatment::Comparison;
      } else if (isIndex(result.get()) && (in.op == Op::LShr || in.op == Op::AShr || hasTrait(in.op, kBitwise))) {
        if (in.op != Op::Or && in.op != Op::Xor && splitsEvenly(in)) {
          treatments_[result.get()] = Treatment::Division;
        } else if (in.op == Op::And && uniformLowPartOf(in)) {
          treatments_[result.get()] = Treatment::LowBits;
        } else if (positions_.contains(result.get()) && laneBitsOf(in)) {
          // For other values it would only make a table of constants each, and those are slow to compile.
          treatments_[result.get()] = Treatment::Bits;
        }
      }
    }
  }

  bool isUniform(const Polynomial& polynomial) const {
    return std::ranges::none_of(polynomial.terms, [&](const auto& term) {
      return std::ranges::any_of(term.first, [&](const analysis::Atom& atom) { return varies(atom.value); });
    });
  }

  std::optional<Polynomial> uniformStepOf(Value* param) {
    const Polynomial step = before.polynomial(analysis::incomingValues(param)[1]).plus(before.polynomial(param), -1);
    return !step.isZero() && isUniform(step) ? std::optional(step) : std::nullopt;
  }

  // The test at the start of a loop such as `for (i = x; i < x + n; ++i)`, where `x` is no affine position, so that
  // no interior test can rule out that the bound wraps.
  const Instruction* exitAfterUniformRounds(const Block& body) {
    const auto exit = std::ranges::find_if_not(body.instructions, &Instruction::isPure);
    const std::optional<analysis::Limit> limit = (*exit)->op == Op::BreakIf ? analysis::limitOf(**exit) : std::nullopt;
    if (!limit || !limit->isUpper || limit->staysAtBound || limit->counter.constantStep() != 1 ||
        limit->position != limit->counter.param || !treatments_.contains(limit->position) ||
        stridesOf(limit->counter.start) || (limit->isSigned && uniformDifference(*(*exit)->operands[0]->def)))
      return nullptr;
    return isUniform(before.polynomial(limit->bound).plus(before.polynomial(limit->counter.start), -1)) ? exit->get()
                                                                                                        : nullptr;
  }

  // The lanes that enter such a loop meet its bound exactly, and all in the same round.
  void guardLoop(const Instruction& loop, const Instruction& exit) {
    const Block& body = *loop.blocks[0];
    for (const auto& param : body.params) mapping[param.get()] = map(loop.operands[param->position]);
    for (auto in = body.instructions.begin(); in->get() != &exit; ++in) rewriteInstruction(**in);
    const Values skipped = map(Values(exit.operands.begin() + 1, exit.operands.end()));
    const auto run = [&] {
      copy(loop);
      return map(loop.resultValues());
    };
    bind(loop.results, b.ifElse(b.negate(map(exit.operands[0])), run, [&] { return skipped; }).resultValues());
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

  // What a comparison tests against zero, if the lanes cancel out, as they do in `for (i = x - 2; i <= x + 2; ++i)`.
  std::optional<Polynomial> uniformDifference(const Instruction& compare) {
    Value* left = compare.operands[0];
    Value* right = compare.operands[1];
    const bool isOrdering = hasTrait(compare.op, kOrdering);
    const Polynomial difference = isOrdering ? *before.slack(compare.op, left, right)
                                             : before.polynomial(left).plus(before.polynomial(right), -1);
    const auto fits = [&](const auto& term) { return before.range(term.first).fits(Scalar::I32); };
    const bool cancels = isUniform(difference) && (!isOrdering || std::ranges::all_of(difference.linearTerms(), fits));
    return cancels ? std::optional(difference) : std::nullopt;
  }

  static std::optional<unsigned> lowBitsOf(const Instruction& division) {
    const Value* operand = division.operands[1];
    if (!operand->isSplat()) return std::nullopt;
    const uint64_t bits = operand->bits[0];
    if (division.op == Op::And)
      return bits < (1 << kMaxLowBits) ? std::optional<unsigned>(std::bit_width(bits)) : std::nullopt;
    return bits <= kMaxLowBits ? std::optional<unsigned>(bits) : std::nullopt;
  }

  // A value that is a uniform part plus a table, and how many low bits of that part are those of its constant.
  std::optional<std::pair<analysis::LaneTerms, unsigned>> asAlignedTable(Value* value) {
    auto terms = patterns_.termsOf(value, gang_.axes());
    if (!terms || terms->uniform.isConstant() || terms->tables.size() != 1 || !terms->tables.begin()->first.empty())
      return std::nullopt;
    unsigned fewest = kMaxLowBits;
    for (const auto& [monomial, coefficient] : terms->uniform.withoutConstant().terms) {
      unsigned zeroBits = std::countr_zero(static_cast<uint64_t>(coefficient));
      for (const analysis::Atom& atom : monomial) zeroBits += before.range(atom.value).low.zeros();
      fewest = std::min(fewest, zeroBits);
    }
    return {{std::move(*terms), fewest}};
  }

  // How many low bits hold all that differs between lanes, if the operation treats those apart from the others.
  std::optional<unsigned> laneBitsOf(const Instruction& in) {
    const auto aligned = in.operands[1]->isSplat() ? asAlignedTable(in.operands[0]) : std::nullopt;
    if (!aligned) return std::nullopt;
    const auto& [terms, bits] = *aligned;
    const int64_t size = int64_t{1} << bits;
    const int64_t start = terms.uniform.constantTerm() & (size - 1);
    const auto [least, most] = std::ranges::minmax(terms.tables.begin()->second);
    const bool dropsThem = !hasTrait(in.op, kShift) || in.operands[1]->bits[0] >= bits;
    return dropsThem && start + least >= 0 && start + most < size ? std::optional(bits) : std::nullopt;
  }

  // The terms that reach the low bits which a mask keeps or clears, as in `(4 * x + offset) & ~3`, if all lanes share
  // them.
  std::optional<Polynomial> uniformLowPartOf(const Instruction& mask) {
    if (!mask.operands[1]->isSplat()) return std::nullopt;
    const int64_t bits = mask.operands[1]->asSigned();
    const unsigned width = std::bit_width(static_cast<uint64_t>(bits < 0 ? ~bits : bits));
    if (width > kMaxLowBits) return std::nullopt;
    Polynomial low = before.polynomial(mask.operands[0]);
    std::erase_if(low.terms, [&](const auto& term) { return term.second % (int64_t{1} << width) == 0; });
    return isUniform(low) ? std::optional(low) : std::nullopt;
  }

  // Whether a value is a uniform multiple of the divisor plus a small table, so that each can be divided alone.
  bool splitsEvenly(const Instruction& division) {
    const auto bits = lowBitsOf(division);
    const auto aligned = bits ? asAlignedTable(division.operands[0]) : std::nullopt;
    if (!aligned || aligned->second < *bits) return false;
    if (division.op == Op::And) return true;
    // The sum of the two parts must not have wrapped.
    constexpr int64_t kMargin = 1 << 24;
    const auto [least, most] = std::ranges::minmax(aligned->first.tables.begin()->second);
    const analysis::Range range = before.range(division.operands[0]);
    const analysis::Range limits = analysis::Range::full(division.result()->type.scalar);
    const bool clearOfLimits = range.lo >= (division.op == Op::LShr ? 0 : limits.lo + 2 * kMargin) &&
                               (least >= 0 || range.hi <= limits.hi - kMargin);
    return clearOfLimits && least > -kMargin && most < kMargin;
  }

  Value* build(const Polynomial& polynomial, Scalar type) { return materialize(b, polynomial, type, mapper()); }

  void rewrite(const Instruction& old) override {
    if (const auto exit = guardedExits_.find(&old); exit != guardedExits_.end()) return guardLoop(old, *exit->second);
    if (old.op == Op::BreakIf && guardedExits_.contains(old.parent->owner) &&
        guardedExits_.at(old.parent->owner) == &old) {
      const Value* test = old.operands[0];
      return b.breakIf(b.binary(Op::Eq, map(test->operand(0)), map(test->operand(1))),
                       map(Values(old.operands.begin() + 1, old.operands.end())));
    }
    const auto plan = old.results.empty() || !old.blocks.empty() ? treatments_.end() : treatments_.find(old.result());
    if (plan == treatments_.end()) return copy(old);
    if (plan->second == Treatment::Division) return bind(old.result(), divide(old));
    if (plan->second == Treatment::Bits) return bind(old.result(), treatBitsApart(old));
    if (plan->second == Treatment::LowBits) return bind(old.result(), maskLowPart(old));
    if (plan->second == Treatment::Comparison) return bind(old.result(), compare(old));
    Values parts = split(old.result(), old.operands[1]);
    const Values others = split(old.result(), old.operands[2]);
    for (size_t i = 0; i < parts.size(); ++i) parts[i] = b.select(map(old.operands[0]), parts[i], others[i]);
    bind(old.result(), join(old.result(), parts));
  }

  // A uniform multiple of 2^bits, and the rest.
  std::pair<Value*, Value*> takeApart(Value* old, unsigned bits) {
    Polynomial uniform = patterns_.termsOf(old, gang_.axes())->uniform;
    uniform.add({}, -(uniform.constantTerm() & ((int64_t{1} << bits) - 1)));
    Value* lanePart = build(before.polynomial(old).plus(uniform, -1), old->type.scalar);
    return {build(uniform, old->type.scalar), lanePart};
  }

  Value* divide(const Instruction& old) {
    const auto [uniform, lanePart] = takeApart(old.operands[0], *lowBitsOf(old));
    Value* operand = map(old.operands[1]);
    if (old.op == Op::And) return b.binary(Op::And, lanePart, operand);
    Value* start = b.binary(Op::AShr, uniform, operand);
    return b.binary(Op::Add, start, b.binary(Op::AShr, lanePart, operand), kNoSignedWrap);
  }

  Value* treatBitsApart(const Instruction& old) {
    const unsigned bits = *laneBitsOf(old);
    const auto [uniform, lanePart] = takeApart(old.operands[0], bits);
    const int64_t operand = old.operands[1]->asSigned();
    if (hasTrait(old.op, kShift)) return b.binary(old.op, uniform, operand);
    const int64_t low = (int64_t{1} << bits) - 1;
    Value* start = b.binary(old.op, uniform, operand & ~low);
    return b.binary(Op::Add, start, b.binary(old.op, lanePart, operand & low), kNoSignedWrap);
  }

  Value* maskLowPart(const Instruction& old) {
    const Polynomial low = *uniformLowPartOf(old);
    const Scalar type = old.result()->type.scalar;
    Value* masked = b.binary(Op::And, build(low, type), map(old.operands[1]));
    if (old.operands[1]->asSigned() >= 0) return masked;
    return b.binary(Op::Add, build(before.polynomial(old.operands[0]).plus(low, -1), type), masked);
  }

  Value* compare(const Instruction& old) {
    const Polynomial difference = *uniformDifference(old);
    if (hasTrait(old.op, kOrdering)) return emitNonNegative(b, difference, Scalar::I64, mapper());
    return b.binary(old.op, build(difference.withoutConstant(), old.operands[0]->type.scalar),
                    -difference.constantTerm());
  }

  size_t partCount(const Value* merge) override {
    return treatments_.contains(merge) && treatments_.at(merge) == Treatment::AffineMerge ? 3 : 1;
  }

  // The distance from the start must fit too.
  WrapAttrs wrapFlagsOf(const Value* param) {
    const std::optional<analysis::Counter> counter = analysis::counterOf(param);
    return {counter && counter->next->def->noSignedWrap() &&
            before.cannotWrap(Op::Sub, {counter->param, counter->start})};
  }

  Values split(const Value* merge, Value* incoming) override {
    if (!treatments_.contains(merge)) return {map(incoming)};
    const Scalar type = merge->type.scalar;
    if (treatments_.at(merge) == Treatment::AffineMerge) {
      const auto strides = *stridesOf(incoming);
      Value* origin = rebuildAtFirstLane(b, incoming, shapes_, mapper());
      return {origin, build(strides[0], type), build(strides[1], type)};
    }
    if (incoming == merge->block->owner->operands[merge->position]) return {b.integer(type, 0)};
    return {b.binary(Op::Add, distances_.at(merge), build(*uniformStepOf(merge->block->param(merge->position)), type),
                     wrapFlagsOf(merge))};
  }

  Value* join(const Value* merge, std::span<Value* const> parts) override {
    if (!treatments_.contains(merge)) return parts[0];
    if (treatments_.at(merge) == Treatment::Counter) {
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
  std::unordered_set<const Value*> positions_;

  std::unordered_map<const Value*, Treatment> treatments_;
  std::unordered_map<const Instruction*, const Instruction*> guardedExits_;  // by loop
  std::unordered_map<const Value*, Value*> distances_;                       // how far each counter is from its start
};

}  // namespace

void separateLanes(const PassContext& context, Function& function) {
  for (int round = 0; round < kMaxRounds; ++round) {
    LaneSeparator separator(context, function, context.gangOf(function));
    if (!separator.hasWork()) return;
    separator.run();
    removeDeadCode(function);
  }
}

}  // namespace cl2cm::passes

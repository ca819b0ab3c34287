// Optimisers move a loop's test to its end, count down to zero, and give each address a counter of its own. The
// analyses need to see one counter that runs up to a bound.
#include <algorithm>
#include <unordered_set>

#include "translator/analysis/structure.h"
#include "translator/passes/expressions.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::Counter;
using analysis::Polynomial;

namespace {

// The exit after which a round does nothing more, if it compares a counter and something comes before it.
struct LastExit {
  const Instruction* exit = nullptr;
  Counter counter;
  Value* position = nullptr;  // the counter before or after its step
  Value* bound = nullptr;
};

std::optional<LastExit> lastExitOf(const Instruction& loop) {
  const Block& body = *loop.blocks[0];
  const auto last = std::find_if(body.instructions.rbegin() + 1, body.instructions.rend(),
                                 [](const auto& in) { return !in->isPure(); });
  if (last == body.instructions.rend() || (*last)->op != Op::BreakIf) return std::nullopt;
  const Value* leaves = (*last)->operands[0];
  if (!leaves->isOp(Op::Eq) && !leaves->hasTrait(kOrdering)) return std::nullopt;
  for (const Counter& counter : analysis::countersOf(body)) {
    for (const size_t side : {0, 1}) {
      Value* position = leaves->operand(side);
      const bool compares = position == counter.next || (position == counter.param && leaves->isOp(Op::Eq) &&
                                                         analysis::precedes(*counter.next->def, **last));
      if (compares && analysis::isInvariant(leaves->operand(1 - side), body) &&
          analysis::isInvariant(counter.step, body))
        return LastExit{last->get(), counter, position, leaves->operand(1 - side)};
    }
  }
  return std::nullopt;
}

// A counter that starts below its end.
struct Span {
  Value* start;
  Value* end;
  bool isSigned;
};

// Carries in 32 bits the parameters of which only those are used.
class ParameterNarrower : public Rewriter {
 public:
  ParameterNarrower(const Module& module, Function& function) : Rewriter(module, function) {
    const auto truncates = [](const Instruction* user) { return user->op == Op::Trunc; };
    for (const auto& [value, users] : analysis::usersIn(function)) {
      if (value->type == Scalar::I64 && value->block != nullptr && value->block->owner != nullptr &&
          std::ranges::all_of(users, truncates))
        narrowed_.insert(value);
    }
  }

  bool hasWork() const { return !narrowed_.empty(); }

 private:
  Values split(const Value* merge, Value* incoming) override {
    return {narrowed_.contains(merge) ? b.resize(map(incoming), Scalar::I32, true) : map(incoming)};
  }

  Value* join(const Value* merge, std::span<Value* const> parts) override {
    return narrowed_.contains(merge) ? b.resize(parts[0], Scalar::I64, true) : parts[0];
  }

  std::unordered_set<const Value*> narrowed_;
};

class LoopRestorer : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& old) override {
    if (moved_.contains(&old)) return;
    const std::optional<LastExit> last = old.op == Op::Loop ? lastExitOf(old) : std::nullopt;
    if (!last) return copy(old);
    const bool meetsBound = last->exit->operands[0]->isOp(Op::Eq);
    const std::optional<Span> span = meetsBound ? spanOf(old, *last) : std::nullopt;
    if (meetsBound ? !span : !b.resolve(b.negate(leavesAt(*last, map(last->counter.start))))->is(1)) return copy(old);
    moved_.insert(last->exit);
    restore(old, *last, span);
  }

  Value* outside(Value* invariant, const Block& body) {
    return rebuild(b, invariant,
                   [&](Value* value) { return analysis::isDefinedIn(value, body) ? nullptr : map(value); });
  }

  Value* leavesAt(const LastExit& last, Value* position) {
    const Value* leaves = last.exit->operands[0];
    Value* bound = outside(last.bound, *last.exit->parent);
    return leaves->operand(0) == last.position ? b.binary(leaves->def->op, position, bound)
                                               : b.binary(leaves->def->op, bound, position);
  }

  void addSpans(Value* condition, bool holds, std::vector<Span>& spans) {
    if (condition->isOp(Op::Xor) && condition->operand(1)->is(1)) return addSpans(condition->operand(0), !holds, spans);
    if (condition->isOp(holds ? Op::And : Op::Or)) {
      for (Value* part : condition->def->operands) addSpans(part, holds, spans);
    } else if (condition->isOp(holds ? Op::Ne : Op::Eq) && isInteger(condition->operand(0)->type.scalar) &&
               condition->operand(1)->is(0)) {
      spans.push_back({map(condition->operand(1)), map(condition->operand(0)), false});
    } else if (condition->hasTrait(kOrdering)) {
      Span span{map(condition->operand(holds ? 0 : 1)), map(condition->operand(holds ? 1 : 0)),
                condition->hasTrait(kSigned)};
      const bool isStrict = (condition->isOp(Op::SLt) || condition->isOp(Op::ULt)) == holds;
      if (isStrict || widen(span, 1)) spans.push_back(span);
    }
  }

  // Moves an end outward, if one cannot wrap.
  bool widen(Span& span, int64_t by) {
    const analysis::Range full = analysis::Range::full(span.start->type.scalar);
    const int64_t least = span.isSigned ? full.lo : 0;
    if (b.range(span.start).lo >= least + by) {
      span.start = b.binary(Op::Sub, span.start, by);
    } else if (b.range(span.end).within(least, full.hi - by)) {
      span.end = b.binary(Op::Add, span.end, by);
    } else {
      return false;
    }
    return true;
  }

  // What the tests on the way to the loop have shown.
  std::vector<Span> spansBefore(const Instruction& loop) {
    std::vector<Span> spans;
    for (const Instruction* inner = &loop; inner->parent->owner != nullptr; inner = inner->parent->owner) {
      const Instruction& outer = *inner->parent->owner;
      if (outer.op == Op::If) addSpans(outer.operands[0], inner->parent == outer.blocks[0].get(), spans);
      for (const Instruction* exit : analysis::exitsOf(*inner->parent)) {
        if (analysis::precedes(*exit, *inner)) addSpans(exit->operands[0], false, spans);
      }
    }
    return spans;
  }

  // As long as the number of rounds until the counter meets its bound.
  std::optional<Span> spanOf(const Instruction& loop, const LastExit& last) {
    const int64_t step = last.counter.constantStep();
    const Type type = last.position->type;
    if (step == 0 || std::abs(step) > analysis::kMaxLinearFactor || bitsOf(type.scalar) < 32) return std::nullopt;
    Polynomial rounds = b.scalars.polynomial(outside(last.bound, *loop.blocks[0]));
    rounds = rounds.plus(b.scalars.polynomial(map(last.counter.start)), -1)
                 .plus(last.position == last.counter.param ? step : 0);
    for (auto& [monomial, factor] : rounds.terms) {
      if (factor % step != 0) return std::nullopt;
      factor /= step;
    }
    Value* count = materialize(b, rounds, type);
    const analysis::Range range = b.range(count);
    // Steps larger than one could meet the bound earlier, after a wrap.
    const int64_t most = analysis::Range::full(type.scalar).hi / std::abs(step);
    if (std::abs(step) != 1 && !range.within(-most, most)) return std::nullopt;
    if (range.within(1, INT32_MAX)) return Span{b.integer(Scalar::I32, 0), b.resize(count, Scalar::I32, true), true};

    for (Span span : spansBefore(loop)) {
      const Scalar own = span.start->type.scalar;
      if (bitsOf(own) > bitsOf(type.scalar) || bitsOf(own) < 32) continue;
      const bool fits = own == type.scalar || range.within(0, UINT32_MAX);
      const Scalar compared = fits ? own : type.scalar;
      const auto formOf = [&](Value* value) { return b.scalars.polynomial(b.resize(value, compared, span.isSigned)); };
      Polynomial excess = formOf(count).plus(formOf(span.end), -1);
      excess = excess.plus(formOf(span.start));
      if (excess.isZero() || (excess.isConstant() && excess.constantTerm() > 0 && widen(span, excess.constantTerm())))
        return span;
    }
    return std::nullopt;
  }

  // How much a counter gains while the leading one gains 1, or null.
  Value* rateOf(const Counter& counter, const LastExit& last, const std::optional<Span>& span) {
    const Block& body = *last.exit->parent;
    if (!analysis::isInvariant(counter.step, body)) return nullptr;
    Value* step = outside(counter.step, body);
    if (span) return step;
    const Scalar type = step->type.scalar;
    if (counter.param == last.counter.param || bitsOf(type) > bitsOf(last.position->type.scalar)) return nullptr;
    Value* leading = b.resize(outside(last.counter.step, body), type, true);
    if (leading->is(1) || leading->is(-1)) return b.binary(Op::Mul, step, leading);
    const Polynomial own = b.scalars.polynomial(step);
    const std::optional<int64_t> ratio = own.ratioTo(b.scalars.polynomial(leading));
    return ratio ? b.integer(type, *ratio) : nullptr;
  }

  void restore(const Instruction& old, const LastExit& last, const std::optional<Span>& span) {
    const Block& body = *old.blocks[0];
    const Values& next = body.yield().operands;
    Values rates(next.size());
    for (const Counter& counter : analysis::countersOf(body))
      rates[counter.param->position] = rateOf(counter, last, span);
    // The parameters of the old loop come first. Then come what its last exit gives, and any new counter.
    Values initial = map(old.operands);
    Values carried = next;
    const std::span results(last.exit->operands.begin() + 1, last.exit->operands.end());
    for (Value* result : results) {
      if (!analysis::isDefinedIn(result, body) || std::ranges::count(carried, result) != 0) continue;
      carried.push_back(result);
      initial.push_back(b.integer(result->type, 0));
    }
    if (span) initial.push_back(span->start);
    const size_t leading = span ? initial.size() - 1 : last.counter.param->position;

    Instruction& loop = b.loop(initial, [&](Values params) {
      Value* position = params[leading];
      for (size_t i = 0; i < rates.size(); ++i) {
        if (rates[i] == nullptr) continue;
        const auto resized = [&](Value* value) {
          return b.resize(value, rates[i]->type.scalar, !span || span->isSigned);
        };
        Value* now = resized(position);
        Value* gain = b.binary(Op::Mul, b.binary(Op::Sub, now, resized(initial[leading])), rates[i]);
        params[i] =
            initial[i] == resized(initial[leading]) && rates[i]->is(1) ? now : b.binary(Op::Add, initial[i], gain);
      }
      Values given;
      for (Value* result : results) {
        const auto found = std::ranges::find(carried, result);
        given.push_back(analysis::isDefinedIn(result, body) ? params[found - carried.begin()] : map(result));
      }
      b.breakIf(span ? b.binary(span->isSigned ? Op::SLe : Op::ULe, span->end, position) : leavesAt(last, position),
                given);
      bind(body.params, params);
      rewriteBlock(body);
      Values following = map(carried);
      if (span) following.push_back(b.binary(Op::Add, position, 1));
      return following;
    });
    loop.attrs = old.attrs;
    bind(old.results, loop.resultValues());
  }

  std::unordered_set<const Instruction*> moved_;
};

}  // namespace

void restoreLoops(const PassContext& context, Function& function) {
  if (!analysis::containsOp(*function.body, Op::Loop)) return;
  if (ParameterNarrower narrower(context.module, function); narrower.hasWork()) {
    narrower.run();
    removeDeadCode(function);
  }
  if (!analysis::contains(*function.body, [](const Instruction& in) { return in.op == Op::Loop && lastExitOf(in); }))
    return;
  LoopRestorer(context.module, function).run();
  simplify(context, function);
}

}  // namespace cl2cm::passes

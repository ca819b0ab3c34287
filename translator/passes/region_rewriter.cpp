#include "translator/passes/region_rewriter.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/passes/expressions.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

Scalar asInteger(Scalar narrow) { return narrow == Scalar::F16 ? Scalar::I16 : narrow; }

}  // namespace

// Processors pack and gather nothing narrower.
Scalar RegionRewriter::Slots::stored() const { return bitsOf(type) < 32 ? Scalar::I32 : type; }

bool RegionRewriter::diverges(const Instruction& region) const {
  return (region.op == Op::If ? shapes_.of(region.operands[0]) : shapes_.exitsOf(region)) != analysis::kUniform;
}

Values RegionRewriter::inputsOf(std::span<const std::unique_ptr<Block>> blocks) {
  Values inputs;
  std::unordered_set<const Value*> seen;
  for (const auto& block : blocks) {
    walk(*block, [&](const Instruction& user) {
      for (Value* used : user.operands) {
        if (!used->isConstant() && seen.insert(used).second && !analysis::isDefinedIn(used, *block))
          inputs.push_back(used);
      }
    });
  }
  return inputs;
}

void RegionRewriter::withValues(const Values& old, const Values& others, const std::function<void()>& body) {
  Values own;
  for (size_t i = 0; i < old.size(); ++i) own.push_back(std::exchange(mapping.at(old[i]), others[i]));
  body();
  for (size_t i = 0; i < old.size(); ++i) mapping[old[i]] = own[i];
}

RegionRewriter::Stretch RegionRewriter::runUntil(const Instruction& loop, Values initial,
                                                 const std::function<Value*(Value*)>& stops) {
  const Block& body = *loop.blocks[0];
  const auto leave = [&](Value* condition, bool isUnfinished, Values results, const Values& params) {
    results.insert(results.end(), params.begin(), params.end());
    results.push_back(b.boolean(isUnfinished));
    b.breakIf(condition, results);
  };
  initial.push_back(b.integer(Scalar::I32, 0));
  Instruction& copied = b.loop(initial, [&](const Values& params) {
    bind(body.params, params);
    for (const auto& in : body.instructions) {
      if (in->op == Op::BreakIf) {
        Value* condition = map(in->operands[0]);
        leave(condition, false, map({in->operands.begin() + 1, in->operands.end()}), zerosLike(body.paramValues()));
        b.assume(condition, false);
      } else if (in->op != Op::Yield) {
        rewriteInstruction(*in);
      }
    }
    Values next = map(body.yield().operands);
    Value* rounds = b.binary(Op::Add, params.back(), 1);
    leave(stops(rounds), true, zerosLike(loop.resultValues()), next);
    next.push_back(rounds);
    return next;
  });
  copied.attrs = LoopAttrs{Unrolling::Never};
  const Values all = copied.resultValues();
  const auto params = all.begin() + std::ssize(loop.results);
  return {all.back(), {all.begin(), params}, {params, all.end() - 1}};
}

void RegionRewriter::write(const Slots& slots, Value* index, Value* value, Op op) {
  if (slots.stored() != slots.type)
    value = b.convert(Op::ZExt, b.convert(Op::Bitcast, value, asInteger(slots.type)), Scalar::I32);
  b.append(op, {slots.address, b.binary(Op::Mul, index, bytesOf(slots.stored())), b.boolean(true), value});
}

Value* RegionRewriter::read(const Slots& slots, Value* index) {
  Value* value = b.load(slots.stored(), slots.address, b.binary(Op::Mul, index, bytesOf(slots.stored())));
  if (slots.type == Scalar::Bool) return b.binary(Op::Ne, value, int64_t{0});
  return b.convert(Op::Bitcast, b.resize(value, asInteger(slots.type), false), slots.type);
}

void RegionRewriter::onlyIf(Value* condition, const std::function<void()>& body) {
  b.ifElse(condition, [&] { return body(), Values{}; }, {});
}

Values RegionRewriter::zerosLike(const Values& values) {
  Values zeros;
  for (const Value* value : values) zeros.push_back(b.integer(value->type, 0));
  return zeros;
}

Value* RegionRewriter::lane() {
  Value* rowStart = b.binary(Op::Mul, emitLane(b, gang_, 1), gang_.cols);
  return b.binary(Op::Add, rowStart, emitLane(b, gang_, 0));
}

void RegionRewriter::pause() { b.append(Op::Barrier, {}, {}, FenceAttrs{.isPause = true}); }

}  // namespace cl2cm::passes

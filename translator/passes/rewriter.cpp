#include "translator/passes/rewriter.h"

#include <utility>

namespace cl2cm::passes {

using namespace ir;

Rewriter::Rewriter(const Module& module, Function& target) : b(module, target) {}
Rewriter::~Rewriter() = default;

void Rewriter::run() {
  const std::unique_ptr<Block> old = std::exchange(b.function().body, std::make_unique<Block>());
  b.enter(*b.function().body);
  buildFrom(*old);
}

void Rewriter::runFrom(const Function& source) {
  Function& target = b.function();
  target.sourceName = source.sourceName;
  target.resultTypes = source.resultTypes;
  target.location = source.location;
  target.internal = source.internal;
  target.stage = source.stage;
  buildFrom(*source.body);
}

void Rewriter::buildFrom(const Block& oldBody) {
  for (const auto& param : oldBody.params) bind(param.get(), b.block().addParam(param->type));
  b.yield(rewriteBody(oldBody));
}

Value* Rewriter::map(Value* old) {
  if (old->isConstant()) return b.function().constant(old->type, old->bits);
  return b.resolve(mapping.at(old));
}

Values Rewriter::map(const Values& old) {
  Values values;
  values.reserve(old.size());
  for (Value* value : old) values.push_back(map(value));
  return values;
}

void Rewriter::bind(const Value* old, Value* value) {
  mapping[old] = value;
  if (value->name.empty() && !value->isConstant()) value->name = old->name;
}

void Rewriter::bind(const Merges& old, const Values& values) {
  for (const auto& value : old) bind(value.get(), values[value->position]);
}

void Rewriter::rewriteInstruction(const Instruction& old) {
  // Library code has no location of its own and keeps that of its call.
  if (old.location.line != 0 || b.function().stage != Stage::WorkItem) b.location = old.location;
  rewrite(old);
}

void Rewriter::rewriteInstructions(const Block& old) {
  for (const auto& instruction : old.instructions) {
    if (instruction->op != Op::Yield) rewriteInstruction(*instruction);
  }
}

Values Rewriter::rewriteBlock(const Block& old) {
  rewriteInstructions(old);
  return map(old.yield().operands);
}

Values Rewriter::splitAll(const Merges& merges, std::span<Value* const> oldIncoming) {
  Values parts;
  for (const auto& merge : merges) {
    for (Value* part : split(merge.get(), oldIncoming[merge->position])) parts.push_back(part);
  }
  return parts;
}

void Rewriter::joinAll(const Merges& merges, const Values& parts) {
  size_t first = 0;
  for (const auto& merge : merges) {
    const size_t count = partCount(merge.get());
    bind(merge.get(), join(merge.get(), std::span(parts).subspan(first, count)));
    first += count;
  }
}

void Rewriter::copy(const Instruction& old) {
  switch (old.op) {
    case Op::If: return copyIf(old, map(old.operands[0]));
    case Op::Loop: return copyLoop(old, splitAll(old.blocks[0]->params, old.operands));
    case Op::BreakIf: return copyBreak(old);
    default: return copyWith(old, map(old.operands), old.attrs);
  }
}

void Rewriter::copyWith(const Instruction& old, Values operands, const Attributes& attrs) {
  if (old.isAccess() && b.function().stage != Stage::Lowered && operands[kBaseOperand]->isOp(Op::PtrAdd)) {
    Value*& base = operands[kBaseOperand];
    Value*& offset = operands[kOffsetOperand];
    Value* displacement = b.broadcast(b.resize(base->operand(1), offset->type.scalar, true), offset->type);
    offset = b.binary(Op::Add, displacement, offset);
    base = base->operand(0);
  }
  if (old.results.size() == 1) {
    return bind(old.result(), b.emit(old.op, old.result()->type, std::move(operands), attrs));
  }
  Instruction& copied = b.append(old.op, std::move(operands), {}, attrs);
  for (const auto& result : old.results) bind(result.get(), copied.addResult(result->type));
}

void Rewriter::copyIf(const Instruction& old, Value* condition) {
  const auto arm = [&](bool truth) {
    const Block& block = *old.blocks[truth ? 0 : 1];
    b.assume(condition, truth);
    rewriteInstructions(block);
    return splitAll(old.results, block.yield().operands);
  };
  if (condition->isConstant()) return joinAll(old.results, arm(condition->is(1)));

  Instruction& branch = b.ifElse(condition, [&] { return arm(true); }, [&] { return arm(false); });
  branch.attrs = old.attrs;
  Values parts = branch.resultValues();
  for (size_t i = 0; i < parts.size(); ++i) {
    Value* whenTrue = branch.blocks[0]->yield().operands[i];
    Value* whenFalse = branch.blocks[1]->yield().operands[i];
    if (whenTrue == whenFalse || (whenTrue->isConstant() && whenFalse->isConstant())) {
      parts[i] = b.select(condition, whenTrue, whenFalse);
    }
  }
  joinAll(old.results, parts);
}

// The new loop cannot be analysed before it is complete. Only the lowerings ask about more than counters.
void Rewriter::passOnRanges(const Block& oldBody) {
  for (const auto& param : oldBody.params) {
    const Value* fresh = mapping.at(param.get());
    if (fresh->block != &b.block() || fresh->type != param->type || !isInteger(fresh->type.scalar)) continue;
    const std::optional<analysis::Counter> counter = analysis::counterOf(param.get());
    if ((counter && counter->constantStep() != 0) || b.function().stage == Stage::Lowered)
      b.scalars.learn(fresh, before.range(param.get()));
  }
}

void Rewriter::copyLoop(const Instruction& old, const Values& initial) {
  const Block& body = *old.blocks[0];
  Instruction& loop = b.loop(initial, [&](const Values& params) {
    joinAll(body.params, params);
    passOnRanges(body);
    rewriteInstructions(body);
    return splitAll(body.params, body.yield().operands);
  });
  loop.attrs = old.attrs;
  if (analysis::exitsOf(*loop.blocks[0]).empty()) {
    // The loop never ends, so its results may be anything.
    for (const auto& result : old.results) bind(result.get(), b.integer(result->type, 0));
  } else {
    joinAll(old.results, loop.resultValues());
  }
}

void Rewriter::copyBreak(const Instruction& old) {
  Value* condition = map(old.operands[0]);
  if (condition->is(0)) return;
  b.breakIf(condition, splitAll(old.parent->owner->results, std::span(old.operands).subspan(1)));
  b.assume(condition, false);
}

}  // namespace cl2cm::passes

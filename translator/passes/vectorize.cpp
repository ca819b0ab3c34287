#include <algorithm>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/devices/cost_model.h"
#include "translator/ir/text.h"
#include "translator/passes/vectorizer.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::kUniform;
using analysis::Shape;

namespace {

// Up to this cost, computing an arm for no lane at all is cheaper than a branch that may be mispredicted.
constexpr unsigned kUnguardedCost = 24;
constexpr unsigned kMaskedAccessCost = 10;  // likewise, for an arm whose accesses are masked

bool runsUnguarded(const Block& arm) {
  // The built-in library has no locations, and branches only for rare cases, which predict well.
  const bool isRare = arm.owner->location.line == 0 && arm.instructions.size() > 1;
  return !isRare && !analysis::containsOp(arm, Op::Call) && devices::isCheapAndHarmless(arm, kUnguardedCost);
}

}  // namespace

Vectorizer::Vectorizer(const PassContext& context, Function& function, analysis::GangShape gang,
                       std::span<const Shape> paramShapes, bool inEdge)
    : Rewriter(context.module, function),
      context_(context),
      gang_(gang),
      shapes_(function, gang, paramShapes),
      windows_(context, function, shapes_, before, gang),
      blocks_(context, function, shapes_, before, gang, windows_),
      strides_(analysis::Strides::alongDimension(function, 0)),
      uses_(analysis::countUses(function)),
      inEdge_(inEdge),
      mask_(b.boolean(true)) {
  for (const Shape shape : paramShapes) resultShape_ |= shape;
}

Values Vectorizer::rewriteBody(const Block& old) {
  for (const auto& param : old.params) map(param.get())->type = typeOf(param.get());
  Values results = rewriteBlock(old);
  for (size_t i = 0; i < results.size(); ++i) {
    Type& type = b.function().resultTypes[i];
    type = gang_.typeOf(type.scalar, resultShape_);
    results[i] = b.broadcast(results[i], type);
  }
  return results;
}

Values Vectorizer::split(const Value* merge, Value* incoming) { return {widened(incoming, typeOf(merge))}; }

void Vectorizer::remark(Remark::Kind kind, std::string text, std::string advice, std::optional<Remark::Block> block) {
  if (b.location.line == 0 || !remarked_.emplace(b.location.line, b.location.file, text).second) return;
  context_.kernel.remarks.push_back({kind, b.location, std::move(text), std::move(advice), inEdge_, block});
}

void Vectorizer::rewrite(const Instruction& old) {
  if (const Tap* tap = windows_.tapOf(old)) return rewriteTap(old, *tap);
  switch (old.op) {
    case Op::If: {
      if (shapes_.of(old.operands[0]) != kUniform) return rewriteDivergentIf(old);
      Value* outerMask = std::exchange(mask_, old.as<IfAttrs>().wakesLanes ? b.boolean(true) : mask_);
      copy(old);
      mask_ = outerMask;
      return;
    }
    case Op::Count: {
      Value* counted = b.broadcast(both(mask_, map(old.operands[0])), gang_.typeOf(Scalar::Bool, gang_.axes()));
      return bind(old.result(), b.emit(Op::Count, Scalar::I32, {counted}));
    }
    case Op::Loop: {
      const Shape exits = shapes_.exitsOf(old);
      return exits == kUniform ? copy(old) : rewriteDivergentLoop(old, exits);
    }
    case Op::BreakIf: {
      const auto loop = loops_.find(old.parent->owner);
      return loop == loops_.end() ? copy(old) : rewriteDivergentBreak(old, loop->second);
    }
    case Op::Call: return rewriteCall(old);
    default: return old.isAccess() ? rewriteAccess(old) : rewriteOperation(old);
  }
}

void Vectorizer::rewriteOperation(const Instruction& old) {
  if (old.results.empty()) return copy(old);
  const Type type = typeOf(old.result());
  if (analysis::isQuery(old.result(), Query::Lane)) return bind(old.result(), b.ramp(type));
  Values operands = map(old.operands);
  // A sum, such as a ballot, in which each lane gives its own bit or zero.
  if (old.op == Op::Vote && type.scalar != Scalar::Bool) {
    const Type lanes = gang_.typeOf(type.scalar, gang_.axes());
    Value* terms = b.select(b.broadcast(mask_, lanes), b.broadcast(operands[0], lanes), b.integer(lanes, 0));
    return bind(old.result(), b.emit(Op::Reduce, type, {terms}));
  }
  if (old.op == Op::Vote) {
    const bool isPlain = operands[0]->type.isScalar() || mask_->is(1);
    return bind(old.result(), isPlain ? b.emit(Op::All, type, {operands[0]})
                                      : b.negate(b.emit(Op::Any, type, {both(mask_, b.negate(operands[0]))})));
  }
  if (old.op == Op::Permute && operands[0]->type.isScalar()) return bind(old.result(), operands[0]);
  if (old.op == Op::Permute && operands[1]->isConstant()) {
    std::vector<int32_t> pattern(type.count());
    for (size_t i = 0; i < pattern.size(); ++i)
      pattern[i] = static_cast<int32_t>(operands[1]->element(i) % operands[0]->type.count());
    return bind(old.result(), b.shuffle({operands[0]}, type, std::move(pattern)));
  }
  for (size_t i = 0; i < operands.size() && old.op != Op::Permute; ++i) {
    const bool staysScalar = old.op == Op::Select && i == 0 && operands[0]->type.isScalar();
    if (!staysScalar) operands[i] = b.broadcast(operands[i], type);
  }
  // Idle lanes may wrap.
  const bool losesProof = old.noSignedWrap() && !type.isScalar();
  bind(old.result(), b.emit(old.op, type, std::move(operands), losesProof ? Attributes{} : old.attrs));
}

void Vectorizer::rewriteCall(const Instruction& old) {
  Values operands = map(old.operands);
  std::vector<Shape> paramShapes;
  Shape shape = kUniform;
  for (const Value* operand : old.operands) shape |= paramShapes.emplace_back(shapes_.of(operand));
  const Type lanes = gang_.typeOf(Scalar::Bool, shape);

  CallAttrs attrs = old.as<CallAttrs>();
  const Function& source = *context_.module.findFunction(attrs.callee);
  for (const Value* operand : operands) attrs.callee += "." + print(operand->type);
  if (operands.empty()) attrs.callee += ".simd";
  if (context_.module.findFunction(attrs.callee) == nullptr) {
    Function& callee = context_.module.addFunction(attrs.callee);
    const analysis::GangShape gang{lanes.cols, lanes.rows};
    Rewriter(context_.module, callee).runFrom(source);
    layOutPrivateMemory(context_.module, callee, gang, paramShapes);
    callee.stage = Stage::Simd;
    Vectorizer(context_, callee, gang, paramShapes, inEdge_).run();
    removeDeadCode(callee);
  }
  if (old.results.size() == 1)
    return bind(old.result(), b.emit(Op::Call, typeOf(old.result()), std::move(operands), std::move(attrs)));
  Instruction& call = b.append(Op::Call, std::move(operands), {}, std::move(attrs));
  for (const auto& result : old.results) bind(result.get(), call.addResult(typeOf(result.get())));
}

// Whether each effect of a short arm takes the mask, so that the arm may run without an active lane.
bool Vectorizer::needsNoGuard(const Block& arm) const {
  const auto isHarmless = [&](const auto& in) {
    if (in->op == Op::Load || in->op == Op::Store) return shapes_.ofAccess(*in) != kUniform;
    return in->op == Op::Yield || (in->isPure() && in->op != Op::Call);
  };
  // In the later steps of a tree in local memory, most gangs would send their messages for no lane.
  const auto isLocalAccess = [](const auto& in) { return in->isAccess() && in->space() == Space::Local; };
  if (context_.device.hasSurfaces && std::ranges::count_if(arm.instructions, isLocalAccess) > 1) return false;
  return context_.device.masksAreFree && devices::sizeOf(arm) <= kMaskedAccessCost &&
         std::ranges::all_of(arm.instructions, isHarmless);
}

// Gives the branch's results for the lanes that take this arm, and `otherwise` for the rest if there is one.
Values Vectorizer::runArm(const Instruction& branch, bool truth, const Values* otherwise) {
  const Block& arm = *branch.blocks[truth ? 0 : 1];
  Value* condition = map(branch.operands[0]);
  Value* outerMask = mask_;
  const auto body = [&] {
    rewriteBlock(arm);
    Values values;
    for (const auto& result : branch.results) {
      Value* own = widened(arm.yield().operands[result->position], typeOf(result.get()));
      Value* other = otherwise != nullptr ? (*otherwise)[result->position] : own;
      values.push_back(b.select(b.broadcast(condition, own->type), truth ? own : other, truth ? other : own));
    }
    return values;
  };
  if (runsUnguarded(arm)) return body();

  mask_ = both(outerMask, truth ? condition : b.negate(condition));
  const auto skipped = [&] {
    if (otherwise != nullptr) return *otherwise;
    Values zeros;
    for (const auto& result : branch.results) zeros.push_back(b.integer(typeOf(result.get()), 0));
    return zeros;
  };
  if (branch.location.line != 0) b.location = branch.location;
  Value* isTaken = needsNoGuard(arm) ? b.boolean(true) : b.emit(Op::Any, Scalar::Bool, {mask_});
  const Values results = isTaken->is(1)   ? body()
                         : isTaken->is(0) ? skipped()
                                          : b.ifElse(isTaken, body, skipped).resultValues();
  mask_ = outerMask;
  return results;
}

void Vectorizer::rewriteDivergentIf(const Instruction& old) {
  remark(Remark::Kind::Divergence, "the branch differs between work-items, so its arms run under masks",
         "a condition that is the same for neighbouring work-items stays a scalar branch");
  // An arm without effects goes first, to serve as the other's default.
  const bool elseFirst = runsUnguarded(*old.blocks[1]);
  const Values first = runArm(old, !elseFirst, nullptr);
  bind(old.results, runArm(old, elseFirst, &first));
}

// For each result, the parameter that all exits give for it, or null. Such a parameter can stand still in the lanes
// that have left, which spares a second variable but makes each round wait for the mask.
Values Vectorizer::paramsThatAreResults(const Instruction& loop) const {
  const std::vector<const Instruction*> exits = analysis::exitsOf(*loop.blocks[0]);
  Values params(loop.results.size());
  for (size_t i = 0; i < params.size() && context_.device.switchesThreads; ++i) {
    Value* first = exits[0]->operands[i + 1];
    const auto givesIt = [&](const Instruction* exit) { return exit->operands[i + 1] == first; };
    if (first->block == loop.blocks[0].get() && shapes_.of(first) == shapes_.of(loop.result(i)) &&
        std::ranges::all_of(exits, givesIt))
      params[i] = first;
  }
  return params;
}

void Vectorizer::rewriteDivergentLoop(const Instruction& old, Shape exits) {
  remark(Remark::Kind::Divergence, "work-items leave the loop at different times, so it runs until the last has left",
         "a trip count that is the same for neighbouring work-items needs no mask");
  const Block& body = *old.blocks[0];
  const Type aliveType = gang_.typeOf(Scalar::Bool, exits);
  Value* outerMask = mask_;
  const bool absorbsMask = outerMask->type.rows <= aliveType.rows && outerMask->type.cols <= aliveType.cols;

  const Values kept = paramsThatAreResults(old);

  Values initial;
  for (const auto& param : body.params) initial.push_back(widened(old.operands[param->position], typeOf(param.get())));
  for (const auto& result : old.results) initial.push_back(b.integer(typeOf(result.get()), 0));
  initial.push_back(b.broadcast(absorbsMask ? outerMask : b.boolean(true), aliveType));

  Instruction& loop = b.loop(initial, [&](const Values& params) {
    bind(body.params, params);
    DivergentLoop& state = loops_[&old] = {absorbsMask ? b.boolean(true) : outerMask, params.back(),
                                           Values(params.begin() + std::ssize(body.params), params.end() - 1), kept};
    state.alive->name = "running";
    for (const auto& result : old.results) {
      if (!result->name.empty()) state.results[result->position]->name = result->name + "_final";
    }
    mask_ = both(state.outerMask, state.alive);
    rewriteBlock(body);
    Values next;
    for (const auto& param : body.params)
      next.push_back(widened(body.yield().operands[param->position], typeOf(param.get())));
    for (const auto& param : body.params) {
      Value*& value = next[param->position];
      if (std::ranges::count(kept, param.get()) != 0)
        value = b.select(b.broadcast(state.alive, value->type), value, params[param->position]);
    }
    next.insert(next.end(), state.results.begin(), state.results.end());
    next.push_back(state.alive);
    return next;
  });
  loop.attrs = old.attrs;
  mask_ = outerMask;
  bind(old.results, loop.resultValues());
}

void Vectorizer::rewriteDivergentBreak(const Instruction& old, DivergentLoop& loop) {
  Value* condition = map(old.operands[0]);
  // Every running lane records its results. Those that go on overwrite them at a later exit. Without regions that takes
  // a register for each, so an exit for all lanes keeps no record, and no exit records what the result starts as.
  const bool savesRegisters = !context_.device.hasRegions;
  Values results = loop.results;
  for (size_t i = 0; i < results.size(); ++i) {
    const auto leavesZero = [&](const Instruction* exit) {
      return exit->operands[i + 1]->is(0) || (exit != &old && shapes_.of(exit->operands[0]) == kUniform);
    };
    if (savesRegisters && old.operands[i + 1]->is(0) && std::ranges::all_of(analysis::exitsOf(*old.parent), leavesZero))
      continue;
    Value* current = widened(old.operands[i + 1], results[i]->type);
    results[i] =
        loop.kept[i] != nullptr ? current : b.select(b.broadcast(loop.alive, current->type), current, results[i]);
    if (loop.kept[i] == nullptr && (!savesRegisters || shapes_.of(old.operands[0]) != kUniform))
      loop.results[i] = results[i];
  }
  if (!condition->type.isScalar()) {
    loop.alive = both(loop.alive, b.negate(condition));
    mask_ = both(loop.outerMask, loop.alive);
    condition = b.negate(b.emit(Op::Any, Scalar::Bool, {mask_}));
  }
  b.breakIf(condition, results);
}

void vectorize(const PassContext& context, Function& function) {
  Vectorizer(context, function, context.gangOf(function), {}, function.role == Role::Edge).run();
}

}  // namespace cl2cm::passes

#include <algorithm>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/passes/expressions.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"
#include "translator/passes/schedules.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

bool isMarked(const Instruction& in) { return divergenceOf(in) == Divergence::OneAtATime; }

// An array with each lane's element of a value.
struct Slots {
  Value* old;
  Value* address;
  Scalar type;
};

// Within its turn a lane's values are uniform, so the vectoriser leaves the region scalar.
class TurnTaker : public Rewriter {
 public:
  TurnTaker(const Module& module, Function& function, analysis::GangShape gang)
      : Rewriter(module, function), gang_(gang), shapes_(function, gang) {}

 private:
  void rewrite(const Instruction& old) override {
    if (turn_ != nullptr && old.op == Op::Query && old.as<QueryAttrs>().what == Query::Lane)
      return bind(old.result(), turn_);
    if (turn_ != nullptr || !isMarked(old)) return copy(old);
    // The mark was a guess. Uniform code may share one copy of a variable among the lanes, and must run only once.
    if ((old.op == Op::If ? shapes_.of(old.operands[0]) : shapes_.exitsOf(old)) == analysis::kUniform) return copy(old);
    std::vector<Slots> inputs;
    const auto passIn = [&](const Instruction& user) {
      for (Value* input : user.operands) {
        const auto defines = [&](const auto& block) { return analysis::isDefinedIn(input, *block); };
        if (shapes_.of(input) == analysis::kUniform || std::ranges::count(inputs, input, &Slots::old) != 0 ||
            std::ranges::any_of(old.blocks, defines))
          continue;
        write(inputs.emplace_back(slotsFor(input)), lane(), map(input));
      }
    };
    passIn(old);
    for (const auto& block : old.blocks) walk(*block, passIn);
    std::vector<Slots> results;
    for (const auto& result : old.results) results.push_back(slotsFor(result.get()));

    b.loop({b.integer(Scalar::I32, 0)}, [&](const Values& turn) {
       b.breakIf(b.negate(b.binary(Op::SLt, turn[0], gang_.cols)), {});
       b.ifElse(b.binary(Op::Eq, lane(), turn[0]), [&] { return runTurn(old, turn[0], inputs, results); }, {});
       return Values{b.binary(Op::Add, turn[0], 1, kNoSignedWrap)};
     }).attrs = LoopAttrs{Unrolling::Never};
    for (const Slots& result : results) bind(result.old, read(result, lane()));
  }

  Values runTurn(const Instruction& region, Value* turn, const std::vector<Slots>& inputs,
                 const std::vector<Slots>& results) {
    Values whole;
    for (const Slots& input : inputs) whole.push_back(std::exchange(mapping.at(input.old), read(input, turn)));
    turn_ = turn;
    copy(region);
    turn_ = nullptr;
    for (size_t i = 0; i < inputs.size(); ++i) mapping[inputs[i].old] = whole[i];
    for (const Slots& result : results) write(result, turn, map(result.old));
    return {};
  }

  Value* lane() { return emitLane(b, gang_, 0); }

  Slots slotsFor(Value* old) {
    const Scalar type = old->type.scalar == Scalar::Bool ? Scalar::I32 : old->type.scalar;
    Value* address = b.variable(uint64_t{gang_.cols} * bytesOf(type), bytesOf(type));
    address->def->as<VariableAttrs>().laidOut = true;
    return {old, address, type};
  }

  void write(const Slots& slots, Value* index, Value* value) {
    b.store(b.resize(value, slots.type, true), slots.address, b.binary(Op::Mul, index, bytesOf(slots.type)));
  }

  Value* read(const Slots& slots, Value* index) {
    Value* value = b.load(slots.type, slots.address, b.binary(Op::Mul, index, bytesOf(slots.type)));
    return slots.old->type.scalar == Scalar::Bool ? b.binary(Op::Ne, value, int64_t{0}) : value;
  }

  analysis::GangShape gang_;
  analysis::LaneShapes shapes_;
  Value* turn_ = nullptr;
};

}  // namespace

void takeTurns(const PassContext& context, Function& function) {
  if (analysis::contains(*function.body, isMarked)) TurnTaker(context.module, function, context.gangOf(function)).run();
}

}  // namespace cl2cm::passes

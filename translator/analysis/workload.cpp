#include "translator/analysis/workload.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_set>

#include "translator/analysis/own_vectors.h"
#include "translator/analysis/scalars.h"
#include "translator/analysis/structure.h"
#include "translator/devices/cost_model.h"

namespace cl2cm::analysis {

using namespace ir;

namespace {

// For loops whose bounds only the launch knows, and for those that data ends.
constexpr double kTypicalCount = 64;
constexpr double kTypicalSearch = 12;
constexpr unsigned kLongestCount = 128;
constexpr unsigned kLargestSpreadLoop = 400;

bool isIrregular(Stride stride) { return stride.kind == Stride::Kind::Irregular; }

Latency longer(Latency a, Latency b) { return {std::max(a.scalar, b.scalar), std::max(a.vector, b.vector)}; }

class Surveyor {
 public:
  Surveyor(const Module& module, const Function& kernel)
      : module_(module),
        along_{Strides::alongDimension(kernel, 0), Strides::alongDimension(kernel, 1)},
        vectors_(kernel),
        users_(usersIn(kernel)),
        liveness_(kernel, [this](const Value* value) { return pressureOf(value); }) {
    workload.hasOwnVectors = !vectors_.isEmpty();
    workload.body = survey(*kernel.body, nullptr).region;
  }

  Workload workload;

 private:
  struct Surveyed {
    Region region;
    double ways = 1;  // through the chain of tests that it ends in
  };

  bool dependsOnData(const Value* value) const {
    return isIrregular(along_[0].of(value)) || isIrregular(along_[1].of(value));
  }

  Shape axesOf(const Value* value) const {
    return (along_[0].of(value).isZero() ? kUniform : kAlongRow) |
           (along_[1].of(value).isZero() ? kUniform : kAcrossRows);
  }

  Shape shapeOf(const Value* value) const {
    return isFloat(value->type.scalar) || dependsOnData(value) ? axesOf(value) : kUniform;
  }

  bool stemsFromRow(const Value* value, std::unordered_set<const Value*>& seen) const {
    constexpr size_t kMostValues = 64;
    if (value->def == nullptr || seen.size() > kMostValues || !seen.insert(value).second) return false;
    // Both ends of a window move with the row.
    if (value->hasTrait(kCompare) && along_[1].of(value->operand(0)).step != 0 &&
        along_[1].of(value->operand(0)) == along_[1].of(value->operand(1)))
      return false;
    return !along_[1].of(value).isZero() ||
           std::ranges::any_of(value->def->operands, [&](const Value* part) { return stemsFromRow(part, seen); });
  }

  Scalar elementOf(const Value* value) {
    if (value->hasTrait(kCompare)) return elementOf(value->operand(0));
    if (value->type.scalar == Scalar::Bool) return Scalar::I32;
    const bool isShort = value->type.scalar == Scalar::I32 && scalars_.range(value).within(-(1 << 15), 1 << 15);
    return isShort && value->hasTrait(kElementwise) ? Scalar::I16 : value->type.scalar;
  }

  Pressure pressureOf(const Value* value) {
    Pressure own;
    if (shapeOf(value) == kUniform) return own;
    own.values[shapeOf(value)] = 1;
    own.bytes[shapeOf(value)] = static_cast<int>(bytesOf(elementOf(value)));
    return own;
  }

  Surveyed survey(const Block& block, const Strides* rounds) {
    Surveyed whole;
    std::vector<Step>& steps = whole.region.steps;
    whole.region.peak = liveness_.peakIn(block);
    for (auto each = block.instructions.rbegin(); each != block.instructions.rend(); ++each) {
      const Instruction& in = **each;
      Step step = describe(in, rounds);
      step.held = liveness_.heldAcross(in);
      const std::optional<Strides> own = in.op == Op::Loop ? std::optional(Strides::alongLoop(in)) : std::nullopt;
      std::array<double, 2> ways{};
      for (const auto& nested : in.blocks) {
        Surveyed inner = survey(*nested, own ? &*own : rounds);
        ways[step.regions.size()] = inner.ways;
        step.regions.push_back(std::move(inner.region));
      }
      step.hasIndependentRounds = in.op == Op::Loop && hasIndependentRounds(*in.blocks[0], *own);
      step.sortsCases = in.op == Op::If && ways[0] > 2 && ways[1] > 2;
      if (step.isCase || step.sortsCases) {
        step.count = ways[0] / (ways[0] + ways[1]);
        // A switch on the work-item's position is easy to predict, but its cases still run one after another.
        const Value* selector = step.isCase ? in.operands[0]->operand(0) : nullptr;
        if (selector != nullptr && (ways[1] > 1 || isQuery(selector, Query::LocalId))) step.shape |= axesOf(selector);
        if (steps.size() == 1) whole.ways = ways[0] + ways[1];
      }
      // The test of a case is priced with its branch.
      const bool isPartOfCase =
          !steps.empty() && steps.back().isCase && steps.back().instruction->operands[0]->def == &in;
      if (!isPartOfCase) steps.push_back(std::move(step));
    }
    std::ranges::reverse(steps);
    countSharers(steps);
    findChains(block, whole.region);
    return whole;
  }

  Step describe(const Instruction& in, const Strides* rounds) {
    Step step{.instruction = &in};
    if (!in.results.empty()) {
      step.element = elementOf(in.result());
      step.shape = shapeOf(in.result());
      step.changesForm = vectors_.changesForm(in.result());
    }
    step.components = vectors_.widthOf(in);
    if (in.isAccess()) describeAccess(step, rounds);
    if (in.op == Op::If) describeBranch(step);
    if (in.op == Op::Loop) describeLoop(step);
    if (in.op == Op::Call) step.calleeSize = devices::sizeOf(*module_.findFunction(in.as<CallAttrs>().callee)->body);
    if (in.op == Op::Variable) workload.privateBytes += in.as<VariableAttrs>().bytes;
    workload.usesRows |= in.op == Op::Query && !along_[1].of(in.result()).isZero();
    workload.cooperates |= in.op == Op::Barrier;
    workload.mayWait |=
        in.op == Op::Atomic ? users_.contains(in.result()) : in.op == Op::Fence || in.access().isVolatile;
    workload.usesSubGroups |= observesSubGroup(in);
    workload.splitsFlatIds |= hasTrait(in.op, kDivision) && !in.operands[1]->isConstant() &&
                              along_[0].of(in.operands[0]) == Stride{.step = 1};
    return step;
  }

  void describeAccess(Step& step, const Strides* rounds) {
    const Instruction& in = *step.instruction;
    step.element = in.dataType().scalar;
    step.strides = {along_[0].ofAddress(in), along_[1].ofAddress(in)};
    if (rounds != nullptr) step.perRound = rounds->ofAddress(in);
    step.shape =
        (step.strides[0].isZero() ? kUniform : kAlongRow) | (step.strides[1].isZero() ? kUniform : kAcrossRows);
    if (in.space() == Space::Local) {
      workload.cooperates = true;
      workload.needsLockStep |= in.access().isVolatile && in.op != Op::Atomic;
    } else if (step.strides[0].isWithin(kLineBytes)) {
      workload.widestStep = std::max(workload.widestStep, std::abs(step.strides[0].step) / bytesOf(step.element));
    }
  }

  void describeBranch(Step& step) const {
    const Instruction& in = *step.instruction;
    const Value* condition = in.operands[0];
    step.diverges = dependsOnData(condition);
    step.shape = shapeOf(condition);
    step.isCase = condition->isOp(Op::Eq) && condition->operand(1)->isConstant();
    // A guard mostly lets the longer arm run.
    const auto length = [&](size_t arm) { return static_cast<double>(in.blocks[arm]->instructions.size()); };
    step.count = step.diverges ? 0.5 : length(0) / (length(0) + length(1));
  }

  void describeLoop(Step& step) const {
    step.shape = kUniform;
    std::unordered_set<const Value*> seen;
    for (const Instruction* exit : exitsOf(*step.instruction->blocks[0])) {
      step.shape |= shapeOf(exit->operands[0]);
      step.rowsDiffer |= stemsFromRow(exit->operands[0], seen);
    }
    step.diverges = step.shape != kUniform;
    step.count = step.diverges ? kTypicalSearch : kTypicalCount;
    if (const std::optional<Trips> trips = countTrips(*step.instruction, kLongestCount))
      step.count = trips->leavesEarly ? std::min<double>(trips->starts, kTypicalSearch) : trips->starts;
  }

  // Whether each round combines the parameter with something by one operation on integers, and nothing looks at it.
  bool isReduction(const Value* param, const Value* value, Op op, int steps = 4) const {
    const auto looks = [&](const Instruction* user) {
      return isWithin(user->parent, *param->block) && user->op != op && user->op != Op::Select &&
             user->op != Op::Yield && user->op != Op::BreakIf;
    };
    if (value->isConstant() || steps < 0 || std::ranges::any_of(users_.at(value), looks)) return false;
    const auto continues = [&](const Value* part) { return isReduction(param, part, op, steps - 1); };
    if (value->isOp(Op::Select)) return continues(value->operand(1)) && continues(value->operand(2));
    return value == param || (value->isOp(op) && std::ranges::any_of(value->def->operands, continues));
  }

  bool hasIndependentRounds(const Block& body, const Strides& rounds) {
    const std::vector<const Instruction*> exits = exitsOf(body);
    const std::optional<Limit> limit = exits.size() == 1 ? limitOf(*exits[0]) : std::nullopt;
    if (!limit || !limit->approaches()) return false;
    const auto isOrderless = [&](const auto& param) {
      if (const auto counter = counterOf(param.get()); counter && isInvariant(counter->step, body)) return true;
      return std::ranges::any_of(
          std::array{Op::Add, Op::And, Op::Or, Op::Xor, Op::SMin, Op::SMax, Op::UMin, Op::UMax},
          [&](Op op) { return isReduction(param.get(), body.yield().operands[param->position], op); });
    };
    const auto hinders = [&](const Instruction& in) {
      if (!in.isAccess()) return !in.isPure() ? !hasTrait(in.op, kControl) || in.op == Op::Loop : in.op == Op::Call;
      if (in.op == Op::Atomic || in.access().isVolatile) return true;
      if (!in.isStore()) return false;
      // An element that a round writes must be none that another reads.
      const Stride step = rounds.ofAddress(in);
      const Polynomial written = scalars_.polynomial(in.operands[kOffsetOperand]);
      const auto readsEarlierRound = [&](const Instruction& load) {
        if (load.op != Op::Load || load.operands[kBaseOperand] != in.operands[kBaseOperand]) return false;
        const Polynomial distance = scalars_.polynomial(load.operands[kOffsetOperand]).plus(written, -1);
        return !distance.isZero() &&
               (distance.isConstant() || !step.isWithin(kLineBytes) || rounds.ofAddress(load) != step);
      };
      return step.isZero() || isIrregular(step) || contains(body, readsEarlierRound);
    };
    return devices::sizeOf(body) <= kLargestSpreadLoop && std::ranges::all_of(body.params, isOrderless) &&
           !contains(body, hinders);
  }

  static void countSharers(std::vector<Step>& steps) {
    const auto keyOf = [](const Step& step) {
      return std::tuple(step.instruction->op, step.instruction->operands[kBaseOperand], step.strides[0].step,
                        step.shape);
    };
    std::map<std::tuple<Op, Value*, double, Shape>, unsigned> counts;
    for (const Step& step : steps) {
      if (step.instruction->isAccess()) ++counts[keyOf(step)];
    }
    for (Step& step : steps) {
      if (step.instruction->isAccess()) step.sharers = counts[keyOf(step)];
    }
  }

  void findChains(const Block& block, Region& region) const {
    std::unordered_map<const Value*, Latency> fromStart;
    std::unordered_map<const Value*, Latency> fromParams;
    for (const auto& param : block.params) {
      const std::optional<Counter> counter = counterOf(param.get());
      if (!counter || !isInvariant(counter->step, block)) fromParams[param.get()] = {};
    }
    for (const Step& step : region.steps) {
      const Instruction& in = *step.instruction;
      const bool gathers = in.isAccess() && (isIrregular(step.strides[0]) || isIrregular(step.strides[1]));
      Latency own{devices::latencyOf(in, false, gathers) + step.calleeSize,
                  devices::latencyOf(in, true, gathers) + step.calleeSize};
      if (in.op == Op::If) own = longer(step.regions[0].longestChain, step.regions[1].longestChain);
      for (auto* chains : {&fromStart, &fromParams}) {
        std::optional<Latency> start = chains == &fromStart ? std::optional(Latency{}) : std::nullopt;
        for (const Value* operand : in.operands) {
          if (const auto found = chains->find(operand); found != chains->end())
            start = longer(start.value_or(Latency{}), found->second);
        }
        if (!start) continue;
        const Latency end{start->scalar + own.scalar, start->vector + own.vector};
        for (const auto& result : in.results) (*chains)[result.get()] = end;
        if (chains == &fromStart) region.longestChain = longer(region.longestChain, end);
        if (chains == &fromParams && in.op == Op::Yield) region.recurrence = end;
      }
    }
  }

  const Module& module_;
  std::array<Strides, 2> along_;
  OwnVectors vectors_;
  Users users_;
  Scalars scalars_;
  Liveness liveness_;
};

}  // namespace

Workload workloadOf(const Module& module, const Function& kernel) { return Surveyor(module, kernel).workload; }

}  // namespace cl2cm::analysis

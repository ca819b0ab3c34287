#include "translator/passes/plan_price.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "common/contract/specialization.h"
#include "translator/analysis/structure.h"

namespace cl2cm::passes {

using namespace ir;
using namespace analysis;

namespace {

// What a launch is taken to look like where the variant does not know.
constexpr double kTypicalRowElements = 1500;
constexpr double kTypicalRows = 400;
constexpr double kTypicalFlatRow = 200;
// Where nothing speaks for dimension 1, lanes run along dimension 0, as the author will have expected.
constexpr double kAgainstTheGrain = 1.05;
// A handful of work-items leave lanes idle, and as one gang they leave threads idle too.
constexpr double kLostThreads = 3;
// Past so many instructions, the wait for a first launch counts for more than the later ones.
constexpr double kSlowToCompile = 4000;
constexpr double kRoundsPerTile = 8;
constexpr double kResamplingCode = 30;
// A compacted loop runs with between half of its lanes and all, and for this share of its rounds from the queue.
constexpr double kCompactedStretch = 1.35;
constexpr double kQueuedRounds = 0.5;

struct Cost {
  double issue = 0;    // may overlap with the latency of the code around it
  double serial = 0;   // may not
  double guessed = 0;  // the part of both that depends on data

  double total() const { return issue + serial; }
  void add(const Cost& other, double times = 1) {
    issue += times * other.issue;
    serial += times * other.serial;
    guessed += times * other.guessed;
  }
};

// Lanes that share local memory or volatile data may count on running in step.
bool mayTakeTurns(const Instruction& region) {
  const auto needsOthers = [](const Instruction& in) {
    if (!in.isAccess()) return in.op == Op::Barrier || in.op == Op::Fence || in.op == Op::Permute || in.op == Op::Vote;
    return in.op != Op::Atomic && (in.access().isVolatile || (in.isStore() && in.space() == Space::Local));
  };
  return std::ranges::none_of(region.blocks, [&](const auto& block) { return contains(*block, needsOthers); });
}

class Pricer {
 public:
  Pricer(PricedPlan& result, const Workload& workload, const devices::CostModel& model, bool marksAll = false)
      : marksAll_(marksAll),
        result_(result),
        plan_(result.plan),
        workload_(workload),
        model_(model),
        prices_(model.prices) {}

  // The lanes that are active when the region runs, on average, and the values that wait outside it.
  struct Place {
    double active = 1;
    Pressure held;
    bool inLoop = false;
    bool isRagged = false;     // the gang's rows leave a loop at different times, so no block of a surface holds them
    Shape control = kUniform;  // what is loaded under a mask has the mask's shape too
    bool isSettled = false;    // a region around it is marked
    bool isInStep = false;
    double shuffled = 0;  // the share of the time in which lanes come from anywhere in the unit
  };

  double timeOf(const Region& region, const Cost& cost) const {
    if (model_.device.switchesThreads) return cost.total();
    const auto own = [&](Latency latency) { return plan_.gang.cols > 1 ? latency.vector : latency.scalar; };
    // The next gang or round hides a chain's latency, as far as the core can see it.
    const double exposed = own(region.longestChain) * cost.issue / (cost.issue + prices_.window);
    return std::hypot(cost.issue, std::max(own(region.recurrence), exposed)) + cost.serial;
  }

  Cost costOf(const Region& region, const Place& place) {
    Cost cost;

    Pressure live = region.peak;
    if (model_.device.hasRegions) live.add(place.held);
    const double excess = 1 - prices_.registers * model_.device.registerCount / std::max(1.0, registersFor(live));
    const double slowdown = 1 + prices_.spill * std::max(0.0, excess);
    for (const Step& step : region.steps) cost.add(costOf(step, place), step.regions.empty() ? slowdown : 1);
    return cost;
  }

  double codeSize = 0;

 private:
  Type typeOf(Scalar element, Shape shape) const {
    if (plan_.columnMajor && (shape == kAlongRow || shape == kAcrossRows)) shape ^= kAlongRow | kAcrossRows;
    return plan_.gang.typeOf(element, shape);
  }

  Type typeOf(const Step& step, const Place& place) const {
    return typeOf(step.element, step.shape == kUniform ? kUniform : step.shape | place.control);
  }

  double registersFor(const Pressure& live) const {
    double registers = 0;
    for (Shape shape = 1; shape < live.values.size(); ++shape) {
      const Type lanes = typeOf(Scalar::I8, shape);
      const double least = model_.device.hasRegions ? 0 : live.values[shape] * lanes.rows;
      registers += std::max(least, 1.0 * live.bytes[shape] * lanes.count() / model_.device.registerBytes);
    }
    return registers;
  }

  Cost costOf(const Step& step, const Place& place) {
    const Instruction& in = *step.instruction;
    if (!step.regions.empty()) return costOfControl(step, place);
    if (in.op == Op::Barrier)
      return {.issue = prices_.gang + (model_.device.runsGroupOnOneThread ? 2 * registersFor(step.held) : 0)};
    if (plan_.alongVectors && (step.components > 1 || step.changesForm)) return costOfComponent(step, place);
    const Type type = typeOf(step, place);
    codeSize += model_.registers(type);
    if (place.shuffled > 0) return costWhenShuffled(step, place);
    if (in.isAccess()) return costOfAccess(step, place);
    if (in.op == Op::Call) return {.issue = prices_.branch + step.calleeSize * model_.plainOperation(type)};
    if (in.op == Op::BreakIf) return {.issue = prices_.scalar};
    const bool isIndex = step.shape == kUniform && !isFloat(step.element);
    return {.issue = model_.operation(in, type) * (isIndex ? prices_.index : 1)};
  }

  // Such lanes share no index and no block. Their private arrays even lie in different frames.
  Cost costWhenShuffled(const Step& step, Place place) {
    const Instruction& in = *step.instruction;
    const double share = std::exchange(place.shuffled, 0);
    const Cost usual = costOf(step, place);
    const Type row = plan_.gang.typeOf(step.element, kAlongRow);
    double cycles = in.results.empty() || hasTrait(in.op, kControl) ? usual.total() : model_.operation(in, row);
    if (in.isAccess())
      cycles = model_.scattered(row, in.isStore()) * (in.space() == Space::Private || bytesOf(row.scalar) < 4 ? 2 : 1);
    return {.issue = std::lerp(usual.total(), std::max(cycles, usual.total()), share), .guessed = usual.guessed};
  }

  Cost costOfComponent(Step step, const Place& place) {
    const Instruction& in = *step.instruction;
    const Type row(step.element, 1, std::exchange(step.components, 1));
    const double moving = std::exchange(step.changesForm, false) ? 3 * prices_.shuffle : 0;
    if (row.isScalar()) return {.issue = costOf(step, place).issue + moving};
    codeSize += model_.registers(row) / row.cols;
    return {.issue = (in.isAccess() ? model_.block(row, in.isStore()) : model_.operation(in, row)) / row.cols + moving};
  }

  Cost costOfControl(const Step& step, Place place) {
    place.held.add(step.held);
    place.control |= step.shape;
    const size_t markedBefore = result_.marked.size();
    Cost plain = step.instruction->op == Op::If ? costOfBranch(step, place) : costOfLoop(step, place);
    if (step.diverges) plain.guessed = plain.total();
    if (place.isSettled) return plain;
    place.isSettled = true;
    const double plainSize = codeSize;
    const std::optional<double> special = costIfMarked(step, place);
    const bool hasMarksInside = result_.marked.size() > markedBefore;
    if (!special || (*special >= plain.total() && (!marksAll_ || hasMarksInside))) {
      codeSize = plainSize;
      return plain;
    }
    result_.marked.resize(markedBefore);
    result_.marked.push_back(step.instruction);
    return {.serial = *special, .guessed = *special * plain.guessed / plain.total()};
  }

  std::optional<double> costIfMarked(const Step& step, Place place) {
    if (plan_.alongLoops && step.hasIndependentRounds) return costAlongRounds(step);
    if (plan_.gangsInStep && walksColumns(step)) {
      place.isInStep = true;
      return costOfLoop(step, place).total() + step.count / kRoundsPerPause * costOfPause(step.regions[0].peak);
    }
    if (plan_.divergence == Divergence::Masked || !step.diverges || !mayTakeTurns(*step.instruction))
      return std::nullopt;
    if (plan_.divergence == Divergence::Compacted) return costIfCompacted(step, place);
    return place.active * (costAlone(step) + prices_.turn) + plan_.gang.cols * prices_.branch;
  }

  double costOfPause(const Pressure& held) const { return prices_.gang + 2 * registersFor(held); }

  double costIfCompacted(const Step& step, Place place) {
    const bool isLoop = step.instruction->op == Op::Loop;
    const size_t longer = step.regions.back().steps.size() > step.regions[0].steps.size() ? 1 : 0;
    const Region& queued = step.regions[longer];
    const double fill = place.active / plan_.gang.cols * (isLoop ? 1 : longer == 0 ? step.count : 1 - step.count);
    const double other = isLoop ? 0 : costOf(step.regions[1 - longer], place).total();
    place.active = plan_.gang.cols;
    const double pauses = place.inLoop ? 2 : 1;
    place.inLoop |= isLoop;
    place.shuffled = isLoop ? kQueuedRounds : 1;
    Cost once = costOf(queued, place);
    once.issue += costOfMasking(step);
    const Type words = plan_.gang.typeOf(Scalar::I32, kAlongRow);
    const double carried = 2.0 + static_cast<double>(step.instruction->operands.size());
    const double queueing = carried * (model_.block(words, false) + 2 * model_.block(words, true)) +
                            prices_.misprediction +
                            static_cast<double>(step.instruction->results.size()) * model_.scattered(words, true);
    return other + pauses * (costOfPause(place.held) + prices_.misprediction) +
           fill * (queueing + timeOf(queued, once) * (isLoop ? step.count * kCompactedStretch : 1));
  }

  // Each round of such a loop takes a gang to another page, where the unit's other gangs will read on.
  static bool walksColumns(const Step& loop) {
    const auto hops = [](const Step& step) {
      return step.instruction->isAccess() && step.instruction->space() == Space::Global && !step.strides[0].isZero() &&
             step.strides[0].isWithin(kLineBytes) && step.perRound.isFar(kLineBytes);
    };
    const std::function<bool(const Region&)> holdsHop = [&](const Region& region) {
      return std::ranges::any_of(region.steps, [&](const Step& step) {
        return step.instruction->op == Op::If ? std::ranges::any_of(step.regions, holdsHop) : hops(step);
      });
    };
    return loop.instruction->op == Op::Loop && !loop.diverges && loop.count > 2 * kRoundsPerPause &&
           holdsHop(loop.regions[0]) && !containsOp(*loop.instruction->blocks[0], Op::Barrier);
  }

  double costAlongRounds(const Step& loop) {
    const unsigned lanes = model_.device.registerBytes / 4;
    const std::function<double(const Region&)> costOfRounds = [&](const Region& region) {
      double cycles = 0;
      for (const Step& step : region.steps) {
        const Instruction& in = *step.instruction;
        const Type row(step.element, 1, lanes);
        ++codeSize;
        for (const Region& arm : step.regions) cycles += costOfRounds(arm);
        if (!in.isAccess()) {
          cycles += step.regions.empty() && !in.results.empty() ? model_.operation(in, row) : prices_.scalar;
        } else if (step.perRound.isWithin(kLineBytes / 4.0)) {
          cycles += costOfBlock(step, row, std::abs(step.perRound.step)) +
                    prices_.line * lanes * std::abs(step.perRound.step) / kLineBytes;
        } else {
          cycles += model_.scattered(row, in.isStore()) + (step.perRound.isFar(kLineBytes) ? lanes * prices_.line : 0);
        }
      }
      return cycles;
    };
    // The last rounds take as long as a whole row, and so does folding the sums.
    return (loop.count / lanes + 1) * costOfRounds(loop.regions[0]) + 2 * prices_.branch +
           (loop.diverges ? prices_.misprediction : 0);
  }

  double costAlone(const Step& step) const {
    PricedPlan scalar;
    return Pricer(scalar, workload_, model_).costOf(step, {}).total();
  }

  // The lanes that decide a branch, each for itself.
  double deciders(const Step& step, const Place& place) const {
    return std::min<double>(place.active, typeOf(Scalar::Bool, step.shape).count());
  }

  // A test of a mask, and a select for each result.
  double costOfMasking(const Step& step) const {
    const Type lanes = typeOf(Scalar::I32, step.shape);
    if (lanes.isScalar() || !step.diverges) return step.isCase ? 0 : prices_.scalar;
    return prices_.branch +
           (2.0 + static_cast<double>(step.instruction->results.size())) * model_.plainOperation(lanes);
  }

  Cost costOfBranch(const Step& step, const Place& place) {
    Cost cost{.issue = costOfMasking(step)};
    const double lanes = deciders(step, place);
    for (size_t arm = 0; arm < 2; ++arm) {
      const double share = arm == 0 ? step.count : 1 - step.count;
      const double taken = 1 - std::pow(1 - share, lanes);
      Place inner = place;
      inner.active = std::max(1.0, place.active * share / taken);
      cost.add(costOf(step.regions[arm], inner), taken);
      // Scalar code takes a whole switch in one jump.
      if (step.diverges && !(step.sortsCases && plan_.gang.lanes() == 1))
        cost.serial += prices_.misprediction * std::min(taken, 1 - taken) / 2;
    }
    return cost;
  }

  Cost costOfLoop(const Step& step, Place place) {
    const double stretch = 1 + prices_.straggler * std::log2(deciders(step, place));
    place.active = std::max(1.0, place.active / stretch);
    place.inLoop = true;
    if (model_.device.hasSurfaces && step.rowsDiffer && typeOf(Scalar::Bool, kAcrossRows).rows > 1) {
      place.isRagged = true;
      place.control |= kAcrossRows;
    }
    Cost round = costOf(step.regions[0], place);
    round.issue += costOfMasking(step);
    const double rounds = step.count * stretch;
    return {.serial = rounds * timeOf(step.regions[0], round) + (step.diverges ? prices_.misprediction : 0),
            .guessed = rounds * round.guessed};
  }

  Cost costOfAccess(const Step& step, const Place& place) {
    const Instruction& in = *step.instruction;
    const Type everyLane = plan_.gang.typeOf(step.element, plan_.gang.axes());
    if (in.op == Op::Atomic) return {.issue = model_.scattered(everyLane, false) + model_.scattered(everyLane, true)};
    const Type type = in.space() == Space::Private ? everyLane : typeOf(step, place);
    if (in.space() == Space::Private && step.shape == kUniform) return {.issue = model_.block(type, in.isStore())};
    const Stride along = step.strides[plan_.columnMajor ? 1 : 0];
    const Stride across = step.strides[plan_.columnMajor ? 0 : 1];
    const double gather = model_.scattered(type, in.isStore());
    // Lanes that each walk along a list of their own draw on more lines at once than the caches fetch ahead.
    const bool walksList =
        in.space() == Space::Global && !step.perRound.isZero() && step.perRound.isWithin(kLineBytes / 4.0);
    if (in.space() == Space::Private || along.kind == Stride::Kind::Irregular || (place.isRagged && type.rows > 1))
      return {.issue = gather + (walksList ? prices_.list * (type.count() - 1) : 0), .guessed = gather};

    // A row that is resampled by a run-time factor is tested and permuted.
    if (!model_.device.hasRegions && std::fmod(along.step, 0.25) != 0)
      codeSize += kResamplingCode * model_.registers(type);
    double moving = gather;
    if (type.cols == 1 || along.isWithin(kLineBytes)) {
      moving = costOfBlock(step, type, std::abs(along.step));
    } else if (type.rows > 1 && across.isWithin(kLineBytes)) {
      result_.transposes = true;
      moving = costOfTile(type, type.rows, in.isStore());
    } else if (!step.perRound.isZero() && step.perRound.isWithin(kLineBytes / 4.0) && type.cols >= 4) {
      moving = type.rows * costOfTile({type.scalar, 1, type.cols}, kRoundsPerTile, in.isStore()) / kRoundsPerTile;
    }
    const double caches = in.space() == Space::Local ? 0 : costInCaches(step, type, along, across, place);
    return {.issue = std::min(moving, gather) + caches / step.sharers};
  }

  // Accesses at constant distances share a block, whose channels are then taken apart.
  double costOfBlock(const Step& step, Type type, double stride) const {
    const double channels = std::max(1.0, stride / bytesOf(type.scalar));
    const double apart = type.cols == 1 ? 0 : model_.registers(type) * prices_.shuffle * std::log2(channels);
    const double neighbours = std::max(1.0, step.sharers / channels);
    const auto halo = static_cast<unsigned>(workload_.usesRows ? std::sqrt(neighbours) - 1 : 0);
    const Type block(type.scalar, type.rows + halo, static_cast<unsigned>((type.cols + halo) * channels));
    const double shared = model_.block(block, step.instruction->isStore()) / step.sharers;
    return apart +
           (model_.device.hasRegions ? shared : std::max(shared, model_.block(type, step.instruction->isStore())));
  }

  // Each lane's run of elements is one row of a tile, which is then transposed.
  double costOfTile(Type lanes, double run, bool isStore) const {
    const Type tile(lanes.scalar, lanes.cols, static_cast<unsigned>(run));
    const Type turned(lanes.scalar, tile.cols, tile.rows);
    return model_.block(tile, isStore) +
           model_.registers(turned) * prices_.shuffle * std::log2(std::min(tile.rows, tile.cols));
  }

  // A line that a gang uses in part is finished by the next round of its loop, or else by the next gang in its row.
  double costInCaches(const Step& step, Type type, Stride along, Stride across, const Place& place) const {
    const bool inLoop = place.inLoop;
    const bool isAlongNear = along.isWithin(kLineBytes);
    const bool isAcrossNear = across.isWithin(kLineBytes);
    const double runs = (isAlongNear ? 1 : type.cols) * (isAcrossNear ? 1 : type.rows);
    const double bytes =
        (isAlongNear ? type.cols * std::abs(along.step) : 0) + (isAcrossNear ? type.rows * std::abs(across.step) : 0);
    const double crowding = prices_.crowding * runs * std::log2(runs);
    if (inLoop && step.perRound.isWithin(kLineBytes))
      return runs * prices_.line * std::abs(step.perRound.step) / kLineBytes + crowding;
    if (!inLoop && isAlongNear) return runs * prices_.line * bytes / kLineBytes + crowding;
    return runs * (prices_.line * std::max(1.0, bytes / kLineBytes) + prices_.stream / (place.isInStep ? 2 : 1));
  }

  bool marksAll_;
  PricedPlan& result_;
  const Plan& plan_;
  const Workload& workload_;
  const devices::CostModel& model_;
  const devices::Prices& prices_;
};

// The share of the gangs that meet the end of a row or column.
double edgeShare(const Plan& plan, const Workload& workload, std::array<uint32_t, 2> extents) {
  std::array<double, 2> lanes{1.0 * plan.gang.cols, 1.0 * plan.gang.rows};
  if (plan.columnMajor) std::swap(lanes[0], lanes[1]);
  if (workload.splitsFlatIds) return std::min(1.0, (lanes[0] - 1) / kTypicalFlatRow);
  if (!workload.usesRows) return 0;
  const double width = extents[0] < kMaxExtentHint ? extents[0] : kTypicalRowElements / workload.widestStep;
  const double height = extents[1] < kMaxExtentHint ? extents[1] : kTypicalRows;
  return std::min(1.0, 1.5 * ((lanes[0] - 1) / width + (lanes[1] - 1) / height));
}

}  // namespace

PricedPlan price(const Plan& plan, const Workload& workload, const devices::CostModel& model,
                 std::array<uint32_t, 2> extents, bool marksAll) {
  PricedPlan result{plan};
  Pricer pricer(result, workload, model, marksAll);
  Pricer::Place start{.active = 1.0 * plan.gang.lanes()};
  if (model.device.indexesRegisters)
    start.held.bytes[kAlongRow | kAcrossRows] =
        static_cast<int>(std::min<uint64_t>(workload.privateBytes, model.device.registerFileBytes() / 32));
  Cost cost = pricer.costOf(workload.body, start);
  cost.issue += plan.gang.lanes() > 1 ? model.prices.gang : model.prices.scalar;
  const auto [x, y, z] = plan.unitSize;
  result.running = pricer.timeOf(workload.body, cost) * plan.gangsPerUnit() / (x * y * z) *
                   (1 + model.prices.edge * edgeShare(plan, workload, extents));
  if (model.device.runsGroupOnOneThread && !plan.grouped && plan.gang.lanes() > 1 && hasFewItems(extents))
    result.running *= kLostThreads;
  result.cycles = result.running * (1 + model.prices.code * pricer.codeSize);
  if (model.device.runsGroupOnOneThread) result.cycles *= std::max(1.0, pricer.codeSize / kSlowToCompile);
  if (plan.gangsInStep) result.cycles *= kAgainstTheGrain * kAgainstTheGrain;
  if (plan.columnMajor) result.cycles *= kAgainstTheGrain;
  result.guessed = std::min(1.0, cost.guessed / cost.total());
  return result;
}

}  // namespace cl2cm::passes

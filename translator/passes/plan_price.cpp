#include "translator/passes/plan_price.h"

#include <algorithm>
#include <cmath>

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
constexpr double kRoundsPerTile = 8;
constexpr double kResamplingCode = 30;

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
  Pricer(PricedPlan& result, const Workload& workload, const devices::CostModel& model)
      : result_(result), plan_(result.plan), workload_(workload), model_(model), prices_(model.prices) {}

  // The lanes that are active when the region runs, on average, and the values that wait outside it.
  struct Place {
    double active = 1;
    Pressure held;
    bool inLoop = false;
    bool isRagged = false;     // the gang's rows leave a loop at different times, so no block of a surface holds them
    Shape control = kUniform;  // what is loaded under a mask has the mask's shape too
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
    const Type type = typeOf(step, place);
    codeSize += model_.registers(type);
    if (in.isAccess()) return costOfAccess(step, place);
    if (in.op == Op::Call) return {.issue = prices_.branch + step.calleeSize * model_.plainOperation(type)};
    if (in.op == Op::BreakIf) return {.issue = prices_.scalar};
    const bool isIndex = step.shape == kUniform && !isFloat(step.element);
    return {.issue = model_.operation(in, type) * (isIndex ? prices_.index : 1)};
  }

  Cost costOfControl(const Step& step, Place place) {
    place.held.add(step.held);
    place.control |= step.shape;
    const size_t turnsBefore = result_.turns.size();
    Cost masked = step.instruction->op == Op::If ? costOfBranch(step, place) : costOfLoop(step, place);
    if (step.diverges) masked.guessed = masked.total();
    if (plan_.divergence == Divergence::Masked || !step.diverges) return masked;
    const double turns = place.active * (costAlone(step) + prices_.turn) + plan_.gang.cols * prices_.branch;
    if (turns >= masked.total() || !mayTakeTurns(*step.instruction)) return masked;
    result_.turns.resize(turnsBefore);
    result_.turns.push_back(step.instruction);
    return {.serial = turns, .guessed = turns};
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
    const double caches = in.space() == Space::Local ? 0 : costInCaches(step, type, along, across, place.inLoop);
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
  double costInCaches(const Step& step, Type type, Stride along, Stride across, bool inLoop) const {
    const bool isAlongNear = along.isWithin(kLineBytes);
    const bool isAcrossNear = across.isWithin(kLineBytes);
    const double runs = (isAlongNear ? 1 : type.cols) * (isAcrossNear ? 1 : type.rows);
    const double bytes =
        (isAlongNear ? type.cols * std::abs(along.step) : 0) + (isAcrossNear ? type.rows * std::abs(across.step) : 0);
    const double crowding = prices_.crowding * runs * std::log2(runs);
    if (inLoop && step.perRound.isWithin(kLineBytes))
      return runs * prices_.line * std::abs(step.perRound.step) / kLineBytes + crowding;
    if (!inLoop && isAlongNear) return runs * prices_.line * bytes / kLineBytes + crowding;
    return runs * (prices_.line * std::max(1.0, bytes / kLineBytes) + prices_.stream);
  }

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
                 std::array<uint32_t, 2> extents) {
  PricedPlan result{plan};
  Pricer pricer(result, workload, model);
  Pricer::Place start{.active = 1.0 * plan.gang.lanes()};
  if (model.device.indexesRegisters)
    start.held.bytes[kAlongRow | kAcrossRows] =
        static_cast<int>(std::min<uint64_t>(workload.privateBytes, model.device.registerFileBytes() / 32));
  Cost cost = pricer.costOf(workload.body, start);
  cost.issue += plan.gang.lanes() > 1 ? model.prices.gang : model.prices.scalar;
  const auto [x, y, z] = plan.unitSize;
  result.running = pricer.timeOf(workload.body, cost) * plan.gangsPerUnit() / (x * y * z) *
                   (1 + model.prices.edge * edgeShare(plan, workload, extents));
  result.cycles = result.running * (1 + model.prices.code * pricer.codeSize);
  if (plan.columnMajor) result.cycles *= kAgainstTheGrain;
  result.guessed = std::min(1.0, cost.guessed / cost.total());
  return result;
}

}  // namespace cl2cm::passes

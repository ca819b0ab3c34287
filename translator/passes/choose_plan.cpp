#include <algorithm>
#include <bit>
#include <cmath>

#include "common/contract/language_features.h"
#include "common/contract/plan_kinds.h"
#include "translator/analysis/structure.h"
#include "translator/passes/passes.h"
#include "translator/passes/plan_price.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::GangShape;
using analysis::Workload;

namespace {

// GPU code that shares volatile local memory counts on this many work-items being in step.
constexpr unsigned kLockStepLanes = 32;
// Past this cost a second version of the kernel takes longer to compile than it is likely to save.
constexpr unsigned kMaxVersionedCost = 5000;
// The edge version of a kernel past these sizes takes one register a value rather than two, and keeps its loops.
constexpr unsigned kMaxWideEdgeCost = 150;
constexpr unsigned kMaxUnrolledEdgeCost = 500;
constexpr unsigned kTransposingStrip = 4;

// A mask of a row fits a scalar.
constexpr unsigned kMaxColumns = 64;
constexpr unsigned kMaxRows = 16;
constexpr unsigned kMaxLanes = 256;

// By how much a price may be off: for code that data does not steer, and for code that it does.
constexpr double kLeastDoubt = 1.5;
constexpr double kMostDoubt = 5;
constexpr double kLongGang = 10000;  // cycles
constexpr unsigned kMaxRivals = 5;

// Gangs that pause for each other make a unit of this many work-items, whose private arrays must fit the caches.
constexpr unsigned kPausingItems = 512;
constexpr uint64_t kMaxPausingPrivateBytes = 512;

GangShape fitToRange(GangShape wanted, const Workload& workload, std::array<uint32_t, 2> extents) {
  GangShape shape{std::min(wanted.cols, extents[0]), wanted.rows};
  if (shape.cols < std::min(8U, wanted.cols) && workload.usesRows) shape.rows = std::max(shape.rows, 8 / shape.cols);
  shape.rows = std::min(shape.rows, extents[1]);
  return shape;
}

// The largest power of two up to `wanted` that divides the size, unless that leaves too few lanes.
unsigned fitToExtent(unsigned wanted, unsigned size, unsigned fewest) {
  const unsigned dividing = std::min(wanted, size & -size);
  return dividing >= std::min(fewest, wanted) ? dividing : std::min(wanted, std::bit_ceil(size));
}

std::array<uint32_t, 3> gangCountsOf(const Plan& plan) {
  const auto [x, y, z] = plan.unitSize;
  const GangShape gang = plan.gang;
  if (plan.linear) return {(x * y * z + gang.cols - 1) / gang.cols, 1, 1};
  return {(x + gang.cols - 1) / gang.cols, (y + gang.rows - 1) / gang.rows, z};
}

void fitToGroup(Plan& plan, const Workload& workload, const PassContext& context) {
  const auto [x, y, z] = plan.unitSize = context.specialization.localSize;
  const unsigned items = x * y * z;
  GangShape& shape = plan.gang;
  // A thread in lock-step cannot be narrowed if it spills, so it starts no wider than it must be.
  unsigned lanes =
      std::min(shape.lanes(), context.device.hasRegions && workload.needsLockStep ? kLockStepLanes : kMaxColumns);
  // On a GPU, a gang is forced narrow to keep it from spilling, as Intel's compiler falls back to eight lanes.
  const bool isForced = context.device.hasRegions && context.kernel.options.forcedGang;
  if (isForced && shape == GangShape{x, y} && z == 1 && !workload.usesSubGroups) return;
  const unsigned inStep = isForced ? std::clamp(lanes, 8U, kLockStepLanes) : kLockStepLanes;
  // Neighbours may pass data through local memory with no barrier even if it is not volatile.
  lanes = std::max(lanes, workload.needsLockStep ? inStep : 4U);
  const unsigned maxGangs = context.device.maxGangsPerGroup;
  if (maxGangs != 0) lanes = std::max(lanes, std::bit_ceil((items + maxGangs - 1) / maxGangs));

  if (workload.usesSubGroups) {
    // A gang holds several sub-groups only where the group would otherwise have too many gangs.
    const unsigned size = subGroupSizeOf(context.kernel.signature());
    shape = {maxGangs != 0 ? std::max(size, std::bit_ceil((items + maxGangs - 1) / maxGangs)) : size};
    plan.linear = x % size != 0 || shape.cols != size;
    return;
  }
  const unsigned cols = shape.rows > 1 ? std::min(shape.cols, lanes) : lanes;
  shape.cols = fitToExtent(workload.needsLockStep ? lanes : cols, x, 8);
  shape.rows = fitToExtent(std::max(1U, lanes / shape.cols), y, 1);
  const auto counts = gangCountsOf(plan);
  const bool followsLinearOrder = x % shape.lanes() == 0 || (shape.cols == x && (y % shape.rows == 0 || z == 1));
  const bool breaksLockStep =
      workload.needsLockStep && (!followsLinearOrder || shape.lanes() < std::min(items, inStep));
  const bool tooManyGangs = maxGangs != 0 && counts[0] * counts[1] * counts[2] > maxGangs;
  if (breaksLockStep || tooManyGangs || shape.lanes() < std::min(items, 4U)) {
    shape = {std::min(lanes, std::bit_ceil(items))};
    plan.linear = true;
  }
}

void fitToAnyGroup(Plan& plan, const Workload& workload, const PassContext& context) {
  const unsigned wanted = context.kernel.options.forcedGang ? plan.gang.lanes() : kLockStepLanes;
  plan.gang = {
      std::clamp(wanted, workload.usesSubGroups ? subGroupSizeOf(context.kernel.signature()) : 4, kLockStepLanes)};
  plan.unitSize = {std::min(kLargestAnyGroup, plan.gang.cols * context.device.maxGangsPerGroup), 1, 1};
  plan.linear = true;
}

Plan planFor(GangShape wanted, bool columnMajor, const Workload& workload, const PassContext& context) {
  Plan plan{.gang = wanted, .grouped = workload.cooperates || workload.usesSubGroups, .columnMajor = columnMajor};
  if (plan.grouped) {
    (context.takesAnyGroup() ? fitToAnyGroup : fitToGroup)(plan, workload, context);
    plan.gangCounts = gangCountsOf(plan);
    return plan;
  }
  std::array<uint32_t, 2> extents = context.specialization.extentHint;
  if (columnMajor) std::swap(extents[0], extents[1]);
  if (!context.kernel.options.forcedGang) plan.gang = fitToRange(wanted, workload, extents);
  plan.unitSize = {plan.gang.cols, plan.gang.rows, 1};
  if (columnMajor) std::swap(plan.unitSize[0], plan.unitSize[1]);
  return plan;
}

std::vector<GangShape> shapesToTry(const Workload& workload, const PassContext& context) {
  if (context.kernel.options.forcedGang) return {*context.kernel.options.forcedGang};
  std::vector<GangShape> shapes;
  // A thread that others can stand in for gains nothing from running scalar code.
  if (!context.device.switchesThreads) shapes.push_back({1});
  for (unsigned cols = std::min(8U, context.device.registerBytes / 4); cols <= kMaxColumns; cols *= 2) {
    // Regions of shorter rows would leave half of each instruction idle.
    const bool hasRows = workload.usesRows && (!context.device.hasRegions || cols >= context.device.registerBytes / 2);
    for (unsigned rows = 1; rows <= (hasRows ? kMaxRows : 1) && cols * rows <= kMaxLanes; rows *= 2)
      shapes.push_back({cols, rows});
  }
  return shapes;
}

PlanKind kindOf(const Plan& plan) {
  if (plan.gang.lanes() == 1)
    return plan.alongVectors ? PlanKind::Vectors : plan.alongLoops ? PlanKind::Loops : PlanKind::Scalar;
  if (plan.divergence != Divergence::Masked)
    return plan.divergence == Divergence::Compacted ? PlanKind::Compacted : PlanKind::Turns;
  return plan.gangsInStep ? PlanKind::InStep : PlanKind::Masks;
}

// The other ways in which a core that runs a whole unit may use this gang.
std::vector<Plan> variationsOf(const Plan& plain, const Workload& workload, const PassContext& context) {
  std::vector<Plan> plans;
  if (!context.device.runsGroupOnOneThread) return plans;
  if (plain.gang.lanes() == 1) {
    plans.emplace_back(plain).alongLoops = true;
    if (workload.hasOwnVectors) plans.emplace_back(plain).alongVectors = true;
    return plans;
  }
  const bool isRow = plain.gang.rows == 1;
  if (isRow) plans.emplace_back(plain).divergence = Divergence::OneAtATime;

  Plan pausing = plain;
  if (!plain.grouped && context.specialization.extentHint[0] == kMaxExtentHint) {
    pausing.gangCounts[0] = kPausingItems / plain.gang.cols;
    pausing.unitSize[0] = kPausingItems;
  }
  if (pausing.gangsPerUnit() == 1 || plain.columnMajor || workload.mayWait || workload.usesSubGroups ||
      workload.privateBytes > kMaxPausingPrivateBytes)
    return plans;
  plans.emplace_back(pausing).gangsInStep = true;
  const bool packsLanes = context.device.hasGathers || kindOfRival(context.kernel.options.rival);
  if (isRow && packsLanes) plans.emplace_back(pausing).divergence = Divergence::Compacted;
  return plans;
}

// The cheapest comes first.
std::vector<PricedPlan> priceCandidates(const Workload& workload, const PassContext& context) {
  const devices::CostModel model(context.device);
  const std::array<uint32_t, 2> extents = context.specialization.extentHint;
  const bool mayTurn = workload.usesRows && !workload.cooperates && !workload.usesSubGroups && extents[1] > 1;
  const bool hasControl =
      std::ranges::any_of(workload.body.steps, [](const auto& step) { return !step.regions.empty(); });
  const bool isKindForced = kindOfRival(context.kernel.options.rival).has_value();
  std::vector<PricedPlan> candidates;
  for (const bool columnMajor : {false, true}) {
    if (columnMajor && !mayTurn) break;
    for (const GangShape shape : shapesToTry(workload, context)) {
      const Plan plain = planFor(shape, columnMajor, workload, context);
      const auto isSame = [&](const PricedPlan& known) {
        return known.plan.gang == plain.gang && known.plan.columnMajor == columnMajor;
      };
      if (std::ranges::any_of(candidates, isSame)) continue;
      const double plainPrice = candidates.emplace_back(price(plain, workload, model, extents, false)).running;
      for (const Plan& plan : variationsOf(plain, workload, context)) {
        if (!hasControl && !plan.alongVectors) continue;
        PricedPlan priced = price(plan, workload, model, extents, false);
        // A way that seems not to pay anywhere may still win on the host's data.
        if (priced.marked.empty() && (isKindForced || plan.divergence != Divergence::OneAtATime))
          priced = price(plan, workload, model, extents, true);
        // Lanes of its own that seem not to pay make no rival of scalar code.
        if (plan.gang.lanes() == 1 && !isKindForced && priced.running >= plainPrice) continue;
        if (plan.alongVectors || !priced.marked.empty()) candidates.push_back(std::move(priced));
      }
    }
  }
  std::ranges::sort(candidates, {}, [](const PricedPlan& each) {
    return std::tuple(each.cycles, each.plan.columnMajor, each.plan.gang.rows, each.plan.gang.cols, kindOf(each.plan));
  });
  return candidates;
}

// Keeps the plans that may be the fastest after all: the best of each kind, and then masks of other widths.
void keepRivals(std::vector<PricedPlan>& candidates) {
  const PricedPlan& first = candidates[0];
  // Kernels whose work-items take long are launched with few, which wide gangs may leave to one thread.
  const double leastDoubt = first.running * first.plan.gang.lanes() > kLongGang ? 2 * kLeastDoubt : kLeastDoubt;
  const double limit = first.running * std::lerp(leastDoubt, kMostDoubt, first.guessed);
  // Where data steers the work, lanes may be idle nearly all the time.
  const double scalarLimit = limit * (1 + 2 * first.guessed);
  std::vector<PricedPlan> kept;
  // Work-items that all take turns, or that use no lanes of their own, are scalar code with little to add.
  const auto isOutdone = [&](const PricedPlan& candidate) {
    const PlanKind kind = kindOf(candidate.plan);
    return (kind == PlanKind::Turns || kind == PlanKind::Scalar) &&
           std::ranges::any_of(kept, [](const PricedPlan& other) { return other.plan.gang.lanes() == 1; });
  };
  for (const bool tellsWidths : {false, true}) {
    for (const PricedPlan& candidate : candidates) {
      const Plan& plan = candidate.plan;
      const auto isAlike = [&](const PricedPlan& other) {
        const bool hasOtherWidth =
            (other.plan.gang.rows > 1) != (plan.gang.rows > 1) || other.plan.gang.cols != plan.gang.cols;
        return kindOf(other.plan) == kindOf(plan) && !(tellsWidths && hasOtherWidth && kindOf(plan) == PlanKind::Masks);
      };
      if (isOutdone(candidate)) continue;
      if (candidate.running <= (plan.gang.lanes() == 1 ? scalarLimit : limit) && kept.size() <= kMaxRivals &&
          std::ranges::none_of(kept, isAlike))
        kept.push_back(candidate);
    }
  }
  candidates = std::move(kept);
}

// Of the lanes that retry a compare-and-exchange on one address, only one succeeds in each round.
bool retries(const Instruction& loop) {
  const auto exchanges = [](const Instruction& in) {
    return in.op == Op::Atomic && in.as<AtomicAttrs>().operation == AtomicOp::CompareExchange;
  };
  const auto needsOthers = [](const Instruction& in) {
    return in.op == Op::Barrier || in.op == Op::Permute || in.op == Op::Vote || in.op == Op::Loop;
  };
  return loop.op == Op::Loop && analysis::contains(*loop.blocks[0], exchanges) &&
         !analysis::contains(*loop.blocks[0], needsOthers);
}

void mark(Instruction& region, const Plan& plan) {
  if (region.op == Op::If) {
    region.as<IfAttrs>().divergence = plan.divergence;
    return;
  }
  auto& loop = region.as<LoopAttrs>();
  loop.divergence = plan.divergence;
  loop.lanesAlongRounds = plan.alongLoops;
  loop.roundsPerPause = plan.gangsInStep ? kRoundsPerPause : 0;
}

void planEdge(Plan& plan, unsigned size, const PassContext& context) {
  const bool forReaders = context.kernel.options.forReaders;
  // A thread's branches cost so much that its edge version takes twice the lanes.
  const unsigned cols =
      context.device.registerBytes / (size <= kMaxWideEdgeCost ? 2 : 4) * (context.device.switchesThreads ? 2 : 1);
  plan.versioned = size <= kMaxVersionedCost && !context.specialization.large && plan.gang.lanes() > 1 &&
                   plan.divergence != Divergence::Compacted && !(plan.grouped && context.takesAnyGroup());
  plan.edgeGang = plan.grouped || plan.gang.cols < 8 ? plan.gang : GangShape{std::min(plan.gang.cols, cols)};
  plan.edgeKeepsLoops = plan.edgeGang != plan.gang && (forReaders || size > kMaxUnrolledEdgeCost);
}

}  // namespace

void choosePlan(const PassContext& context, Function& kernel) {
  Workload workload = analysis::workloadOf(context.module, kernel);
  // pad-groups may have moved work-items to places beyond the range, which only whole groups reach.
  const auto& localSize = context.specialization.localSize;
  workload.cooperates |= context.specialization.hasPartialGroups && localSize[1] * localSize[2] > 1;
  std::vector<PricedPlan> candidates = priceCandidates(workload, context);
  const std::optional<PlanKind> forced = kindOfRival(context.kernel.options.rival);
  if (forced) {
    const auto found = std::ranges::find(candidates, *forced, [](const PricedPlan& each) { return kindOf(each.plan); });
    candidates = {found != candidates.end() ? *found : candidates[0]};
  }
  keepRivals(candidates);
  const PricedPlan& chosen = candidates[std::min<size_t>(context.kernel.options.rival, candidates.size() - 1)];
  Plan& plan = context.kernel.plan = chosen.plan;
  const auto runsFaster = [&](const PricedPlan& other) { return other.running < chosen.running; };
  plan.hasFasterRival = std::ranges::any_of(candidates, runsFaster);
  plan.guessed = chosen.guessed;
  plan.rivals = static_cast<unsigned>(candidates.size() - 1);
  // A strip of tiles finishes the cache lines on both sides of a transposition before it leaves them.
  if (chosen.transposes && !plan.grouped) plan.stripUnits = kTransposingStrip;
  planEdge(plan, devices::sizeOf(*kernel.body), context);
  walk(*kernel.body, [&](Instruction& in) {
    if (std::ranges::count(chosen.marked, &in) != 0) mark(in, plan);
    if (context.device.runsGroupOnOneThread && retries(in)) in.as<LoopAttrs>().divergence = Divergence::OneAtATime;
  });
}

}  // namespace cl2cm::passes

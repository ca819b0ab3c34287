#include <algorithm>
#include <bit>

#include "translator/analysis/profile.h"
#include "translator/passes/passes.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::GangShape;
using analysis::Profile;

namespace {

// GPU code that shares volatile local memory counts on this many work-items being in step.
constexpr unsigned kLockStepLanes = 32;
// Past this cost a second version of the kernel takes longer to compile than it is likely to save.
constexpr unsigned kMaxVersionedCost = 5000;
constexpr unsigned kTransposingStrip = 4;

// Wide gangs hide latency and spread the scalar work, until their values no longer fit the registers.
GangShape shapeForProcessor(const Profile& profile, const devices::Device& target) {
  const unsigned native = target.registerBytes / 4;
  // One work-item at a time reads its list in order, where lanes would gather and wait for the longest.
  if (profile.walksRaggedRows && !profile.cooperates) return {1};
  if (profile.transposed > 0 && profile.cost < 200) {
    const unsigned side = profile.narrowestData == 1 || (profile.widestStep <= 4 && profile.cost < 40) ? 16 : 8;
    return {side, side};
  }
  if (profile.loopReadsByRow && profile.carriedBytes <= 8 && profile.cost < 300) return {2 * native, 4};
  // Where the divider is the limit, idle lanes cost as much as busy ones.
  if (profile.dividesInDivergentLoop) return {native};
  if (profile.cost > 1200 || profile.irregular + profile.farOnly > 24 || profile.privateBytes > 4096) return {native};
  // Rows are often a power of two apart, and a set of the first-level cache holds eight lines.
  if (profile.farOnly > 0 && profile.hasLoops && profile.irregular == 0 && profile.cost < 100) return {8};
  if (profile.farOnly + profile.transposed > 0 || profile.irregular > 4 || profile.computesWide) return {2 * native};

  const unsigned registerFile = target.registerBytes * target.registerCount;
  unsigned lanes = 4 * native;
  if (profile.hasLoops) {
    lanes = std::clamp(std::bit_floor(registerFile / 2 / std::max(4U, profile.carriedBytes)), native, 8 * native);
    if (profile.cost > 100 || profile.callsLibrary || !profile.loopReadsByColumn) lanes = std::min(lanes, 4 * native);
  }
  // Code that is mostly one chain has few live values, and needs lanes to keep the processor busy.
  const bool isChain = 5 * profile.criticalPath > 2 * profile.cost && profile.criticalPath > 40;
  const bool isBulky = profile.cost > 300 || profile.widestStep >= 12 ||
                       (profile.computesReals && (profile.cost > 80 || (!profile.hasLoops && profile.usesRows)));
  if (isBulky && !isChain) lanes = std::min(lanes, 2 * native);
  // A work-item that covers a block of pixels has few neighbours in a row, and the edges would take most of them.
  if (profile.usesRows && profile.widestStep >= 8 * profile.narrowestData) lanes = native;
  return {std::min(lanes, 64U)};
}

// A tile reads its halo once, and should be as large as a quarter of the register file allows.
GangShape shapeForGpu(const Profile& profile) {
  const bool isRegular =
      profile.irregular == 0 && profile.farOnly == 0 && profile.privateBytes == 0 && !profile.computesWide;
  if (profile.cost > 1500 || profile.privateBytes > 128 || profile.carriedBytes > 96) return {8};
  if (!isRegular || profile.callsLibrary || profile.cost > 700) return {16};
  if (profile.transposed > 0) return profile.narrowestData == 1 ? GangShape{16, 16} : GangShape{8, 8};
  if (!profile.usesRows) return {profile.hasLoops || profile.widestStep > 4 || profile.cost > 100 ? 32U : 64U};
  if (profile.computesReals || profile.widestStep > 4 || profile.hasLoops)
    return {16, profile.carriedBytes > 16 || profile.widestStep > 8 ? 2U : 4U};
  return profile.widestStep == 1 ? GangShape{32, 4} : GangShape{16, 4};
}

GangShape fitToRange(GangShape wanted, const Profile& profile, std::array<uint32_t, 2> extents) {
  GangShape shape{std::min(wanted.cols, extents[0]), wanted.rows};
  if (shape.cols < std::min(8U, wanted.cols) && profile.usesRows) shape.rows = std::max(shape.rows, 8 / shape.cols);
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

void fitToGroup(Plan& plan, const Profile& profile, const PassContext& context) {
  const auto [x, y, z] = context.specialization.localSize;
  const unsigned items = x * y * z;
  GangShape& shape = plan.gang;
  unsigned lanes = std::min(shape.lanes(), context.device.hasRegions ? 32U : 64U);
  // On a GPU, a gang is forced narrow to keep it from spilling, as Intel's compiler falls back to eight lanes.
  const bool isForced = context.device.hasRegions && context.kernel.options.forcedGang;
  const unsigned inStep = isForced ? std::clamp(lanes, 8U, kLockStepLanes) : kLockStepLanes;
  // Neighbours may pass data through local memory with no barrier even if it is not volatile.
  lanes = std::max(lanes, profile.needsLockStep ? inStep : 4U);
  const unsigned maxGangs = context.device.maxGangsPerGroup;
  if (maxGangs != 0) lanes = std::max(lanes, std::bit_ceil((items + maxGangs - 1) / maxGangs));

  if (profile.usesSubGroups) {
    // A gang holds several sub-groups only where the group would otherwise have too many gangs.
    shape = {maxGangs != 0 && items > maxGangs * kSubGroupSize ? 2 * kSubGroupSize : kSubGroupSize};
    plan.linear = x % kSubGroupSize != 0 || shape.cols != kSubGroupSize;
    return;
  }
  const unsigned cols = shape.rows > 1 ? std::min(shape.cols, lanes) : lanes;
  shape.cols = fitToExtent(profile.needsLockStep ? lanes : cols, x, 8);
  shape.rows = fitToExtent(std::max(1U, lanes / shape.cols), y, 1);
  const auto counts = gangCountsOf(plan);
  const bool followsLinearOrder = x % shape.lanes() == 0 || (shape.cols == x && (y % shape.rows == 0 || z == 1));
  const bool breaksLockStep = profile.needsLockStep && (!followsLinearOrder || shape.lanes() < std::min(items, inStep));
  const bool tooManyGangs = maxGangs != 0 && counts[0] * counts[1] * counts[2] > maxGangs;
  if (breaksLockStep || tooManyGangs || shape.lanes() < std::min(items, 4U)) {
    shape = {std::min(lanes, std::bit_ceil(items))};
    plan.linear = true;
  }
}

}  // namespace

void choosePlan(const PassContext& context, Function& kernel) {
  const devices::Device& target = context.device;
  const std::optional<GangShape>& forced = context.kernel.options.forcedGang;
  Profile profile = analysis::profileOf(kernel, 0);
  Plan& plan = context.kernel.plan = {};
  plan.grouped = profile.cooperates || profile.usesSubGroups;
  std::array<uint32_t, 2> extents = context.specialization.extentHint;
  if (!plan.grouped && profile.usesRows && extents[1] >= 8) {
    const Profile turned = analysis::profileOf(kernel, 1);
    plan.columnMajor = extents[0] == 1 || (turned.contiguous > profile.contiguous &&
                                           turned.farOnly + turned.transposed < profile.farOnly + profile.transposed);
    if (plan.columnMajor) {
      profile = turned;
      std::swap(extents[0], extents[1]);
    }
  }
  plan.versioned = profile.cost <= kMaxVersionedCost && !context.specialization.large;
  plan.gang = target.hasRegions ? shapeForGpu(profile) : shapeForProcessor(profile, target);
  if (forced) plan.gang = *forced;

  if (plan.grouped && context.takesAnyGroup()) {
    const unsigned fewest = profile.usesSubGroups ? kSubGroupSize : 4;
    plan.edgeGang = plan.gang = {std::clamp(forced ? forced->lanes() : kLockStepLanes, fewest, kLockStepLanes)};
    plan.unitSize = {std::min(kLargestAnyGroup, plan.gang.cols * target.maxGangsPerGroup), 1, 1};
    plan.linear = true;
    plan.versioned = false;
    plan.gangCounts = gangCountsOf(plan);
  } else if (plan.grouped) {
    plan.unitSize = context.specialization.localSize;
    fitToGroup(plan, profile, context);
    plan.gangCounts = gangCountsOf(plan);
    plan.edgeGang = plan.gang;
  } else {
    if (!forced) plan.gang = fitToRange(plan.gang, profile, extents);
    plan.unitSize = {plan.gang.cols, plan.gang.rows, 1};
    if (plan.columnMajor) std::swap(plan.unitSize[0], plan.unitSize[1]);
    // A strip of tiles finishes the cache lines on both sides of a transposition before it leaves them.
    if (profile.transposed > 0 && plan.gang.rows > 1) plan.stripUnits = kTransposingStrip;
    const unsigned edgeCols = target.hasRegions ? 16 : target.registerBytes / (profile.cost > 150 ? 4 : 2);
    plan.edgeGang = plan.gang.cols < 8 ? plan.gang : GangShape{std::min(plan.gang.cols, edgeCols)};
    plan.edgeKeepsLoops = plan.edgeGang != plan.gang && (target.hasRegions || profile.cost > 500);
  }
  plan.versioned &= plan.gang.lanes() > 1;
}

}  // namespace cl2cm::passes

#include <algorithm>
#include <bit>
#include <cmath>

#include "translator/analysis/strides.h"
#include "translator/analysis/structure.h"
#include "translator/passes/passes.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::GangShape;
using analysis::Stride;
using analysis::Strides;

namespace {

// GPU code that shares volatile local memory counts on this many work-items being in step.
constexpr unsigned kLockStepLanes = 32;
// Past this cost a second version of the kernel takes longer to compile than it is likely to save.
constexpr unsigned kMaxVersionedCost = 5000;
// A stride beyond this many bytes leaves the row.
constexpr double kRowBytes = 64;

// What the choice depends on.
struct Profile {
  unsigned cost = 0;
  bool cooperates = false;
  bool usesSubGroups = false;
  bool needsLockStep = false;
  bool usesRows = false;
  bool hasLoops = false;
  bool callsLibrary = false;
  bool computesReals = false;
  bool computesWide = false;
  unsigned carriedBytes = 0;  // the most that one lane carries round a loop
  uint64_t privateBytes = 0;
  unsigned narrowestData = 8;
  unsigned widestStep = 1;  // bytes between neighbouring lanes' data
  unsigned irregular = 0;
  unsigned contiguous = 0;
  unsigned transposed = 0;
  unsigned farOnly = 0;
  bool loopReadsByRow = false;
  bool loopReadsByColumn = false;
};

class Profiler {
 public:
  explicit Profiler(const Function& kernel)
      : x_(Strides::alongDimension(kernel, 0)), y_(Strides::alongDimension(kernel, 1)) {
    profile.cost = analysis::costOf(*kernel.body);
    walk(*kernel.body, [&](const Instruction& instruction) { visit(instruction); });
  }

  Profile profile;

 private:
  void visit(const Instruction& in) {
    if (in.isAccess()) access(in);
    if (in.op == Op::Loop) loop(in);
    if (in.op == Op::Variable) profile.privateBytes += in.attrs.offset;
    profile.cooperates |= in.op == Op::Barrier;
    profile.callsLibrary |= in.op == Op::Call;
    profile.usesSubGroups |=
        in.op == Op::Permute || (in.op == Op::Query && in.attrs.index >= static_cast<int64_t>(Query::SubGroupId));
    for (const auto& result : in.results) {
      profile.usesRows |= !y_.of(result.get()).isZero();
      if (x_.of(result.get()).isZero()) continue;
      profile.computesReals |= isFloat(result->type.scalar);
      profile.computesWide |=
          result->type.scalar == Scalar::F64 ||
          (result->type.scalar == Scalar::I64 && x_.of(result.get()).kind == Stride::Kind::Irregular);
    }
  }

  void loop(const Instruction& in) {
    profile.hasLoops = true;
    unsigned carried = 0;
    for (const Value* next : in.blocks[0]->yield().operands) {
      if (x_.of(next).kind == Stride::Kind::Irregular) carried += std::max(4U, bytesOf(next->type.scalar));
    }
    profile.carriedBytes = std::max(profile.carriedBytes, carried);
    bool byRow = false;
    bool byColumn = false;
    walk(*in.blocks[0], [&](const Instruction& load) {
      if (load.op != Op::Load) return;
      byRow |= x_.ofAddress(load).isZero() && !y_.ofAddress(load).isZero();
      byColumn |= y_.ofAddress(load).isZero() && !x_.ofAddress(load).isZero();
    });
    profile.loopReadsByRow |= byRow && byColumn;
    profile.loopReadsByColumn |= byColumn;
  }

  void access(const Instruction& in) {
    if (in.attrs.space == Space::Local) {
      profile.cooperates = true;
      profile.needsLockStep |= in.has(kVolatile) && in.op != Op::Atomic;
    }
    const Stride x = x_.ofAddress(in);
    if (x.isZero() || in.attrs.space == Space::Private) return;
    profile.narrowestData = std::min(profile.narrowestData, bytesOf(in.dataType().scalar));
    if (x.kind == Stride::Kind::Irregular || in.op == Op::Atomic) {
      ++profile.irregular;
    } else if (x.isWithin(kRowBytes)) {
      ++profile.contiguous;
      profile.widestStep = std::max(profile.widestStep, static_cast<unsigned>(std::abs(x.step)));
    } else {
      const Stride y = y_.ofAddress(in);
      ++(!y.isZero() && y.isWithin(kRowBytes) ? profile.transposed : profile.farOnly);
    }
  }

  Strides x_;
  Strides y_;
};

// Wide gangs hide latency and spread the scalar work, until their values no longer fit the registers.
GangShape shapeForProcessor(const Profile& profile, const Target& target) {
  const unsigned native = target.registerBytes / 4;
  if (profile.transposed > 0 && profile.cost < 200) {
    const unsigned side = profile.narrowestData == 1 ? 16 : 8;
    return {side, side};
  }
  if (profile.loopReadsByRow && profile.carriedBytes <= 8 && profile.cost < 300) return {2 * native, 4};
  if (profile.cost > 1200 || profile.irregular + profile.farOnly > 24 || profile.privateBytes > 4096) return {native};
  if (profile.farOnly > 0 || profile.irregular > 4 || profile.computesWide) return {2 * native};

  const unsigned registerFile = target.registerBytes * target.registerCount;
  unsigned lanes = 4 * native;
  if (profile.hasLoops) {
    lanes = std::clamp(std::bit_floor(registerFile / 2 / std::max(4U, profile.carriedBytes)), native, 8 * native);
    if (profile.cost > 100 || profile.callsLibrary || !profile.loopReadsByColumn) lanes = std::min(lanes, 4 * native);
  }
  if (profile.cost > 300 || profile.widestStep >= 12 || (profile.computesReals && profile.cost > 80))
    lanes = std::min(lanes, 2 * native);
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

GangShape fitToRange(GangShape wanted, const Profile& profile, const Specialization& launch) {
  GangShape shape{std::min(wanted.cols, launch.extentHint[0]), wanted.rows};
  if (shape.cols < 8 && profile.usesRows) shape.rows = std::max(shape.rows, 8 / shape.cols);
  shape.rows = std::min(shape.rows, launch.extentHint[1]);
  return shape;
}

// The largest power of two up to `wanted` that divides the size, unless that leaves too few lanes.
unsigned fitToExtent(unsigned wanted, unsigned size, unsigned fewest) {
  const unsigned dividing = std::min(wanted, size & -size);
  return dividing >= std::min(fewest, wanted) ? dividing : std::min(wanted, std::bit_ceil(size));
}

void fitToGroup(GangLayout& layout, const Profile& profile, const Context& context) {
  const auto [x, y, z] = context.specialization.localSize;
  const unsigned items = x * y * z;
  GangShape& shape = layout.shape;
  unsigned lanes = std::min(shape.lanes(), context.target.freeRegions ? 32U : 64U);
  // Neighbours may pass data through local memory with no barrier even if it is not volatile.
  lanes = std::max(lanes, profile.needsLockStep ? kLockStepLanes : 4U);
  const unsigned maxGangs = context.target.maxGangsPerGroup;
  if (maxGangs != 0) lanes = std::max(lanes, std::bit_ceil((items + maxGangs - 1) / maxGangs));

  if (profile.usesSubGroups) {
    shape = {kSubGroupSize};
    layout.linear = x % kSubGroupSize != 0;
    return;
  }
  const unsigned cols = shape.rows > 1 ? std::min(shape.cols, lanes) : lanes;
  shape.cols = fitToExtent(profile.needsLockStep ? lanes : cols, x, 8);
  shape.rows = fitToExtent(std::max(1U, lanes / shape.cols), y, 1);
  const auto counts = layout.gangCounts(context.specialization);
  const bool followsLinearOrder = x % shape.lanes() == 0 || (shape.cols == x && (y % shape.rows == 0 || z == 1));
  const bool breaksLockStep =
      profile.needsLockStep && (!followsLinearOrder || shape.lanes() < std::min(items, kLockStepLanes));
  const bool tooManyGangs = maxGangs != 0 && counts[0] * counts[1] * counts[2] > maxGangs;
  if (breaksLockStep || tooManyGangs || shape.lanes() < std::min(items, 4U)) {
    shape = {std::min(lanes, std::bit_ceil(items))};
    layout.linear = true;
  }
}

}  // namespace

std::array<uint32_t, 3> GangLayout::unitSize(const Specialization& specialization) const {
  return grouped ? specialization.localSize : std::array{shape.cols, shape.rows, 1U};
}

std::array<uint32_t, 3> GangLayout::gangCounts(const Specialization& specialization) const {
  const auto [x, y, z] = unitSize(specialization);
  if (linear) return {(x * y * z + shape.cols - 1) / shape.cols, 1, 1};
  return {(x + shape.cols - 1) / shape.cols, (y + shape.rows - 1) / shape.rows, z};
}

GangLayout chooseGang(const Context& context, const Function& kernel) {
  const Target& target = context.target;
  const Profile profile = Profiler(kernel).profile;
  GangLayout layout;
  layout.grouped = profile.cooperates || profile.usesSubGroups;
  layout.worthVersioning = profile.cost <= kMaxVersionedCost && !context.specialization.large;
  layout.shape = target.freeRegions ? shapeForGpu(profile) : shapeForProcessor(profile, target);
  if (target.forcedGangCols != 0) layout.shape = {target.forcedGangCols, std::max(1U, target.forcedGangRows)};

  if (layout.grouped) {
    fitToGroup(layout, profile, context);
    layout.edgeShape = layout.shape;
  } else {
    if (target.forcedGangCols == 0) layout.shape = fitToRange(layout.shape, profile, context.specialization);
    const unsigned edgeCols = target.freeRegions ? 16 : target.registerBytes / (profile.cost > 150 ? 4 : 2);
    layout.edgeShape = layout.shape.cols < 8 ? layout.shape : GangShape{std::min(layout.shape.cols, edgeCols)};
  }
  return layout;
}

}  // namespace cl2cm::passes

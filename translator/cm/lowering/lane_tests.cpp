#include "translator/cm/lowering/lane_tests.h"

#include <algorithm>
#include <numeric>

#include "translator/analysis/structure.h"

namespace cl2cm::cm {

using namespace ir;
using passes::AtomValues;
using passes::Simplifier;

namespace {

constexpr unsigned kMaxDepth = 16;
constexpr size_t kMaxTests = 24;
// A position that is compared with a constant this small is tested against the near edge.
constexpr int64_t kNearEdge = 16;

bool onlyMoves(const Value* value) {
  return value->isOp(Op::Broadcast) || (value->isOp(Op::Shuffle) && value->def->operands.size() == 1 &&
                                        std::ranges::count(value->def->pattern(), -1) == 0);
}

// The elements of a shuffle's or a broadcast's operand that these elements of its result are.
std::vector<int32_t> lanesBefore(const Value* moved, std::vector<int32_t> lanes) {
  const Type from = moved->operand(0)->type;
  const int cols = moved->type.cols;
  for (int32_t& lane : lanes) {
    lane = moved->isOp(Op::Shuffle) ? moved->def->pattern()[lane]
                                    : lane / cols % from.rows * from.cols + lane % cols % from.cols;
  }
  return lanes;
}

// The scalar or the constant that is in every element, or null.
Value* sharedIn(Value* value) {
  if (value->isSplat() || value->type.isScalar()) return value;
  return value->isOp(Op::Broadcast) ? sharedIn(value->operand(0)) : nullptr;
}

}  // namespace

std::optional<LaneTests> LaneTests::of(Value* mask, bool truth, analysis::Scalars& scalars) {
  LaneTests tests;
  tests.type_ = mask->type;
  Lanes lanes(mask->type.count());
  std::iota(lanes.begin(), lanes.end(), 0);
  return tests.collect(mask, truth, lanes, scalars, 0) && !tests.tests_.empty() ? std::optional(tests) : std::nullopt;
}

bool LaneTests::collect(Value* mask, bool truth, const Lanes& lanes, analysis::Scalars& scalars, unsigned depth) {
  if (mask->isConstant() || depth > kMaxDepth || tests_.size() + conditions_.size() > kMaxTests) return false;
  if (mask->type.isScalar()) {
    conditions_.emplace_back(mask, truth);
    return true;
  }
  if (onlyMoves(mask)) return collect(mask->operand(0), truth, lanesBefore(mask, lanes), scalars, depth + 1);
  if (mask->isOp(Op::Xor) && mask->operand(1)->is(1))
    return collect(mask->operand(0), !truth, lanes, scalars, depth + 1);
  if (mask->isOp(truth ? Op::And : Op::Or)) {
    return collect(mask->operand(0), truth, lanes, scalars, depth + 1) &&
           collect(mask->operand(1), truth, lanes, scalars, depth + 1);
  }
  return mask->hasTrait(kCompare) && mask->operand(0)->type.scalar == Scalar::I32 &&
         compare(*mask->def, truth, lanes, scalars);
}

bool LaneTests::locate(Value* value, const Lanes& lanes, Position& position) {
  if (value->isConstant()) {
    for (size_t i = 0; i < lanes.size(); ++i) position.offsets[i] += static_cast<int32_t>(value->element(lanes[i]));
    return true;
  }
  if (value->type.isScalar()) {
    position.starts.push_back(value);
    return position.starts.size() <= kMaxTests;
  }
  if (onlyMoves(value)) return locate(value->operand(0), lanesBefore(value, lanes), position);
  return value->isOp(Op::Add) && locate(value->operand(0), lanes, position) &&
         locate(value->operand(1), lanes, position);
}

bool LaneTests::compare(const Instruction& comparison, bool truth, const Lanes& lanes, analysis::Scalars& scalars) {
  const size_t side = sharedIn(comparison.operands[1]) != nullptr ? 0 : 1;
  Test test{.isUnsigned = hasTrait(comparison.op, kUnsigned),
            .position = {{}, std::vector<int64_t>(lanes.size())},
            .bound = sharedIn(comparison.operands[1 - side])};
  if (test.bound == nullptr || !locate(comparison.operands[side], lanes, test.position)) return false;
  if (hasTrait(comparison.op, kOrdering)) {
    test.kind = (side == 0) == truth ? Test::Kind::Below : Test::Kind::Above;
    test.isStrict = (comparison.op == Op::SLt || comparison.op == Op::ULt) == truth;
  } else if ((comparison.op == Op::Ne) == truth) {
    test.kind = Test::Kind::Differs;
  } else {
    return false;
  }
  auto [least, most] = std::ranges::minmax(test.position.offsets);
  for (const Value* start : test.position.starts) {
    least += scalars.range(start).lo;
    most += scalars.range(start).hi;
  }
  test.startsAtZero = least >= 0;
  tests_.push_back(std::move(test));
  return least >= (hasTrait(comparison.op, kUnsigned) ? 0 : INT32_MIN) && most < INT32_MAX - 1;
}

bool LaneTests::guardEdges() const {
  return conditions_.empty() && std::ranges::all_of(tests_, [](const Test& test) {
           const bool isNear = test.bound->isSplat() && test.bound->asSigned() <= kNearEdge;
           return !test.position.starts.empty() &&
                  (test.kind == Test::Kind::Differs || isNear == (test.kind == Test::Kind::Above));
         });
}

Value* LaneTests::positionAt(Simplifier& b, const AtomValues& map, const Test& test, int64_t offset) {
  Value* sum = b.integer(Scalar::I32, 0);
  for (Value* start : test.position.starts) sum = sum->is(0) ? map(start) : b.binary(Op::Add, sum, map(start));
  return offset == 0 ? sum : b.binary(Op::Add, sum, offset);
}

Value* LaneTests::boundOf(Simplifier& b, const AtomValues& map, const Test& test) {
  return test.bound->isSplat() ? b.integer(Scalar::I32, test.bound->asSigned()) : map(test.bound);
}

Value* LaneTests::conditionsHold(Simplifier& b, const AtomValues& map) const {
  Value* all = b.boolean(true);
  for (const auto& [condition, truth] : conditions_)
    all = b.binary(Op::And, all, truth ? map(condition) : b.negate(map(condition)));
  return all;
}

Value* LaneTests::holdForAll(Simplifier& b, const AtomValues& map) const {
  Value* all = conditionsHold(b, map);
  for (const Test& test : tests_) {
    const auto [least, most] = std::ranges::minmax(test.position.offsets);
    Value* position = positionAt(b, map, test, test.kind == Test::Kind::Below ? most : least);
    Value* bound = boundOf(b, map, test);
    const Op less = test.ordering();
    Value* holds = nullptr;
    if (test.kind != Test::Kind::Differs) {
      holds = test.kind == Test::Kind::Below ? b.binary(less, position, bound) : b.binary(less, bound, position);
    } else if (bound->is(0) && test.startsAtZero) {
      holds = b.binary(Op::Ne, position, bound);
    } else {
      holds = b.binary(Op::ULt, b.integer(Scalar::I32, most - least), b.binary(Op::Sub, bound, position));
    }
    all = b.binary(Op::And, all, holds);
  }
  return all;
}

Value* LaneTests::holdForAny(Simplifier& b, const AtomValues& map, const passes::Plan& plan) const {
  Value* all = conditionsHold(b, map);
  for (const Test& test : tests_) {
    const std::vector<int64_t>& offsets = test.position.offsets;
    if (test.kind != Test::Kind::Below || offsets[0] != std::ranges::min(offsets)) return nullptr;
    Value* first = positionAt(b, map, test, offsets[0]);
    Value* bound = boundOf(b, map, test);
    if (!startsInRange(first, bound, plan)) all = b.binary(Op::And, all, b.binary(test.ordering(), first, bound));
  }
  return all;
}

std::optional<Corner> LaneTests::corner(Simplifier& b, const AtomValues& map) const {
  Corner corner;
  std::vector<std::pair<const Test*, Value*>> ends;
  for (const Test& test : tests_) {
    if (test.kind != Test::Kind::Below || !test.startsAtZero) return {};
    Value* end = boundOf(b, map, test);
    if (test.isUnsigned && !b.range(end).isNonNegative()) end = b.binary(Op::UMin, end, INT32_MAX);
    if (!test.isStrict) end = b.binary(Op::Add, b.binary(Op::SMin, end, INT32_MAX - 1), 1, kNoSignedWrap);
    const auto known =
        std::ranges::find_if(ends, [&](const auto& each) { return each.first->position == test.position; });
    if (known == ends.end()) {
      ends.emplace_back(&test, end);
    } else {
      known->second = b.binary(Op::SMin, known->second, end);
    }
  }
  for (auto [test, end] : ends) {
    const std::vector<int64_t>& offsets = test->position.offsets;
    const int64_t repeats = std::count(offsets.begin(), offsets.begin() + type_.cols, offsets[0]);
    const bool countsRows = repeats == type_.cols;
    for (int64_t i = 0; i < std::ssize(offsets); ++i) {
      if (offsets[i] != offsets[0] + (countsRows ? i : i % type_.cols) / repeats) return {};
    }
    if (type_.cols % repeats != 0 || (!countsRows && corner.columns != nullptr && repeats != corner.channels))
      return {};
    if (!countsRows) corner.channels = static_cast<uint32_t>(repeats);
    if (!b.range(end).isNonNegative()) end = b.binary(Op::SMax, end, int64_t{0});
    Value* count = b.binary(Op::Sub, end, positionAt(b, map, *test, offsets[0]), kNoSignedWrap);
    Value*& total = countsRows ? corner.rows : corner.columns;
    total = total == nullptr ? count : b.binary(Op::SMin, total, count);
  }
  if (corner.columns == nullptr) corner.columns = b.integer(Scalar::I32, type_.cols);
  if (corner.rows == nullptr) corner.rows = b.integer(Scalar::I32, type_.rows);
  corner.rows = b.select(conditionsHold(b, map), corner.rows, b.integer(Scalar::I32, 0));
  return corner;
}

bool startsInRange(const Value* start, const Value* bound, const passes::Plan& plan) {
  if (plan.grouped || !analysis::isQuery(bound, Query::GlobalSize)) return false;
  const uint32_t dimension = bound->def->as<QueryAttrs>().dimension;
  const auto scaling = analysis::asScaling(start);
  return scaling && scaling->second == plan.unitSize[dimension] && analysis::isQuery(scaling->first, Query::UnitId) &&
         scaling->first->def->as<QueryAttrs>().dimension == dimension;
}

}  // namespace cl2cm::cm

#include "translator/passes/window_plan.h"

#include <algorithm>

#include "translator/passes/flat_memory.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::kUniform;
using analysis::Polynomial;

namespace {

constexpr int64_t kMaxWindowBytes = 1536;
constexpr int64_t kMaxChannels = 4;
constexpr int64_t kMaxStep = 2;
constexpr int64_t kMaxReach = 64;

int64_t extentOf(analysis::GangShape gang, unsigned axis) { return axis == 0 ? gang.cols : gang.rows; }

int64_t floorDivide(int64_t a, int64_t b) { return (a - (a % b + b) % b) / b; }

// Takes the terms that are multiples of a single term out of `sum`, and gives their quotient.
Polynomial extract(Polynomial& sum, const Polynomial& divisor) {
  const auto& [unit, scale] = *divisor.terms.begin();
  Polynomial quotient;
  for (const auto& [monomial, factor] : sum.terms) {
    if (monomial.empty() || factor % scale != 0 || !std::ranges::includes(monomial, unit)) continue;
    analysis::Monomial rest;
    std::ranges::set_difference(monomial, unit, std::back_inserter(rest));
    quotient.add(rest, factor / scale);
  }
  sum = sum.plus(quotient.times(divisor), -1);
  return quotient;
}

bool isLinear(const Polynomial& form) {
  return std::ranges::all_of(form.terms, [](const auto& term) { return term.first.size() <= 1; });
}

void collectConjuncts(Value* condition, Values& all) {
  if (!condition->isOp(Op::And)) return all.push_back(condition);
  for (Value* operand : condition->def->operands) collectConjuncts(operand, all);
}

}  // namespace

bool readsAhead(const PassContext& context, const Function& function) {
  return context.device.hasSurfaces && !context.kernel.plan.versioned && context.kernel.plan.gang.rows > 1 &&
         !context.specialization.large && !context.kernel.signature().followsPointers &&
         &function == &context.kernel.entry();
}

Type Window::typeIn(analysis::GangShape gang) const {
  const auto length = [&](size_t side) {
    const Side& own = picture.sides[side];
    return static_cast<unsigned>((extentOf(gang, own.axis) - 1) * own.step + high[side] - low[side] + 1);
  };
  return {picture.element, length(1), length(0) * picture.attrs.channels};
}

std::vector<int32_t> Tap::cellsIn(analysis::GangShape gang) const {
  const int64_t cols = window->typeIn(gang).cols;
  std::vector<int32_t> cells;
  for (unsigned lane = 0; lane < gang.lanes(); ++lane) {
    const auto along = [&](size_t side) {
      const Window::Side& own = window->picture.sides[side];
      return (own.axis == 0 ? lane % gang.cols : lane / gang.cols) * own.step + position[side] - window->low[side];
    };
    cells.push_back(static_cast<int32_t>(along(1) * cols + along(0) * window->picture.attrs.channels + channel));
  }
  return cells;
}

WindowPlan::WindowPlan(const PassContext& context, const Function& function, const analysis::LaneShapes& shapes,
                       analysis::Scalars& scalars, analysis::GangShape gang)
    : shapes_(shapes), scalars_(scalars), gang_(gang) {
  if (!readsAhead(context, function)) return;
  users_ = analysis::usersIn(function);
  planBlock(*function.body, {});
}

const Tap* WindowPlan::tapOf(const Instruction& instruction) const {
  const auto found = taps_.find(&instruction);
  return found == taps_.end() ? nullptr : &found->second;
}

void WindowPlan::planBlock(const Block& block, std::vector<Window*> open) {
  for (const auto& in : block.instructions) {
    // A window should not stay live across a whole loop.
    if (in->op == Op::Loop) open.clear();
    for (const auto& nested : in->blocks) planBlock(*nested, open);
    const bool mayMove = in->op == Op::Load && in->access().unchanging && in->operands[kBaseOperand]->isOp(Op::Buffer);
    std::optional<Access> access = mayMove && !isFlat(*in) ? describe(*in) : std::nullopt;
    if (!access) continue;
    const Instruction* border = borderOf(*in, *access);
    access->picture.attrs.outside = border != nullptr ? WindowAttrs::Outside::Zero : WindowAttrs::Outside::Repeated;
    Tap& tap = access->tap;
    const auto takes = [&](Window* window) {
      if (window->picture != access->picture) return false;
      Window grown = *window;
      for (size_t side = 0; side < 2; ++side) {
        grown.low[side] = std::min(grown.low[side], tap.position[side]);
        grown.high[side] = std::max(grown.high[side], tap.position[side]);
        if (grown.high[side] - grown.low[side] > kMaxReach) return false;
      }
      if (grown.typeIn(gang_).count() * bytesOf(grown.picture.element) > kMaxWindowBytes) return false;
      *window = std::move(grown);
      tap.window = window;
      return true;
    };
    if (std::ranges::none_of(open, takes)) {
      Window own{access->picture, in.get(), tap.position, tap.position};
      if (!takes(&own)) continue;
      tap.window = open.emplace_back(&windows_.emplace_back(std::move(own)));
    }
    taps_[in.get()] = tap;
    if (border != nullptr) taps_[border] = tap;
  }
}

std::optional<WindowPlan::Clamp> WindowPlan::clampOf(Value* value) {
  Clamp clamp{value};
  if (value->isOp(Op::SMin)) {
    const size_t limit = shapes_.of(value->operand(0)) == kUniform ? 0 : 1;
    clamp = {value->operand(1 - limit), value->operand(limit)};
    if (shapes_.of(clamp.last) != kUniform) return {};
  }
  if (clamp.position->isOp(Op::SMax) && clamp.position->operand(1)->is(0)) {
    clamp.position = clamp.position->operand(0);
    clamp.fromZero = true;
  }
  return clamp.position != value ? std::optional(clamp) : std::nullopt;
}

// The position must follow the lanes along one axis, and a window always clamps it at zero.
bool WindowPlan::describeSide(Access& access, size_t side, Polynomial position) {
  const Clamp& clamp = access.clamps[side];
  Window::Side& own = access.picture.sides[side];
  const bool isNeverNegative = clamp.position != nullptr
                                   ? scalars_.range(clamp.position).isNonNegative()
                                   : isLinear(position) && scalars_.bounds(position).within(0, INT32_MAX - 1);
  if (!clamp.fromZero && !isNeverNegative) return false;
  own.last = clamp.last != nullptr ? scalars_.polynomial(clamp.last) : Polynomial::constant(INT32_MAX - 1);
  access.tap.position[side] = position.constantTerm();
  own.step = 0;
  for (const auto& [monomial, factor] : position.withoutConstant().terms) {
    if (std::ranges::all_of(monomial, [&](const analysis::Atom& atom) { return shapes_.of(atom.value) == kUniform; })) {
      own.first.add(monomial, factor);
    } else if (monomial.size() == 1 && analysis::isQuery(monomial[0].value, Query::Lane) && own.step == 0) {
      own.axis = monomial[0].value->def->as<QueryAttrs>().dimension;
      own.step = factor;
    } else {
      return false;
    }
  }
  return own.step > 0 && own.step <= kMaxStep;
}

std::optional<WindowPlan::Access> WindowPlan::describe(const Instruction& load) {
  Polynomial rest = scalars_.polynomial(load.operands[kOffsetOperand]);
  Values varying;
  for (const auto& [monomial, factor] : rest.terms) {
    for (const analysis::Atom& atom : monomial) {
      if (shapes_.of(atom.value) != kUniform && std::ranges::count(varying, atom.value) == 0)
        varying.push_back(atom.value);
    }
  }
  if (varying.size() != 2) return {};
  std::array<Polynomial, 2> scales{extract(rest, scalars_.atom(varying[0])), extract(rest, scalars_.atom(varying[1]))};
  const int64_t size = bytesOf(load.dataType().scalar);
  const auto isPixel = [&](const Polynomial& scale) {
    const int64_t bytes = scale.constantTerm();
    return scale.isConstant() && bytes > 0 && bytes % size == 0 && bytes <= kMaxChannels * size;
  };
  if (!isPixel(scales[0])) {
    std::swap(scales[0], scales[1]);
    std::swap(varying[0], varying[1]);
  }
  if (!isPixel(scales[0]) || isPixel(scales[1]) || scales[1].terms.size() != 1 || scales[1].mentions(varying[1]))
    return {};

  const int64_t pixelBytes = scales[0].constantTerm();
  Access access{{.base = load.operands[kBaseOperand],
                 .pitch = scales[1],
                 .element = load.dataType().scalar,
                 .attrs = {.channels = static_cast<uint32_t>(pixelBytes / size), .access = load.access()}}};
  for (const size_t side : {1, 0}) {
    const std::optional<Clamp> clamp = clampOf(varying[side]);
    if (clamp) access.clamps[side] = *clamp;
    Polynomial position = scalars_.polynomial(clamp ? clamp->position : varying[side]);
    if (!clamp) position = position.plus(extract(rest, scales[side]));
    if (!clamp && side == 0) {
      const int64_t pixels = floorDivide(rest.constantTerm(), pixelBytes);
      position = position.plus(pixels);
      rest = rest.plus(-pixels * pixelBytes);
    }
    if (!describeSide(access, side, std::move(position))) return {};
  }
  const int64_t byte = rest.constantTerm() - floorDivide(rest.constantTerm(), pixelBytes) * pixelBytes;
  access.tap.channel = byte / size;
  access.picture.start = rest.plus(-byte);
  const bool isClamped = access.clamps[0].position != nullptr || access.clamps[1].position != nullptr;
  const auto& [x, y] = access.picture.sides;
  return isClamped && byte % size == 0 && x.axis != y.axis ? std::optional(access) : std::nullopt;
}

// The load's only user, if that gives zero exactly where a clamp has an effect.
const Instruction* WindowPlan::borderOf(const Instruction& load, const Access& access) {
  const std::vector<const Instruction*>& users = users_[load.result()];
  if (users.size() != 1 || users[0]->op != Op::Select || !users[0]->operands[2]->is(0)) return nullptr;
  Values tests;
  collectConjuncts(users[0]->operands[0], tests);
  const auto removes = [&](Op op, const Polynomial& low, const Polynomial& high) {
    return std::erase_if(tests, [&](const Value* test) {
             return test->isOp(op) && scalars_.polynomial(test->operand(0)) == low &&
                    scalars_.polynomial(test->operand(1)) == high;
           }) != 0;
  };
  for (const Clamp& clamp : access.clamps) {
    if (clamp.position == nullptr) continue;
    const Polynomial position = scalars_.polynomial(clamp.position);
    if (clamp.fromZero && !removes(Op::SLe, {}, position)) return nullptr;
    if (clamp.last != nullptr && !removes(Op::SLt, position, scalars_.polynomial(clamp.last).plus(1))) return nullptr;
  }
  return tests.empty() ? users[0] : nullptr;
}

}  // namespace cl2cm::passes

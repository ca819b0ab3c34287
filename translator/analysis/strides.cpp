#include "translator/analysis/strides.h"

#include <algorithm>
#include <cmath>

#include "translator/analysis/loops.h"

namespace cl2cm::analysis {

using namespace ir;

namespace {

using Kind = Stride::Kind;
constexpr Stride kIrregular{Kind::Irregular};

constexpr double kResampling = 0.7;

Kind vaguer(Kind a, Kind b) { return a == Kind::Known || b == Kind::Irregular ? b : a; }

Stride unknown(Stride a, Stride b) { return {vaguer(vaguer(a.kind, b.kind), Kind::AtRunTime)}; }

Stride sum(Stride a, Stride b) {
  const Kind kind = vaguer(a.kind, b.kind);
  return {kind, kind == Kind::Known ? a.step + b.step : 0};
}

// Steps that no memory is as large as belong to hashes.
Stride scaled(Stride a, double factor) {
  return std::abs(a.step * factor) > 1e8 ? kIrregular : Stride{a.kind, a.step * factor};
}

// A whole gang mostly has one quotient by a large constant.
Stride divided(Stride a, double divisor) {
  return scaled(a, 1 / divisor).isWithin(1.0 / 64) ? Stride{} : scaled(a, 1 / divisor);
}

// Of a choice between two values: a clamp or a mirrored edge seldom takes its other arm.
Stride either(Stride a, Stride b) {
  if (a.isZero() || a == b) return b;
  if (b.isZero()) return a;
  if (a.kind == Kind::Known && a == scaled(b, -1)) return {Kind::Known, std::abs(a.step)};
  return unknown(a, b);
}

Stride chosen(Stride condition, Stride a, Stride b) { return condition == kIrregular ? kIrregular : either(a, b); }

double numberOf(const Value* constant) {
  const Scalar type = constant->type.scalar;
  return isFloat(type) ? toDouble(constant->bits[0], type) : static_cast<double>(constant->asSigned());
}

}  // namespace

Strides Strides::alongDimension(const Function& function, unsigned dimension) {
  Strides strides;
  strides.dimension_ = dimension;
  strides.visit(*function.body);
  return strides;
}

Strides Strides::alongLoop(const Instruction& loop) {
  Strides strides;
  const Block& body = *loop.blocks[0];
  for (const auto& param : body.params) {
    const std::optional<Counter> counter = counterOf(param.get());
    strides.strides_[param.get()] = !counter                   ? kIrregular
                                    : counter->step->isSplat() ? Stride{Kind::Known, numberOf(counter->step)}
                                                               : Stride{Kind::AtRunTime};
  }
  strides.visit(body);
  return strides;
}

Stride Strides::of(const Value* value) const {
  const auto found = strides_.find(value);
  return found == strides_.end() ? Stride{} : found->second;
}

Stride Strides::ofAddress(const Instruction& access) const {
  return sum(of(access.operands[kBaseOperand]), of(access.operands[kOffsetOperand]));
}

void Strides::record(const Value* value, Stride stride) {
  if (!stride.isZero()) strides_[value] = stride;
}

void Strides::visit(const Block& block) {
  for (const auto& instruction : block.instructions) {
    if (instruction->op == Op::Loop) {
      visitLoop(*instruction);
    } else if (instruction->op == Op::If) {
      for (const auto& arm : instruction->blocks) visit(*arm);
      for (const auto& result : instruction->results) {
        const auto arm = [&](size_t i) { return of(instruction->blocks[i]->yield().operands[result->position]); };
        record(result.get(), chosen(of(instruction->operands[0]), arm(0), arm(1)));
      }
    } else {
      for (const auto& result : instruction->results) record(result.get(), compute(*instruction));
    }
  }
}

void Strides::visitLoop(const Instruction& loop) {
  const Block& body = *loop.blocks[0];
  for (bool drifts = true; drifts;) {
    for (const auto& param : body.params)
      record(param.get(), drifting_.contains(param.get()) ? kIrregular : of(loop.operands[param->position]));
    visit(body);
    drifts = false;
    for (const auto& param : body.params) {
      const Stride next = of(body.yield().operands[param->position]);
      if (next != of(param.get()) && !next.isZero()) drifts |= drifting_.insert(param.get()).second;
    }
  }
  const std::vector<const Instruction*> exits = exitsOf(body);
  const bool dataEndsIt =
      std::ranges::any_of(exits, [&](const auto* exit) { return of(exit->operands[0]) == kIrregular; });
  for (const Instruction* exit : exits) {
    for (const auto& result : loop.results)
      record(result.get(), dataEndsIt ? kIrregular : of(exit->operands[result->position + 1]));
  }
}

Stride Strides::compute(const Instruction& in) const {
  if (in.op == Op::Query) {
    const auto [what, dimension, maximum] = in.as<QueryAttrs>();
    const bool isPosition =
        what == Query::GlobalId || what == Query::LocalId || what == Query::Lane || what == Query::SubGroupLocalId;
    return {Kind::Known, isPosition && dimension == dimension_ ? 1.0 : 0.0};
  }
  if (in.op == Op::Atomic || (in.op == Op::Load && in.space() == Space::Private)) return kIrregular;
  if (std::ranges::all_of(in.operands, [&](const Value* operand) { return of(operand).isZero(); })) return {};

  const Stride a = of(in.operands[0]);
  const Value* second = in.operands[std::min<size_t>(1, in.operands.size() - 1)];
  const Stride b = of(second);
  const auto product = [&] {
    if (second->isSplat()) return scaled(a, numberOf(second));
    // A position that is multiplied as a float is mostly resampled, by some modest factor.
    if (hasTrait(in.op, kOnFloats) && (a.isZero() || b.isZero())) return scaled(sum(a, b), kResampling);
    return a.isZero() || b.isZero() ? unknown(a, b) : kIrregular;
  };
  // Neighbours seldom lie on different sides of a bound, unless low bits are tested.
  if (hasTrait(in.op, kCompare)) {
    const bool testsBits = in.operands[0]->hasTrait(kBitwise | kDivision) && !a.isZero() && !hasTrait(in.op, kOrdering);
    return testsBits || vaguer(a.kind, b.kind) == Kind::Irregular ? kIrregular : Stride{};
  }
  // A row number taken from a flat index seldom changes.
  const Stride quotient = b.isZero() && a.isWithin(4) ? Stride{} : kIrregular;
  switch (in.op) {
    case Op::Add:
    case Op::FAdd:
    case Op::PtrAdd: return sum(a, b);
    case Op::Sub:
    case Op::FSub: return sum(a, scaled(b, -1));
    case Op::Mul:
    case Op::FMul: return product();
    case Op::Mad:
    case Op::Fma: return sum(product(), of(in.operands[2]));
    case Op::Shl: return second->isSplat() ? scaled(a, std::exp2(numberOf(second))) : product();
    case Op::LShr:
    case Op::AShr: return second->isSplat() ? divided(a, std::exp2(numberOf(second))) : quotient;
    case Op::SDiv:
    case Op::UDiv:
    case Op::FDiv:
      if (second->isSplat() && numberOf(second) != 0)
        return in.op == Op::FDiv ? scaled(a, 1 / numberOf(second)) : divided(a, numberOf(second));
      return in.op == Op::FDiv ? (b.isZero() ? unknown(a, b) : kIrregular) : quotient;
    case Op::SRem:
    case Op::URem: return b.isZero() ? a : kIrregular;
    case Op::And:
    case Op::Or:
    case Op::Xor: return b.isZero() ? a : a.isZero() ? b : kIrregular;
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax:
    case Op::FMin:
    case Op::FMax: return either(a, b);
    case Op::Select: return chosen(a, b, of(in.operands[2]));
    case Op::Abs:
    case Op::Bounded:
    case Op::Broadcast:
    case Op::Floor:
    case Op::Ceil:
    case Op::RoundToZero:
    case Op::RoundToEven: return a;
    default:
      return hasTrait(in.op, kConvert) &&
                     (in.op != Op::Bitcast || !isFloat(in.result()->type.scalar) == !isFloat(second->type.scalar))
                 ? a
                 : kIrregular;
  }
}

}  // namespace cl2cm::analysis

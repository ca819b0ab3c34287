#include "translator/passes/simplifier.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "translator/ir/constant_folding.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

bool isNegation(const Value* value) {
  return value->type.scalar == Scalar::Bool && value->isOp(Op::Xor) && value->operand(1)->is(1);
}

bool isReal(const Value* value, double number) {
  return value->isSplat() && value->bits[0] == fromDouble(number, value->type.scalar);
}

// The comparison that is true when `op` is false, given the operands the other way round.
Op opposite(Op op) {
  switch (op) {
    case Op::Eq: return Op::Ne;
    case Op::Ne: return Op::Eq;
    case Op::SLt: return Op::SLe;
    case Op::SLe: return Op::SLt;
    case Op::ULt: return Op::ULe;
    default: return Op::ULt;
  }
}

bool isIntegerCompare(const Value* value) { return value->hasTrait(kCompare) && !value->hasTrait(kOnFloats); }

}  // namespace

bool Simplifier::Expression::operator==(const Expression& other) const {
  return op == other.op && type == other.type && operands == other.operands && equal(attrs, other.attrs);
}

bool Simplifier::Expression::noSignedWrap() const {
  const auto* wrapping = std::get_if<WrapAttrs>(&attrs);
  return wrapping != nullptr && wrapping->noSignedWrap;
}

size_t Simplifier::Hash::operator()(const Expression& e) const {
  size_t hash = static_cast<size_t>(e.op) << 8 | static_cast<size_t>(e.type.scalar);
  const auto mix = [&](uint64_t part) { hash = (hash ^ part) * 0x9e3779b97f4a7c15 + (hash >> 32); };
  for (const Value* operand : e.operands) mix(reinterpret_cast<uintptr_t>(operand));
  mix(hashOf(e.attrs));
  return hash;
}

void Simplifier::enter(Block& block) {
  Builder::enter(block);
  scopes_.emplace_back();
}

void Simplifier::leave() {
  for (const Expression* expression : scopes_.back().expressions) available_.erase(available_.find(*expression));
  for (const Value* condition : scopes_.back().conditions) assumed_.erase(condition);
  scopes_.pop_back();
  Builder::leave();
}

void Simplifier::assume(Value* condition, bool truth) {
  if (condition->isConstant() || !assumed_.emplace(condition, truth).second) return;
  scopes_.back().conditions.push_back(condition);
  if (isNegation(condition)) {
    assume(condition->operand(0), !truth);
  } else if (condition->isOp(truth ? Op::And : Op::Or)) {
    assume(condition->operand(0), truth);
    assume(condition->operand(1), truth);
  }
}

Value* Simplifier::resolve(Value* value) {
  if (value->type.scalar != Scalar::Bool) return value;
  const auto found = assumed_.find(value);
  return found == assumed_.end() ? value : boolean(found->second);
}

Value* Simplifier::emit(Op op, Type type, Values operands, const Attributes& attrs) {
  Expression e{op, type, std::move(operands), std::holds_alternative<NoAttrs>(attrs) ? defaultAttributes(op) : attrs};
  if (hasTrait(op, kCommutative) && e.operands[0]->isConstant()) std::swap(e.operands[0], e.operands[1]);
  if (op == Op::Load) {
    if (Value* loaded = foldLoad(e)) return loaded;
  }
  const auto* access = std::get_if<AccessAttrs>(&e.attrs);
  const bool repeatable = op == Op::Call      ? std::get<CallAttrs>(e.attrs).pure
                          : access != nullptr ? access->unchanging
                                              : !hasTrait(op, kReads | kWrites | kUnique);
  if (!repeatable) return Builder::emit(op, type, std::move(e.operands), e.attrs);
  if (auto* wrapping = std::get_if<WrapAttrs>(&e.attrs)) wrapping->noSignedWrap |= scalars.cannotWrap(op, e.operands);
  if (const auto found = available_.find(e); found != available_.end()) return resolve(found->second);

  Value* value = simplify(e);
  if (value == nullptr) value = Builder::emit(op, type, e.operands, e.attrs);
  const auto [entry, isNew] = available_.emplace(std::move(e), value);
  if (isNew) scopes_.back().expressions.push_back(&entry->first);
  return value;
}

Value* Simplifier::simplify(const Expression& e) {
  if (e.op == Op::Broadcast) return simplifyBroadcast(e);
  const bool isLowered = function().stage == Stage::Lowered;
  if (e.op == Op::Shuffle && !isLowered) return simplifyShuffle(e);
  if (e.op == Op::Any || e.op == Op::All) {
    Value* mask = e.operands[0];
    if (mask->isConstant()) return boolean(mask->isSplat() ? mask->is(1) : e.op == Op::Any);
    if (mask->isOp(Op::Broadcast)) return emit(e.op, e.type, {mask->operand(0)});
    return mask->type.isScalar() ? mask : nullptr;
  }
  if (!hasTrait(e.op, kElementwise) || e.op == Op::Sample) return nullptr;
  if (Value* folded = foldConstants(e)) return folded;
  if (isLowered) {
    if (e.op == Op::Select && e.operands[0]->isSplat()) return e.operands[e.operands[0]->is(1) ? 1 : 2];
    Value* same = e.operands.size() == 2 ? simplifyIdentities(e) : nullptr;
    return same != nullptr || !hasTrait(e.op, kModular) ? same : gatherConstants(e);
  }
  if (e.op == Op::Select) return simplifySelect(e);
  Value* first = e.operands[0];
  if (e.op == Op::Bitcast) {
    if (first->type == e.type) return first;
    if (!first->isOp(Op::Bitcast)) return nullptr;
    // A cast from the generic address space to a named one also tests the pointer.
    const auto tests = [](Type from, Type to) { return from.scalar == Scalar::GenericPointer && isPointer(to.scalar); };
    const Type source = first->operand(0)->type;
    if (tests(source, first->type) || (tests(first->type, e.type) && source != e.type)) return nullptr;
    return emit(e.op, e.type, {first->operand(0)});
  }
  if (hasTrait(e.op, kCompare) && !isFloat(first->type.scalar)) return simplifyCompare(e);
  if (isFloat(e.type.scalar) || isFloat(first->type.scalar)) return simplifyFloat(e);
  return e.type.scalar == Scalar::Bool ? simplifyLogic(e) : simplifyInteger(e);
}

Value* Simplifier::foldConstants(const Expression& e) {
  if (!std::ranges::all_of(e.operands, &Value::isConstant)) return nullptr;
  std::vector<uint64_t> elements(std::ranges::all_of(e.operands, &Value::isSplat) ? 1 : e.type.count());
  for (size_t i = 0; i < elements.size(); ++i) {
    uint64_t inputs[3] = {};
    for (size_t k = 0; k < e.operands.size(); ++k) inputs[k] = e.operands[k]->element(i);
    elements[i] = foldElement(e.op, e.type.scalar, e.operands.back()->type.scalar, inputs);
  }
  return function().constant(e.type, std::move(elements));
}

Value* Simplifier::foldLoad(const Expression& e) {
  const Value* base = e.operands[kBaseOperand];
  const Value* offset = e.operands[kOffsetOperand];
  // Lowered offsets may count elements.
  if (!base->isOp(Op::Global) || !offset->isSplat() || function().stage == Stage::Lowered) return nullptr;
  const GlobalVariable* global = module_.findGlobal(base->def->as<GlobalAttrs>().symbol);
  const uint64_t size = bytesOf(e.type.scalar);
  if (global == nullptr || global->bytes.size() < size || offset->bits[0] > global->bytes.size() - size) return nullptr;
  uint64_t bits = 0;
  std::memcpy(&bits, global->bytes.data() + offset->bits[0], size);
  return function().constant(e.type, bits);
}

Value* Simplifier::simplifyFloat(const Expression& e) {
  Value* a = e.operands[0];
  Value* b = e.operands.size() > 1 ? e.operands[1] : nullptr;

  switch (e.op) {
    case Op::FMul: return isReal(b, 1) ? a : nullptr;
    case Op::FSub: return isReal(b, 0) ? a : nullptr;
    case Op::FEq:
    case Op::FNe:
    case Op::FLt:
    case Op::FLe: {
      // Only a literal without its `f` made this a comparison of doubles.
      const auto asFloat = [&](Value* side) -> Value* {
        if (side->isOp(Op::FToF)) return side->operand(0)->type.scalar == Scalar::F32 ? side->operand(0) : nullptr;
        const double number = side->isSplat() ? toDouble(side->bits[0], Scalar::F64) : NAN;
        if (number != 0 && !(std::abs(number) > FLT_MIN && std::abs(number) < FLT_MAX)) return nullptr;
        auto near = static_cast<float>(number);
        if (near != number && (e.op == Op::FEq || e.op == Op::FNe)) return nullptr;
        const bool roundsUp = (side == b) == (e.op == Op::FLt);
        if (roundsUp ? near < number : near > number) near = std::nextafter(near, roundsUp ? FLT_MAX : -FLT_MAX);
        return real(side->type.with(Scalar::F32), near);
      };
      Value* left = a->type.scalar == Scalar::F64 ? asFloat(a) : nullptr;
      Value* right = left != nullptr ? asFloat(b) : nullptr;
      return right != nullptr ? emit(e.op, e.type, {left, right}) : nullptr;
    }
    case Op::FNeg: return a->isOp(Op::FNeg) ? a->operand(0) : nullptr;
    case Op::Mad:
      if (a->isConstant() && !b->isConstant()) return emit(e.op, e.type, {b, a, e.operands[2]}, e.attrs);
      if (isReal(b, 1)) return binary(Op::FAdd, a, e.operands[2], e.attrs);
      return isReal(b, -1) ? binary(Op::FSub, e.operands[2], a, e.attrs) : nullptr;
    case Op::FDiv: {
      if (!b->isSplat()) return nullptr;
      const double divisor = toDouble(b->bits[0], e.type.scalar);
      int exponent = 0;
      const bool exact = std::abs(std::frexp(divisor, &exponent)) == 0.5;
      if (!std::isnormal(divisor) || std::abs(exponent) > 100 || (!exact && !std::get<FloatAttrs>(e.attrs).relaxed))
        return nullptr;
      return binary(Op::FMul, a, real(e.type, 1 / divisor), e.attrs);
    }
    case Op::Floor:
    case Op::Ceil:
    case Op::RoundToZero:
    case Op::RoundToEven: return a->isOp(Op::SToF) || a->isOp(Op::UToF) ? a : nullptr;
    case Op::UToF:
      // Processors convert signed 32-bit integers directly.
      if (bytesOf(a->type.scalar) < 4) return convert(Op::SToF, convert(Op::ZExt, a, Scalar::I32), e.type.scalar);
      return range(a).isNonNegative() ? convert(Op::SToF, a, e.type.scalar) : nullptr;
    case Op::SToF:
      if (a->type.scalar != Scalar::I64 || !range(a).fits(Scalar::I32)) return nullptr;
      return convert(Op::SToF, convert(Op::Trunc, a, Scalar::I32), e.type.scalar);
    case Op::FToS:
      if (!a->isOp(Op::SToF) || a->type.scalar == Scalar::F16 || !range(a->operand(0)).within(-(1 << 24), 1 << 24))
        return nullptr;
      return resize(a->operand(0), e.type.scalar, true);
    case Op::FToF: {
      const bool undoesWidening = a->isOp(Op::FToF) && a->operand(0)->type == e.type;
      return undoesWidening && bitsOf(a->type.scalar) > bitsOf(e.type.scalar) ? a->operand(0) : nullptr;
    }
    default: return nullptr;
  }
}

Value* Simplifier::simplifyLogic(const Expression& e) {
  Value* a = e.operands[0];
  Value* b = e.operands[1];
  if (Value* same = simplifyIdentities(e)) return same;
  if (e.op == Op::Xor) {
    if (!b->is(1)) return nullptr;
    if (isNegation(a)) return a->operand(0);
    return isIntegerCompare(a) ? binary(opposite(a->def->op), a->operand(1), a->operand(0)) : nullptr;
  }
  if ((isNegation(a) && a->operand(0) == b) || (isNegation(b) && b->operand(0) == a)) {
    return integer(e.type, e.op == Op::Or ? 1 : 0);
  }
  return nullptr;
}

Value* Simplifier::simplifySelect(const Expression& e) {
  Value* condition = e.operands[0];
  Value* a = e.operands[1];
  Value* b = e.operands[2];
  if (condition->isSplat()) return condition->is(1) ? a : b;
  if (a == b) return a;
  if (isNegation(condition)) return select(condition->operand(0), b, a);
  if (a->isOp(Op::Select) && a->operand(0) == condition) return select(condition, a->operand(1), b);
  if (b->isOp(Op::Select) && b->operand(0) == condition) return select(condition, a, b->operand(2));
  if (condition->type == e.type) {
    if (b->is(0) || b == condition) return binary(Op::And, condition, a);
    if (a->is(1) || a == condition) return binary(Op::Or, condition, b);
    if (a->is(0)) return binary(Op::And, negate(condition), b);
    if (b->is(1)) return binary(Op::Or, negate(condition), a);
  }
  if (!condition->hasTrait(kOrdering)) return nullptr;
  const bool isSigned = condition->hasTrait(kSigned);
  const Value* less = condition->operand(0);
  const Value* greater = condition->operand(1);
  if (a == less && b == greater) return binary(isSigned ? Op::SMin : Op::UMin, a, b);
  if (a == greater && b == less) return binary(isSigned ? Op::SMax : Op::UMax, a, b);
  const auto negates = [](const Value* x, const Value* y) {
    return x->isOp(Op::Sub) && x->operand(0)->is(0) && x->operand(1) == y;
  };
  if (isSigned && greater->is(0) && b == less && negates(a, b)) return unary(Op::Abs, b);
  if (isSigned && less->is(0) && a == greater && negates(b, a)) return unary(Op::Abs, a);
  return nullptr;
}

}  // namespace cl2cm::passes

#include <algorithm>
#include <cmath>
#include <iterator>

#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

bool isReal(const Value* value, double number) {
  return value->isSplat() && value->bits[0] == fromDouble(number, value->type.scalar);
}

// The x of fmin(fmax(x, 0), high), which turns a NaN into 0 as saturation does.
Value* clampedFromZero(const Value* value, double high) {
  if (!value->isOp(Op::FMin) || !isReal(value->operand(1), high)) return nullptr;
  const Value* inner = value->operand(0);
  return inner->isOp(Op::FMax) && isReal(inner->operand(1), 0) ? inner->operand(0) : nullptr;
}

// The narrow integers that were scaled to give a value, if scaling by `high` and rounding gives each of them back.
Value* normalizedFrom(const Value* value, Scalar narrow, float high) {
  if (!value->isOp(Op::FMul) || !value->operand(1)->isSplat() || !value->operand(0)->isOp(Op::SToF)) return nullptr;
  const Value* integers = value->operand(0)->operand(0);
  if (!integers->isOp(Op::ZExt) || integers->operand(0)->type.scalar != narrow) return nullptr;
  const auto scale = static_cast<float>(toDouble(value->operand(1)->bits[0], Scalar::F32));
  for (uint64_t i = 0; i <= maskOf(narrow); ++i) {
    const auto number = static_cast<float>(i);
    if (std::rint(std::min(number * scale, 1.0F) * high) != number) return nullptr;
  }
  return integers->operand(0);
}

bool isNeverNegativeZero(const Value* value) {
  constexpr double kFarFromUnderflow = 1e-20;
  if (value->isOp(Op::Shuffle)) return value->def->operands.size() == 1 && isNeverNegativeZero(value->operand(0));
  if (value->isOp(Op::FMul) && value->operand(1)->isSplat() &&
      toDouble(value->operand(1)->bits[0], value->type.scalar) > kFarFromUnderflow) {
    value = value->operand(0);
  }
  return value->isOp(Op::SToF) || value->isOp(Op::UToF);
}

bool isChoiceOfComparisons(const Value* value) {
  if (value->def == nullptr || !value->name.empty()) return false;
  if (value->isOp(Op::Or) || value->isOp(Op::Broadcast))
    return std::ranges::all_of(value->def->operands, isChoiceOfComparisons);
  return value->hasTrait(kCompare) && !value->hasTrait(kOnFloats);
}

// The mask of an `if` that only skips its block when no lane is active.
Value* guardedMask(const Instruction& branch) {
  const bool isGuard = branch.op == Op::If && branch.results.empty() && branch.operands[0]->isOp(Op::Any) &&
                       branch.blocks[1]->instructions.size() == 1;
  return isGuard ? branch.operands[0]->operand(0) : nullptr;
}

// A guard is idle if all that it holds is another guard, of fewer lanes.
bool isIdleGuard(const Instruction& outer) {
  const Value* mask = guardedMask(outer);
  if (mask == nullptr || outer.blocks[0]->instructions.size() < 2) return false;
  const auto& inside = outer.blocks[0]->instructions;
  const Value* inner = guardedMask(*inside.end()[-2]);
  return inner != nullptr && inner->isOp(Op::And) && inner->operand(0) == mask &&
         std::all_of(inside.begin(), inside.end() - 2, [](const auto& each) { return each->isPure(); });
}

void dropIdleGuards(Block& block) {
  auto& list = block.instructions;
  for (auto each = list.begin(); each != list.end(); ++each) {
    while (isIdleGuard(**each)) {
      auto inside = std::move((*each)->blocks[0]->instructions);
      inside.pop_back();
      for (const auto& moved : inside) moved->parent = &block;
      each =
          list.insert(list.erase(each), std::make_move_iterator(inside.begin()), std::make_move_iterator(inside.end()));
    }
    for (const auto& nested : (*each)->blocks) dropIdleGuards(*nested);
  }
}

class IdiomFinder : public passes::Rewriter {
 public:
  IdiomFinder(const Module& module, Function& function)
      : Rewriter(module, function), users_(analysis::usersIn(function)) {}

 private:
  void rewrite(const Instruction& old) override {
    Value* idiom = hasTrait(old.op, kElementwise) || old.op == Op::All ? idiomFor(old) : nullptr;
    if (idiom == nullptr) return copy(old);
    // Words have the name already.
    hasTrait(old.op, kExtreme) ? void(mapping[old.result()] = idiom) : bind(old.result(), idiom);
  }

  Value* saturate(Value* operand, Type type, SaturateAttrs attrs) {
    return b.emit(Op::Saturate, type, {operand}, attrs);
  }

  Value* idiomFor(const Instruction& instruction) {
    const Type type = instruction.result()->type;
    Value* a = map(instruction.operands.front());
    Value* last = map(instruction.operands.back());
    if (hasTrait(instruction.op, kExtreme)) return extremeOfWords(instruction);
    switch (instruction.op) {
      case Op::Trunc:
        if (a->isOp(Op::ZExt) && a->operand(0)->type == type) return a->operand(0);
        return saturatedInteger(a, type);
      case Op::ZExt:
        if (!a->isOp(Op::Trunc) || !b.range(a->operand(0)).fitsUnsigned(a->type.scalar)) return nullptr;
        return b.resize(a->operand(0), type.scalar, false);
      case Op::FToS:
      case Op::FToU: return saturatedReal(a, type);
      case Op::All: return allBelow(a);
      case Op::Sub: return absoluteDifference(a, last);
      case Op::FAdd:
        if (isReal(a, 0)) std::swap(a, last);
        return isReal(last, 0) && isNeverNegativeZero(a) ? a : nullptr;
      case Op::Xor:
        return type.scalar == Scalar::Bool && last->is(1) && a->isOp(Op::Or) && isChoiceOfComparisons(a) ? negated(a)
                                                                                                         : nullptr;
      default: return nullptr;
    }
  }

  Value* asWords(Value* bytes, bool isSigned) {
    if (const auto known = words_.find({bytes, isSigned}); known != words_.end()) return known->second;
    const bool isRegion = bytes->isOp(Op::Shuffle) && bytes->def->operands.size() == 1;
    if (!isRegion || !words_.contains({bytes->operand(0), isSigned})) return b.resize(bytes, Scalar::I16, isSigned);
    return b.shuffle({asWords(bytes->operand(0), isSigned)}, bytes->type.with(Scalar::I16), bytes->def->pattern());
  }

  // An instruction takes only one operand of bytes, and is no faster for them, so a network of extremes runs on words.
  // A mere chain takes fewer registers as bytes.
  Value* extremeOfWords(const Instruction& extreme) {
    const Value* result = extreme.result();
    const auto goesOn = [](const Instruction* user) { return hasTrait(user->op, kExtreme) || user->op == Op::Shuffle; };
    const bool isSigned = hasTrait(extreme.op, kSigned);
    const auto isWords = [&](Value* operand) {
      return words_.contains({map(operand->isOp(Op::Shuffle) ? operand->operand(0) : operand), isSigned});
    };
    if (result->type.scalar != Scalar::I8 || result->type.isScalar() ||
        (std::ranges::count_if(users_[result], goesOn) < 2 && std::ranges::none_of(extreme.operands, isWords)))
      return nullptr;
    Value* first = asWords(map(extreme.operands[0]), isSigned);
    Value* words = b.binary(extreme.op, first, asWords(map(extreme.operands[1]), isSigned));
    if (!words->isConstant() && words->name.empty()) words->name = result->name;
    Value* bytes = b.resize(words, Scalar::I8, isSigned);
    words_[{bytes, isSigned}] = words;
    return bytes;
  }

  // The first lane of a value whose lanes count up from it one by one, or null.
  Value* firstOfRamp(const Value* lanes) {
    if (lanes->isConstant()) {
      for (size_t i = 1; i < lanes->type.count(); ++i) {
        if (lanes->element(i) != lanes->element(0) + i) return nullptr;
      }
      return b.function().constant(lanes->type.scalar, lanes->element(0));
    }
    for (size_t side = 0; lanes->isOp(Op::Add) && side < 2; ++side) {
      Value* shared = sharedByLanes(lanes->operand(side));
      if (Value* first = shared != nullptr ? firstOfRamp(lanes->operand(1 - side)) : nullptr)
        return b.binary(Op::Add, shared, first);
    }
    return nullptr;
  }

  Value* sharedByLanes(const Value* value) {
    if (value->isSplat()) return b.function().constant(value->type.scalar, value->bits[0]);
    return value->isOp(Op::Broadcast) && value->operand(0)->type.isScalar() ? value->operand(0) : nullptr;
  }

  // The test of a grid-stride loop needs no lanes: the first is below the limit, with room for the others.
  Value* allBelow(const Value* test) {
    if ((!test->isOp(Op::SLt) && !test->isOp(Op::ULt)) || test->operand(0)->type.scalar != Scalar::I32) return nullptr;
    Value* limit = sharedByLanes(test->operand(1));
    Value* first = limit != nullptr ? firstOfRamp(test->operand(0)) : nullptr;
    if (first == nullptr) return nullptr;
    Value* isBelow = b.binary(test->def->op, first, limit);
    Value* others = b.integer(Scalar::I32, test->type.count() - 1);
    return b.binary(Op::And, isBelow, b.binary(Op::ULt, others, b.binary(Op::Sub, limit, first)));
  }

  Value* saturatedInteger(Value* clamped, Type type) {
    if (type.isScalar() || bitsOf(type.scalar) > 16 || clamped->type.scalar == Scalar::I64) return nullptr;
    for (const bool isSigned : {false, true}) {
      const auto all = static_cast<int64_t>(maskOf(type.scalar));
      const analysis::Range limits = isSigned ? analysis::Range::full(type.scalar) : analysis::Range{0, all};
      if (!b.range(clamped).within(limits.lo, limits.hi)) continue;
      Value* source = clamped;
      while ((source->isOp(Op::SMin) && source->operand(1)->is(limits.hi)) ||
             (source->isOp(Op::SMax) && source->operand(1)->is(limits.lo))) {
        source = source->operand(0);
      }
      if (source != clamped) return saturate(source, type, {.toSigned = isSigned});
    }
    return nullptr;
  }

  // Conversions to unsigned integers only, as Intel's emulator rounds negative ties wrongly.
  Value* saturatedReal(const Value* source, Type type) {
    if (type.isScalar() || source->type.scalar != Scalar::F32) return nullptr;
    for (const Scalar narrow : {Scalar::I8, Scalar::I16}) {
      if (bitsOf(narrow) > bitsOf(type.scalar)) break;
      if (Value* result = saturatedReal(source, narrow)) return b.resize(result, type.scalar, false);
    }
    return nullptr;
  }

  Value* saturatedReal(const Value* source, Scalar narrow) {
    const auto high = static_cast<float>(maskOf(narrow));
    const Type type = source->type.with(narrow);
    if (Value* inner = clampedFromZero(source, high)) {
      return inner->isOp(Op::RoundToEven) ? saturate(inner->operand(0), type, {.rounds = true})
                                          : saturate(inner, type, {});
    }
    if (!source->isOp(Op::RoundToEven)) return nullptr;
    source = source->operand(0);
    if (Value* inner = clampedFromZero(source, high)) return saturate(inner, type, {.rounds = true});
    if (!source->isOp(Op::FMul) || !isReal(source->operand(1), high)) return nullptr;
    Value* fraction = clampedFromZero(source->operand(0), 1);
    if (fraction == nullptr) return nullptr;
    if (Value* original = normalizedFrom(fraction, narrow, high)) return original;
    return saturate(b.binary(Op::FMul, fraction, source->operand(1)), type, {.rounds = true});
  }

  Value* absoluteDifference(const Value* larger, const Value* smaller) {
    const Scalar scalar = larger->type.scalar;
    const bool isSigned = larger->isOp(Op::SMax) && smaller->isOp(Op::SMin);
    if (!isSigned && !(larger->isOp(Op::UMax) && smaller->isOp(Op::UMin))) return nullptr;
    if (bitsOf(scalar) > 16 || larger->def->operands != smaller->def->operands) return nullptr;
    const Scalar wider = integerOfBytes(2 * bytesOf(scalar));
    Value* left = b.resize(larger->operand(0), wider, isSigned);
    Value* difference = b.binary(Op::Sub, left, b.resize(larger->operand(1), wider, isSigned));
    return b.resize(b.unary(Op::Abs, difference), scalar, false);
  }

  Value* negated(Value* condition) {
    if (condition->isOp(Op::Broadcast)) return b.broadcast(negated(condition->operand(0)), condition->type);
    if (!condition->isOp(Op::Or)) return b.negate(condition);
    Value* left = negated(condition->operand(0));
    return b.binary(Op::And, left, negated(condition->operand(1)));
  }

  analysis::Users users_;
  std::map<std::pair<const Value*, bool>, Value*> words_;  // that bytes were narrowed from, by their sign
};

}  // namespace

void findIdioms(const PassContext& context, Function& function) {
  dropIdleGuards(*function.body);
  IdiomFinder(context.module, function).run();
}

}  // namespace cl2cm::cm

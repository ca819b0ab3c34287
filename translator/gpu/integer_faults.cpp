// What Intel's back end gets wrong in integer arithmetic.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "translator/gpu/fault_kinds.h"
#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;

bool isWithinDword(const Value& value) {
  const unsigned bits = value.getType()->getScalarSizeInBits();
  return value.getType()->isIntOrIntVectorTy() && bits >= 8 && bits <= 32;
}

Value* withoutCasts(Value* value) {
  while (llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst>(value))
    value = llvm::cast<Instruction>(value)->getOperand(0);
  return value;
}

// Hiding a use takes it off the value's list.
void hideFromUsers(Value& value, llvm::function_ref<bool(const Instruction&)> isAffected) {
  for (llvm::Use* use : llvm::to_vector(llvm::make_pointer_range(value.uses()))) {
    if (isAffected(*llvm::cast<Instruction>(use->getUser()))) hide(*use);
  }
}

// The form that the back end gives a product or sum of bits before it looks for patterns.
Value* asOperationOnBits(Instruction& in, llvm::IRBuilder<>& builder) {
  Value* a = nullptr;
  Value* b = nullptr;
  const llvm::APInt* factor = nullptr;
  if (match(&in, m_c_Mul(m_Value(a), m_Power2(factor)))) return builder.CreateShl(a, factor->logBase2());
  const bool isDisjoint =
      match(&in, m_Add(m_Value(a), m_Value(b))) && llvm::haveNoCommonBitsSet(a, b, in.getDataLayout());
  return isDisjoint ? builder.CreateOr(a, b) : nullptr;
}

// A sum, as a multiple of each term and a constant.
struct Terms {
  unsigned maxDepth;
  llvm::SmallMapVector<Value*, int64_t, 4> factors;
  uint64_t constant = 0;

  void add(Value* value, int64_t factor, unsigned depth = 0) {
    Value* a = nullptr;
    Value* b = nullptr;
    const llvm::APInt* number = nullptr;
    if (match(value, m_APInt(number))) {
      constant += number->getZExtValue() * factor;
    } else if (depth < maxDepth && match(value, m_Not(m_Value(a)))) {
      add(a, -factor, depth + 1);
      constant -= factor;
    } else if (depth < maxDepth && match(value, m_BinOp(m_Value(a), m_Value(b))) &&
               isSum(*llvm::cast<Instruction>(value))) {
      add(a, factor, depth + 1);
      add(b, llvm::isa<llvm::SubOperator>(value) ? -factor : factor, depth + 1);
    } else {
      factors[value] += factor;
    }
  }
};

// Such as `-x`, `~x + 1` and `x - (x + y)`. What is negated may itself be a sum.
bool comesToNegation(Instruction& in) {
  if (!isSum(in)) return match(&in, m_c_Mul(m_Value(), m_AllOnes()));
  constexpr unsigned kMaxDepth = 6;
  return llvm::any_of(llvm::seq_inclusive(1U, kMaxDepth), [&](unsigned depth) {
    Terms terms{.maxDepth = depth};
    terms.add(&in, 1);
    return terms.constant << (64 - in.getType()->getScalarSizeInBits()) == 0 &&
           llvm::all_of(llvm::make_second_range(terms.factors), [](int64_t factor) { return factor <= 0; });
  });
}

// The back end folds a negation into its user as a source modifier, whose result has one bit more than the type. Only
// users that wrap can bear that: a comparison, for one, would find -x below every unsigned number.
void hideNegation(Instruction& in) {
  if (!isWithinDword(in) || !comesToNegation(in)) return;
  hideFromUsers(in, [](const Instruction& user) { return !isSum(user); });
}

// The combiner of the back end finds more tests for overflow than ours does, and it has no instruction for them.
void hideOverflowTest(Instruction& in) {
  if (lanesOf(in.getType()) > 1) return;
  const bool widens =
      in.getOpcode() == Instruction::Mul && llvm::all_of(in.operand_values(), llvm::IsaPred<llvm::ZExtInst>);
  if (!widens && !match(&in, m_UDiv(m_AllOnes(), m_Value()))) return;
  hideFromUsers(in, [](const Instruction& /*user*/) { return true; });
}

bool isChoice(Value* value) {
  value = withoutCasts(value);
  return llvm::isa<llvm::SelectInst>(value) || isExtreme(*value);
}

// Whether `choice` may give `other`, or the negative of that constant.
bool mayChoose(Value* choice, Value* other) {
  return isChoice(choice) &&
         llvm::any_of(llvm::cast<Instruction>(withoutCasts(choice))->operands(), [&](Value* operand) {
           const llvm::APInt* bound = nullptr;
           const llvm::APInt* number = nullptr;
           if (!match(operand, m_APInt(bound)) || !match(other, m_APInt(number)))
             return withoutCasts(operand) == withoutCasts(other);
           const llvm::APInt same = number->sextOrTrunc(bound->getBitWidth());
           return *bound == same || *bound == -same;
         });
}

// A signed comparison of zero-extended values becomes an unsigned one.
bool comparesUnsigned(const Value* condition) {
  const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(condition);
  return comparison != nullptr && (comparison->isUnsigned() || llvm::any_of(comparison->operands(), [](Value* operand) {
                                     return llvm::isa<llvm::ZExtInst>(operand) ||
                                            llvm::isa_and_nonnull<llvm::ZExtInst>(llvm::getSplatValue(operand));
                                   }));
}

bool isChosenAgainstLimit(const Value& value) {
  return llvm::any_of(value.users(), [](const llvm::User* user) {
    if (llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst>(user)) return isChosenAgainstLimit(*user);
    const auto* choice = llvm::dyn_cast<llvm::SelectInst>(user);
    const auto isLimit = [](const Value* arm) { return match(arm, m_Zero()) || match(arm, m_AllOnes()); };
    return choice != nullptr && llvm::any_of(llvm::drop_begin(choice->operand_values()), isLimit) &&
           comparesUnsigned(choice->getCondition());
  });
}

// The back end makes a saturating subtraction of `max(a, b) - b` and `a > b ? a - b : 0`, and reads `b` as signed
// there. Its saturating sums of 64 bits are wrong too.
void hideSaturation(Instruction& in) {
  if (!isSum(in)) return;
  Value* a = in.getOperand(0);
  Value* b = in.getOperand(1);
  const bool isWide = in.getType()->isIntOrIntVectorTy(64);
  if (!isWide && in.getOpcode() == Instruction::Add && !llvm::isa<llvm::Constant>(a) && !llvm::isa<llvm::Constant>(b))
    return;
  // The same value may stand in two forms here.
  const auto is = [&](Value* value, const char* name) { return intrinsicOf(*withoutCasts(value)).starts_with(name); };
  const bool subtracts = in.getOpcode() == Instruction::Sub;
  if (isWide ? isChoice(a) : mayChoose(a, b) || (subtracts && is(a, "umax"))) hide(in.getOperandUse(0));
  if (isWide ? isChoice(b) : mayChoose(b, a) || (subtracts && is(b, "umin"))) hide(in.getOperandUse(1));
  if (!isChosenAgainstLimit(in)) return;
  hideFromUsers(in, [](const Instruction& user) { return llvm::isa<llvm::SelectInst, llvm::CastInst>(user); });
}

// Whether a sign extension is all that may be left of a computation, once other terms have cancelled or proved neutral.
bool mayComeDownToExtension(const Instruction& computation, unsigned usedBits) {
  constexpr size_t kMostTerms = 64;
  const auto isWide = [&](const Value& value) { return value.getType()->getScalarSizeInBits() >= usedBits; };
  const auto isExtension = [&](const Value& term) {
    const auto* extension = llvm::dyn_cast<llvm::SExtInst>(&term);
    return isSignExtension(term) && isWide(term) && (extension == nullptr || !isWide(*extension->getOperand(0)));
  };
  const auto mayVanish = [&](const Instruction& term, unsigned /*operand*/) {
    return isWide(term) && (term.isBinaryOp() || isRegionAccess(term) ||
                            llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst,
                                      llvm::ShuffleVectorInst, llvm::InsertElementInst>(term));
  };
  return anySource(computation, isExtension, mayVanish, kMostTerms);
}

// Whether the back end may come to hold a value in a narrower signed type: an extension, or a negative constant.
bool mayBeSignExtended(const Value* value, unsigned depth = 0, unsigned usedBits = 64) {
  constexpr unsigned kMaxDepth = 4;
  usedBits = std::min(usedBits, value->getType()->getScalarSizeInBits());
  if (isSignExtension(*value) || (depth > 0 && match(value, m_Negative()))) return true;
  const auto* in = llvm::dyn_cast<Instruction>(value);
  if (in != nullptr && depth < kMaxDepth && match(in, m_Xor(m_Value(), m_AllOnes())))
    return mayBeSignExtended(in->getOperand(0), depth + 1, usedBits);
  if (in != nullptr && in->isBinaryOp()) return mayComeDownToExtension(*in, usedBits);
  if (in == nullptr || depth == kMaxDepth ||
      !(llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::ShuffleVectorInst, llvm::InsertElementInst, llvm::TruncInst>(
            in) ||
        isRegionAccess(*in)))
    return false;
  return llvm::any_of(in->operand_values(), [&](const Value* operand) {
    return operand->getType()->getScalarSizeInBits() >= in->getType()->getScalarSizeInBits() &&
           mayBeSignExtended(operand, depth + 1, usedBits);
  });
}

// An extension becomes part of its user's operand, so an unsigned operation would read a negative number.
void hideSignExtension(Instruction& in) {
  const bool converts = llvm::isa<llvm::UIToFPInst>(in);
  if (!converts && !llvm::isa<llvm::ZExtInst>(in) &&
      !llvm::is_contained({"umin", "umax"}, intrinsicOf(in).take_front(4)))
    return;
  for (llvm::Use& operand : in.operands()) {
    if (!operand->getType()->isIntOrIntVectorTy() || operand->getType()->isIntOrIntVectorTy(1)) continue;
    if (mayBeSignExtended(operand) || (converts && operand->getType()->isIntOrIntVectorTy(64))) hide(operand);
  }
}

// The back end takes the unsigned minimum or maximum of two sign extensions for the signed one.
void hideUnsignedChoice(Instruction& in) {
  const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&in);
  if (comparison == nullptr || !comparison->isUnsigned() || lanesOf(in.getType()) == 0) return;
  for (llvm::Use& operand : in.operands()) {
    if (mayBeSignExtended(operand) && llvm::any_of(operand->users(), llvm::IsaPred<llvm::SelectInst>)) hide(operand);
  }
}

bool readsSign(const Instruction& in) {
  const llvm::StringRef name = intrinsicOf(in);
  const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&in);
  return (comparison != nullptr && !comparison->isUnsigned()) || llvm::isa<llvm::SExtInst, llvm::SIToFPInst>(in) ||
         name.starts_with("smin") || name.starts_with("smax") || name.contains("mulh") || name.contains(".sat");
}

// A magnitude is a source modifier too, so that of the lowest number would not wrap.
void hideLargestMagnitude(Instruction& in) {
  if (!readsSign(in)) return;
  for (llvm::Use& operand : in.operands()) {
    const auto mayWrap = [&](const Value& source) {
      return isIntegerMagnitude(source) &&
             (intrinsicOf(source).empty() ||
              llvm::ComputeMaxSignificantBits(llvm::cast<Instruction>(source).getOperand(0), in.getDataLayout()) >=
                  operand->getType()->getScalarSizeInBits());
    };
    if (isWithinDword(*operand) && anySource(*operand, mayWrap, movesOrCasts)) hide(operand);
  }
}

// A magnitude makes a comparison signed in Debian 12's back end, which may first narrow it or cancel a sum.
void hideComparedMagnitude(Instruction& in) {
  if (!comparesUnsigned(&in) || llvm::cast<llvm::ICmpInst>(in).isEquality() ||
      match(in.getOperand(1), m_CheckedInt([](const llvm::APInt& limit) { return limit.ult(INT8_MAX); })))
    return;
  constexpr size_t kMostTerms = 12;
  const auto mayVanish = [](const Instruction& term, unsigned operand) {
    return movesOrCasts(term, operand) || isSum(term) || match(&term, m_Not(m_Value()));
  };
  for (llvm::Use& operand : in.operands()) {
    if (anySource(*operand, isIntegerMagnitude, mayVanish, kMostTerms)) hide(operand);
  }
}

// Where only its low bits are used, the back end narrows a shift whatever its count.
Value* shiftAtFullWidth(Instruction& in, llvm::IRBuilder<>& builder) {
  constexpr unsigned kNarrowestShift = 16;
  const llvm::APInt* count = nullptr;
  if (in.getOpcode() != Instruction::Shl || lanesOf(in.getType()) == 0 || match(in.getOperand(1), m_APInt(count)) ||
      in.getType()->getScalarSizeInBits() <= kNarrowestShift ||
      llvm::computeKnownBits(in.getOperand(1), in.getDataLayout()).getMaxValue().ult(kNarrowestShift))
    return nullptr;
  return callIntrinsic(builder, "uushl", in.getType(), {in.getOperand(0), in.getOperand(1)});
}

// A division takes its signedness from an extension of either operand. The high half of a product takes a small
// negative constant for a signed word, where it needs the low word unsigned.
void hideNarrowOperands(Instruction& in) {
  const bool multiplies = intrinsicOf(in).starts_with("smulh") || intrinsicOf(in).starts_with("umulh");
  if (!multiplies && (!in.isIntDivRem() || match(&in, m_UDiv(m_Value(), m_Power2())))) return;
  const auto isNegativeWord = [](const llvm::APInt& number) { return number.isNegative() && number.isSignedIntN(16); };
  for (const unsigned index : {0U, 1U}) {
    Value* operand = in.getOperand(index);
    const llvm::APInt* number = nullptr;
    if (multiplies ? match(operand, m_CheckedInt(isNegativeWord)) : !match(operand, m_APInt(number)))
      hide(in.getOperandUse(index));
  }
}

// A negation of one factor is how the back end subtracts a product, though that of a narrow factor may wrap.
void hideSubtractedProduct(Instruction& in) {
  Value* a = nullptr;
  Value* b = nullptr;
  if (in.getType()->isIntOrIntVectorTy(32) && match(&in, m_Sub(m_Value(), m_Mul(m_Value(a), m_Value(b)))) &&
      !llvm::isa<llvm::Constant>(a) && !llvm::isa<llvm::Constant>(b))
    hide(in.getOperandUse(1));
}

// Whether a sum or difference of extensions and small constants cannot wrap.
bool isExactSum(const Value* value) {
  const auto* sum = llvm::dyn_cast<Instruction>(value);
  const auto isSmall = [](const Value* term) {
    return llvm::isa<llvm::ZExtInst, llvm::SExtInst>(term) ||
           match(term, m_CheckedInt([](const llvm::APInt& number) { return number.isSignedIntN(8); }));
  };
  return sum != nullptr && isSum(*sum) && llvm::all_of(sum->operand_values(), isSmall);
}

// A saturation becomes a modifier of whatever computes its operand. That then no longer wraps, and logic takes none.
// A maximum with the lowest number, which the back end cannot know to be that, takes the modifier instead.
void separateSaturation(Instruction& in) {
  if (!intrinsicOf(in).contains("trunc.sat")) return;
  Value* operand = in.getOperand(0);
  const bool isSigned = intrinsicOf(in)[1] == 's';
  const llvm::APInt* shift = nullptr;
  if (!isWithinDword(*operand) || isExtreme(*operand) ||
      (isSigned && (isExactSum(operand) || match(operand, m_AShr(m_Value(), m_APInt(shift))))))
    return;
  llvm::IRBuilder<> builder(&in);
  llvm::Type* type = operand->getType();
  const unsigned bits = type->getScalarSizeInBits();
  Value* one = builder.CreateTrunc(builder.CreateXor(hiddenZero(builder), 1), type->getScalarType());
  Value* lowest =
      callIntrinsic(builder, "ssmul", one->getType(),
                    {one, builder.getInt(isSigned ? llvm::APInt::getSignMask(bits) : llvm::APInt(bits, 0))});
  if (lanesOf(type) != 0) lowest = builder.CreateVectorSplat(lanesOf(type), lowest);
  in.setOperand(0, callIntrinsic(builder, isSigned ? "smax" : "umax", type, {operand, lowest}));
}

// A saturated extreme that is folded into a choice loses that choice's predicate, as it is a select of its own.
void separateChosenSaturation(Instruction& in) {
  if (!intrinsicOf(in).contains("trunc.sat") || !isExtreme(*in.getOperand(0))) return;
  hideFromUsers(in, [](const Instruction& user) { return llvm::isa<llvm::SelectInst>(user); });
}

// The back end makes a rotation of two shifts of one byte, or of a word by 8, and has no instruction for it.
void hideByteRotation(Instruction& in) {
  if (!llvm::is_contained({Instruction::Or, Instruction::Xor, Instruction::Add}, in.getOpcode())) return;
  const auto plain = [](Value* value) {
    while (match(withoutCasts(value), m_And(m_Value(value), m_Constant()))) continue;
    return withoutCasts(value);
  };
  for (const unsigned side : {0U, 1U}) {
    Value* raised = nullptr;
    Value* lowered = nullptr;
    Value* distance = nullptr;
    const llvm::APInt* number = nullptr;
    Value* opposite = nullptr;
    if (!match(plain(in.getOperand(side)), m_Shl(m_Value(raised), m_Value(opposite))) ||
        !match(plain(in.getOperand(1 - side)), m_Shr(m_Value(lowered), m_Value(distance))) ||
        plain(raised) != plain(lowered))
      continue;
    const bool isByte = (!match(distance, m_APInt(number)) || number->ult(8)) &&
                        llvm::computeKnownBits(lowered, in.getDataLayout()).countMaxActiveBits() <= 8;
    if (isByte || (match(distance, m_SpecificInt(8)) && match(opposite, m_SpecificInt(8))))
      return hide(in.getOperandUse(side));
  }
}

// Where the back end needs a few bits of a vector's only element, it casts the vector to elements that small and
// crashes.
Value* extremeOfScalars(Instruction& in, llvm::IRBuilder<>& builder) {
  if (!isExtreme(in) || lanesOf(in.getType()) != 1) return nullptr;
  const auto scalar = [&](unsigned index) { return builder.CreateExtractElement(in.getOperand(index), uint64_t{0}); };
  Value* extreme =
      callIntrinsic(builder, intrinsicOf(in).take_front(4), in.getType()->getScalarType(), {scalar(0), scalar(1)});
  return builder.CreateInsertElement(llvm::UndefValue::get(in.getType()), extreme, uint64_t{0});
}

// The back end frees each operand of what it narrows, and so one that stands twice crashes it.
Value* extremeOfOneValue(Instruction& in, llvm::IRBuilder<>& /*builder*/) {
  return isExtreme(in) && in.getOperand(0) == in.getOperand(1) ? in.getOperand(0) : nullptr;
}

}  // namespace

void avoidIntegerFaults(llvm::Function& function) {
  replaceEach(function, asOperationOnBits);
  llvm::for_each(llvm::instructions(function), separateSaturation);
  for (Instruction& in : llvm::make_early_inc_range(llvm::instructions(function))) {
    for (const auto hideFault :
         {hideNegation, hideOverflowTest, hideSaturation, hideSignExtension, hideUnsignedChoice, hideLargestMagnitude,
          hideComparedMagnitude, hideNarrowOperands, hideSubtractedProduct, separateChosenSaturation, hideByteRotation})
      hideFault(in);
    replaceByFirst(in, {shiftAtFullWidth, extremeOfOneValue, extremeOfScalars});
  }
}

}  // namespace cl2cm::toolchain

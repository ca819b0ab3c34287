#include <bit>

#include "translator/cm/lowering/lowering.h"
#include "translator/cm/printing/regions.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;
using passes::Simplifier;

namespace {

Value* countBits(Simplifier& b, Op op, Value* a) {
  const Scalar scalar = a->type.scalar;
  Value* low = b.unary(op, b.resize(a, Scalar::I32, false));
  if (scalar != Scalar::I64) {
    if (op == Op::Clz) low = b.binary(Op::Sub, low, 32 - bitsOf(scalar));
    return b.resize(low, scalar, false);
  }
  Value* high = b.unary(op, b.resize(b.binary(Op::LShr, a, 32), Scalar::I32, false));
  Value* count = b.binary(Op::Add, high, low);
  if (op == Op::Clz) count = b.select(b.binary(Op::Eq, high, 32), count, high);
  return b.resize(count, scalar, false);
}

// Doubles from 2^52 on are whole, and the smaller ones fit a 64-bit integer.
Value* roundDouble(Simplifier& b, Op op, Value* a) {
  const auto real = [&](double number) { return b.real(a->type, number); };
  const auto bits = [&](Value* value) { return b.convert(Op::Bitcast, value, Scalar::I64); };
  Value* magnitude = b.unary(Op::FAbs, a);
  Value* whole = b.convert(Op::FToS, magnitude, Scalar::I64);
  Value* rounded = b.convert(Op::SToF, whole, Scalar::F64);
  if (op != Op::RoundToZero) {
    Value* fraction = b.binary(Op::FSub, magnitude, rounded);
    Value* away = nullptr;
    if (op == Op::RoundToEven) {
      Value* odd = b.binary(Op::Ne, b.binary(Op::And, whole, 1), int64_t{0});
      Value* oddTie = b.binary(Op::And, odd, b.binary(Op::FEq, fraction, real(0.5)));
      away = b.binary(Op::Or, oddTie, b.binary(Op::FLt, real(0.5), fraction));
    } else {
      Value* side = op == Op::Floor ? b.binary(Op::FLt, a, real(0)) : b.binary(Op::FLt, real(0), a);
      away = b.binary(Op::And, side, b.binary(Op::FLt, real(0), fraction));
    }
    rounded = b.select(away, b.binary(Op::FAdd, rounded, real(1)), rounded);
  }
  Value* sign = b.binary(Op::And, bits(a), INT64_MIN);
  rounded = b.convert(Op::Bitcast, b.binary(Op::Or, bits(rounded), sign), Scalar::F64);
  return b.select(b.binary(Op::FLt, magnitude, real(0x1p52)), rounded, a);
}

Value* sumByElements(Simplifier& b, Value* a) {
  Value* sum = b.integer(a->type.scalar, 0);
  for (int i = 0; i < static_cast<int>(a->type.count()); ++i) {
    sum = b.binary(Op::Add, sum, b.shuffle({a}, sum->type, {i}));
  }
  return sum;
}

// Intel's back end leaves a division by a constant to the slow maths unit. A small dividend needs only a product.
Value* divideByConstant(Simplifier& b, Op op, Value* a, Value* other) {
  if (a->type.isScalar() || !other->isSplat() || other->asSigned() < 2 || bitsOf(a->type.scalar) > 32) return nullptr;
  const analysis::Range range = b.range(a);
  const bool isNarrowUnsigned = bitsOf(a->type.scalar) < 32 && (op == Op::UDiv || op == Op::URem);
  if (!range.isNonNegative() && !isNarrowUnsigned) return nullptr;
  const uint64_t largest = range.isNonNegative() ? static_cast<uint64_t>(range.hi) : maskOf(a->type.scalar);
  const uint64_t divisor = other->bits[0];
  for (int shift = 1; shift < 32; ++shift) {
    const uint64_t scale = uint64_t{1} << shift;
    const uint64_t factor = (scale + divisor - 1) / divisor;
    if (largest * factor > UINT32_MAX) break;
    if ((factor * divisor - scale) * largest >= scale) continue;
    Value* product = b.binary(Op::Mul, b.resize(a, Scalar::I32, false), static_cast<int64_t>(factor));
    Value* quotient = b.emit(largest * factor > INT32_MAX ? Op::LShr : Op::AShr, product->type,
                             {product, b.integer(product->type, shift)}, ShiftAttrs{other->asSigned()});
    quotient = b.resize(quotient, a->type.scalar, false);
    return op == Op::SDiv || op == Op::UDiv ? quotient : b.binary(Op::Sub, a, b.binary(Op::Mul, quotient, other));
  }
  return nullptr;
}

// A repeated row or column of a matrix is one region of it.
Value* broadcastRegion(Simplifier& b, const Instruction& shuffle, Type to) {
  const Type from = shuffle.result()->type;
  if (from.isScalar() || !shuffle.result()->name.empty() || !isRegion(shuffle)) return nullptr;
  std::vector<int32_t> pattern(to.count());
  for (unsigned i = 0; i < to.count(); ++i) {
    pattern[i] = shuffle.pattern()[i / to.cols % from.rows * from.cols + i % to.cols % from.cols];
  }
  Value* region = b.shuffle(shuffle.operands, to, std::move(pattern));
  return region->def != nullptr && isRegion(*region->def) ? region : nullptr;
}

// The replacement of an instruction's result, or null if it stays.
Value* expand(Simplifier& b, const Instruction& instruction, Value* a, Value* other) {
  const Op op = instruction.op;

  const Scalar scalar = a->type.scalar;
  switch (op) {
    case Op::Broadcast: return a->isOp(Op::Shuffle) ? broadcastRegion(b, *a->def, instruction.result()->type) : nullptr;

    case Op::SDiv:
    case Op::UDiv:
    case Op::SRem:
    case Op::URem: return divideByConstant(b, op, a, other);
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax: {
      if (scalar != Scalar::I64) return nullptr;
      Value* less = b.binary(hasTrait(op, kSigned) ? Op::SLt : Op::ULt, a, other);
      return op == Op::SMin || op == Op::UMin ? b.select(less, a, other) : b.select(less, other, a);
    }
    case Op::Abs: {
      if (scalar != Scalar::I64) return nullptr;
      Value* zero = b.integer(a->type, 0);
      Value* negative = b.binary(Op::SLt, a, zero);
      return b.select(negative, b.binary(Op::Sub, zero, a), a);
    }
    case Op::Clz:
    case Op::Popcount: return scalar == Scalar::I32 ? nullptr : countBits(b, op, a);
    case Op::Floor:
    case Op::Ceil:
    case Op::RoundToZero:
    case Op::RoundToEven: return scalar == Scalar::F64 ? roundDouble(b, op, a) : nullptr;

    case Op::Reduce: return a->type.isScalar() ? a : scalar == Scalar::I64 ? sumByElements(b, a) : nullptr;
    case Op::Permute: {
      if (a->type.isScalar()) return b.broadcast(a, other->type);
      const unsigned lanes = a->type.count();
      Value* lane = std::has_single_bit(lanes) ? b.binary(Op::And, other, lanes - 1) : b.binary(Op::URem, other, lanes);
      return b.emit(op, instruction.result()->type, {a, lane});
    }
    default: return nullptr;
  }
}

class OperationExpander : public passes::Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& old) override {
    Value* expanded =
        old.operands.empty() ? nullptr : expand(b, old, map(old.operands.front()), map(old.operands.back()));
    expanded != nullptr ? bind(old.result(), expanded) : copy(old);
  }
};

}  // namespace

void expandOperations(const PassContext& context, Function& function) {
  OperationExpander(context.module, function).run();
}

}  // namespace cl2cm::cm

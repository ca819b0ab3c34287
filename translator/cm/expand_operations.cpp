#include "translator/cm/expand_operations.h"

#include <bit>

#include "translator/cm/editor.h"
#include "translator/cm/regions.h"

namespace cl2cm::cm {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Value;

Value* countBits(Editor& editor, Op op, Value* a) {
  const Scalar scalar = a->type.scalar;
  Value* low = editor.unary(op, editor.resize(a, Scalar::I32, false));
  if (scalar != Scalar::I64) {
    if (op == Op::Clz) low = editor.binary(Op::Sub, low, 32 - ir::bitsOf(scalar));
    return editor.resize(low, scalar, false);
  }
  Value* high = editor.unary(op, editor.resize(editor.binary(Op::LShr, a, 32), Scalar::I32, false));
  Value* count = editor.binary(Op::Add, high, low);
  if (op == Op::Clz) count = editor.select(editor.binary(Op::Eq, high, 32), count, high);
  return editor.resize(count, scalar, false);
}

// Doubles from 2^52 on are whole, and the smaller ones fit a 64-bit integer.
Value* roundDouble(Editor& editor, Op op, Value* a) {
  const auto real = [&](double number) { return editor.real(a->type, number); };
  const auto bits = [&](Value* value) { return editor.convert(Op::Bitcast, value, Scalar::I64); };
  Value* magnitude = editor.unary(Op::FAbs, a);
  Value* whole = editor.convert(Op::FToS, magnitude, Scalar::I64);
  Value* rounded = editor.convert(Op::SToF, whole, Scalar::F64);
  if (op != Op::RoundToZero) {
    Value* fraction = editor.binary(Op::FSub, magnitude, rounded);
    Value* away = nullptr;
    if (op == Op::RoundToEven) {
      Value* odd = editor.binary(Op::Ne, editor.binary(Op::And, whole, 1), int64_t{0});
      Value* oddTie = editor.binary(Op::And, odd, editor.binary(Op::FEq, fraction, real(0.5)));
      away = editor.binary(Op::Or, oddTie, editor.binary(Op::FLt, real(0.5), fraction));
    } else {
      Value* side = op == Op::Floor ? editor.binary(Op::FLt, a, real(0)) : editor.binary(Op::FLt, real(0), a);
      away = editor.binary(Op::And, side, editor.binary(Op::FLt, real(0), fraction));
    }
    rounded = editor.select(away, editor.binary(Op::FAdd, rounded, real(1)), rounded);
  }
  Value* sign = editor.binary(Op::And, bits(a), INT64_MIN);
  rounded = editor.convert(Op::Bitcast, editor.binary(Op::Or, bits(rounded), sign), Scalar::F64);
  return editor.select(editor.binary(Op::FLt, magnitude, real(0x1p52)), rounded, a);
}

Value* sumByElements(Editor& editor, Value* a) {
  Value* sum = editor.integer(a->type.scalar, 0);
  for (int i = 0; i < static_cast<int>(a->type.count()); ++i) {
    sum = editor.binary(Op::Add, sum, editor.shuffle({a}, sum->type, {i}));
  }
  return sum;
}

// Intel's back end leaves a division by a constant to the slow maths unit. A small dividend needs only a product.
Value* divideByConstant(Editor& editor, analysis::Ranges& ranges, Op op, Value* a, Value* b) {
  if (a->type.isScalar() || !b->isSplat() || b->asSigned() < 2 || ir::bitsOf(a->type.scalar) > 32) return nullptr;
  const analysis::Range range = ranges.of(a);
  const bool isNarrowUnsigned = ir::bitsOf(a->type.scalar) < 32 && (op == Op::UDiv || op == Op::URem);
  if (!range.isNonNegative() && !isNarrowUnsigned) return nullptr;
  const uint64_t largest = range.isNonNegative() ? static_cast<uint64_t>(range.hi) : ir::maskOf(a->type.scalar);
  const uint64_t divisor = b->bits[0];
  for (int shift = 1; shift < 32; ++shift) {
    const uint64_t scale = uint64_t{1} << shift;
    const uint64_t factor = (scale + divisor - 1) / divisor;
    if (largest * factor > UINT32_MAX) break;
    if ((factor * divisor - scale) * largest >= scale) continue;
    Value* product = editor.binary(Op::Mul, editor.resize(a, Scalar::I32, false), static_cast<int64_t>(factor));
    Value* quotient = editor.emit(largest * factor > INT32_MAX ? Op::LShr : Op::AShr, product->type,
                                  {product, editor.integer(product->type, shift)}, {.index = b->asSigned()});
    quotient = editor.resize(quotient, a->type.scalar, false);
    return op == Op::SDiv || op == Op::UDiv ? quotient : editor.binary(Op::Sub, a, editor.binary(Op::Mul, quotient, b));
  }
  return nullptr;
}

// A repeated row or column of a matrix is one region of it.
Value* broadcastRegion(Editor& editor, const ir::Instruction& shuffle, ir::Type to) {
  const ir::Type from = shuffle.result()->type;
  if (from.isScalar() || !shuffle.result()->name.empty() || !regionOf(shuffle, "")) return nullptr;
  std::vector<int32_t> pattern(to.count());
  for (unsigned i = 0; i < to.count(); ++i) {
    pattern[i] = shuffle.attrs.pattern[i / to.cols % from.rows * from.cols + i % to.cols % from.cols];
  }
  Value* region = editor.shuffle(shuffle.operands, to, std::move(pattern));
  return regionOf(*region->def, "") ? region : nullptr;
}

// The replacement of an instruction's result, or null if it stays.
Value* expand(Editor& editor, analysis::Ranges& ranges, ir::Instruction& instruction) {
  if (instruction.operands.empty()) return nullptr;
  const Op op = instruction.op;
  Value* a = instruction.operands.front();
  Value* b = instruction.operands.back();
  const Scalar scalar = a->type.scalar;
  switch (op) {
    case Op::Broadcast:
      return a->isOp(Op::Shuffle) ? broadcastRegion(editor, *a->def, instruction.result()->type) : nullptr;
    case Op::PtrAdd: return editor.binary(Op::Add, a, b);
    case Op::SDiv:
    case Op::UDiv:
    case Op::SRem:
    case Op::URem: return divideByConstant(editor, ranges, op, a, b);
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax: {
      if (scalar != Scalar::I64) return nullptr;
      Value* less = editor.binary(op == Op::SMin || op == Op::SMax ? Op::SLt : Op::ULt, a, b);
      return op == Op::SMin || op == Op::UMin ? editor.select(less, a, b) : editor.select(less, b, a);
    }
    case Op::Abs: {
      if (scalar != Scalar::I64) return nullptr;
      Value* zero = editor.integer(a->type, 0);
      Value* negative = editor.binary(Op::SLt, a, zero);
      return editor.select(negative, editor.binary(Op::Sub, zero, a), a);
    }
    case Op::Clz:
    case Op::Popcount: return scalar == Scalar::I32 ? nullptr : countBits(editor, op, a);
    case Op::Floor:
    case Op::Ceil:
    case Op::RoundToZero:
    case Op::RoundToEven: return scalar == Scalar::F64 ? roundDouble(editor, op, a) : nullptr;
    case Op::Any:
    case Op::All: return a->type.isScalar() ? a : nullptr;
    case Op::Reduce: return a->type.isScalar() ? a : scalar == Scalar::I64 ? sumByElements(editor, a) : nullptr;
    case Op::Permute: {
      if (a->type.isScalar()) return editor.broadcast(a, b->type);
      const unsigned lanes = a->type.count();
      instruction.operands[1] =
          std::has_single_bit(lanes) ? editor.binary(Op::And, b, lanes - 1) : editor.binary(Op::URem, b, lanes);
      return nullptr;
    }
    default: return nullptr;
  }
}

}  // namespace

void expandOperations(ir::Function& function) {
  analysis::Ranges ranges = rangesOf(function);
  Editor editor(function);
  editor.run([&](ir::Instruction& instruction) {
    Value* replacement = expand(editor, ranges, instruction);
    return replacement != nullptr && editor.replace(instruction.result(), replacement);
  });
}

}  // namespace cl2cm::cm

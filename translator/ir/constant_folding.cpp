#include "translator/ir/constant_folding.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace cl2cm::ir {

namespace {

uint64_t foldInteger(Op op, Scalar type, uint64_t a, uint64_t b) {
  const int64_t sa = signExtend(a, type);
  const int64_t sb = signExtend(b, type);
  const unsigned count = b & (bitsOf(type) - 1);
  switch (op) {
    case Op::Add:
    case Op::PtrAdd: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::SDiv: return sb == 0 ? 0 : sb == -1 ? -a : sa / sb;
    case Op::UDiv: return b == 0 ? 0 : a / b;
    case Op::SRem: return sb == 0 || sb == -1 ? 0 : sa % sb;
    case Op::URem: return b == 0 ? 0 : a % b;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return a << count;
    case Op::LShr: return a >> count;
    case Op::AShr: return sa >> count;
    case Op::SMin: return std::min(sa, sb);
    case Op::SMax: return std::max(sa, sb);
    case Op::UMin: return std::min(a, b);
    case Op::UMax: return std::max(a, b);
    case Op::Abs: return sa < 0 ? -a : a;
    case Op::Clz: return std::countl_zero(a) - (64 - bitsOf(type));
    case Op::Popcount: return std::popcount(a);
    case Op::Eq: return a == b;
    case Op::Ne: return a != b;
    case Op::SLt: return sa < sb;
    case Op::SLe: return sa <= sb;
    case Op::ULt: return a < b;
    case Op::ULe: return a <= b;
    case Op::SExt: return sa;
    default: return a;
  }
}

template <typename Real>
uint64_t bitsFrom(Real number) {
  return std::bit_cast<std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>>(number);
}

template <typename Real>
uint64_t foldReal(Op op, Real a, Real b, Real c) {
  switch (op) {
    case Op::FAdd: return bitsFrom(a + b);
    case Op::FSub: return bitsFrom(a - b);
    case Op::FMul: return bitsFrom(a * b);
    case Op::FDiv: return bitsFrom(a / b);
    case Op::FMin: return bitsFrom(std::isnan(a) || b < a ? b : a);
    case Op::FMax: return bitsFrom(std::isnan(a) || b > a ? b : a);
    case Op::Fma:
    case Op::Mad: return bitsFrom(std::fma(a, b, c));
    case Op::Sqrt: return bitsFrom(std::sqrt(a));
    case Op::Floor: return bitsFrom(std::floor(a));
    case Op::Ceil: return bitsFrom(std::ceil(a));
    case Op::RoundToZero: return bitsFrom(std::trunc(a));
    case Op::RoundToEven: return bitsFrom(std::nearbyint(a));
    case Op::NativeExp2: return bitsFrom(std::exp2(a));
    case Op::NativeLog2: return bitsFrom(std::log2(a));
    case Op::NativeSin: return bitsFrom(std::sin(a));
    case Op::NativeCos: return bitsFrom(std::cos(a));
    case Op::FEq: return a == b;
    case Op::FNe: return a != b;
    case Op::FLt: return a < b;
    case Op::FLe: return a <= b;
    default:
      if (a >= Real(0x1p63) && a < Real(0x1p64)) return static_cast<uint64_t>(a);
      return std::abs(a) <= Real(0x1p63) ? static_cast<int64_t>(a) : 0;
  }
}

template <typename Integer>
uint64_t toReal(Integer number, Scalar type) {
  return type == Scalar::F32 ? bitsFrom(static_cast<float>(number)) : fromDouble(static_cast<double>(number), type);
}

uint64_t fold(Op op, Scalar result, Scalar input, uint64_t a, uint64_t b, uint64_t c) {
  const uint64_t signBit = uint64_t{1} << (bitsOf(input) - 1);
  switch (op) {
    case Op::Select: return a != 0 ? b : c;
    case Op::Bitcast: return a;
    case Op::FNeg: return a ^ signBit;
    case Op::FAbs: return a & ~signBit;
    case Op::SToF: return toReal(signExtend(a, input), result);
    case Op::UToF: return toReal(a, result);
    case Op::FToF: return fromDouble(toDouble(a, input), result);
    default: break;
  }
  const auto single = [](uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); };
  if (input == Scalar::F32) return foldReal(op, single(a), single(b), single(c));
  if (!isFloat(input)) return foldInteger(op, input, a, b);
  // A double has enough bits to spare that rounding it again gives the right half.
  const uint64_t bits = foldReal(op, toDouble(a, input), toDouble(b, input), toDouble(c, input));
  return result == Scalar::F16 ? fromDouble(toDouble(bits, Scalar::F64), result) : bits;
}

}  // namespace

uint64_t foldElement(Op op, Scalar result, Scalar input, std::span<const uint64_t> operands) {
  const auto operand = [&](size_t i) { return i < operands.size() ? operands[i] : 0; };
  return fold(op, result, input, operand(0), operand(1), operand(2)) & maskOf(result);
}

}  // namespace cl2cm::ir

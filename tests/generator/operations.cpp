#include "tests/generator/operations.h"

#include <algorithm>
#include <cmath>

namespace cl2cm::generator {
namespace {

using Form = Operation::Form;
using UnsignedWide = unsigned __int128;

uint64_t pattern(Type type, Wide value) { return type.withKind(Type::Kind::Unsigned).wrap(value); }
unsigned shiftCount(Type type, Wide count) { return count & (type.bits() - 1); }
Wide saturate(Type type, Wide value) { return std::clamp(value, type.lowest(), type.highest()); }
Wide product(Wide a, Wide b) { return static_cast<UnsignedWide>(a) * static_cast<UnsignedWide>(b); }
bool less(Type type, Wide a, Wide b) { return type.isFloat() ? asFloat(a) < asFloat(b) : a < b; }
bool equal(Type type, Wide a, Wide b) { return !less(type, a, b) && !less(type, b, a); }

Wide shiftLeft(Type type, Wide value, Wide count) {
  // C leaves the shift of a negative number undefined, so its result is made one that the type cannot hold.
  return product(pattern(type, value), Wide{1} << shiftCount(type, count));
}

Wide rotateLeft(Type type, Wide value, Wide count) {
  const UnsignedWide shifted = UnsignedWide{pattern(type, value)} << shiftCount(type, count);
  return shifted | shifted >> type.bits();
}

// A half has 11 significant bits, none of them below 2^-24. One that overflows is rejected by the evaluator.
float toHalf(float value) {
  const int exponent = std::max(std::ilogb(value), -14) - 10;
  const float rounded =
      value == 0 || !std::isfinite(value) ? value : std::ldexp(std::nearbyint(std::ldexp(value, -exponent)), exponent);
  return std::abs(rounded) > 65504 ? INFINITY : rounded;
}

double real(Wide value) { return static_cast<double>(value); }
Wide doubleBits(double value) { return std::bit_cast<int64_t>(value); }
double widened(Wide bits) { return asFloat(bits); }

#define LANE(result) \
  []([[maybe_unused]] Type t, Wide a, [[maybe_unused]] Wide b, [[maybe_unused]] Wide c) -> Wide { return result; }

constexpr Operation kOperations[] = {
    {"+", Form::Arithmetic, 2, "(A + B)", LANE(a + b), "atomic_add"},
    {"-", Form::Arithmetic, 2, "(A - B)", LANE(a - b), "atomic_sub"},
    {"*", Form::Arithmetic, 2, "(A * B)", LANE(product(a, b))},
    {"<<", Form::Arithmetic, 2, "(A << B)", LANE(shiftLeft(t, a, b))},
    {"negate", Form::Arithmetic, 1, "(- A)", LANE(-a)},
    {"/", Form::Division, 2, "(A / B)", LANE(a / b)},
    {"%", Form::Division, 2, "(A % B)", LANE(a % b)},
    {">>", Form::Total, 2, "(A >> B)", LANE(a >> shiftCount(t, b))},
    {"&", Form::Total, 2, "(A & B)", LANE(a & b), "atomic_and"},
    {"|", Form::Total, 2, "(A | B)", LANE(a | b), "atomic_or"},
    {"^", Form::Total, 2, "(A ^ B)", LANE(a ^ b), "atomic_xor"},
    {"~", Form::Total, 1, "(~A)", LANE(~a)},
    {"<", Form::Comparison, 2, "(A < B)", LANE(less(t, a, b))},
    {"<=", Form::Comparison, 2, "(A <= B)", LANE(!less(t, b, a))},
    {">", Form::Comparison, 2, "(A > B)", LANE(less(t, b, a))},
    {">=", Form::Comparison, 2, "(A >= B)", LANE(!less(t, a, b))},
    {"==", Form::Comparison, 2, "(A == B)", LANE(equal(t, a, b))},
    {"!=", Form::Comparison, 2, "(A != B)", LANE(!equal(t, a, b))},
    {"min", Form::Builtin, 2, "min(A, B)", LANE(std::min(a, b)), "atomic_min"},
    {"max", Form::Builtin, 2, "max(A, B)", LANE(std::max(a, b)), "atomic_max"},
    {"clamp", Form::Builtin, 3, "clamp(A, B, C)", LANE(std::min(std::max(a, b), c))},
    {"abs", Form::Builtin, 1, "as_T(abs(A))", LANE(a < 0 ? -a : a)},
    {"abs_diff", Form::Builtin, 2, "as_T(abs_diff(A, B))", LANE(a < b ? b - a : a - b)},
    {"add_sat", Form::Builtin, 2, "add_sat(A, B)", LANE(saturate(t, a + b))},
    {"sub_sat", Form::Builtin, 2, "sub_sat(A, B)", LANE(saturate(t, a - b))},
    {"hadd", Form::Builtin, 2, "hadd(A, B)", LANE((a + b) >> 1)},
    {"rhadd", Form::Builtin, 2, "rhadd(A, B)", LANE((a + b + 1) >> 1)},
    {"mul_hi", Form::Builtin, 2, "mul_hi(A, B)", LANE(product(a, b) >> t.bits())},
    {"rotate", Form::Builtin, 2, "rotate(A, B)", LANE(rotateLeft(t, a, b))},
    {"clz", Form::Builtin, 1, "clz(A)", LANE(t.bits() - std::bit_width(pattern(t, a)))},
    {"popcount", Form::Builtin, 1, "popcount(A)", LANE(std::popcount(pattern(t, a)))},
    {"bitselect", Form::Builtin, 3, "bitselect(A, B, C)", LANE((a & ~c) | (b & c))},
    {"select", Form::Builtin, 3, "select(A, B, C)", LANE((t.lanes > 1 ? pattern(t, c) >> (t.bits() - 1) : c) ? b : a)},
    {"fadd", Form::Floating, 2, "(A + B)", LANE(floatBits(asFloat(a) + asFloat(b)))},
    {"fsub", Form::Floating, 2, "(A - B)", LANE(floatBits(asFloat(a) - asFloat(b)))},
    {"fmul", Form::Floating, 2, "(A * B)", LANE(floatBits(asFloat(a) * asFloat(b)))},
    {"fmin", Form::Floating, 2, "fmin(A, B)", LANE(less(t, a, b) ? a : b)},
    {"fabs", Form::Floating, 1, "fabs(A)", LANE(floatBits(std::fabs(asFloat(a))))},
    {"floor", Form::Floating, 1, "floor(A)", LANE(floatBits(std::floor(asFloat(a))))},
    {"half +", Form::Half, 2, "convert_T(convert_H(A) + convert_H(B))",
     LANE(floatBits(toHalf(toHalf(asFloat(a)) + toHalf(asFloat(b)))))},
    {"half *", Form::Half, 2, "convert_T(convert_H(A) * convert_H(B))",
     LANE(floatBits(toHalf(toHalf(asFloat(a)) * toHalf(asFloat(b)))))},
    {"half rint", Form::Half, 1, "convert_T(rint(convert_H(A)))", LANE(floatBits(std::nearbyint(toHalf(asFloat(a)))))},
    // No value has the type double. The low bits of a result show its rounding.
    {"double +", Form::Builtin, 2, "convert_T(as_W(convert_D(A) + convert_D(B)))", LANE(doubleBits(real(a) + real(b)))},
    {"double /", Form::Builtin, 2, "convert_T(as_W(convert_D(A) / (convert_D(B) + 0.5)))",
     LANE(doubleBits(real(a) / (real(b) + 0.5)))},
    {"double sqrt", Form::Builtin, 1, "convert_T(as_W(sqrt(fabs(convert_D(A)))))",
     LANE(doubleBits(std::sqrt(std::fabs(real(a)))))},
    {"double fma", Form::Builtin, 3, "convert_T(as_W(fma(convert_D(A), (D)(0.1), convert_D(B) * convert_D(C))))",
     LANE(doubleBits(std::fma(real(a), 0.1, real(b) * real(c))))},
    {"double *", Form::Builtin, 2, "convert_T_sat(convert_D(A) * convert_D(B) * 0.3)",
     LANE(saturate(t, static_cast<Wide>(std::clamp(real(a) * real(b) * 0.3, -0x1p70, 0x1p70))))},
    {"double floor", Form::Builtin, 2, "convert_T_sat(fmax(floor(convert_D(A) / 3), convert_D(B)))",
     LANE(saturate(t, static_cast<Wide>(std::fmax(std::floor(real(a) / 3), real(b)))))},
    {"double <", Form::Builtin, 3, "select(A, B, convert_T(convert_D(A) * 0.7 < convert_D(C)))",
     LANE(real(a) * 0.7 < real(c) ? b : a)},
    {"widened /", Form::Floating, 2, "convert_T(convert_D(A) / (fabs(convert_D(B)) + 0.1))",
     LANE(floatBits(static_cast<float>(widened(a) / (std::fabs(widened(b)) + 0.1))))},
    {"widened *", Form::Floating, 2, "convert_T(convert_D(A) * 0.1 * convert_D(B))",
     LANE(floatBits(static_cast<float>(widened(a) * 0.1 * widened(b))))},
    {"mad_hi", Form::Builtin, 3, "mad_hi(A, B, C)", LANE((product(a, b) >> t.bits()) + c)},
    {"ctz", Form::Builtin, 1, "ctz(A)", LANE(a == 0 ? t.bits() : std::countr_zero(pattern(t, a)))},
    {"fma", Form::Floating, 3, "fma(A, B, C)", LANE(floatBits(std::fma(asFloat(a), asFloat(b), asFloat(c))))},
    {"rint", Form::Floating, 1, "rint(A)", LANE(floatBits(std::nearbyint(asFloat(a))))},
    {"trunc", Form::Floating, 1, "trunc(A)", LANE(floatBits(std::trunc(asFloat(a))))},
    {"copysign", Form::Floating, 2, "copysign(A, B + 0.1f)",
     LANE(floatBits(std::copysign(asFloat(a), asFloat(b) + 0.1f)))},
};

using Among = Collective::Among;

constexpr Collective kCollectives[] = {
    {"work_group_reduce_add(A)", Among::All},
    {"work_group_reduce_min(A)", Among::All, "min"},
    {"work_group_scan_inclusive_max(A)", Among::UpToOwn, "max"},
    {"work_group_scan_exclusive_add(A)", Among::BelowOwn},
    {"work_group_broadcast(A, 0, 0)", Among::First},
    {"sub_group_reduce_add(A)", Among::All},
    {"sub_group_reduce_max(A)", Among::All, "max"},
    {"sub_group_scan_inclusive_add(A)", Among::UpToOwn},
    {"sub_group_scan_exclusive_add(A)", Among::BelowOwn},
    {"sub_group_broadcast(A, 0)", Among::First},
    {"sub_group_shuffle(A, (get_sub_group_local_id() + 1) % get_sub_group_size())", Among::Neighbour},
    {"sub_group_non_uniform_reduce_xor(A)", Among::All, "^"},
    {"sub_group_non_uniform_scan_inclusive_min(A)", Among::UpToOwn, "min"},
    {"sub_group_non_uniform_scan_exclusive_add(A)", Among::BelowOwn},
};

}  // namespace

std::span<const Collective> collectives() { return kCollectives; }
std::span<const Operation> operations() { return kOperations; }

int findOperation(std::string_view name) {
  return std::ranges::find(kOperations, name, &Operation::name) - kOperations;
}

}  // namespace cl2cm::generator

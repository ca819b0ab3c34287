// CM's built-in functions. Each takes scalars too, and a last argument of SAT saturates the result.
#pragma once

#include "cm_operators.h"

namespace cm_detail {

// A built-in gives a vector, also for a matrix.
#ifdef CM_DETAIL_VERSION_1
template <class T, class S>
using Outcome = typename S::template Of<T>;
#else
template <class T, class S>
using Outcome = vector<T, S::kSize>;
#endif

// Scalars convert to float by themselves.
template <class X>
inline constexpr bool kPassesAsFloat = Traits<X>::kSize == 0 || (kIsFloat<Element<X>> && sizeof(Element<X>) < 8);

// Stands for a result type that was left out.
struct Unstated;

template <class T, class S, class U>
auto finish(const Lanes<U, S::kSize>& x, int flags) {
  Outcome<T, S> result;
  if (flags & SAT) {
    convertSaturating(result, x);
  } else {
    result.raw = __builtin_convertvector(x.raw, Raw<T, S::kSize>);
  }
  if constexpr (S::kIsScalar) {
    return T(result.raw[0]);
  } else {
    return result;
  }
}

// Most calls have no flags, and an overload without them spares compiling the saturation.
template <class T, class S, class U>
auto finish(const Lanes<U, S::kSize>& x) {
  if constexpr (S::kIsScalar) {
    return T(x.raw[0]);
  } else {
    Outcome<T, S> result;
    result.raw = __builtin_convertvector(x.raw, Raw<T, S::kSize>);
    return result;
  }
}

template <MathOp Op, class T, class A, class B, class... Flags>
auto floatFunction(const A& a, const B& b, Flags... flags) {
  static_assert(sizeof(Element<A>) < 8 || !kIsFloat<Element<A>>, "this function has no double form");
  CM_DETAIL_AS_INTEL((kPassesAsFloat<Choose<Traits<A>::kSize == 0, B, A>>), "this function takes floats");
  constexpr int N = Shape<A, B>::kSize;
  Lanes<float, N> result;
  math<Op>(result, as<float, N>(a), as<float, N>(b));
  return finish<T, Shape<A, B>>(result, flags...);
}

// Operands of one type are not widened, as the result is one of them.
template <bool Larger, class T, class A, class B, class... Flags>
auto extreme(const A& a, const B& b, Flags... flags) {
  CM_DETAIL_AS_INTEL(kIsFloat<Element<A>> == kIsFloat<Element<B>>, "both operands must be integers, or both floats");
  using U = Choose<__is_same(Element<A>, Element<B>), Element<A>, Common<A, B>>;
  constexpr int N = Shape<A, B>::kSize;
  Lanes<U, N> result;
  if constexpr (kIsFloat<U>) {
    math<Larger ? MathOp::Max : MathOp::Min>(result, as<U, N>(a), as<U, N>(b));
  } else {
    integerExtreme<Larger>(result, as<U, N>(a), as<U, N>(b));
  }
  return finish<T, Shape<A, B>>(result, flags...);
}

// A type in which sums and products of the operands do not overflow before they are saturated.
template <class A, class B>
using Roomy = Choose<(kIsFloat<Common<A, B>> || sizeof(Element<A>) + sizeof(Element<B>) < 4), Common<A, B>, long long>;

template <class T, int N, class Combine>
T reduce(const Value<T, 1, N, false, false>& x, Combine combine) {
  if constexpr (N == 1) {
    return x(0);
  } else {
    constexpr int kHalf = N / 2;
    const Value<T, 1, kHalf, false, false> pairs =
        combine(x.template select<kHalf, 1>(0), x.template select<kHalf, 1>(kHalf));
    const T total = reduce(pairs, combine);
    if constexpr (N % 2 == 0) return total;
    return combine(vector<T, 1>(total), x.template select<1, 1>(N - 1))(0);
  }
}

}  // namespace cm_detail

#define CM_DETAIL_FLOAT_FUNCTION(name, op)                                         \
  template <class A, class... Flags>                                               \
  auto name(const A& a, Flags... flags) {                                          \
    return cm_detail::floatFunction<cm_detail::MathOp::op, float>(a, a, flags...); \
  }
#define CM_DETAIL_ROUNDING(name, op)                                                                     \
  template <class T = cm_detail::Unstated, class A, class... Flags>                                      \
  auto name(const A& a, Flags... flags) {                                                                \
    using namespace cm_detail;                                                                           \
    CM_DETAIL_AS_INTEL(!__is_same(T, Unstated), #name " needs its result type, as in " #name "<float>"); \
    return floatFunction<MathOp::op, Choose<__is_same(T, Unstated), float, T>>(a, a, flags...);          \
  }

CM_DETAIL_FLOAT_FUNCTION(cm_sqrt, Sqrt)
CM_DETAIL_FLOAT_FUNCTION(cm_rsqrt, Rsqrt)
CM_DETAIL_FLOAT_FUNCTION(cm_inv, Inv)
CM_DETAIL_FLOAT_FUNCTION(cm_log, Log)
CM_DETAIL_FLOAT_FUNCTION(cm_exp, Exp)
CM_DETAIL_FLOAT_FUNCTION(cm_sin, Sin)
CM_DETAIL_FLOAT_FUNCTION(cm_cos, Cos)
CM_DETAIL_ROUNDING(cm_rndd, Floor)
CM_DETAIL_ROUNDING(cm_rndu, Ceil)
CM_DETAIL_ROUNDING(cm_rndz, Trunc)
CM_DETAIL_ROUNDING(cm_rnde, RoundEven)

#undef CM_DETAIL_FLOAT_FUNCTION
#undef CM_DETAIL_ROUNDING

template <class A>
auto cm_frc(const A& a) {
  return cm_detail::floatFunction<cm_detail::MathOp::Fraction, float>(a, a);
}

template <class A, class B, class... Flags>
auto cm_pow(const A& a, const B& b, Flags... flags) {
  return cm_detail::floatFunction<cm_detail::MathOp::Pow, float>(a, b, flags...);
}

// Not in Intel's CM, where a * b + c becomes the same instruction. Portable code tests the macro.
#define CM_HAS_FMA 1
template <class A, class B, class C>
auto cm_fma(const A& a, const B& b, const C& c) {
  using namespace cm_detail;
  using T = Common<A, B>;
  using S = Shape<Choose<Shape<A, B>::kIsScalar, C, A>, B>;
  Lanes<T, S::kSize> result;
  fusedMultiplyAdd(result, as<T, S::kSize>(a), as<T, S::kSize>(b), as<T, S::kSize>(c));
  return finish<T, S>(result);
}

#ifdef CM_HAS_IEEE_DIV_SQRT
template <class A>
auto cm_sqrt_ieee(const A& a) {
  using namespace cm_detail;
  static_assert(kIsFloat<Element<A>>, "cm_sqrt_ieee takes floats or doubles");
  Lanes<Element<A>, Shape<A>::kSize> result;
  ieeeSqrt(result, as<Element<A>, Shape<A>::kSize>(a));
  return finish<Element<A>, Shape<A>>(result);
}

template <class A, class B>
auto cm_div_ieee(const A& a, const B& b) {
  using namespace cm_detail;
  using T = Element<Choose<Traits<A>::kSize == 0, B, A>>;
  static_assert(kIsFloat<T>, "cm_div_ieee takes floats or doubles");
  constexpr int N = Shape<A, B>::kSize;
  Lanes<T, N> result;
  ieeeDivide(result, as<T, N>(a), as<T, N>(b));
  return finish<T, Shape<A, B>>(result);
}
#endif

template <class T, class A, class B, class... Flags>
auto cm_min(const A& a, const B& b, Flags... flags) {
  return cm_detail::extreme<false, T>(a, b, flags...);
}

template <class T, class A, class B, class... Flags>
auto cm_max(const A& a, const B& b, Flags... flags) {
  return cm_detail::extreme<true, T>(a, b, flags...);
}

template <class T, class A, class... Flags>
auto cm_abs(const A& a, Flags... flags) {
  using namespace cm_detail;
  using U = decltype(+Element<A>());
  Lanes<U, Shape<A>::kSize> result = as<U, Shape<A>::kSize>(a);
  if constexpr (kIsSigned<Element<A>>) absolute(result, result);
  return finish<T, Shape<A>>(result, flags...);
}

#define CM_DETAIL_ARITHMETIC(name, expression)                          \
  template <class T, class A, class B, class... Flags>                  \
  auto name(const A& left, const B& right, Flags... flags) {            \
    using namespace cm_detail;                                          \
    using U = Choose<sizeof...(Flags) == 0, Common<A, B>, Roomy<A, B>>; \
    const vector<U, Shape<A, B>::kSize> a = left;                       \
    const vector<U, Shape<A, B>::kSize> b = right;                      \
    return finish<T, Shape<A, B>>(expression, flags...);                \
  }

CM_DETAIL_ARITHMETIC(cm_add, a + b)
CM_DETAIL_ARITHMETIC(cm_mul, a* b)
CM_DETAIL_ARITHMETIC(cm_avg, (a | b) - ((a ^ b) >> 1))
CM_DETAIL_ARITHMETIC(cm_shl, a << (b & 31))

#undef CM_DETAIL_ARITHMETIC

// Returns the high halves of 32-bit products, and leaves the low halves in `low`.
template <class Low, class A, class B>
auto cm_imul(Low&& low, const A& a, const B& b) {
  using namespace cm_detail;
  using T = Common<A, B>;
  static_assert(sizeof(T) == 4 && !kIsFloat<T>, "cm_imul takes 32-bit integers");
  CM_DETAIL_AS_INTEL(kIsWritable<Low> && (!Traits<Low>::kIsMatrix || Traits<A>::kIsMatrix),
                     "cm_imul leaves the low halves in a vector, or in a matrix if its first factor is one");
  constexpr int N = Shape<A, B>::kSize;
  Lanes<T, N> high;
  multiplyHigh(high, as<T, N>(a), as<T, N>(b));
  low = vector<T, N>(a) * b;
  return finish<Element<Low>, Shape<A, B>>(high);
}

template <class A>
auto cm_cbit(const A& a) {
  using namespace cm_detail;
  static_assert(sizeof(Element<A>) <= 4 && !kIsFloat<Element<A>>, "cm_cbit takes integers of up to 32 bits");
  Lanes<uint, Shape<A>::kSize> result = as<uint, Shape<A>::kSize>(a);
  result.raw &= ~0u >> (32 - 8 * sizeof(Element<A>));
  countBits(result, result);
  return finish<uint, Shape<A>>(result);
}

template <class T = cm_detail::Unstated, class A>
auto cm_lzd(const A& a) {
  using namespace cm_detail;
  static_assert(sizeof(Element<A>) <= 4 && !kIsFloat<Element<A>>, "cm_lzd takes integers of up to 32 bits");
  CM_DETAIL_AS_INTEL(!__is_same(T, Unstated), "cm_lzd needs its result type, as in cm_lzd<uint>");
  Lanes<uint, Shape<A>::kSize> result;
  countLeadingZeros(result, as<uint, Shape<A>::kSize>(a));
  return finish<Choose<__is_same(T, Unstated), uint, T>, Shape<A>>(result);
}

template <class T, class A>
T cm_sum(const A& a) {
  return cm_detail::reduce(vector<T, A::n_elems()>(a), [](const auto& x, const auto& y) { return x + y; });
}

template <class T, class A>
T cm_reduced_min(const A& a) {
  using U = cm_detail::Element<A>;
  return cm_detail::reduce(vector<U, A::n_elems()>(a), [](const auto& x, const auto& y) { return cm_min<U>(x, y); });
}

template <class T, class A>
T cm_reduced_max(const A& a) {
  using U = cm_detail::Element<A>;
  return cm_detail::reduce(vector<U, A::n_elems()>(a), [](const auto& x, const auto& y) { return cm_max<U>(x, y); });
}

template <class A>
uint cm_pack_mask(const A& a) {
  constexpr int N = A::n_elems();
  static_assert(N == 8 || N == 16 || N == 32, "cm_pack_mask takes 8, 16 or 32 elements");
  CM_DETAIL_AS_INTEL(__is_same(cm_detail::Element<A>, ushort), "cm_pack_mask takes ushort elements");
  return cm_detail::packMask(cm_detail::truth<N>(a & 1));
}

template <class T, int N>
vector<T, N> cm_unpack_mask(uint bits) {
  return cm_detail::finish<T, cm_detail::Shape<vector<T, N>>>(cm_detail::mergeMask<N>(bits));
}

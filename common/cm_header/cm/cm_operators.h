// Element-wise operators. They promote as C++ does for scalars, and comparisons give ushort elements of 0 or 1.
#pragma once

#include "cm_values.h"

namespace cm_detail {

// The shape of an element-wise result: that of the first matrix, or else of a vector.
template <class A, class B = A>
struct Shape {
  using Lead = Traits<Choose<(Traits<A>::kSize == 0 || (!Traits<A>::kIsMatrix && Traits<B>::kIsMatrix)), B, A>>;
  static constexpr bool kIsScalar = Lead::kSize == 0;
  static constexpr int kSize = kIsScalar ? 1 : Lead::kSize;
  template <class T>
  using Of = Value<T, Lead::kRows, kSize / Lead::kRows, Lead::kIsMatrix, false>;
};

template <class A, class B>
using Common = decltype(Element<A>() + Element<B>());

#define CM_DETAIL_OPERATOR(op, Type, Result, ...)     \
  template <class A, class B>                         \
  auto operator op(const A& left, const B& right) {   \
    using T = Type;                                   \
    constexpr int N = Shape<A, B>::kSize;             \
    const Lanes<T, N>& a = as<T, N>(left);            \
    const Lanes<T, N>& b = as<T, N>(right);           \
    typename Shape<A, B>::template Of<Result> result; \
    __VA_ARGS__;                                      \
    return result;                                    \
  }

#define CM_DETAIL_ASSIGNMENT(op)                                 \
  template <class A, class B>                                    \
  CM_DETAIL_INLINE A&& operator op## = (A && left, B && right) { \
    left = left op static_cast<B&&>(right);                      \
    return static_cast<A&&>(left);                               \
  }

#define CM_DETAIL_COMMON Common<A, B>
#define CM_DETAIL_ARITHMETIC(op)                                           \
  CM_DETAIL_OPERATOR(op, CM_DETAIL_COMMON, T, result.raw = a.raw op b.raw) \
  CM_DETAIL_ASSIGNMENT(op)
#define CM_DETAIL_DIVISION(op)                                                                 \
  CM_DETAIL_OPERATOR(op, CM_DETAIL_COMMON, T, if constexpr (!kIsFloat<T>) checkDivision(a, b); \
                     result.raw = a.raw op b.raw)                                              \
  CM_DETAIL_ASSIGNMENT(op)
#define CM_DETAIL_SHIFT(op)                                                                        \
  CM_DETAIL_OPERATOR(op, decltype(+Element<A>()), T, result.raw = a.raw op(b.raw & kShiftMask<T>)) \
  CM_DETAIL_ASSIGNMENT(op)
#define CM_DETAIL_COMPARISON(op)                   \
  CM_DETAIL_OPERATOR(op, CM_DETAIL_COMMON, ushort, \
                     result.raw = __builtin_convertvector(a.raw op b.raw, Raw<ushort, N>) & 1)

CM_DETAIL_ARITHMETIC(+)
CM_DETAIL_ARITHMETIC(-)
CM_DETAIL_ARITHMETIC(&)
CM_DETAIL_ARITHMETIC(|)
CM_DETAIL_ARITHMETIC(^)
CM_DETAIL_DIVISION(/)
CM_DETAIL_DIVISION(%)
CM_DETAIL_SHIFT(<<)
CM_DETAIL_SHIFT(>>)
CM_DETAIL_COMPARISON(==)
CM_DETAIL_COMPARISON(!=)
CM_DETAIL_COMPARISON(<)
CM_DETAIL_COMPARISON(<=)
CM_DETAIL_COMPARISON(>)
CM_DETAIL_COMPARISON(>=)

// A floating-point product remembers its factors. A sum in the same expression then rounds once, as it does on a GPU.
template <class V>
struct Product : V {
  using V::operator=;
  Lanes<Element<V>, V::n_elems()> left;
  Lanes<Element<V>, V::n_elems()> right;
};
template <class V>
struct Traits<Product<V>> : Traits<V> {};

template <class A, class B>
auto operator*(const A& left, const B& right) {
  using T = Common<A, B>;
  using V = typename Shape<A, B>::template Of<T>;
  const Lanes<T, V::n_elems()>& a = as<T, V::n_elems()>(left);
  const Lanes<T, V::n_elems()>& b = as<T, V::n_elems()>(right);
  Choose<kIsFloat<T>, Product<V>, V> result;
  result.raw = a.raw * b.raw;
  if constexpr (kIsFloat<T>) {
    result.left.raw = a.raw;
    result.right.raw = b.raw;
  }
  return result;
}
CM_DETAIL_ASSIGNMENT(*)

#define CM_DETAIL_FUSED(op)                                                       \
  template <class V, class B>                                                     \
    requires(__is_same(Element<V>, Common<V, B>))                                 \
  auto operator op(Product<V>&& a, const B& b) {                                  \
    typename Shape<V, B>::template Of<Element<V>> result;                         \
    result.raw = a.left.raw * a.right.raw op as<Element<V>, V::n_elems()>(b).raw; \
    return result;                                                                \
  }                                                                               \
  template <class A, class V>                                                     \
    requires(__is_same(Element<V>, Common<A, V>))                                 \
  auto operator op(const A& a, Product<V>&& b) {                                  \
    typename Shape<A, V>::template Of<Element<V>> result;                         \
    result.raw = as<Element<V>, V::n_elems()>(a).raw op b.left.raw * b.right.raw; \
    return result;                                                                \
  }                                                                               \
  template <class V, class W>                                                     \
  auto operator op(Product<V>&& a, Product<W>&& b) {                              \
    return static_cast<Product<V>&&>(a) op static_cast<const W&>(b);              \
  }

CM_DETAIL_FUSED(+)
CM_DETAIL_FUSED(-)

#define CM_DETAIL_UNARY(op)                        \
  template <class A>                               \
  auto operator op(const A& a) {                   \
    using T = decltype(op Element<A>());           \
    typename Shape<A>::template Of<T> result;      \
    result.raw = op as<T, Shape<A>::kSize>(a).raw; \
    return result;                                 \
  }

CM_DETAIL_UNARY(+)
CM_DETAIL_UNARY(-)
CM_DETAIL_UNARY(~)

template <class A>
auto operator!(const A& a) {
  return a == 0;
}

#undef CM_DETAIL_ARITHMETIC
#undef CM_DETAIL_ASSIGNMENT
#undef CM_DETAIL_COMMON
#undef CM_DETAIL_COMPARISON
#undef CM_DETAIL_DIVISION
#undef CM_DETAIL_FUSED
#undef CM_DETAIL_OPERATOR
#undef CM_DETAIL_SHIFT
#undef CM_DETAIL_UNARY

template <class X>
bool enterSimd(SimdScope& scope, const X& condition) {
  constexpr int N = Traits<X>::kSize;
  static_assert(isPowerOfTwo(N) && N >= 2 && N <= 32, "a SIMD_IF condition has 2, 4, 8, 16 or 32 elements");
  return scope.enter(truth<N>(condition));
}

}  // namespace cm_detail

// clang-format off
#define SIMD_IF_BEGIN(...) { cm_detail::SimdScope cm_simd_scope; if (cm_detail::enterSimd(cm_simd_scope, __VA_ARGS__)) {
#define SIMD_ELSE } if (cm_simd_scope.flip()) {
#define SIMD_IF_END } cm_simd_scope.leave(); }
// clang-format on

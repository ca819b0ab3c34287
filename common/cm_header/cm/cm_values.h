// vector, matrix and their references. One template serves all four, as each instantiation costs compile time.
#pragma once

#include "cm_primitives.h"

namespace cm_detail {

template <class T, int R, int C, bool IsMatrix, bool IsRef>
class Value;

template <class T, int N>
inline constexpr unsigned kParameterCode<Value<T, 1, N, false, false>> = sizeof(T) * N;

template <class X>
struct Traits {
  static_assert(__is_arithmetic(X) || __is_enum(X), "expected a scalar, vector or matrix");
  using Element = X;
  static constexpr int kSize = 0;
  static constexpr int kRows = 1;
  static constexpr bool kIsMatrix = false;
  static constexpr bool kIsRef = false;
};
template <class T, int R, int C, bool IsMatrix, bool IsRef>
struct Traits<Value<T, R, C, IsMatrix, IsRef>> {
  using Element = T;
  static constexpr int kSize = R * C;
  static constexpr int kRows = R;
  static constexpr bool kIsMatrix = IsMatrix;
  static constexpr bool kIsRef = IsRef;
};
template <class X>
struct Traits<X&> : Traits<X> {};
template <class X>
struct Traits<const X> : Traits<X> {};
template <class X>
using Element = typename Traits<X>::Element;
template <class X>
inline constexpr bool kIsVector = Traits<X>::kSize != 0 && !Traits<X>::kIsMatrix;
template <class X, class T, int N>
inline constexpr bool kIsVectorOf = kIsVector<X> && __is_same(Element<X>, T) && Traits<X>::kSize == N;
// Whether an argument that was deduced as X&& can become a vector_ref or matrix_ref.
template <class X>
inline constexpr bool kIsWritable =
    Traits<X>::kIsRef || (__is_lvalue_reference(X) && !__is_const(__remove_reference_t(X)) && Traits<X>::kSize != 0);

template <class T, int N, class X>
Lanes<T, N> convert(const X& x) {
  static_assert(Traits<X>::kSize == 0 || Traits<X>::kSize == N, "the operands differ in their number of elements");
  Lanes<T, N> result;
  if constexpr (Traits<X>::kSize == 0) {
    result.raw = T(x);
  } else if constexpr (!Traits<X>::kIsRef) {
    result.raw = __builtin_convertvector(x.raw, Raw<T, N>);
  } else if constexpr (__is_same(T, Element<X>)) {
    readRegion<N / Traits<X>::kRows>(result, x);
  } else {
    result.raw = __builtin_convertvector(convert<Element<X>, N>(x).raw, Raw<T, N>);
  }
  return result;
}

// An operand as N elements of type T, copied only if need be.
template <class T, int N, class X>
CM_DETAIL_INLINE decltype(auto) as(const X& x) {
  if constexpr (__is_same(T, Element<X>) && Traits<X>::kSize == N && !Traits<X>::kIsRef) {
    return static_cast<const Lanes<T, N>&>(x);
  } else {
    return convert<T, N>(x);
  }
}

template <class T, class U, int N>
void convertSaturating(Lanes<T, N>& result, const Lanes<U, N>& x) {
  if constexpr (kIsFloat<T>) {
    Lanes<T, N> wide;
    wide.raw = __builtin_convertvector(x.raw, Raw<T, N>);
    math<MathOp::Max>(result, wide, convert<T, N>(0));
    math<MathOp::Min>(result, result, convert<T, N>(1));
  } else {
    saturate(result, x);
  }
}

// 1 where an element is not zero.
template <int N, class X>
CM_DETAIL_INLINE decltype(auto) truth(const X& x) {
  if constexpr (sizeof(Element<X>) <= 2 && !kIsFloat<Element<X>>) {
    return as<ushort, N>(x);
  } else {
    Lanes<ushort, N> result;
    result.raw = __builtin_convertvector(as<Element<X>, N>(x).raw != 0, Raw<ushort, N>) & 1;
    return result;
  }
}

// A merge mask: bit 0 of each element, or the bits of a scalar.
template <int N, class X>
CM_DETAIL_INLINE decltype(auto) mergeMask(const X& x) {
  static_assert(!kIsFloat<Element<X>>, "a mask has integer elements");
  if constexpr (Traits<X>::kSize != 0) {
    return as<ushort, N>(x);
  } else {
    static_assert(N <= 32, "a scalar mask covers at most 32 elements");
    Lanes<uint, N> shifts;
    for (int i = 0; i < N; ++i) shifts.raw[i] = i;
    Lanes<ushort, N> result;
    result.raw = __builtin_convertvector(convert<uint, N>(x).raw >> shifts.raw, Raw<ushort, N>) & 1;
    return result;
  }
}

inline void checkRange(int first, int span, int size) {
  require(first >= 0 && first <= size - span, "a select, element or replicate lies outside its vector or matrix");
}

template <class T, int R, int C, bool IsMatrix, bool IsRef>
class Value : public Choose<IsRef, Place, Lanes<T, R * C>> {
  static constexpr int N = R * C;
  static_assert(R > 0 && C > 0, "a vector or matrix has at least one element");
  static_assert(__is_arithmetic(T) && !__is_same(T, bool), "elements are integers or floating-point numbers");
  static_assert(sizeof(T) * N < (CM_GENX >= 1280 ? 8192 : 4096),
                "a vector or matrix must be smaller than the 4 KB register file, or 8 KB from Xe2 on");
#ifndef CM_HAS_DOUBLE
  static_assert(!__is_same(T, double), "this GPU has no double precision");
#endif

  template <class U, int M>
  using VectorRef = Value<U, 1, M, false, true>;
  template <class U, int Rows, int Columns>
  using MatrixRef = Value<U, Rows, Columns, true, true>;
  template <int M>
  using Vector = Value<T, 1, M, false, false>;

 public:
  CM_DETAIL_INLINE Value() {
    static_assert(!IsRef, "a reference must be initialised");
    forget(*this);
  }
  Value(const Value&) = default;
  CM_DETAIL_INLINE explicit Value(Place place) : Place(place) {}

  template <class X, bool Owns = !IsRef, int (*)[Owns ? 1 : -1] = nullptr>
  Value(const X& x) : Lanes<T, N>(as<T, N>(x)) {}

  template <class X>
  Value(const X& x, int flags) : Lanes<T, N>(as<T, N>(x)) {
    if (flags & SAT) convertSaturating(*this, as<Element<X>, N>(x));
  }

  template <class U, int M, bool Owns = !IsRef, int (*)[Owns ? 1 : -1] = nullptr>
  Value(const U (&initial)[M]) {
    static_assert(M >= N, "the initialiser is too short");
    Lanes<U, N> first;
    readRegion<N>(first, {const_cast<U*>(initial), kTypeCode<U>, M, 0, N, 1});
    this->raw = __builtin_convertvector(first.raw, Raw<T, N>);
  }

  template <bool Refers = IsRef, int (*)[Refers ? 1 : -1] = nullptr>
  CM_DETAIL_INLINE Value(Value<T, R, C, IsMatrix, !Refers>& variable) : Place(variable.place()) {}

  Value& operator=(const Value& x) { return assign(as<T, N>(x)); }
  template <class X>
  CM_DETAIL_INLINE Value& operator=(const X& x) {
    return assign(as<T, N>(x));
  }

  static constexpr int n_elems() { return N; }
  static constexpr int n_rows() { return R; }
  static constexpr int n_cols() { return C; }

  T& operator()(int i) const {
    static_assert(!IsMatrix, "a matrix element has two indices");
    return element<T>(part(0, 1, 1, i, 1, 1));
  }
  T& operator()(int i, int j) const {
    static_assert(IsMatrix, "a vector element has one index");
    return element<T>(part(i, 1, 1, j, 1, 1));
  }
  decltype(auto) operator[](int i) const {
    if constexpr (IsMatrix) {
      return row(i);
    } else {
      return (*this)(i);
    }
  }

  template <int Size, int Stride>
  VectorRef<T, Size> select(int first = 0) const {
    static_assert(!IsMatrix, "a matrix select has four template arguments");
    static_assert(isValidSelect(Size, Stride, C), "the select is too large, or its stride is not allowed");
    return VectorRef<T, Size>(part(0, 1, 1, first, Size, Stride));
  }
  template <int Rows, int RowStride, int Columns, int Stride>
  MatrixRef<T, Rows, Columns> select(int row = 0, int column = 0) const {
    static_assert(IsMatrix, "a vector select has two template arguments");
    static_assert(isValidSelect(Rows, RowStride, R) && isValidSelect(Columns, Stride, C),
                  "the select is too large, or its stride is not allowed");
    return MatrixRef<T, Rows, Columns>(part(row, Rows, RowStride, column, Columns, Stride));
  }
  Value<T, R, C, IsMatrix, true> select_all() const { return Value<T, R, C, IsMatrix, true>(place()); }

  VectorRef<T, C> row(int i) const {
    static_assert(IsMatrix, "only a matrix has rows");
    return VectorRef<T, C>(part(i, 1, 1, 0, C, 1));
  }
  VectorRef<T, R> column(int j) const {
    static_assert(IsMatrix, "only a matrix has columns");
    Place result = part(0, R, 1, j, 1, 1);
    result.stride = result.rowStride;
    return VectorRef<T, R>(result);
  }

  template <class U>
  auto format() const {
    static_assert(sizeof(T) * N % sizeof(U) == 0, "format must keep the size in bytes");
    return VectorRef<U, sizeof(T) * N / sizeof(U)>(flat(sizeof(T) * N / sizeof(U)));
  }
  template <class U, int Rows, int Columns>
  MatrixRef<U, Rows, Columns> format() const {
    static_assert(sizeof(U) * Rows * Columns == sizeof(T) * N, "format must keep the size in bytes");
    return MatrixRef<U, Rows, Columns>(flat(Columns));
  }

  template <int Count>
  Vector<Count * N> replicate() const {
    return replicate<Count, 0, N, 1>();
  }
  template <int Count, int Width>
  Vector<Count * Width> replicate(int i = 0, int j = 0) const {
    return replicate<Count, 0, Width, 1>(i, j);
  }
  template <int Count, int Step, int Width>
  Vector<Count * Width> replicate(int i = 0, int j = 0) const {
    return replicate<Count, Step, Width, 1>(i, j);
  }
  template <int Count, int Step, int Width, int Stride>
  Vector<Count * Width> replicate(int i = 0, int j = 0) const {
    constexpr int kSpan = (Count - 1) * Step + (Width - 1) * Stride + 1;
    static_assert(Step >= 0 && Stride >= 0 && kSpan <= N, "the replicate lies outside its source");
    const int first = IsMatrix ? i * C + j : i;
    checkRange(first, kSpan, N);
    const Lanes<T, N>& source = as<T, N>(*this);
    Place region = placeOf(source, Step);
    region.offset = first * sizeof(T);
    region.stride = Stride;
    Vector<Count * Width> result;
    readRegion<Width>(result, region);
    return result;
  }

  template <class X>
  Vector<Traits<X>::kSize> iselect(const X& indices) const {
    static_assert(!IsMatrix, "a matrix iselect takes rows and columns");
    static_assert(__is_same(Element<X>, ushort), "iselect takes ushort indices");
    Vector<Traits<X>::kSize> result;
    readIndexed(result, as<T, N>(*this), as<ushort, Traits<X>::kSize>(indices));
    return result;
  }
  template <class X, class Y>
  Vector<Traits<X>::kSize> iselect(const X& rows, const Y& columns) const {
    static_assert(__is_same(Element<X>, ushort) && __is_same(Element<Y>, ushort), "iselect takes ushort indices");
    return Vector<N>(*this).iselect(Value<ushort, 1, Traits<X>::kSize, false, false>(rows * C + columns));
  }

  template <class X, class Mask>
  CM_DETAIL_INLINE void merge(const X& x, const Mask& mask) {
    blend(mergeMask<N>(mask), as<T, N>(x), as<T, N>(*this));
  }
  template <class X, class Y, class Mask>
  CM_DETAIL_INLINE void merge(const X& x, const Y& y, const Mask& mask) {
    blend(mergeMask<N>(mask), as<T, N>(x), as<T, N>(y));
  }

  ushort any() const { return anyLane(truth<N>(*this)); }
  ushort all() const { return allLanes(truth<N>(*this)); }

  // The rest is not CM, and serves this header alone.
  CM_DETAIL_INLINE Place place() const {
    if constexpr (IsRef) {
      return static_cast<const Place&>(*this);
    } else {
      return placeOf(*this, C);
    }
  }

  CM_DETAIL_INLINE Value& assign(const Lanes<T, N>& x) {
    if constexpr (IsRef) {
      writeRegion<C>(*this, x);
    } else {
      writeWhole(*this, x);
    }
    return *this;
  }

 private:
  static constexpr bool isValidSelect(int size, int stride, int limit) {
    return size > 0 && stride > 0 && (size > 1 || stride == 1) && (size - 1) * stride < limit;
  }

  Place part(int row, int rows, int rowStep, int column, int columns, int step) const {
    checkRange(row, (rows - 1) * rowStep + 1, R);
    checkRange(column, (columns - 1) * step + 1, C);
    Place result = place();
    result.offset += (row * result.rowStride + column * result.stride) * int(sizeof(T));
    result.rowStride *= rowStep;
    result.stride *= step;
    return result;
  }

  Place flat(int width) const {
    Place result = place();
    require((C == 1 || result.stride == 1) && (R == 1 || result.rowStride == C), "format needs a contiguous source");
    result.rowStride = width;
    result.stride = 1;
    return result;
  }

  void blend(const Lanes<ushort, N>& mask, const Lanes<T, N>& x, const Lanes<T, N>& y) {
    Lanes<T, N> result;
    choose(result, mask, x, y);
    assign(result);
  }
};

}  // namespace cm_detail

template <class T, int N>
using vector = cm_detail::Value<T, 1, N, false, false>;
template <class T, int N>
using vector_ref = cm_detail::Value<T, 1, N, false, true>;
template <class T, int R, int C>
using matrix = cm_detail::Value<T, R, C, true, false>;
template <class T, int R, int C>
using matrix_ref = cm_detail::Value<T, R, C, true, true>;

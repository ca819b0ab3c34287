// Scalar types, attributes and the storage that vectors and matrices share.
#pragma once

#include "cm_device_abi.h"

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
#ifdef __FLT16_MAX__
typedef _Float16 half;
#endif

enum class SurfaceIndex : unsigned {};
enum class SamplerIndex : unsigned {};

#ifndef CM_GENX
#define CM_GENX 900
#endif
#if CM_GENX < 1100 || CM_GENX > 1271
#define CM_HAS_DOUBLE 1
#endif
#if CM_GENX < 1100 || CM_GENX >= 1280 || (defined(CM_DETAIL_VERSION_1) && CM_GENX < 1200)
#define CM_HAS_IEEE_DIV_SQRT 1
#endif
#define CM_HAS_LONG_LONG 1

#define _GENX_
#define _GENX_MAIN_ __attribute__((used))
#define CM_INLINE inline
#define CM_NOINLINE
#define CM_NODEBUG
#define SAT 1

// The toolchain finds the denormal mode in the text. Rounding is always to nearest even.
#define CM_RTE 0
#define CM_DENORM_FTZ 0
#define CM_DENORM_ALLOW 0x4c0
#define _GENX_FLOAT_CONTROL_(mode) __attribute__((aligned(16 + 0 * (mode))))

// Files with a contract of version 1 were written before this header refused all that Intel's do.
#ifdef CM_DETAIL_VERSION_1
#define CM_DETAIL_AS_INTEL(condition, message)
#define CM_DENORM_RTZ 0
#else
#define CM_DETAIL_AS_INTEL(condition, message) static_assert(condition, message)
#endif

#define CM_DETAIL_INLINE __attribute__((always_inline, nodebug)) inline

namespace cm_detail {

template <bool Condition, class A, class B>
struct Choice {
  using Type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
  using Type = B;
};
template <bool Condition, class A, class B>
using Choose = typename Choice<Condition, A, B>::Type;

template <class T>
inline constexpr bool kIsFloat = __is_floating_point(T);
template <class T>
inline constexpr bool kIsSigned = T(-1) < T(0);
template <int Bytes>
using Signed = Choose<Bytes == 1, signed char, Choose<Bytes == 2, short, Choose<Bytes == 4, int, long long>>>;

constexpr bool isPowerOfTwo(int n) { return n > 0 && (n & (n - 1)) == 0; }
constexpr int roundUpToPowerOfTwo(int n, int least) { return least >= n ? least : roundUpToPowerOfTwo(n, 2 * least); }

template <class T, int N>
struct Lanes {
  typedef T Raw __attribute__((ext_vector_type(N), aligned(sizeof(T))));
  Raw raw;

  CM_DETAIL_INLINE Lanes() {}
  // Being non-trivial keeps values in memory across calls, which unoptimised code compiles fastest.
  CM_DETAIL_INLINE Lanes(const Lanes& other) {
#ifdef __SPIR__
    raw = other.raw;
#else
    __builtin_memcpy(&raw, &other.raw, sizeof(T) * N);
#endif
  }
};
template <class T, int N>
using Raw = typename Lanes<T, N>::Raw;

// Tells the GPU route how a variable is typed.
template <class T>
inline constexpr int kTypeCode = kIsFloat<T> ? -int(sizeof(T)) : int(sizeof(T));

// A region of a variable. On a GPU all but the offset are constants once calls are inlined.
struct Place {
  void* root;
  int rootType;
  int rootSize;
  int offset;  // in bytes; the strides count elements
  int rowStride;
  int stride;
};

template <class T, int N>
CM_DETAIL_INLINE Place placeOf(const Lanes<T, N>& lanes, int width = N) {
  return {const_cast<Raw<T, N>*>(&lanes.raw), kTypeCode<T>, N, 0, width, 1};
}

template <class T>
inline constexpr unsigned kParameterCode = __is_same(T, SurfaceIndex)   ? kSurfaceParameter
                                           : __is_same(T, SamplerIndex) ? kSamplerParameter
                                           : __is_arithmetic(T)         ? sizeof(T)
                                                                        : ~0u;
template <unsigned... Codes>
struct Parameters;
template <class... P>
Parameters<kParameterCode<P>...>* parametersOf(void (*)(P...));

}  // namespace cm_detail

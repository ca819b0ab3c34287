// What the front end needs for `long long`, which it passes as two halves with the low one first.
#include "prelude.h"

BUILTIN ulong clz(ulong);

// The quotient and the remainder.
BUILTIN ulong4 __wide_divide(ulong2 x, ulong2 y) {
  ulong2 rest = 0;
#pragma unroll 1
  for (int bit = 0; bit < 128; ++bit) {
    const bool overflows = rest.y >> 63;
    rest = (ulong2)(rest.x << 1 | x.y >> 63, rest.y << 1 | rest.x >> 63);
    const bool fits = overflows | (rest.y == y.y ? rest.x >= y.x : rest.y > y.y);
    x = (ulong2)(x.x << 1 | fits, x.y << 1 | x.x >> 63);
    if (fits) rest = (ulong2)(rest.x - y.x, rest.y - y.y - (rest.x < y.x));
  }
  return (ulong4)(x, rest);
}

HELPER ulong2 negated(ulong2 x) { return (ulong2)(-x.x, -x.y - (x.x != 0)); }

// The bits that do not fit in 64 leave a mark in the lowest, so that the number is rounded once.
#define DEFINE_CONVERSIONS(T)                                                      \
  BUILTIN T __wide_to_##T(ulong2 x) {                                              \
    if (x.y == 0) return (T)x.x;                                                   \
    const ulong spare = clz(x.y);                                                  \
    const ulong top = x.y << spare | x.x >> 1 >> (63 - spare) | (x.x << spare != 0); \
    return (T)top * (T)(1UL << (63 - spare)) * 2;                                  \
  }                                                                                \
  BUILTIN T __wide_to_##T(long2 x) {                                               \
    const ulong2 bits = (ulong2)((ulong)x.x, (ulong)x.y);                          \
    const T magnitude = __wide_to_##T(x.y < 0 ? negated(bits) : bits);             \
    return x.y < 0 ? -magnitude : magnitude;                                       \
  }                                                                                \
  BUILTIN ulong2 __wide_from(T x) {                                                \
    const T high = trunc(fabs(x) * (T)0x1p-64f);                                   \
    const ulong2 bits = (ulong2)((ulong)(fabs(x) - high * (T)0x1p64f), (ulong)high); \
    return x < 0 ? negated(bits) : bits;                                           \
  }

DEFINE_CONVERSIONS(float)
DEFINE_CONVERSIONS(double)

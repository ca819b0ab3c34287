// Conversions to and from the 16-bit storage format.
#include "prelude.h"

#define EXPONENT_GAP (112 << 23)  // between the biases of float and half
#define MIN_NORMAL_HALF 0x1p-14f
#define INFINITE_HALF 0x7c00

BUILTIN float __half_to_float(ushort bits) {
  const int magnitude = (bits & 0x7fff) << 13;
  const int normal = magnitude + (magnitude >= (INFINITE_HALF << 13) ? 2 * EXPONENT_GAP : EXPONENT_GAP);
  const float subnormal = as_float(magnitude + as_int(MIN_NORMAL_HALF)) - MIN_NORMAL_HALF;
  return as_float((magnitude < (1 << 23) ? as_uint(subnormal) : (uint)normal) | (uint)(bits & 0x8000) << 16);
}

HELPER ushort withSignOf(float x, int magnitude) {
  return (ushort)((x != x ? 0x7e00 : magnitude) | (as_int(x) >> 16 & 0x8000));
}

BUILTIN ushort __float_to_half_rte(float x) {
  const float a = fabs(x);
  const int normal = (as_int(a) - EXPONENT_GAP + 0xfff + (as_int(a) >> 13 & 1)) >> 13;
  // The last place of 0.5f is that of a subnormal half, so the addition rounds.
  const int subnormal = as_int(a + 0.5f) - as_int(0.5f);
  return withSignOf(x, a < MIN_NORMAL_HALF ? subnormal : min(normal, INFINITE_HALF));
}

HELPER ushort roundDirected(float x, bool awayFromZero) {
  const float a = fabs(x);
  const int bias = awayFromZero ? 0x1fff : 0;
  const int largest = (awayFromZero | (a == INFINITY)) ? INFINITE_HALF : INFINITE_HALF - 1;
  const int normal = min((as_int(a) - EXPONENT_GAP + bias) >> 13, largest);
  const float units = a * 0x1p24f;
  const int subnormal = (int)(awayFromZero ? ceil(units) : units);
  return withSignOf(x, a < MIN_NORMAL_HALF ? subnormal : normal);
}

BUILTIN ushort __float_to_half_rtz(float x) { return roundDirected(x, false); }
BUILTIN ushort __float_to_half_rtp(float x) { return roundDirected(x, x > 0); }
BUILTIN ushort __float_to_half_rtn(float x) { return roundDirected(x, x < 0); }

// Rounding to odd keeps what a second rounding needs, in any mode.
HELPER float roundToOdd(double x) {
  const float nearest = (float)x;
  const int truncated = as_int(nearest) - (fabs((double)nearest) > fabs(x));
  return as_float(truncated | ((double)nearest != x));
}

BUILTIN ushort __float_to_half_rte(double x) { return __float_to_half_rte(roundToOdd(x)); }
BUILTIN ushort __float_to_half_rtz(double x) { return __float_to_half_rtz(roundToOdd(x)); }
BUILTIN ushort __float_to_half_rtp(double x) { return __float_to_half_rtp(roundToOdd(x)); }
BUILTIN ushort __float_to_half_rtn(double x) { return __float_to_half_rtn(roundToOdd(x)); }

// The product is exact, and the sum is rounded to odd.
BUILTIN ushort __half_fma(ushort a, ushort b, ushort c) {
  const float product = __half_to_float(a) * __half_to_float(b), addend = __half_to_float(c);
  const float sum = product + addend, part = sum - product;
  const float error = (product - (sum - part)) + (addend - part);
  const bool isInexact = (error < 0) | (error > 0);
  return __float_to_half_rte(as_float((as_int(sum) - (isInexact & ((error < 0) != (sum < 0)))) | isInexact));
}

BUILTIN ushort __half_nextafter(ushort from, ushort to) {
  const float x = __half_to_float(from), y = __half_to_float(to);
  const ushort moved = x == 0 ? (to & 0x8000) | 1 : (x < y) == (x > 0) ? from + 1 : from - 1;
  return ((x != x) | (y != y)) ? 0x7e00 : x == y ? to : moved;
}

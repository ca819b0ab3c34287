// Functions that take numbers apart and put them together.

#define WORD_BITS (8 * (int)sizeof(real))
#define SIGN_BIT ((uword)1 << (WORD_BITS - 1))
#define MANTISSA_MASK (((uword)1 << MANTISSA_BITS) - 1)
#define TWO_TO(n) AS_REAL((uword)((n) + BIAS) << MANTISSA_BITS)
#define INF ((real)INFINITY)
#define NOT_A_NUMBER ((real)NAN)
#define MIN_NORMAL BY_PRECISION(FLT_MIN, DBL_MIN)
// Adding this rounds a small number to an integer, which then stands in the low bits of the sum.
#define ROUNDER BY_PRECISION(0x1.8p23f, 0x1.8p52)
// Scaling a number near 1 by this power of two, or its inverse, is sure to overflow or reach zero.
#define EXPONENT_LIMIT (BIAS + MANTISSA_BITS + 10)

BUILTIN real copysign(real x, real y) { return AS_REAL((AS_UWORD(x) & ~SIGN_BIT) | (AS_UWORD(y) & SIGN_BIT)); }
BUILTIN int signbit(real x) { return (word)AS_UWORD(x) < 0; }
BUILTIN int isfinite(real x) { return fabs(x) < INF; }
BUILTIN int isinf(real x) { return fabs(x) == INF; }
BUILTIN int isnan(real x) { return x != x; }
BUILTIN int isnormal(real x) { return (fabs(x) >= MIN_NORMAL) & (fabs(x) < INF); }
BUILTIN real nan(uword code) { return AS_REAL(code | AS_UWORD(INF) | (uword)1 << (MANTISSA_BITS - 1)); }

// x, negated if y has its sign bit set.
HELPER real timesSign(real x, real y) { return AS_REAL(AS_UWORD(x) ^ (AS_UWORD(y) & SIGN_BIT)); }

// Unlike fmin and fmax, these keep a NaN.
HELPER real atMost(real x, real most) { return most < x ? most : x; }
HELPER real atLeast(real x, real least) { return x < least ? least : x; }

HELPER bool isOdd(real x) { return fabs(x) * 0.5f - floor(fabs(x) * 0.5f) == 0.5f; }

// x * 2^n with one rounding, for x near 1 and an integer n below twice the bias in size. A NaN in n needs one in x.
HELPER real scale(real x, real n) {
  const uword biased = AS_UWORD(n + (ROUNDER + 2 * BIAS));
  const uword first = biased >> 1 << MANTISSA_BITS;
  return x * AS_REAL(first) * AS_REAL((biased << MANTISSA_BITS) - first);
}

HELPER bool isRegular(real x) { return (x != 0) & (fabs(x) < INF); }

// For a finite x other than zero.
HELPER int exponentOf(real x) {
  const bool subnormal = fabs(x) < MIN_NORMAL;
  const real normal = fabs(x) * (subnormal ? TWO_TO(MANTISSA_BITS) : 1);
  return (int)(AS_UWORD(normal) >> MANTISSA_BITS) - (subnormal ? BIAS + MANTISSA_BITS : BIAS);
}

// In [0.5, 1), with the sign of x. Zero, infinity and NaN stay as they are.
HELPER real fractionOf(real x) {
  const real normal = x * (fabs(x) < MIN_NORMAL ? TWO_TO(MANTISSA_BITS) : 1);
  const real fraction = AS_REAL((AS_UWORD(normal) & (SIGN_BIT | MANTISSA_MASK)) | AS_UWORD(REAL(0.5)));
  return isRegular(x) ? fraction : x;
}

BUILTIN real frexp(real x, private int* exponent) {
  const int regular = exponentOf(x) + 1;
  *exponent = isRegular(x) ? regular : 0;
  return fractionOf(x);
}

BUILTIN int ilogb(real x) {
  const int regular = exponentOf(x);
  return isRegular(x) ? regular : x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : INT_MAX;
}

BUILTIN real logb(real x) {
  const real regular = exponentOf(x);
  return isRegular(x) ? regular : x == 0 ? -INF : fabs(x);
}

BUILTIN real ldexp(real x, int n) {
  real result = x * TWO_TO((uint)n);
  if ((n <= -BIAS) | (n > BIAS)) {
    const int exponent = exponentOf(x) + 1 + clamp(n, -4 * BIAS, 4 * BIAS);
    result = scale(fractionOf(x), (real)clamp(exponent, -EXPONENT_LIMIT, EXPONENT_LIMIT));
  }
  return result;
}

BUILTIN real nextafter(real x, real y) {
  const real stepped = AS_REAL(AS_UWORD(x) + ((x < y) == (x > 0) ? (uword)1 : ~(uword)0));
  const real next = x == 0 ? copysign(AS_REAL((uword)1), y) : stepped;
  return ((x < y) | (x > y)) ? next : x == x ? y : x;
}

BUILTIN real round(real x) { return trunc(x + copysign(BY_PRECISION(0x1.fffffep-2f, 0x1.fffffffffffffp-2), x)); }

BUILTIN real modf(real x, private real* whole) {
  *whole = trunc(x);
  return copysign(isinf(x) ? 0 : x - trunc(x), x);
}

BUILTIN real fract(real x, private real* whole) {
  *whole = floor(x);
  const real fraction = atMost(x - floor(x), BY_PRECISION(0x1.fffffep-1f, 0x1.fffffffffffffp-1));
  return ((x == 0) | isinf(x)) ? AS_REAL(AS_UWORD(x) & SIGN_BIT) : fraction;
}
